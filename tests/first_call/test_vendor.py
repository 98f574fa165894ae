"""With no profile and default settings, no planted fault of the vendor's reaches a caller."""

import functools
import json
from pathlib import Path

import pytest
from support import bridges, forked, host, standins
from trial import trials

# The others crash or hang, which only the trial can find, or are merely slow.
FAULTS = ["swapped_tensors", "overrun", *standins.PARTIAL_FAULTS]
# The calls that must leave the vendor, where these are not all those of the faulty operators.
ONLY = {
    "long_context": ["long"],
    "refuses_long_context": ["long"],
    "refuses_head_80": ["head_80"],
    "refuses_after_writing": ["head_80"],
}


@functools.cache
def bridge_on(generation):
    standin = getattr(standins, generation)()
    return standin, bridges.built(standin)


def serve(generation, env=None, **faults):
    standin, build = bridge_on(generation)
    env = {**standin.env, **standins.behaviour(**faults), **(env or {})}
    env["PYTHONPATH"] = f"{build.folder / 'python'}:{host.SOURCE / 'tests'}"
    layout = "std" if standin.generation == 3 else "hnd"
    done = forked.run(standin.python, Path(__file__).with_name("inside_faults.py"), layout, env=env)
    return json.loads(done.stdout), done.stderr


def picked_at_vendor(generation):
    return {op for op, name in bridge_on(generation)[1].providers.items() if name == "ixformer"}


def at_vendor(report):
    return {name for name, x in report["calls"].items() if x["candidate"].startswith("ixformer")}


def wrong_calls(report):
    return [name for name, call in report["calls"].items() if not call["is_right"]]


@pytest.mark.parametrize("generation", ["corex3", "corex4"])
def test_a_sound_vendor_is_checked_and_serves(generation):
    report, log = serve(generation)
    assert (wrong_calls(report), "left out" in log) == ([], False)
    assert at_vendor(report) >= picked_at_vendor(generation)
    assert report["rms_norm"][report["calls"]["rms_norm"]["candidate"]] == "checked"
    assert report["rms_norm"]["device/rms_norm"] == "linked"


# On 3.2.3 the cache's functions are idle by default, so only these faults can reach a call there.
@pytest.mark.parametrize(
    ("generation", "fault"),
    [("corex3", x) for x in ("swapped_tensors", "overrun", "swapped_scalars", "other_stream")]
    + [("corex4", x) for x in FAULTS],
)
def test_no_fault_gives_a_wrong_tensor(generation, fault):
    picked = picked_at_vendor(generation)
    faulty = picked & set(standins.PARTIAL_FAULTS.get(fault, picked))
    report, log = serve(generation, **dict.fromkeys(faulty, fault))
    assert wrong_calls(report) == []
    # That function of 4.x adds its two inputs, and writes to tensors of the adapter's.
    harmless = {"fused_add_rms_norm"} if generation == "corex4" and fault in FAULTS[:2] else set()
    assert at_vendor(report) & set(ONLY.get(fault, faulty)) == harmless
    assert "is left out of" in log
    assert len(log.splitlines()) == len(set(log.splitlines()))
    if fault in ONLY:
        assert "short" in at_vendor(report)


def test_without_the_check_the_same_fault_does():
    report, _ = serve("corex3", {"IXBRIDGE_CHECK": "0"}, fused_add_rms_norm="swapped_scalars")
    assert wrong_calls(report) == ["fused_add_rms_norm"]


def passing_trial(generation, op, profile, **faults):
    standin, build = bridge_on(generation)
    chosen = [
        f"--op={op}",
        "--provider=ixformer",
        "--no-timing",
        f"--shape={trials.SMALL},tokens=8",
    ]
    env = {**standin.env, **standins.behaviour(**faults)}
    assert trials.run(build, *chosen, output=profile, env=env).status == 0
    return {"IXBRIDGE_PROFILE": profile}


def test_a_candidate_that_a_trial_has_passed_is_not_checked_again(tmp_path):
    env = passing_trial("corex3", "rms_norm", tmp_path / "profile.txt")
    report, _ = serve("corex3", env, log=tmp_path / "calls")
    assert report["rms_norm"]["ixformer/ext_rms_norm"] == "trial"
    calls = (tmp_path / "calls").read_text().split()
    assert calls.count("rms_norm_forward") == 1
    assert calls.count("fused_add_rms_norm_forward") > 1


def test_a_narrow_trial_does_not_spare_a_larger_call_its_check(tmp_path):
    fault = {"paged_attention": "long_context"}
    env = passing_trial("corex4", "paged_attention", tmp_path / "profile.txt", **fault)
    report, _ = serve("corex4", env, **fault)
    assert wrong_calls(report) == []
    assert at_vendor(report) & {"short", "long"} == {"short"}

"""With no profile and default settings, no planted fault of the vendor's reaches a caller."""

import json
from pathlib import Path

import pytest
from support import bridges, host, standins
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


def serve(standin, env=None, **faults):
    build = bridges.built(standin)
    env = {**standin.env, **standins.behaviour(**faults), **(env or {})}
    env["PYTHONPATH"] = f"{build.folder / 'python'}:{host.SOURCE / 'tests'}"
    layout = "std" if standin.generation == 3 else "hnd"
    done = host.run(standin.python, Path(__file__).with_name("inside_faults.py"), layout, env=env)
    return json.loads(done.stdout), done.stderr


def at_vendor(report):
    return {name for name, x in report["calls"].items() if x["candidate"].startswith("ixformer")}


def wrong_calls(report):
    return [name for name, call in report["calls"].items() if not call["is_right"]]


@pytest.fixture(scope="module", params=["corex3", "corex4"])
def standin(request):
    return getattr(standins, request.param)()


@pytest.fixture(scope="module")
def sound(standin):
    report, log = serve(standin)
    assert "left out" not in log
    return report


def test_a_sound_vendor_is_checked_and_serves(standin, sound):
    assert wrong_calls(sound) == []
    picked = bridges.built(standin).providers
    assert at_vendor(sound) >= {op for op, provider in picked.items() if provider == "ixformer"}
    assert sound["rms_norm"][sound["calls"]["rms_norm"]["candidate"]] == "checked"
    assert sound["rms_norm"]["device/rms_norm"] == "linked"


@pytest.mark.parametrize("fault", FAULTS)
def test_no_fault_gives_a_wrong_tensor(standin, sound, fault):
    everywhere = [name for name in at_vendor(sound) if name in bridges.built(standin).providers]
    faulty = [op for op in standins.PARTIAL_FAULTS.get(fault, everywhere) if op in everywhere]
    if not faulty:
        pytest.skip("this generation's functions with that fault are idle by default")
    report, log = serve(standin, **dict.fromkeys(faulty, fault))
    assert wrong_calls(report) == []
    assert not at_vendor(report) & set(ONLY.get(fault, faulty))
    assert "is left out of" in log
    assert len(log.splitlines()) == len(set(log.splitlines()))
    if fault in ONLY:
        assert "short" in at_vendor(report)


def test_without_the_check_the_same_fault_does():
    off = {"IXBRIDGE_CHECK": "0"}
    report, _ = serve(standins.corex3(), off, fused_add_rms_norm="swapped_scalars")
    assert wrong_calls(report) == ["fused_add_rms_norm"]


def test_a_candidate_that_a_trial_has_passed_is_not_checked_again(tmp_path):
    standin = standins.corex3()
    build, profile, log = bridges.built(standin), tmp_path / "profile.txt", tmp_path / "calls"
    chosen = ["--op=rms_norm", "--provider=ixformer", "--no-timing", "--shape", trials.SMALL]
    trials.run(build, *chosen, output=profile, env=standin.env)
    report, _ = serve(standin, {"IXBRIDGE_PROFILE": profile}, log=log)
    assert report["rms_norm"]["ixformer/ext_rms_norm"] == "trial"
    calls = log.read_text().split()
    assert (
        sum(name.endswith("::rms_norm_forward") or name == "rms_norm_forward" for name in calls)
        == 1
    )
    assert sum(name.endswith("fused_add_rms_norm_forward") for name in calls) == 2

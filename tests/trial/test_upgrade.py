"""Stored profiles after an upgrade. Each in data/ was written by the release that it is named for.

Those trials of the 3.2.3 stand-in ran with rms_norm=swapped_tensors, silu_and_mul=slow and the
reading cache_rows; 0.2.0's also with faults in fused_add_rms_norm and the KV cache.
"""

import platform
import re
import struct
from pathlib import Path

import pytest
from support import bridges, host, projects, standins

from trial import trials

DATA = Path(__file__).with_name("data")
COREX_3 = DATA / "profile-0.1.0-corex3.txt"
FORMAT_2 = DATA / "profile-0.2.0-corex3.txt"
CASES = {
    "silu_and_mul": "cpu/fp16",
    "rms_norm": "cpu/fp16",
    "rotary_embedding": "cpu/fp16",
    "reshape_and_cache": "cpu/fp16/std",
    "paged_attention": "cpu/fp16/std",
}
ADVICE = "trying again, because"
NEWER = (
    "; prefill_attention, causal_conv1d, gated_delta_rule, gated_rms_norm, gemma_rms_norm, "
    "fused_experts are newer than the trial, and need trying"
)
EXPERTS_OF_A_LAYER = """
import ixbridge, torch
shapes = (1, 8), (1, 2), (2, 16, 8), (2, 8, 8)
ixbridge.fused_moe_forward(*(torch.ones(shape).half() for shape in shapes), 1, 2)
print(*ixbridge.usage()["fused_experts"])
"""


def stored_order(op, profile=COREX_3):
    return re.search(rf"^order {op} {CASES[op]} (.*)", profile.read_text(), re.M)[1].split()


def signed(lines):
    """A profile with these lines and their checksum."""
    data = b"".join(" ".join(line.split()).encode() + b"\0" for line in lines)
    odd, mask, value = 0x9E3779B97F4A7C15, 2**64 - 1, 0
    for (word,) in struct.iter_unpack("<Q", data + bytes(-len(data) % 8)):
        value = (value ^ word) * odd & mask
        value ^= value >> 29
    return "\n".join([*lines, f"checksum {(value + len(data)) * odd & mask:016x}\n"])


def body(path):
    return [line for line in path.read_text().splitlines()[:-1] if line and line[0] != "#"]


@pytest.fixture(scope="module")
def old(corex3, tmp_path_factory):
    """The stored profile, as 0.1.0 would have written it for this machine's copy of the SDK."""
    assert signed(body(COREX_3)).split()[-1] == COREX_3.read_text().split()[-1]
    path = tmp_path_factory.mktemp("old") / "profile.txt"
    corex3.trial("--op=rms_norm", "--provider=host", "--no-timing", output=path)
    of_host = re.compile(r"library |built (machine|torch) ").match
    first, *rest = (line for line in body(COREX_3) if not of_host(line))
    path.write_text(signed([first, *filter(of_host, body(path)), *rest]))
    return path


def test_calls_follow_an_old_profile_as_they_did(corex3, old):
    assert corex3.routes(old, CASES) == {op: stored_order(op) for op in CASES}
    call = corex3.call_rms_norm(old, rms_norm="crash")
    (line,) = call.log
    assert call.candidate == "device/rms_norm"
    assert re.search(
        rf"ixformer/ext_rms_norm, .* and \d+ more need {ADVICE} the bridge's code", line
    )
    assert NEWER in line


def test_a_stage_that_was_found_wrong_keeps_the_newer_fused_layer_out(corex3, old, tmp_path):
    def server(profile):
        env = {"IXBRIDGE_PROFILE": profile, "PYTHONPATH": corex3.build.folder / "python"}
        return host.run(corex3.standin.python, "-c", EXPERTS_OF_A_LAYER, env=env).stdout.strip()

    fault = "result group_gemm cpu/fp16 device/group_gemm wrong 4f5c3028 crash: signal 11"
    (tmp_path / "profile.txt").write_text(signed([*body(old), fault]))
    assert (server(old), server(tmp_path / "profile.txt")) == ("device", "composed")


def test_configure_follows_an_old_profile_but_takes_it_for_no_proof(corex3, old):
    build = corex3.configure(old)
    assert {op: build.providers[op] for op in CASES} == {
        op: stored_order(op)[0].split("/")[0] for op in CASES
    }
    ops = build.report["ops"]
    assert ops["rotary_embedding"]["reading"] == "cache_rows"
    assert "ixformer/ext_rms_norm is wrong" in ops["rms_norm"]["found_wrong"][0]
    assert {ops[op]["evidence"] for op in CASES} == {"linked"}
    assert build.output.count(ADVICE) == 1


def test_with_another_sdk_configure_refuses_and_calls_keep_only_the_faults(corex3):
    done = corex3.configure(COREX_3, runner=bridges.run_configure, check=False)
    assert done.returncode != 0
    assert "is refused, because it is stale" in projects.said(done)
    routes = corex3.routes(COREX_3, CASES)
    assert "ixformer" not in str([routes[op] for op in CASES if op != "silu_and_mul"])


def test_a_trial_carries_an_old_profile_over_and_clears_only_what_it_tries(corex3, old, tmp_path):
    profile = tmp_path / "profile.txt"
    profile.write_text(old.read_text())
    chosen = ["--op=rms_norm", "--provider=ixformer", "--no-timing"]
    other_inputs = corex3.trial(*chosen, output=profile)
    assert other_inputs.errors.count(ADVICE) == 1
    assert profile.read_text().startswith("ixbridge-trial-profile 3\n")
    assert corex3.routes(profile, CASES) == {op: stored_order(op) for op in CASES}

    env = {**corex3.standin.env, **standins.behaviour()}
    assert trials.run(corex3.build, *chosen, "--type=fp16", output=profile, env=env).status == 0
    call = corex3.call_rms_norm(profile)
    (line,) = call.log
    assert call.candidate == "ixformer/ext_rms_norm"
    assert "ixformer/ext_silu_and_mul" in line
    assert "ixformer/ext_rms_norm" not in line


def test_format_2_keeps_its_faults_as_it_is(corex3):
    routes = corex3.routes(FORMAT_2, CASES)
    assert all(routes.values())
    assert "ixformer" not in str([routes[op] for op in ("rms_norm", "reshape_and_cache")])


def test_format_2_opens_whole_where_nothing_has_changed(corex3, tmp_path):
    profile = tmp_path / "profile.txt"
    other = ["--op=linear", "--provider=host", "--no-timing"]
    corex3.trial(*other, output=profile)
    of_build = re.compile("library |built |sources ").match
    first, *rest = (line for line in body(FORMAT_2) if not of_build(line))
    profile.write_text(signed([first, *filter(of_build, body(profile)), *rest]))
    for size_class in ("decode", "prefill"):
        cases = {op: f"{case} {size_class}" for op, case in CASES.items()}
        assert corex3.routes(profile, cases) == {op: stored_order(op, FORMAT_2) for op in CASES}
    corex3.trial(*other, output=profile)
    assert {line for line in rest if not line.startswith("order")} <= set(body(profile))


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the stored profile is for x86-64")
def test_an_old_profile_of_a_bare_host_opens_as_it_is(tmp_path):
    given = f"-DIXBRIDGE_PROFILE={DATA / 'profile-0.1.0-bare.txt'}"
    build = bridges.configure(tmp_path, *bridges.QUICK_BARE, given)
    assert f"Profile: host/rms_norm, host/linear need {ADVICE}" in build.output
    assert build.output.count(NEWER) == 1


@pytest.mark.parametrize(
    ("edited", "touched"),
    [
        ("core/call.h", []),
        ("host/linear.c", ["host/linear"]),
        ("host/norm.h", ["host/rms_norm"]),
        ("host/matmul.c", ["host/linear"]),
        ("host/CMakeLists.txt", ["host/rms_norm", "host/linear"]),
        ("device/collective.cuh", ["device/rms_norm"]),
    ],
)
def test_an_edit_costs_only_the_results_that_rest_on_that_file(card, tmp_path, edited, touched):
    profile = tmp_path / "profile.txt"
    trials.run(card, *trials.QUICK, "--no-timing", "--op=rms_norm,linear", output=profile)
    with trials.appended(card.source / "bridge" / edited, b"\n"):
        build = card.configure(f"-DIXBRIDGE_PROFILE={profile}")
    said = re.findall(rf"Profile: (.*) needs? {ADVICE}", build.output)
    assert said == [", ".join(touched)] * bool(touched)
    evidence = build.report["ops"]["rms_norm"]["evidence"]
    assert evidence == ("linked" if "device/rms_norm" in touched else "trial")


def test_the_vendors_results_lapse_when_aten_comes_to_prepare_its_operands(corex3, tmp_path):
    profile = tmp_path / "profile.txt"
    corex3.trial("--op=rms_norm", "--provider=ixformer,host", "--no-timing", output=profile)
    arguments = f"-DIXBRIDGE_PROFILE={profile}", "-DIXBRIDGE_DEVICE=OFF"
    standin = corex3.standin
    build = bridges.configure(tmp_path / "build", *standin.cmake_args, *arguments, env=standin.env)
    assert f"Profile: ixformer/ext_rms_norm needs {ADVICE}" in build.output
    assert build.report["ops"]["rms_norm"]["evidence"] == "linked"


def test_a_fault_outlasts_a_build_without_that_candidate(card, corex3, old, tmp_path):
    profile = tmp_path / "profile.txt"
    profile.write_text(old.read_text())
    trials.run(card, *trials.QUICK, "--no-timing", "--op=rms_norm", output=profile)
    assert "ixformer" not in str(corex3.routes(profile, {"rms_norm": "cpu/fp16"}))

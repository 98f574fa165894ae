"""Vendor functions that link cleanly and are wrong: the trial finds each, and calls avoid it."""

import re

import pytest
from support import bridges, forked, projects, sdk_files, standins

from trial import trials

# Operator: its fault, its case, and the cause that the trial must name.
FAULTS = {
    "silu_and_mul": ("hang", "cpu/fp16", "hang"),
    "rms_norm": ("swapped_tensors", "cpu/fp16", "changed-input"),
    "fused_add_rms_norm": ("swapped_scalars", "cpu/fp16", "values"),
    "rotary_embedding": ("overrun", "cpu/fp16", "guard"),
    "reshape_and_cache": ("other_layout", "cpu/fp16/std", "values"),
    "paged_attention": ("other_layout", "cpu/fp16/std", "values"),
    "linear": ("crash", "cpu/fp16", "crash"),
}
VENDOR = ["--provider", "ixformer", "--no-timing"]
NORM_BY_TOKENS = """
import ixbridge, torch
for tokens in (32, 33):
    rows = torch.ones(tokens, 64, dtype=torch.float16)
    ixbridge.rms_norm(torch.empty_like(rows), rows, rows[0])
    print(ixbridge.last_candidate())
"""


def of_vendor(trial, op, case):
    candidates = trial.case(op, case)["candidates"].values()
    return [x for x in candidates if x["provider"] == "ixformer"]


@pytest.fixture(scope="module")
def faulty(corex3, tmp_path_factory):
    profile = tmp_path_factory.mktemp("faulty") / "profile.txt"
    faults = {op: fault for op, (fault, _, _) in FAULTS.items()}
    # Only the hang gets a short limit, which a busy machine could otherwise exceed.
    others = ",".join(op for op in FAULTS if op != "silu_and_mul")
    trial = corex3.trial(*VENDOR, "--op", others, output=profile, **faults)
    hang = corex3.trial(*VENDOR, "--op=silu_and_mul", "--timeout=0.5", output=profile, **faults)
    trial.report["ops"].update(hang.report["ops"])
    assert (trial.status, hang.status) == (1, 1)
    return trial, profile


@pytest.mark.parametrize("op", FAULTS)
def test_each_fault_is_found_and_named(faulty, op):
    _, case, cause = FAULTS[op]
    found = of_vendor(faulty[0], op, case)
    assert found
    assert all(x["verdict"] == "wrong" and x["cause"] == cause for x in found), found


@pytest.mark.parametrize(
    ("op", "name", "pattern"),
    [
        ("rms_norm", "ext_rms_norm", r"input\[0, 0\] became \S+, from \S+, at shape 1, input 1"),
        ("fused_add_rms_norm", "ext_fused_add_rms_norm", r"input\[0, \d+\] is \S+, not \S+ within"),
        ("linear", "ext_linear", "signal 11"),
        ("rotary_embedding", "ext_rotary:cache_width", "at byte 1 past the end of key"),
        ("silu_and_mul", "ext_silu_and_mul", "within 0.5 s"),
    ],
)
def test_the_first_wrong_element_is_shown(faulty, op, name, pattern):
    assert re.search(pattern, faulty[0].candidate(op, f"ixformer/{name}")["detail"])


def test_the_next_configure_routes_around_each(corex3, faulty):
    assert corex3.build.providers["rms_norm"] == "ixformer"
    build = corex3.configure(faulty[1])
    for op in FAULTS:
        entry = build.report["ops"][op]
        assert "ixformer" not in [entry["provider"], *entry["fallbacks"]]
        assert "The trial found that ixformer/" in trials.reason(build, op, "ixformer")
        assert entry["evidence"] == "linked"  # The trial ran none of those that serve now.
    assert "ixformer/ext_linear is wrong for cpu/fp16 (crash" in build.output


def test_a_built_bridge_routes_around_each_without_a_rebuild(corex3, faulty):
    routes = corex3.routes(faulty[1], {op: case for op, (_, case, _) in FAULTS.items()})
    assert {route[0].split("/")[0] for route in routes.values()} == {"device"}
    assert "ixformer" not in str(routes)
    assert corex3.call_rms_norm(None).candidate == "ixformer/ext_rms_norm"
    assert corex3.call_rms_norm(faulty[1], rms_norm="crash").candidate == "device/rms_norm"


def test_a_verdict_holds_for_its_own_type_only(corex3, faulty):
    assert corex3.routes(faulty[1], {"rms_norm": "cpu/bf16"})["rms_norm"][0].startswith("ixformer")


def test_a_wrong_provider_cannot_be_chosen_or_forced(corex3, faulty):
    call = corex3.call_rms_norm(faulty[1], choice="ixformer")
    assert (call.status, call.candidate) == (4, None)
    assert "ixformer/ext_rms_norm: the trial found it wrong" in call.error
    forced = "-DIXBRIDGE_PROVIDER_RMS_NORM=ixformer"
    done = corex3.configure(faulty[1], forced, runner=bridges.run_configure, check=False)
    assert done.returncode != 0
    assert "forces ixformer for rms_norm, but the trial found" in projects.said(done)


def test_the_exit_status_is_0_once_the_wrong_one_serves_no_calls(corex3, faulty):
    trial = corex3.trial(*VENDOR, "--op=rms_norm", profile=faulty[1], rms_norm="swapped_tensors")
    assert (trial.status, trial.verdicts("rms_norm")) == (0, {"ixformer/ext_rms_norm": "wrong"})


def test_a_wrong_return_type_and_a_slow_function_are_routed_around(corex4, tmp_path):
    profile = tmp_path / "profile.txt"
    chosen = ["--op=silu_and_mul,topk_softmax", "--provider=ixformer,host"]
    trial = corex4.trial(*chosen, output=profile, silu_and_mul="slow", topk_softmax="wrong_return")
    assert trial.status == 1
    assert trial.verdicts("topk_softmax")["ixformer/infer_topk_softmax"] == "wrong"
    slow = trial.candidate("silu_and_mul", "ixformer/infer_silu_and_mul")
    assert (slow["verdict"], slow["standing"]) == ("right", "slower")
    assert slow["times"][0]["least"] >= 0.0199  # The stand-in sleeps for 20 ms.

    build = corex4.configure(profile)
    assert build.providers["topk_softmax"] != "ixformer"
    entry = build.report["ops"]["silu_and_mul"]
    assert (entry["provider"], entry["evidence"]) == ("host", "trial")
    assert entry["fallbacks"][0] == "ixformer"
    assert trials.reason(build, "silu_and_mul", "ixformer") == "The trial found host faster."
    assert build.report["ops"]["linear"]["evidence"] == "linked"

    forced = corex4.configure(profile, "-DIXBRIDGE_PROVIDER_SILU_AND_MUL=ixformer")
    assert forced.providers["silu_and_mul"] == "ixformer"


def test_aten_may_win_but_a_strict_call_passes_it_by(corex3, tmp_path):
    profile = tmp_path / "profile.txt"
    corex3.trial("--op=rms_norm", "--provider=ixformer,aten", output=profile, rms_norm="slow")
    call = corex3.call_rms_norm(profile)
    assert call.candidate == "aten/rms_norm"
    assert "the trial's profile sets this order" in call.log[0]
    assert corex3.call_rms_norm(profile, strict=1).candidate == "ixformer/ext_rms_norm"


def test_a_call_follows_the_order_of_its_size_class(corex3, tmp_path):
    """Only a decode shape is timed, so the slow function keeps its place in prefill."""
    profile = tmp_path / "profile.txt"
    corex3.trial("--op=rms_norm", "--provider=ixformer,host", output=profile, rms_norm="slow")
    env = {**corex3.standin.env, "IXBRIDGE_PROFILE": profile}
    env["PYTHONPATH"] = corex3.build.folder / "python"
    served = forked.run(corex3.standin.python, "-c", NORM_BY_TOKENS, env=env).stdout.split()
    assert served == ["host/rms_norm", "ixformer/ext_rms_norm"]
    listed = corex3.routes(profile, {"rms_norm": "cpu/fp16 prefill"})
    assert listed["rms_norm"][0] == "ixformer/ext_rms_norm"


@pytest.mark.parametrize(("fault", "cause"), [("overrun", "guard"), ("crash", "crash")])
def test_a_fault_that_shows_only_while_timing_counts(corex3, tmp_path, fault, cause):
    wrapper = f"""#!/bin/sh
        for word; do [ "$word" != time ] || export IXFORMER_STANDIN_FAULTS=rms_norm={fault}; done
        exec "{corex3.standin.python}" "$@"
    """
    python = sdk_files.write(tmp_path / "python", wrapper, program=True)
    trial = corex3.trial("--op=rms_norm", "--provider=ixformer,host", "--python", python)
    assert (trial.status, trial.case("rms_norm")["order"][1]) == (1, "host/rms_norm")
    assert trial.candidate("rms_norm", "ixformer/ext_rms_norm")["cause"] == cause
    assert trial.candidate("rms_norm", "host/rms_norm")["times"]


def test_one_wrong_half_of_the_cache_takes_the_other_with_it(corex3, tmp_path):
    cache = {"reshape_and_cache": "cpu/fp16/std", "paged_attention": "cpu/fp16/std"}
    only = ["--op", ",".join(cache), "--no-timing"]
    profile = tmp_path / "profile.txt"
    corex3.trial(*only, "--provider=ixformer", output=profile, paged_attention="other_layout")
    assert [route[0] for route in corex3.routes(profile, cache).values()] == [
        "device/reshape_and_cache",
        "device/paged_attention",
    ]
    # Once every other provider is proven against the host's layout, the halves may differ.
    corex3.trial(*only, "--provider=device,aten,host", output=profile)
    assert [route[0] for route in corex3.routes(profile, cache).values()] == [
        "ixformer/ext_cache",
        "device/paged_attention",
    ]


def test_the_moe_layer_is_tried_with_the_stages_that_will_serve(corex4):
    stage = {"moe_combine_result": "swapped_tensors"}
    alone = corex4.trial("--op=fused_experts", "--provider=composed", "--no-timing", **stage)
    assert alone.verdicts("fused_experts") == {"composed/fused_experts": "wrong"}

    chosen = ["--op=moe_combine_result,fused_experts", "--provider=ixformer,composed"]
    both = corex4.trial(*chosen, **stage)
    assert both.verdicts("fused_experts") == {"composed/fused_experts": "right"}
    timeline = both.case("fused_experts")["shapes"][0]["timeline"]
    assert [x["candidate"].split("/")[0] for x in timeline] == ["ixformer"] * 5 + ["device"]
    assert [x["op"] for x in timeline][1:4] == ["moe_expand_input", "group_gemm", "silu_and_mul"]
    ends = [x["end"] for x in timeline]
    assert ends == sorted(ends)
    assert ends[0] > 0


@pytest.mark.parametrize("provider", ["ixformer/infer_xllm_attention", "aten"])
def test_sound_providers_are_right_in_every_type(corex4, provider):
    everything = ["--type=fp32,bf16", "--op=paged_attention", "--no-timing"]
    trial = corex4.trial(*everything, "--provider", provider)
    cases = trial.report["ops"]["paged_attention"]
    verdicts = {case: set(trial.verdicts("paged_attention", case).values()) for case in cases}
    assert len(verdicts) == 6
    for case, found in verdicts.items():
        declines = provider.startswith("ixformer") and ("fp32" in case or "std" in case)
        assert found == {"declined" if declines else "right"}


@pytest.mark.parametrize(
    ("op", "fault", "verdict"),
    [
        ("prefill_attention", "slow", "right"),
        ("prefill_attention", "swapped_tensors", "wrong"),
        ("gated_delta_rule", "slow", "right"),
        ("gated_delta_rule", "other_layout", "wrong"),
    ],
)
def test_the_vendors_sequence_functions_are_judged(corex4, op, fault, verdict):
    env = {**corex4.standin.env, **standins.behaviour(**{op: fault})}
    shape = f"--shape={trials.SMALL},tokens=9,head_size=128"
    chosen = [f"--op={op}", "--provider=ixformer", "--type=bf16", "--no-timing", shape]
    trial = trials.run(corex4.build, *chosen, env=env)
    case = "cpu/bf16/hnd" if op == "prefill_attention" else "cpu/bf16"
    assert set(trial.verdicts(op, case).values()) == {verdict}


def test_an_untried_prefill_leaves_a_provider_whose_cache_was_wrong(corex4, tmp_path):
    profile, case = tmp_path / "profile.txt", {"prefill_attention": "cpu/fp16/hnd"}
    assert corex4.routes("none", case)["prefill_attention"][0].startswith("ixformer/")
    chosen = ["--op=reshape_and_cache", "--provider=ixformer", "--no-timing"]
    corex4.trial(*chosen, output=profile, reshape_and_cache="other_layout")
    (route,) = corex4.routes(profile, case).values()
    assert route
    assert "ixformer" not in str(route)


def test_the_whole_layer_is_tried_after_its_experts(corex4):
    chosen = ["--op=fused_moe_forward,fused_experts", "--provider=composed", "--no-timing"]
    assert re.findall(r"composed/(\w+)", corex4.trial(*chosen).errors) == [
        "fused_experts",
        "fused_moe_forward",
    ]

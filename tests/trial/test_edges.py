"""Faults that show only at some sizes or on another stream, and sizes that a vendor refuses."""

import json

from support import forked, host, standins

from trial import trials

ATTENTION = "ixformer/infer_xllm_attention"
CASE = "cpu/fp16/hnd"

# For each (head size, context): who wrote the cache and who read it, once the result was right.
WRITE_AND_ATTEND = """
import json, sys, torch
from support.capi import Bridge
bridge, served = Bridge(sys.argv[1]), []
for size, context in json.loads(sys.argv[2]):
    blocks = -(-context // 16)
    keys, values = torch.randn(2, context, 1, size).half()
    caches = torch.zeros(2, blocks, 1, 16, size).half()
    bridge.call("reshape_and_cache", keys, values, *caches, torch.arange(context))
    writer = bridge.text("last_candidate")
    output, query = torch.randn(2, 1, 1, size).half()
    table, lengths = torch.arange(blocks).int()[None], torch.tensor([context]).int()
    bridge.call("paged_attention", output, query, *caches, 0.1, table, lengths, context, None)
    weights = (keys[:, 0].float() @ query[0, 0].float() * 0.1).softmax(0)
    assert torch.allclose(output[0, 0].float(), weights @ values[:, 0].float(), atol=4e-3)
    served.append([name.split("/")[0] for name in (writer, bridge.text("last_candidate"))])
print(json.dumps(served))
"""


def default_trial(vendor, *arguments, output=None, **behaviour):
    env = {**vendor.standin.env, **standins.behaviour(**behaviour)}
    quick = ["--type=fp16", "--no-timing", *arguments]
    return trials.run(vendor.build, *quick, output=output, env=env)


def attention_trial(vendor, fault, *arguments, output=None):
    chosen = ["--op=paged_attention", f"--provider={ATTENTION}", *arguments]
    trial = default_trial(vendor, *chosen, output=output, paged_attention=fault)
    return trial.status, trial.candidate("paged_attention", ATTENTION, CASE)


def providers_for(vendor, profile, sizes, fault):
    env = {**vendor.standin.env, **standins.behaviour(paged_attention=fault)}
    env.update(IXBRIDGE_PROFILE=profile, PYTHONPATH=host.SOURCE / "tests")
    command = ["-c", WRITE_AND_ATTEND, vendor.build.library, json.dumps(sizes)]
    return json.loads(forked.run(vendor.standin.python, *command, env=env).stdout)


def ranges(result):
    return [(each["size"], each["least"], each["most"]) for each in result["refuses"]]


def test_a_fault_at_a_long_context_is_found_and_small_shapes_do_not_clear_it(corex4, tmp_path):
    profile = tmp_path / "profile.txt"
    status, result = attention_trial(corex4, "long_context", output=profile)
    assert (status, result["cause"]) == (1, "values")
    assert "tokens=2,context=4100" in result["detail"]
    small = ["--shape", trials.SMALL]
    assert attention_trial(corex4, "long_context", *small)[1]["verdict"] == "right"
    assert attention_trial(corex4, "long_context", *small, output=profile)[1]["verdict"] == "wrong"


def test_a_refused_head_size_goes_elsewhere_with_the_cache_writer(corex4, tmp_path):
    profile, fault = tmp_path / "profile.txt", "refuses_head_80"
    chosen = ["--op=paged_attention", "--provider=ixformer"]
    trial = default_trial(corex4, *chosen, output=profile, paged_attention=fault)
    result = trial.candidate("paged_attention", ATTENTION, CASE)
    assert (trial.status, result["verdict"]) == (0, "right")
    assert ranges(result) == [("head_size", 80, 80)]
    assert "head_size != 80" in result["refuses"][0]["message"]
    served = providers_for(corex4, profile, [(64, 20), (80, 20), (96, 20)], fault)
    assert served == [["ixformer"] * 2, ["device"] * 2, ["ixformer"] * 2]


def test_a_refusal_ends_when_its_inputs_are_taken(corex4, tmp_path):
    profile, small = tmp_path / "profile.txt", ["--shape", trials.SMALL]
    assert ranges(attention_trial(corex4, "refuses_head_80", *small, output=profile)[1])
    assert ranges(attention_trial(corex4, "long_context", *small, "--seed=2", output=profile)[1])
    assert not ranges(attention_trial(corex4, "long_context", *small, output=profile)[1])
    assert "refuses" not in profile.read_text()


def test_a_refused_context_is_avoided_down_to_the_longest_that_was_taken(corex4, tmp_path):
    profile = tmp_path / "profile.txt"
    chosen = ["--op=paged_attention", "--provider=ixformer"]
    shape = f"--shape={trials.SMALL},longest_context=2100"
    fault = "refuses_long_context"
    trial = default_trial(corex4, *chosen, shape, output=profile, paged_attention=fault)
    assert ranges(trial.candidate("paged_attention", ATTENTION, CASE)) == [("context", 24, None)]
    served = providers_for(corex4, profile, [(64, 23), (64, 2050)], fault)
    assert served == [["ixformer", "ixformer"], ["ixformer", "device"]]


def test_a_refusal_that_has_written_is_wrong(corex4):
    status, result = attention_trial(corex4, "refuses_after_writing", "--shape", trials.SMALL)
    assert (status, result["cause"], result["refuses"]) == (1, "error", [])


def test_a_vendor_function_on_a_stream_of_its_own_is_wrong(corex4):
    status, result = attention_trial(corex4, "other_stream")
    assert (status, result["cause"]) == (1, "stream")

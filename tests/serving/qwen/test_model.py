"""Holds examples/qwen3_5 to stock transformers on every provider. See tests/matrix/transformers.

transformers runs here, and each bridge in the Python that it was built for, on saved weights. So
the 3.2.3 stand-in keeps its torch 1.13, on which transformers does not run.
"""

import copy
import functools
import os
import statistics
import sys
import tempfile
from pathlib import Path

import compare
import pytest
import torch
from support import bridges, host, standins

EXAMPLE = Path(compare.__file__).parent
SEEDS = range(6)
TYPES = {"fp32": torch.float32, "fp16": torch.float16, "bf16": torch.bfloat16}
# The stand-in, and the provider that is chosen. "routed" leaves the choice to the bridge.
WAYS = {
    "host": (None, "host"),
    "aten": (None, "aten"),
    "corex3-routed": ("corex3", "routed"),
    "corex3-device": ("corex3", "device"),
    "corex4-routed": ("corex4", "routed"),
    "corex4-device": ("corex4", "device"),
}
STEPS = {
    *("linear", "gemma_rms_norm", "gated_rms_norm", "causal_conv1d", "gated_delta_rule"),
    *("rotary_embedding", "reshape_and_cache", "prefill_attention", "paged_attention"),
    *("topk_softmax", "fused_experts", "silu_and_mul"),
}


def with_weights_of(model, dtype):
    """The rotary rates stay fp32, as they do when transformers loads a model in 16 bits."""
    model = copy.deepcopy(model)
    for weight in model.parameters():
        weight.data = weight.data.to(dtype)
    return model


@functools.lru_cache(maxsize=None)
def problems(type_name):
    made = []
    for seed in SEEDS:
        torch.manual_seed(seed)
        model = with_weights_of(compare.random_model(), TYPES[type_name])
        made.append((model, compare.random_prompts()))
    return made


@functools.lru_cache(maxsize=None)
def bridged(way, type_name):
    sdk, provider = WAYS[way]
    python, path = sys.executable, os.environ["PYTHONPATH"]
    if sdk:
        standin = getattr(standins, sdk)()
        python, path = standin.python, f"{bridges.built(standin).folder / 'python'}:{EXAMPLE}"
    schedule = {"count": compare.NEW_TOKENS, "chunk": compare.CHUNK}
    cases = [
        {
            "config": model.config.to_dict(),
            "weights": dict(model.state_dict()),
            "prompts": prompts,
            **schedule,
        }
        for model, prompts in problems(type_name)
    ]
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "cases"), Path(folder, "results")
        torch.save(cases, files[0])
        script, rank = Path(__file__).with_name("generate.py"), 5 if sdk == "corex3" else 4
        host.run(python, script, *files, provider, rank, env={"PYTHONPATH": path})
        return torch.load(files[1])


def test_the_example_agrees_by_itself():
    assert host.run(sys.executable, EXAMPLE / "compare.py").stdout.startswith("Same tokens: True.")


@pytest.mark.parametrize("way", WAYS)
def test_fp32_gives_the_same_tokens_and_logits(way):
    worst = 0
    for (model, prompts), (texts, logits) in zip(problems("fp32"), bridged(way, "fp32")["outputs"]):
        assert texts == compare.stock_texts(model, prompts)
        error = float((logits - compare.stock_logits(model, texts)).abs().max())
        assert error <= 1e-4
        worst = max(worst, error)
    print(f"\n{way:14} fp32: the largest error is {worst:.1e}", end=" ")


MEASURES = {"largest": lambda x: x.abs().max(), "RMS": lambda x: x.square().mean().sqrt()}


@pytest.mark.parametrize("type_name", ["fp16", "bf16"])
@pytest.mark.parametrize("way", WAYS)
def test_16_bits_are_no_worse_than_stock(way, type_name):
    """Both are held to fp32 arithmetic on the same rounded weights and the same tokens."""
    ours, theirs = [], []
    for (model, _), (texts, logits) in zip(problems(type_name), bridged(way, type_name)["outputs"]):
        exact = compare.stock_logits(with_weights_of(model, torch.float32), texts)
        ours.append(logits - exact)
        theirs.append(compare.stock_logits(model, texts) - exact)
    assert all(errors.isfinite().all() for errors in ours + theirs)
    ratios = []
    print(f"\n{way:14} {type_name}: median of the", end="")
    for name, measure in MEASURES.items():
        mine, stock = (
            statistics.median(float(measure(x)) for x in each) for each in (ours, theirs)
        )
        ratios.append(mine / stock)
        print(f" {name} error {mine:.4f} / {stock:.4f} = {mine / stock:.2f};", end="")
    assert max(ratios) <= 1.25


@pytest.mark.parametrize("type_name", TYPES)
@pytest.mark.parametrize("way", WAYS)
def test_the_providers_that_are_meant_serve_every_step(way, type_name):
    usage, (sdk, provider) = bridged(way, type_name)["usage"], WAYS[way]
    served = {name for calls in usage.values() for name in calls} - {"composed"}
    assert set(usage) >= STEPS
    assert served == ({"ixformer", "device"} if sdk and provider == "routed" else {provider})


def test_pytorch_is_left_with_no_product_norm_or_softmax():
    making = {"new_zeros", "new_empty", "empty_like", "randperm", "arange", "lift_fresh", "cat"}
    making.add("zero_")  # the third result of topk_softmax
    moving = {"view", "select", "slice", "unsqueeze", "unbind", "split_with_sizes", "index"}
    converting = {"_to_copy", "_local_scalar_dense", "floor_divide", "remainder", "argmax"}
    elementwise = {"add", "mul", "div", "neg", "pow", "exp", "cos", "sin", "sigmoid", "softplus"}
    asked = set(bridged("host", "fp32")["aten"])
    assert "sigmoid" in asked
    assert asked <= making | moving | converting | elementwise

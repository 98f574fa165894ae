"""The calls that builds of the old bridge took, against the PyTorch formulas."""

import importlib

import ixbridge
import numpy
import pytest
import torch
from python.inside.samples import sample
from python.inside.test_operators import TOLERANCES, check, paged_attention
from support.manual import blocks
from values import formulas

HALF = torch.float16


def assert_near(actual, expected):
    limit = TOLERANCES[HALF]
    torch.testing.assert_close(actual.double(), expected.double(), atol=4 * limit, rtol=limit)


@pytest.mark.parametrize("transposed", [False, True])
def test_silu_and_mul_into_a_tensor(transposed):
    rows = sample("silu_and_mul", HALF)["input"]
    output = torch.empty(12, 6, dtype=HALF).t() if transposed else torch.empty(6, 12, dtype=HALF)
    assert ixbridge.silu_and_mul(rows, output) is output
    assert_near(output, formulas.silu_and_mul(rows))
    assert ixbridge.silu_and_mul(-rows, output=output) is output
    assert_near(output, formulas.silu_and_mul(-rows))


@pytest.mark.parametrize(
    ("output", "residual_output"),
    [
        ("new", "other"),
        ("input", "residual"),
        ("new", "residual"),
        ("residual", "input"),
        ("input", "other"),
    ],
)
def test_norm_with_six_arguments(output, residual_output):
    given = sample("fused_add_rms_norm", HALF)
    rows = {name: given.get(name, given["input"]).clone() for name in ("input", "residual", "new")}
    rows["other"] = rows["new"].clone()
    expected = {name: tensor.clone() for name, tensor in rows.items()}
    expected[output], expected[residual_output] = formulas.fused_add_rms_norm(*given.values())
    targets = rows[output], rows[residual_output]
    ixbridge.fused_add_rms_norm(rows["input"], rows["residual"], given["weight"], *targets, 0.25)
    for name, tensor in rows.items():
        assert_near(tensor, expected[name])


@pytest.mark.parametrize(
    ("error", "message", "change"),
    [
        (ValueError, "overlaps", lambda a: {"residual_output": a["output"]}),
        (ValueError, "overlaps", lambda a: {"output": a["input"], "residual_output": a["input"]}),
        (ValueError, "shape", lambda a: {"residual_output": a["residual_output"][:1]}),
        (TypeError, "type of input", lambda a: {"output": a["output"].float()}),
        (ValueError, "weight", lambda a: {"weight": a["weight"][:3]}),
    ],
)
def test_a_refused_norm_writes_nothing(error, message, change):
    given = sample("fused_add_rms_norm", HALF)
    outputs = {name: torch.zeros_like(given["input"]) for name in ("output", "residual_output")}
    with pytest.raises(error, match=message):
        ixbridge.fused_add_rms_norm(**{**given, **outputs, **change({**given, **outputs})})
    assert not any(tensor.any() for tensor in outputs.values())


@pytest.mark.parametrize("count", [10, 11])
@pytest.mark.parametrize("integer", [int, numpy.int64])
def test_attention_with_the_count_of_kv_heads_fifth(count, integer):
    given = sample("paged_attention", HALF)
    if count == 10:
        given["alibi_slopes"] = None
    (expected,) = paged_attention(type("Arguments", (), given))
    given["head_mapping"] = integer(given.pop("num_kv_heads"))
    assert ixbridge.paged_attention(*list(given.values())[:count]) is given["output"]
    assert_near(given["output"], expected)
    given["head_mapping"] += 1
    with pytest.raises(ValueError, match="num_kv_heads is 3"):
        ixbridge.paged_attention(*given.values())


@pytest.mark.parametrize("rest", [(), (False,), (True,)])
def test_topk_softmax_into_tensors(rest):
    gating = sample("topk_softmax")["gating_output"]
    weights, ids, third = torch.empty(6, 2), *torch.full((2, 6, 2), -1, dtype=torch.int32)
    assert ixbridge.topk_softmax(weights, ids, third, gating, *rest) is None
    expected_weights, expected_ids = formulas.topk_softmax(gating, 2, any(rest))
    assert_near(weights, expected_weights)
    assert ids.tolist() == expected_ids.tolist()
    assert not third.any()


def test_rms_norm_with_its_input_first():
    given = sample("rms_norm", HALF)
    rows, weight, output = given["input"], given["weight"], torch.zeros_like(given["input"])
    with pytest.raises(ValueError, match="fused_bias"):
        ixbridge.rms_norm(rows, weight, output, weight, 0.25)
    assert not output.any()
    ixbridge.rms_norm(rows, weight, output, None, 0.25)
    assert_near(output, formulas.rms_norm(rows, weight, 0.25))


def test_the_cache_writer_with_its_strides():
    given, wanted = sample("reshape_and_cache", HALF), sample("reshape_and_cache", HALF)
    check("reshape_and_cache", HALF, wanted)
    given["key"] = torch.stack([given["key"]] * 2, dim=1)[:, 0]
    strides = given["key"].stride(0), given["value"].stride(0)
    with pytest.raises(ValueError, match="key_token_stride is"):
        ixbridge.reshape_and_cache(*given.values(), *reversed(strides))
    ixbridge.reshape_and_cache(*given.values(), *strides)
    assert all(torch.equal(given[name], wanted[name]) for name in ("key_cache", "value_cache"))


@pytest.mark.parametrize("with_inverse", [False, True])
def test_moe_expand_input_into_a_tensor(with_inverse):
    rows, output = torch.randn(3, 8).half(), torch.empty(6, 8, dtype=HALF)
    src_dst, dst_src, _ = formulas.moe_gen_idx(torch.tensor([2, 1, 0, 2, 1, 0]), 3)
    ixbridge.moe_expand_input(output, rows, dst_src, src_dst if with_inverse else None, 6, 2)
    assert torch.equal(output, formulas.moe_expand_input(rows, dst_src, 2))
    with pytest.raises(ValueError, match="dst_tokens is 5"):
        ixbridge.moe_expand_input(output, rows, dst_src, None, 5, 2)


def test_attention_with_all_of_the_vendors_arguments():
    given = sample("paged_attention", HALF)
    (expected,) = paged_attention(type("Arguments", (), given))
    given["head_mapping"] = given.pop("num_kv_heads")
    ixbridge.paged_attention(*given.values(), True, -1, -1, 0.0, False, False, None)
    assert_near(given["output"], expected)
    unserved = {"causal": False, "window_left": 8, "window_right": 0, "softcap": 30.0}
    for name, value in {**unserved, "use_sqrt_alibi": True, "sinks": torch.ones(4)}.items():
        with pytest.raises(ValueError, match=name):
            ixbridge.paged_attention(*given.values(), **{name: value})


def test_the_lines_that_replace_a_jit_loader():
    (lines,) = [block for block in blocks("docs/python.md", "python") if "cpp_extension" in block]
    scope = {}
    exec(lines, scope)
    assert scope["load_bridge"]().silu_and_mul is ixbridge.silu_and_mul


def test_a_call_that_fits_neither_form_is_shown_both():
    with pytest.raises(TypeError, match=r"silu_and_mul\(input\) or silu_and_mul\(input, output\)"):
        ixbridge.silu_and_mul(*[torch.ones(2, 2)] * 3)


def old_prefill_arguments():
    new = sample("prefill_attention", torch.float16)
    sums = torch.nn.functional.pad(new["context_lens"].cumsum(0), (1, 0)).int()
    tensors = [
        new[name] for name in ("query", "key_cache", "value_cache", "output", "block_tables")
    ]
    return [*tensors, new["starts"], sums, 8, 44, new["scale"], True, -1, -1]


def test_flash_attn_prefill():
    old = old_prefill_arguments()
    assert importlib.import_module("ix_moe_bridge").flash_attn_prefill(*old) is old[3]
    new = {**sample("prefill_attention", torch.float16), "alibi_slopes": None}
    check("prefill_attention", torch.float16, new)
    assert torch.equal(old[3], new["output"])


@pytest.mark.parametrize(
    ("index", "value", "words"),
    [
        (5, torch.tensor([0, 3, 5, 7]), "cu_seq_q runs from 0 to 7"),
        (6, torch.tensor([40, 17, 9]), "cu_seq_k must have"),
        (6, torch.tensor([0, 40, 17, 9]), r"diff\(cu_seq_k\)\[1\] is -23"),
        (8, 39, "max_seq_len"),
        (10, False, "is_causal"),
        (11, 15, "window_left"),
        (12, 0, "window_right"),
    ],
)
def test_flash_attn_prefill_refuses_by_the_old_names(index, value, words):
    old = old_prefill_arguments()
    old[index] = value
    with pytest.raises(ValueError, match=words):
        ixbridge.flash_attn_prefill(*old)

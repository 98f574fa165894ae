"""Each operator, called from Python, against its PyTorch formula."""

import contextlib
from types import SimpleNamespace

import ixbridge
import pytest
import torch
from python.inside.samples import BASIC, BLOCK_SIZE, LAYOUTS, OPERATORS, TYPES, outcome, sample
from values import formulas

TOLERANCES = {torch.float32: 1e-5, torch.float16: 2**-8, torch.bfloat16: 2**-5}


def by_token(a):
    """The caches as [blocks, B, kv_heads, D]."""
    if a.key_cache.dim() == 4:
        return a.key_cache.transpose(1, 2).contiguous(), a.value_cache.transpose(1, 2).contiguous()
    keys = a.key_cache.permute(0, 3, 1, 2, 4).flatten(3)
    return keys.contiguous(), a.value_cache.permute(0, 3, 1, 2).contiguous()


def rows(tensor, row_axes=1):
    return tensor.flatten(0, -1 - row_axes)


def reshape_and_cache(a):
    written = [
        formulas.write_slots(cache, rows(tokens, 2), a.slot_mapping.flatten())
        for cache, tokens in zip(by_token(a), (a.key, a.value))
    ]
    return formulas.cache_layout(*written, a.key_cache.dim())


def paged_attention(a):
    paging = rows(a.block_tables), a.context_lens.flatten()
    query = rows(a.query, 2)
    output = formulas.paged_attention(query, *by_token(a), a.scale, *paging, a.alibi_slopes)
    return [output.view(a.query.shape)]


def topk_softmax(a):
    weights, ids = formulas.topk_softmax(a.gating_output, a.topk, a.renormalize)
    return weights.float(), ids, torch.zeros_like(ids)


def moe_gen_idx(a):
    src_dst, dst_src, sizes = formulas.moe_gen_idx(a.expert_id, a.expert_num)
    return src_dst, dst_src, sizes, sizes.long().cumsum(0)


def moe_combine_result(a):
    return [formulas.moe_combine_result(a.input, rows(a.weight)).view(*a.weight.shape[:-1], -1)]


def fused_moe_forward(a):
    tokens = rows(a.hidden_states), rows(a.router_logits)
    output = formulas.fused_moe_forward(*tokens, a.w13, a.w2, a.topk, a.renormalize)
    return [output.view(a.hidden_states.shape)]


def prefill_attention(a):
    paging = a.block_tables, a.starts, a.context_lens
    output = formulas.prefill_attention(
        rows(a.query, 2), *by_token(a), a.scale, *paging, a.alibi_slopes
    )
    return [output.view(a.query.shape)]


def causal_conv1d(a):
    output, state = formulas.causal_conv1d(rows(a.input), *list(vars(a).values())[1:])
    return output.view(a.input.shape), state


def gated_delta_rule(a):
    tokens = *(rows(x, 2) for x in (a.query, a.key, a.value)), rows(a.g), rows(a.beta)
    output, state = formulas.gated_delta_rule(*tokens, *list(vars(a).values())[6:])
    return output.view(a.value.shape), state.float()


def fused_experts(a):
    routing = rows(a.topk_weights), rows(a.topk_ids)
    return [
        formulas.fused_experts(rows(a.hidden_states), a.w13, a.w2, *routing).view(
            a.hidden_states.shape
        )
    ]


# A result in fp64 stands for one of the call's type.
EXPECTED = {
    "silu_and_mul": lambda a: [formulas.silu_and_mul(a.input)],
    "rms_norm": lambda a: [formulas.rms_norm(a.input, a.weight, a.eps)],
    "fused_add_rms_norm": lambda a: formulas.fused_add_rms_norm(*vars(a).values()),
    "rotary_embedding": lambda a: [
        formulas.rotary_embedding(a.positions, heads, a.head_size, a.cos_sin_cache, a.is_neox)
        for heads in (a.query, a.key)
    ],
    "reshape_and_cache": reshape_and_cache,
    "paged_attention": paged_attention,
    "topk_softmax": topk_softmax,
    "moe_gen_idx": moe_gen_idx,
    "moe_expand_input": lambda a: [formulas.moe_expand_input(rows(a.input), a.combine_idx, a.topk)],
    "group_gemm": lambda a: [
        formulas.group_gemm(a.inputs, a.weights, a.tokens_per_experts, a.dst_to_src)
    ],
    "moe_combine_result": moe_combine_result,
    "fused_moe_forward": fused_moe_forward,
    "linear": lambda a: [formulas.linear(a.input, a.weight, a.bias)],
    "prefill_attention": prefill_attention,
    "causal_conv1d": causal_conv1d,
    "gated_delta_rule": gated_delta_rule,
    "gated_rms_norm": lambda a: [formulas.gated_rms_norm(a.input, a.gate, a.weight, a.eps)],
    "gemma_rms_norm": lambda a: formulas.gemma_rms_norm(a.input, a.weight, a.eps, a.residual),
    "fused_experts": fused_experts,
}


@contextlib.contextmanager
def served_by(provider):
    """Sends the basic operators to a provider. None leaves the build's own choice."""
    try:
        for op in BASIC:
            ixbridge.choose_provider(op, provider)
        yield
    finally:
        for op in BASIC:
            ixbridge.choose_provider(op, None)


def check(op, dtype, arguments):
    expected = EXPECTED[op](SimpleNamespace(**arguments))
    results = outcome(getattr(ixbridge, op), op, arguments)
    assert [each.dtype for each in results] == [
        dtype if each.dtype == torch.float64 else each.dtype for each in expected
    ]
    for result, wanted in zip(results, expected):
        tolerance = TOLERANCES.get(dtype if op == "gated_delta_rule" else result.dtype, 0)
        torch.testing.assert_close(result.double(), wanted.double(), rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("provider", [None, "aten"])
@pytest.mark.parametrize("dtype", TYPES, ids=str)
@pytest.mark.parametrize("op", OPERATORS)
def test_values(op, dtype, provider):
    with served_by(provider):
        for lead in [(1,), (5,), (2, 1, 3)]:
            for layout in LAYOUTS:
                check(op, dtype, sample(op, dtype, lead, layout))


@pytest.mark.parametrize("op", OPERATORS)
def test_no_tokens(op):
    shapes = [
        [each.shape for each in outcome(getattr(ixbridge, op), op, sample(op, lead=(tokens,)))]
        for tokens in (0, 1, 2)
    ]
    for none, one, two in zip(*shapes):
        assert list(none) == [2 * a - b for a, b in zip(one, two)]


@pytest.mark.parametrize("op", OPERATORS)
def test_autocast_does_not_lower_the_precision(op):
    arguments = sample(op)
    with served_by("aten"):
        plain = outcome(getattr(ixbridge, op), op, sample(op))
        with torch.autocast("cpu", torch.bfloat16):
            cast = outcome(getattr(ixbridge, op), op, arguments)
    torch.testing.assert_close(cast, plain, rtol=0, atol=0)


@pytest.mark.parametrize("provider", [None, "aten"])
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("slots", [[-1, -1, -1], [-1, 0, -7], [BLOCK_SIZE, -1, 1]])
def test_skipped_slots_leave_block_0_as_it_was(slots, layout, provider):
    arguments = sample("reshape_and_cache", torch.float16, (3,), layout)
    with served_by(provider):
        check(
            "reshape_and_cache", torch.float16, {**arguments, "slot_mapping": torch.tensor(slots)}
        )


def test_aten_attends_to_a_batch_that_it_must_split():
    longest = 2**19  # two such contexts fill its budget
    arguments = sample("paged_attention", lead=(3,))
    tables = torch.nn.functional.pad(arguments["block_tables"], (0, longest // BLOCK_SIZE))
    arguments.update(block_tables=tables, max_context_len=longest)
    with served_by("aten"):
        check("paged_attention", torch.float32, arguments)

"""The operators as torch.ops.ixbridge.*: what each one writes to, and the shapes of its results."""

from __future__ import annotations

from typing import Any, Callable

import torch
from torch import Tensor


def _rows_like(model: Tensor, width: int, dtype: torch.dtype | None = None) -> Tensor:
    return model.new_empty((*model.shape[:-1], width), dtype=dtype or model.dtype)


def _no_result(*_arguments: object) -> None:
    return None


def _silu_and_mul(input: Tensor) -> Tensor:
    return _rows_like(input, input.shape[-1] // 2)


def _linear(input: Tensor, weight: Tensor, *_rest: object) -> Tensor:
    return _rows_like(input, weight.shape[0])


def _topk_softmax(gating_output: Tensor, topk: int, *_rest: object) -> tuple[Tensor, ...]:
    dtypes = (torch.float32, torch.int32, torch.int32)
    return tuple(_rows_like(gating_output, topk, dtype) for dtype in dtypes)


def _moe_gen_idx(expert_id: Tensor, expert_num: int) -> tuple[Tensor, ...]:
    return (
        expert_id.new_empty((expert_id.numel(),), dtype=torch.int32),
        expert_id.new_empty((expert_id.numel(),), dtype=torch.int32),
        expert_id.new_empty((expert_num,), dtype=torch.int32),
        expert_id.new_empty((expert_num,), dtype=torch.int64),
    )


def _moe_expand_input(input: Tensor, _gather: object, combine_idx: Tensor, _topk: int) -> Tensor:
    return input.new_empty((combine_idx.numel(), input.shape[-1]))


def _group_gemm(inputs: Tensor, weights: Tensor, *_rest: object) -> Tensor:
    return _rows_like(inputs, weights.shape[1])


def _moe_combine_result(input: Tensor, weight: Tensor) -> Tensor:
    return _rows_like(weight, input.shape[-1], input.dtype)


def _like_first(first: Tensor, *_rest: object) -> Tensor:
    return first.new_empty(first.shape)


# Each operator's schema and shape function. max_context_len is symbolic, so that a compiled
# decode step is not compiled again as the context grows.
OPERATORS: dict[str, tuple[str, Callable[..., object]]] = {
    "silu_and_mul": ("(Tensor input) -> Tensor", _silu_and_mul),
    "rms_norm": (
        "(Tensor(a!) output, Tensor input, Tensor weight, float eps=1e-06) -> ()",
        _no_result,
    ),
    "fused_add_rms_norm": (
        "(Tensor(a!) input, Tensor(b!) residual, Tensor weight, float eps=1e-06) -> ()",
        _no_result,
    ),
    "rotary_embedding": (
        "(Tensor positions, Tensor(a!) query, Tensor(b!)? key, int head_size,"
        " Tensor cos_sin_cache, bool is_neox=True) -> ()",
        _no_result,
    ),
    "reshape_and_cache": (
        "(Tensor key, Tensor value, Tensor(a!) key_cache, Tensor(b!) value_cache,"
        " Tensor slot_mapping) -> ()",
        _no_result,
    ),
    "paged_attention": (
        "(Tensor(a!) output, Tensor query, Tensor key_cache, Tensor value_cache,"
        " Tensor? head_mapping, float scale, Tensor block_tables, Tensor context_lens,"
        " SymInt block_size, SymInt max_context_len, SymInt num_kv_heads,"
        " Tensor? alibi_slopes=None) -> ()",
        _no_result,
    ),
    "topk_softmax": (
        "(Tensor gating_output, int topk, bool renormalize=True) -> (Tensor, Tensor, Tensor)",
        _topk_softmax,
    ),
    "moe_gen_idx": (
        "(Tensor expert_id, SymInt expert_num) -> (Tensor, Tensor, Tensor, Tensor)",
        _moe_gen_idx,
    ),
    "moe_expand_input": (
        "(Tensor input, Tensor? gather_index, Tensor combine_idx, int topk) -> Tensor",
        _moe_expand_input,
    ),
    "group_gemm": (
        "(Tensor inputs, Tensor weights, Tensor tokens_per_experts, SymInt output_n,"
        " Tensor? dst_to_src=None) -> Tensor",
        _group_gemm,
    ),
    "moe_combine_result": ("(Tensor input, Tensor weight) -> Tensor", _moe_combine_result),
    "fused_moe_forward": (
        "(Tensor hidden_states, Tensor router_logits, Tensor w13, Tensor w2, int topk,"
        " SymInt num_experts, bool renormalize=True) -> Tensor",
        _like_first,
    ),
    "linear": ("(Tensor input, Tensor weight, Tensor? bias=None) -> Tensor", _linear),
    "prefill_attention": (
        "(Tensor(a!) output, Tensor query, Tensor key_cache, Tensor value_cache, float scale,"
        " Tensor block_tables, Tensor starts, Tensor context_lens, SymInt max_query_len,"
        " SymInt max_context_len, Tensor? alibi_slopes=None) -> ()",
        _no_result,
    ),
    "causal_conv1d": (
        "(Tensor input, Tensor weight, Tensor(a!) state, Tensor starts, Tensor slots,"
        " Tensor has_state, Tensor? bias=None) -> Tensor",
        _like_first,
    ),
    "gated_delta_rule": (
        "(Tensor(a!) output, Tensor query, Tensor key, Tensor value, Tensor g, Tensor beta,"
        " Tensor(b!) state, Tensor starts, Tensor slots, Tensor has_state, float scale,"
        " bool normalize=True) -> ()",
        _no_result,
    ),
    "gated_rms_norm": (
        "(Tensor(a!) output, Tensor input, Tensor gate, Tensor weight, float eps=1e-06) -> ()",
        _no_result,
    ),
    "gemma_rms_norm": (
        "(Tensor(a!) output, Tensor input, Tensor weight, float eps=1e-06,"
        " Tensor(b!)? residual=None) -> ()",
        _no_result,
    ),
    "fused_experts": (
        "(Tensor hidden_states, Tensor w13, Tensor w2, Tensor topk_weights, Tensor topk_ids)"
        " -> Tensor",
        _like_first,
    ),
}

_library: Any = None


def register(function_of: Callable[[str], Callable[..., object]]) -> None:
    """Registers the operators once. They last as long as the Library object does."""
    global _library
    if _library is not None:
        return
    library: Any = torch.library  # older releases give it no types
    _library = library.Library("ixbridge", "DEF")
    for name, (schema, shape_function) in OPERATORS.items():
        _library.define(name + schema)
        _library.impl(name, function_of(name), "CompositeExplicitAutograd")
        _library.impl(name, shape_function, "Meta")
        # Results need no gradient, even where a weight is a Parameter.
        if hasattr(library, "fallthrough_kernel"):
            _library.impl(name, library.fallthrough_kernel, "Autograd")
        else:  # torch 1.13 has no way past autograd for a meta tensor
            _library.impl(name, shape_function, "AutogradMeta")

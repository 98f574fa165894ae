"""vLLM 0.6.3's functions, written on the bridge.

The names and defaults of the parameters are vLLM's, since callers use keywords, and since they are
what tells a known function from a changed one. Iluvatar's build differs from the stock one in two.
"""

from __future__ import annotations

import importlib
import weakref
from typing import Any

import torch
from torch import Tensor

import ixbridge

FLOAT_TYPES = (torch.float32, torch.float16, torch.bfloat16)

# The bridge reads a head_mapping that was made in inference mode at every call, and so waits for
# the card. vLLM keeps one for each layer and never writes to it, so the bridge sees each once.
_checked_mappings: weakref.WeakValueDictionary[int, Tensor] = weakref.WeakValueDictionary()


class NotTaken(Exception):
    """The call is for vLLM's own function. Nothing has been written."""


def _need_one_type(first: Tensor, *others: Tensor) -> None:
    if first.dtype not in FLOAT_TYPES or any(other.dtype != first.dtype for other in others):
        types = sorted({str(tensor.dtype) for tensor in (first, *others)})
        raise NotTaken(f"tensors of {' and '.join(types)}")


def _need_plain_cache(kv_cache_dtype: str | None) -> None:
    if kv_cache_dtype not in ("auto", None):
        raise NotTaken(f"a KV cache of {kv_cache_dtype}")


def _need_dense_attention(blocksparse_vert_stride: int | None) -> None:
    if blocksparse_vert_stride is not None and blocksparse_vert_stride > 1:
        raise NotTaken("block-sparse attention")


def silu_and_mul(out: Tensor, x: Tensor) -> None:
    _need_one_type(x, out)
    ixbridge.silu_and_mul(x, out)


def rms_norm(out: Tensor, input: Tensor, weight: Tensor, epsilon: float) -> None:
    _need_one_type(input, out, weight)
    ixbridge.rms_norm(out, input, weight, epsilon)


def fused_add_rms_norm(input: Tensor, residual: Tensor, weight: Tensor, epsilon: float) -> None:
    _need_one_type(input, residual, weight)
    ixbridge.fused_add_rms_norm(input, residual, weight, epsilon)


def corex_fused_add_rms_norm(
    input: Tensor,
    residual: Tensor,
    weight: Tensor,
    epsilon: float,
    residual_alpha: float | None = 1,
) -> None:
    if residual_alpha not in (1, None):
        raise NotTaken("a residual_alpha other than 1")
    fused_add_rms_norm(input, residual, weight, epsilon)


def rotary_embedding(
    positions: Tensor,
    query: Tensor,
    key: Tensor,
    head_size: int,
    cos_sin_cache: Tensor,
    is_neox: bool,
) -> None:
    _need_one_type(query, key, cos_sin_cache)
    ixbridge.rotary_embedding(positions, query, key, head_size, cos_sin_cache, is_neox)


def reshape_and_cache(
    key: Tensor,
    value: Tensor,
    key_cache: Tensor,
    value_cache: Tensor,
    slot_mapping: Tensor,
    kv_cache_dtype: str,
    k_scale: float,
    v_scale: float,
) -> None:
    _need_plain_cache(kv_cache_dtype)
    _need_one_type(key, value, key_cache, value_cache)
    ixbridge.reshape_and_cache(key, value, key_cache, value_cache, slot_mapping)


def corex_paged_attention_v1(
    output: Tensor,
    query: Tensor,
    key_cache: Tensor,
    value_cache: Tensor,
    head_mapping: Tensor | int,
    scale: float,
    block_tables: Tensor,
    context_lens: Tensor,
    block_size: int,
    max_context_len: int,
    alibi_slopes: Tensor | None = None,
    kv_cache_dtype: str | None = None,
) -> Tensor:
    _need_plain_cache(kv_cache_dtype)
    _need_one_type(query, output, key_cache, value_cache)
    kv_heads = head_mapping if isinstance(head_mapping, int) else key_cache.shape[1]
    is_new = id(head_mapping) not in _checked_mappings
    unchecked = head_mapping if isinstance(head_mapping, Tensor) and is_new else None
    ixbridge.paged_attention(
        output,
        query,
        key_cache,
        value_cache,
        unchecked,
        scale,
        block_tables,
        context_lens,
        block_size,
        max_context_len,
        kv_heads,
        alibi_slopes,
    )
    if unchecked is not None and unchecked.is_inference():
        _checked_mappings[id(unchecked)] = unchecked
    return output


def paged_attention_v1(
    out: Tensor,
    query: Tensor,
    key_cache: Tensor,
    value_cache: Tensor,
    num_kv_heads: int,
    scale: float,
    block_tables: Tensor,
    seq_lens: Tensor,
    block_size: int,
    max_seq_len: int,
    alibi_slopes: Tensor | None,
    kv_cache_dtype: str,
    k_scale: float,
    v_scale: float,
    tp_rank: int = 0,
    blocksparse_local_blocks: int = 0,
    blocksparse_vert_stride: int = 0,
    blocksparse_block_size: int = 64,
    blocksparse_head_sliding_step: int = 0,
) -> None:
    _need_dense_attention(blocksparse_vert_stride)
    corex_paged_attention_v1(
        out,
        query,
        key_cache,
        value_cache,
        num_kv_heads,
        scale,
        block_tables,
        seq_lens,
        block_size,
        max_seq_len,
        alibi_slopes,
        kv_cache_dtype,
    )


def paged_attention_v2(
    out: Tensor,
    exp_sum: Tensor,
    max_logits: Tensor,
    tmp_out: Tensor,
    query: Tensor,
    key_cache: Tensor,
    value_cache: Tensor,
    num_kv_heads: int,
    scale: float,
    block_tables: Tensor,
    seq_lens: Tensor,
    block_size: int,
    max_seq_len: int,
    alibi_slopes: Tensor | None,
    kv_cache_dtype: str,
    k_scale: float,
    v_scale: float,
    tp_rank: int = 0,
    blocksparse_local_blocks: int = 0,
    blocksparse_vert_stride: int = 0,
    blocksparse_block_size: int = 64,
    blocksparse_head_sliding_step: int = 0,
) -> None:
    """The three tensors after `out` are vLLM's scratch memory, and stay unused."""
    _need_dense_attention(blocksparse_vert_stride)
    corex_paged_attention_v1(
        out,
        query,
        key_cache,
        value_cache,
        num_kv_heads,
        scale,
        block_tables,
        seq_lens,
        block_size,
        max_seq_len,
        alibi_slopes,
        kv_cache_dtype,
    )


def topk_softmax(
    topk_weights: Tensor, topk_ids: Tensor, token_expert_indicies: Tensor, gating_output: Tensor
) -> None:
    """vLLM throws the third tensor away unread, so no kernel is spent on it."""
    _need_one_type(gating_output)
    ixbridge.topk_softmax(topk_weights, topk_ids, None, gating_output)


def gemma_forward_native(
    self: Any, x: Tensor, residual: Tensor | None = None
) -> Tensor | tuple[Tensor, Tensor]:
    _need_one_type(x, self.weight, x if residual is None else residual)
    if residual is not None and residual.shape != x.shape:
        raise NotTaken("a residual that is broadcast")
    output = x.new_empty(x.shape)
    # vLLM's function leaves its arguments alone, and the bridge adds in place.
    total = None if residual is None else residual.clone(memory_format=torch.contiguous_format)
    ixbridge.gemma_rms_norm(output, x, self.weight, self.variance_epsilon, total)
    return output if total is None else (output, total)


def linear_apply(self: Any, layer: Any, x: Tensor, bias: Tensor | None = None) -> Tensor:
    weight = layer.weight
    _need_one_type(x, weight, x if bias is None else bias)
    if weight.stride(-1) != 1:
        raise NotTaken("a transposed weight, which the bridge would copy at each call")
    return ixbridge.linear(x, weight, bias)


def fused_experts(
    hidden_states: Tensor,
    w1: Tensor,
    w2: Tensor,
    topk_weights: Tensor,
    topk_ids: Tensor,
    inplace: bool = False,
    override_config: dict[str, Any] | None = None,
    use_fp8_w8a8: bool = False,
    use_int8_w8a16: bool = False,
    w1_scale: Tensor | None = None,
    w2_scale: Tensor | None = None,
    a1_scale: Tensor | None = None,
    a2_scale: Tensor | None = None,
) -> Tensor:
    """`override_config` holds tile sizes for vLLM's kernel, which change no result."""
    scales = w1_scale, w2_scale, a1_scale, a2_scale
    if use_fp8_w8a8 or use_int8_w8a16 or any(scale is not None for scale in scales):
        raise NotTaken("quantised experts")
    _need_one_type(hidden_states, w1, w2)
    # vLLM bounds the layer's temporary memory by this setting.
    chunk = importlib.import_module("vllm.envs").VLLM_FUSED_MOE_CHUNK_SIZE
    if len(hidden_states) <= chunk:
        output = ixbridge.fused_experts(hidden_states, w1, w2, topk_weights, topk_ids)
    else:
        # Not in place: if the bridge refuses a later chunk, vLLM must find its input whole.
        output = torch.empty_like(hidden_states)
        for first in range(0, len(hidden_states), chunk):
            rows = slice(first, first + chunk)
            output[rows] = ixbridge.fused_experts(
                hidden_states[rows], w1, w2, topk_weights[rows], topk_ids[rows]
            )
    return hidden_states.copy_(output) if inplace else output

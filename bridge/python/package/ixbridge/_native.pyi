from typing import overload

from torch import Tensor

@overload
def silu_and_mul(input: Tensor) -> Tensor: ...
@overload
def silu_and_mul(input: Tensor, output: Tensor) -> Tensor: ...
@overload
def rms_norm(output: Tensor, input: Tensor, weight: Tensor, eps: float = 1e-06) -> None: ...
@overload
def rms_norm(
    input: Tensor, weight: Tensor, output: Tensor, fused_bias: None, eps: float
) -> None: ...
@overload
def fused_add_rms_norm(
    input: Tensor, residual: Tensor, weight: Tensor, eps: float = 1e-06
) -> None: ...
@overload
def fused_add_rms_norm(
    input: Tensor,
    residual: Tensor,
    weight: Tensor,
    output: Tensor,
    residual_output: Tensor,
    eps: float = 1e-06,
) -> None: ...
def linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor: ...
def rotary_embedding(
    positions: Tensor,
    query: Tensor,
    key: Tensor | None,
    head_size: int,
    cos_sin_cache: Tensor,
    is_neox: bool = True,
) -> None: ...
@overload
def reshape_and_cache(
    key: Tensor, value: Tensor, key_cache: Tensor, value_cache: Tensor, slot_mapping: Tensor
) -> None: ...
@overload
def reshape_and_cache(
    key: Tensor,
    value: Tensor,
    key_cache: Tensor,
    value_cache: Tensor,
    slot_mapping: Tensor,
    key_token_stride: int,
    value_token_stride: int,
) -> None: ...
@overload
def paged_attention(
    output: Tensor,
    query: Tensor,
    key_cache: Tensor,
    value_cache: Tensor,
    head_mapping: Tensor | None,
    scale: float,
    block_tables: Tensor,
    context_lens: Tensor,
    block_size: int,
    max_context_len: int,
    num_kv_heads: int,
    alibi_slopes: Tensor | None = None,
) -> None: ...
@overload
def paged_attention(
    output: Tensor,
    query: Tensor,
    key_cache: Tensor,
    value_cache: Tensor,
    num_kv_heads: int,
    scale: float,
    block_tables: Tensor,
    context_lens: Tensor,
    block_size: int,
    max_context_len: int,
    alibi_slopes: Tensor | None = None,
    causal: bool = True,
    window_left: int = -1,
    window_right: int = -1,
    softcap: float = 0.0,
    enable_cuda_graph: bool = False,
    use_sqrt_alibi: bool = False,
    sinks: None = None,
) -> Tensor: ...
@overload
def topk_softmax(
    gating_output: Tensor, topk: int, renormalize: bool = True
) -> tuple[Tensor, Tensor, Tensor]: ...
@overload
def topk_softmax(
    topk_weights: Tensor,
    topk_ids: Tensor,
    token_expert_indices: Tensor | None,
    gating_output: Tensor,
    renormalize: bool = False,
) -> None: ...
def moe_gen_idx(expert_id: Tensor, expert_num: int) -> list[Tensor]: ...
@overload
def moe_expand_input(
    input: Tensor, gather_index: Tensor | None, combine_idx: Tensor, topk: int
) -> Tensor: ...
@overload
def moe_expand_input(
    output: Tensor,
    input: Tensor,
    combine_idx: Tensor,
    gather_index: Tensor | None,
    dst_tokens: int,
    topk: int,
) -> None: ...
def group_gemm(
    inputs: Tensor,
    weights: Tensor,
    tokens_per_experts: Tensor,
    output_n: int,
    dst_to_src: Tensor | None = None,
) -> Tensor: ...
def moe_combine_result(input: Tensor, weight: Tensor) -> Tensor: ...
def fused_moe_forward(
    hidden_states: Tensor,
    router_logits: Tensor,
    w13: Tensor,
    w2: Tensor,
    topk: int,
    num_experts: int,
    renormalize: bool = True,
) -> Tensor: ...
def fused_experts(
    hidden_states: Tensor, w13: Tensor, w2: Tensor, topk_weights: Tensor, topk_ids: Tensor
) -> Tensor: ...
def prefill_attention(
    output: Tensor,
    query: Tensor,
    key_cache: Tensor,
    value_cache: Tensor,
    scale: float,
    block_tables: Tensor,
    starts: Tensor,
    context_lens: Tensor,
    max_query_len: int,
    max_context_len: int,
    alibi_slopes: Tensor | None = None,
) -> None: ...
def flash_attn_prefill(
    query: Tensor,
    key_cache: Tensor,
    value_cache: Tensor,
    output: Tensor,
    block_tables: Tensor,
    cu_seq_q: Tensor,
    cu_seq_k: Tensor,
    max_query_len: int,
    max_seq_len: int,
    scale: float,
    is_causal: bool = True,
    window_left: int = -1,
    window_right: int = -1,
) -> Tensor: ...
def causal_conv1d(
    input: Tensor,
    weight: Tensor,
    state: Tensor,
    starts: Tensor,
    slots: Tensor,
    has_state: Tensor,
    bias: Tensor | None = None,
) -> Tensor: ...
def gated_delta_rule(
    output: Tensor,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    g: Tensor,
    beta: Tensor,
    state: Tensor,
    starts: Tensor,
    slots: Tensor,
    has_state: Tensor,
    scale: float,
    normalize: bool = True,
) -> None: ...
def gated_rms_norm(
    output: Tensor, input: Tensor, gate: Tensor, weight: Tensor, eps: float = 1e-06
) -> None: ...
def gemma_rms_norm(
    output: Tensor,
    input: Tensor,
    weight: Tensor,
    eps: float = 1e-06,
    residual: Tensor | None = None,
) -> None: ...
def calls_served(op: str) -> dict[str, int]: ...
def candidate_fact(op: str, candidate: str, key: str) -> str | None: ...
def serving_candidate(op: str, on_cuda: bool, index: int) -> str | None: ...
def last_candidate() -> str | None: ...
def choose_provider(op: str, name: str | None) -> None: ...
def proven_only(on: bool) -> None: ...
def version() -> str: ...

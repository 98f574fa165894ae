"""A valid call of each operator, as keyword arguments in the order of its signature."""

import math

import torch

HIDDEN, INNER, EXPERTS, TOPK = 32, 12, 5, 2
HEADS, KV_HEADS, HEAD_SIZE = 4, 2, 64
DELTA_SIZE, TAPS = 128, 4
BLOCKS, BLOCK_SIZE = 13, 16

TYPES = (torch.float32, torch.float16, torch.bfloat16)
LAYOUTS = ("hnd", "std")
WRITTEN = {
    "silu_and_mul": (),
    "rms_norm": ("output",),
    "fused_add_rms_norm": ("input", "residual"),
    "rotary_embedding": ("query", "key"),
    "reshape_and_cache": ("key_cache", "value_cache"),
    "paged_attention": ("output",),
    "topk_softmax": (),
    "moe_gen_idx": (),
    "moe_expand_input": (),
    "group_gemm": (),
    "moe_combine_result": (),
    "fused_moe_forward": (),
    "linear": (),
    "prefill_attention": ("output",),
    "causal_conv1d": ("state",),
    "gated_delta_rule": ("output", "state"),
    "gated_rms_norm": ("output",),
    "gemma_rms_norm": ("output", "residual"),
    "fused_experts": (),
}
OPERATORS = tuple(WRITTEN)
BASIC = [op for op in OPERATORS if op not in ("fused_moe_forward", "fused_experts")]


def cache_shapes(layout, dtype):
    if layout == "hnd":
        return [(BLOCKS, KV_HEADS, BLOCK_SIZE, HEAD_SIZE)] * 2
    x = 128 // torch.finfo(dtype).bits
    return [
        (BLOCKS, KV_HEADS, HEAD_SIZE // x, BLOCK_SIZE, x),
        (BLOCKS, KV_HEADS, HEAD_SIZE, BLOCK_SIZE),
    ]


def head_mapping():
    return torch.arange(KV_HEADS, dtype=torch.int32).repeat_interleave(HEADS // KV_HEADS)


def sample(op, dtype=torch.float32, lead=(6,), layout="hnd"):
    """`lead` is the axes that run over the tokens."""
    torch.manual_seed(0)
    tokens = math.prod(lead)

    def normal(*shape, scale=1.0):
        return (scale * torch.randn(shape)).to(dtype)

    def rows(*shape):
        return normal(*lead, *shape)

    def indices(limit, *shape):
        return torch.randint(limit, (*lead, *shape), dtype=torch.int32)

    key_shape, value_shape = cache_shapes(layout, dtype)
    caches = dict(key_cache=normal(*key_shape), value_cache=normal(*value_shape))
    experts = indices(EXPERTS - 1, TOPK)  # the last expert gets no token
    dst_src = experts.flatten().sort(stable=True).indices.int()
    starts = torch.tensor([0, tokens // 2, tokens - tokens // 4, tokens], dtype=torch.int32)
    sequences = dict(
        starts=starts, slots=torch.tensor([2, -1, 0]).int(), has_state=torch.tensor([1, 1, 0]).int()
    )
    if op == "gated_delta_rule":  # Its state is too large to make for every operator.
        return dict(
            output=rows(2, DELTA_SIZE),
            query=rows(1, DELTA_SIZE),
            key=rows(1, DELTA_SIZE),
            value=rows(2, DELTA_SIZE),
            g=-torch.rand(*lead, 2),
            beta=rows(2).float().sigmoid().to(dtype),
            state=torch.randn(3, 2, DELTA_SIZE, DELTA_SIZE) / 8,
            **sequences,
            scale=0.3,
            normalize=True,
        )
    return {
        "silu_and_mul": dict(input=rows(2 * INNER)),
        "rms_norm": dict(output=rows(HIDDEN), input=rows(HIDDEN), weight=normal(HIDDEN), eps=0.25),
        "fused_add_rms_norm": dict(
            input=rows(HIDDEN), residual=rows(HIDDEN), weight=normal(HIDDEN), eps=0.25
        ),
        "rotary_embedding": dict(
            positions=indices(9).long(),
            query=rows(HEADS * HEAD_SIZE),
            key=rows(KV_HEADS, HEAD_SIZE),
            head_size=HEAD_SIZE,
            cos_sin_cache=normal(9, HEAD_SIZE, scale=0.5),
            is_neox=False,
        ),
        "reshape_and_cache": dict(
            key=rows(KV_HEADS, HEAD_SIZE),
            value=rows(KV_HEADS, HEAD_SIZE),
            **caches,
            slot_mapping=(7 * torch.arange(tokens) - 1).view(lead),
        ),
        "paged_attention": dict(
            output=rows(HEADS, HEAD_SIZE),
            query=rows(HEADS, HEAD_SIZE),
            **caches,
            head_mapping=head_mapping(),
            scale=0.3,
            block_tables=indices(BLOCKS, 3),
            context_lens=(8 * torch.arange(tokens, dtype=torch.int32) % 48).view(lead),
            block_size=BLOCK_SIZE,
            max_context_len=44,
            num_kv_heads=KV_HEADS,
            alibi_slopes=torch.rand(HEADS),
        ),
        "topk_softmax": dict(gating_output=rows(EXPERTS), topk=TOPK, renormalize=False),
        "moe_gen_idx": dict(expert_id=experts, expert_num=EXPERTS),
        "moe_expand_input": dict(
            input=rows(HIDDEN), gather_index=dst_src.argsort().int(), combine_idx=dst_src, topk=TOPK
        ),
        "group_gemm": dict(
            inputs=normal(tokens * TOPK, HIDDEN),
            weights=normal(EXPERTS, INNER, HIDDEN, scale=0.2),
            tokens_per_experts=experts.flatten().bincount(minlength=EXPERTS).int(),
            output_n=INNER,
            dst_to_src=dst_src,
        ),
        "moe_combine_result": dict(
            input=normal(tokens * TOPK, HIDDEN), weight=torch.rand(*lead, TOPK)
        ),
        "fused_moe_forward": dict(
            hidden_states=rows(HIDDEN),
            router_logits=rows(EXPERTS),
            w13=normal(EXPERTS, 2 * INNER, HIDDEN, scale=0.2),
            w2=normal(EXPERTS, HIDDEN, INNER, scale=0.2),
            topk=TOPK,
            num_experts=EXPERTS,
            renormalize=False,
        ),
        "linear": dict(
            input=rows(HIDDEN), weight=normal(INNER, HIDDEN, scale=0.2), bias=normal(INNER)
        ),
        "prefill_attention": dict(
            output=rows(HEADS, HEAD_SIZE),
            query=rows(HEADS, HEAD_SIZE),
            **caches,
            scale=0.3,
            block_tables=torch.randint(BLOCKS, (3, 3), dtype=torch.int32),
            starts=starts,
            context_lens=torch.tensor([40, 17, 9], dtype=torch.int32),
            max_query_len=8,
            max_context_len=44,
            alibi_slopes=torch.rand(HEADS),
        ),
        "causal_conv1d": dict(
            input=rows(HIDDEN),
            weight=normal(HIDDEN, TAPS),
            state=normal(3, HIDDEN, TAPS - 1),
            **sequences,
            bias=normal(HIDDEN),
        ),
        "gated_rms_norm": dict(
            output=rows(HIDDEN),
            input=rows(HIDDEN),
            gate=rows(HIDDEN),
            weight=normal(HIDDEN),
            eps=0.25,
        ),
        "gemma_rms_norm": dict(
            output=rows(HIDDEN),
            input=rows(HIDDEN),
            weight=normal(HIDDEN),
            eps=0.25,
            residual=rows(HIDDEN),
        ),
        "fused_experts": dict(
            hidden_states=rows(HIDDEN),
            w13=normal(EXPERTS, 2 * INNER, HIDDEN, scale=0.2),
            w2=normal(EXPERTS, HIDDEN, INNER, scale=0.2),
            topk_weights=torch.rand(*lead, TOPK),
            topk_ids=experts - 1,
        ),
    }[op]


def tensor_names(arguments):
    return [name for name, value in arguments.items() if isinstance(value, torch.Tensor)]


def outcome(function, op, arguments):
    """The tensors that a call returns, then those that it writes to."""
    returned = function(**arguments)
    results = [returned] if isinstance(returned, torch.Tensor) else list(returned or ())
    return results + [arguments[name] for name in WRITTEN[op]]

"""The strongest forms that PyTorch has of each operator on a card, and the least that it must do.

Each function takes our call's arguments. What a peer may prepare once, such as a dense copy of the
KV cache, is prepared here and not timed.
"""

import torch
import torch.nn.functional as F


def dense_context(keys, values, tables, length):
    """[sequences, kv_heads, positions, D], from a cache of either rank."""
    if keys.dim() == 5:
        keys, values = keys.transpose(2, 3).flatten(3), values.transpose(2, 3)
    gathered = (cache[tables.long()].transpose(1, 2).flatten(2, 3) for cache in (keys, values))
    return [each[:, :, :length].contiguous() for each in gathered]


def paged_attention(_, query, keys, values, scale, tables, lengths, length, slopes):
    k, v = dense_context(keys, values, tables, length)
    rows = query.unflatten(1, (k.shape[1], -1))
    return lambda: F.scaled_dot_product_attention(rows, k, v, scale=scale)


def prefill_attention(_, query, keys, values, scale, tables, *rest):
    from torch.nn.attention.bias import causal_lower_right

    tokens, length, _ = rest[2:]
    context = dense_context(keys, values, tables, length)
    k, v = (each.repeat_interleave(query.shape[1] // each.shape[1], 1) for each in context)
    rows, mask = query.transpose(0, 1)[None], causal_lower_right(tokens, length)
    return lambda: F.scaled_dot_product_attention(rows, k, v, mask, scale=scale)[0].transpose(0, 1)


def group_gemm(_, rows, weights, counts, places):
    return lambda: torch._grouped_mm(rows, weights.mT, offs=counts.cumsum(0, dtype=torch.int32))


def grouped_experts(hidden, w13, w2, weights, ids):
    ranked, order = ids.flatten().sort()
    experts = torch.arange(len(w13), dtype=ids.dtype)
    ends = torch.searchsorted(ranked, experts, right=True, out_int32=True)
    gates, factors = torch._grouped_mm(hidden[order // ids.shape[1]], w13.mT, offs=ends).chunk(2, 1)
    terms = torch._grouped_mm(F.silu(gates) * factors, w2.mT, offs=ends)[order.argsort()]
    return torch.bmm(weights.to(terms.dtype)[:, None], terms.unflatten(0, ids.shape))


def fused_experts(_, *layer):
    return lambda: grouped_experts(*layer)


def fused_moe_forward(_, hidden, logits, w13, w2, topk, renormalize):
    def layer():
        top, ids = logits.topk(topk)
        return grouped_experts(hidden, w13, w2, top.softmax(-1), ids)

    return layer


# These peers compute our first argument, so they are also checked against it.
FUSED = {
    each.__name__: each
    for each in (paged_attention, prefill_attention, group_gemm, fused_experts, fused_moe_forward)
}
NOT_COMPILED = (*FUSED, "linear", "moe_gen_idx", "gated_delta_rule")


def stronger_forms(op, arguments, eager, may_compile):
    """By name, functions that each make a peer. Any may raise, where torch or the card lacks it."""
    if op in FUSED:
        return {"fused": lambda: FUSED[op](*arguments)}
    if may_compile and op not in NOT_COMPILED:
        torch.compiler.reset()  # Past a few shapes, it would stop compiling and run eagerly.
        return {"compiled": lambda: torch.compile(eager, dynamic=False)}
    return {}


def size_of(*tensors):
    return sum(x.numel() * x.element_size() for x in tensors if torch.is_tensor(x))


def least_work(op, arguments):
    """The bytes that must be moved, and the operations that matrix units could do."""
    moved, operations = size_of(*arguments), 0
    if op in ("fused_add_rms_norm", "gemma_rms_norm"):  # These write back what they read.
        moved += size_of(*arguments[:2]) if op == "fused_add_rms_norm" else size_of(arguments[4])
    elif op == "rotary_embedding":
        moved = 2 * size_of(*arguments[1:3])
    elif op == "reshape_and_cache":
        moved = 2 * size_of(*arguments[:2])
    elif op == "gated_delta_rule":
        moved += size_of(arguments[6])
    elif op == "linear":
        operations = 2 * len(arguments[1]) * arguments[2].numel()
    elif op == "paged_attention":
        operations = 4 * arguments[1].numel() * arguments[7]
    elif op == "prefill_attention":
        operations = 4 * arguments[1].numel() * (arguments[9] - arguments[8] / 2)
    elif op == "group_gemm":
        weights, counts = arguments[2:4]
        moved -= int((counts == 0).sum()) * size_of(weights[0])
        operations = 2 * len(arguments[1]) * weights[0].numel()
    elif op in ("fused_experts", "fused_moe_forward"):
        is_routed = op == "fused_experts"
        w13, w2 = arguments[2:4] if is_routed else arguments[3:5]
        ids = arguments[5] if is_routed else arguments[2].topk(arguments[5]).indices
        moved -= (len(w13) - len(ids.unique())) * size_of(w13[0], w2[0])
        operations = 2 * ids.numel() * (w13[0].numel() + w2[0].numel())
    return moved, operations

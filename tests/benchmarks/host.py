#!/usr/bin/env python3
"""Times each host operator beside PyTorch's eager form, in one process and on one BLAS.

Ours is called from ctypes and allocates no output; the peer is given `out=` where it has one. The
peers of the delta rule and the convolution are transformers' own functions, in decode.
"""

import argparse
import functools
import statistics
import sys
import time
from pathlib import Path

import torch
import torch.nn.functional as F
from torch.nn.attention import SDPBackend, sdpa_kernel

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support import capi

HIDDEN, EXPERTS, TOPK, INNER = 2048, 128, 8, 768
HEADS, KV_HEADS, HEAD_SIZE, BLOCK, CONTEXT = 16, 4, 128, 16, 128
TOKENS = (1, 32, 1024)
KEY_HEADS, VALUE_HEADS, DELTA_SIZE, TAPS = 4, 8, 128, 4  # one card's share of Qwen3.6-35B-A3B
OWN_TOKENS = {
    "linear": (1, 8, 64, 512),
    "gated_delta_rule": (1, 2, 32),
    "causal_conv1d": (1, 2, 32),
}
TYPES = {"fp32": torch.float32, "fp16": torch.float16, "bf16": torch.bfloat16}
COMPOSED = ("fused_moe_forward", "fused_experts")
TURNS = 61  # One turn of a large GEMM can take twice as long as the next.
FEWEST_TURNS, PATIENCE = 5, 15  # PyTorch's fp16 GEMM can take seconds, so a race may end early.


def silu_and_mul(tokens):
    x, out = torch.randn(tokens, 2 * HIDDEN), torch.empty(tokens, HIDDEN)
    return (out, x), lambda: torch.mul(F.silu(x[:, :HIDDEN]), x[:, HIDDEN:], out=out)


def eager_norm(x, weight, out):
    return torch.mul(x * torch.rsqrt(x.square().mean(-1, keepdim=True) + 1e-6), weight, out=out)


def rms_norm(tokens):
    x, out, weight = torch.randn(tokens, HIDDEN), torch.empty(tokens, HIDDEN), torch.ones(HIDDEN)
    return (out, x, weight, 1e-6), lambda: eager_norm(x, weight, out)


def fused_add_rms_norm(tokens):
    x, residual, weight = *torch.randn(2, tokens, HIDDEN), torch.ones(HIDDEN)
    return (x, residual, weight, 1e-6), lambda: eager_norm(residual.add_(x), weight, x)


def gated_rms_norm(tokens):
    x, gate, out = torch.randn(3, tokens * VALUE_HEADS, DELTA_SIZE)
    weight = torch.ones(DELTA_SIZE)
    return (out, x, gate, weight, 1e-6), lambda: eager_norm(x, weight, out).mul_(F.silu(gate))


def gemma_rms_norm(tokens):
    x, residual, out, weight = *torch.randn(3, tokens, HIDDEN), torch.zeros(HIDDEN)
    return (out, x, weight, 1e-6, residual), lambda: eager_norm(residual.add_(x), 1 + weight, out)


def rotary_embedding(tokens):
    positions, angles = torch.randint(4096, (tokens,)), torch.rand(4096, HEAD_SIZE // 2)
    cache = torch.cat([angles.cos(), angles.sin()], dim=1)
    query, key = (torch.randn(tokens, heads, HEAD_SIZE) for heads in (HEADS, KV_HEADS))

    def eager():
        cos, sin = cache[positions, None].chunk(2, dim=-1)
        for x in (query, key):
            a, b = x.chunk(2, dim=-1)
            torch.cat([a * cos - b * sin, b * cos + a * sin], dim=-1, out=x)

    return (positions, query, key, HEAD_SIZE, cache, True), eager


def reshape_and_cache(tokens):
    caches = torch.zeros(2, 256, KV_HEADS, BLOCK, HEAD_SIZE)
    rows, slots = torch.randn(2, tokens, KV_HEADS, HEAD_SIZE), torch.randperm(256 * BLOCK)[:tokens]

    def eager():
        blocks, offsets = slots // BLOCK, slots % BLOCK
        for cache, new in zip(caches, rows):
            cache[blocks, :, offsets] = new

    return (*rows, *caches, slots), eager


def paged_attention(tokens):
    blocks = tokens * CONTEXT // BLOCK
    keys, values = torch.randn(2, blocks, KV_HEADS, BLOCK, HEAD_SIZE)
    tables = torch.randperm(blocks).view(tokens, -1)
    query, out = torch.randn(2, tokens, HEADS, HEAD_SIZE)
    lengths = torch.full((tokens,), CONTEXT, dtype=torch.int32)

    def eager():
        k, v = (cache[tables].transpose(1, 2).flatten(2, 3) for cache in (keys, values))
        return F.scaled_dot_product_attention(query.unflatten(1, (KV_HEADS, -1)), k, v, scale=0.1)

    return (out, query, keys, values, 0.1, tables.int(), lengths, CONTEXT, None), eager


def prefill_attention(tokens):
    """One sequence's chunk, behind a cached prefix."""
    length = CONTEXT + tokens
    blocks = -(-length // BLOCK)
    keys, values = torch.randn(2, blocks, KV_HEADS, BLOCK, HEAD_SIZE)
    table = torch.randperm(blocks)
    query, out = torch.randn(2, tokens, HEADS, HEAD_SIZE)
    visible = torch.ones(tokens, length, dtype=torch.bool).tril(CONTEXT)

    # The fused form calls BLAS inside OpenMP, and OpenBLAS then prints a warning for each product.
    @sdpa_kernel(SDPBackend.MATH)
    def eager():
        k, v = (cache[table].transpose(0, 1).flatten(1, 2)[:, :length] for cache in (keys, values))
        k, v = (x.repeat_interleave(HEADS // KV_HEADS, 0)[None] for x in (k, v))
        return F.scaled_dot_product_attention(query.transpose(0, 1)[None], k, v, visible, scale=0.1)

    indices = table[None].int(), torch.tensor([0, tokens]).int(), torch.tensor([length]).int()
    return (out, query, keys, values, 0.1, *indices, tokens, length, None), eager


def qwen():
    from transformers.models.qwen3_5_moe import modeling_qwen3_5_moe

    return modeling_qwen3_5_moe


def decoding(sequences):
    """starts, slots and has_state."""
    starts = torch.arange(sequences + 1, dtype=torch.int32)
    return starts, starts[:-1], torch.ones_like(starts[1:])


def causal_conv1d(tokens):
    channels, update = (2 * KEY_HEADS + VALUE_HEADS) * DELTA_SIZE, qwen().causal_conv1d_update
    (x, out), weight = torch.randn(2, tokens, channels), torch.randn(channels, TAPS)
    ours, theirs = torch.randn(tokens, channels, TAPS - 1), torch.randn(tokens, channels, TAPS)
    column = x[:, :, None]
    arguments = out, x, weight, ours, *decoding(tokens), None
    return arguments, lambda: update(column, theirs, weight, None, "silu")


def gated_delta_rule(tokens):
    """The peer is spared what its layer does around it: repeating heads, and storing the state."""
    rule = qwen().torch_recurrent_gated_delta_rule
    query, key = torch.randn(2, tokens, KEY_HEADS, DELTA_SIZE)
    value, out = torch.randn(2, tokens, VALUE_HEADS, DELTA_SIZE)
    g, beta = -torch.rand(tokens, VALUE_HEADS).float(), torch.rand(tokens, VALUE_HEADS)
    state = torch.randn(tokens, VALUE_HEADS, DELTA_SIZE, DELTA_SIZE).float()
    repeated = [x.repeat_interleave(VALUE_HEADS // KEY_HEADS, 1) for x in (query, key)]
    theirs = [x[:, None] for x in (*repeated, value, g, beta)]
    options = {"output_final_state": True, "use_qk_l2norm_in_kernel": True}
    arguments = out, query, key, value, g, beta, state, *decoding(tokens), DELTA_SIZE**-0.5, True
    return arguments, functools.partial(rule, *theirs, initial_state=state.clone(), **options)


def eager_topk(logits):
    weights, ids = logits.softmax(-1).topk(TOPK)
    return weights / weights.sum(-1, keepdim=True), ids


def topk_softmax(tokens):
    logits = torch.randn(tokens, EXPERTS)
    outputs = torch.empty(tokens, TOPK).float(), torch.empty(tokens, TOPK, dtype=torch.int32)
    return (*outputs, logits, True), lambda: eager_topk(logits)


def eager_order(ids):
    dst_src = ids.flatten().argsort(stable=True)
    src_dst = torch.empty_like(dst_src).scatter_(0, dst_src, torch.arange(len(dst_src)))
    return src_dst, dst_src, torch.bincount(ids.flatten(), minlength=EXPERTS)


def routed(tokens):
    return eager_topk(torch.randn(tokens, EXPERTS))[1]


def moe_gen_idx(tokens):
    ids = routed(tokens)
    return (*(x.int() for x in eager_order(ids)), ids.int()), lambda: eager_order(ids)


def moe_expand_input(tokens):
    x, out = torch.randn(tokens, HIDDEN), torch.empty(tokens * TOPK, HIDDEN)
    src_dst, dst_src, _ = eager_order(routed(tokens))
    arguments = out, x, src_dst.int(), dst_src.int(), TOPK
    return arguments, lambda: torch.index_select(x, 0, dst_src // TOPK, out=out)


@functools.lru_cache(maxsize=None)
def expert_weights(rows, columns):
    return torch.randn(rows, columns).mul(0.02).repeat(EXPERTS, 1, 1)


def eager_group_gemm(x, weights, sizes, out):
    sizes = sizes.tolist()
    for run, weight, target in zip(x.split(sizes), weights, out.split(sizes)):
        if len(run):
            torch.mm(run, weight.T, out=target)
    return out


def group_gemm(tokens):
    x, out = torch.randn(tokens * TOPK, HIDDEN), torch.empty(tokens * TOPK, 2 * INNER)
    weights, sizes = expert_weights(2 * INNER, HIDDEN), eager_order(routed(tokens))[2]
    return (out, x, weights, sizes.int(), None), lambda: eager_group_gemm(x, weights, sizes, out)


def moe_combine_result(tokens):
    x, weights = torch.randn(tokens, TOPK, HIDDEN), torch.rand(tokens, TOPK)
    out = torch.empty(tokens, HIDDEN)
    return (out, x, weights.float()), lambda: torch.bmm(weights[:, None], x, out=out[:, None])


def eager_experts(hidden, w13, w2, weights, ids):
    src_dst, dst_src, sizes = eager_order(ids)
    rows = hidden[dst_src // TOPK]
    both = eager_group_gemm(rows, w13, sizes, torch.empty(len(rows), 2 * INNER))
    eager_group_gemm(F.silu(both[:, :INNER]) * both[:, INNER:], w2, sizes, rows)
    return torch.bmm(weights[:, None], rows[src_dst].view(-1, TOPK, HIDDEN))


def fused_experts(tokens):
    (hidden, out), (weights, ids) = (
        torch.randn(2, tokens, HIDDEN),
        eager_topk(torch.randn(tokens, EXPERTS)),
    )
    layer = hidden, expert_weights(2 * INNER, HIDDEN), expert_weights(HIDDEN, INNER)
    return (out, *layer, weights.float(), ids.int()), lambda: eager_experts(*layer, weights, ids)


def fused_moe_forward(tokens):
    (hidden, out), logits = torch.randn(2, tokens, HIDDEN), torch.randn(tokens, EXPERTS)
    w13, w2 = expert_weights(2 * INNER, HIDDEN), expert_weights(HIDDEN, INNER)
    arguments = out, hidden, logits, w13, w2, TOPK, True
    return arguments, lambda: eager_experts(hidden, w13, w2, *eager_topk(logits))


def linear(tokens):
    x, weight = torch.randn(tokens, HIDDEN), torch.randn(2 * HIDDEN, HIDDEN)
    out = torch.empty(tokens, 2 * HIDDEN)
    return (out, x, weight, None), lambda: torch.mm(x, weight.T, out=out)


def seconds(function, repeats):
    start = time.perf_counter()
    for _ in range(repeats):
        function()
    return (time.perf_counter() - start) / repeats


def race(ours, peer):
    """The two take turns, so that both meet the same noise. Returns their medians."""
    repeats = max(1, int(0.01 / min(seconds(f, 1) for f in (ours, peer, ours, peer))))
    turns, deadline = [], time.monotonic() + PATIENCE
    while len(turns) < (TURNS if time.monotonic() < deadline else FEWEST_TURNS):
        turns.append((seconds(ours, repeats), seconds(peer, repeats)))
    return [statistics.median(times) for times in zip(*turns)]


def cell(bridge, op, tokens):
    torch.manual_seed(tokens)
    try:
        arguments, peer = globals()[op](tokens)
    except ModuleNotFoundError as error:
        return f"needs {error.name}"
    with bridge.choosing(op, None if op in COMPOSED else "host"):
        ours, theirs = race(bridge.bind(op, *arguments), peer)
    return f"{theirs / ours:6.2f}x ({ours * 1e6:7.0f} us)"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="a libixbridge.so")
    parser.add_argument("operators", nargs="*")
    parser.add_argument("--types", nargs="+", choices=TYPES, default=TYPES)
    options = parser.parse_args()
    bridge = capi.Bridge(options.library)
    if unknown := set(options.operators) - set(bridge.operators()):
        parser.error(f"the library has no operator {', '.join(sorted(unknown))}")
    print(f"torch {torch.__version__}, {torch.get_num_threads()} threads")
    print("For each number of tokens: PyTorch's time / ours (our time)")
    for name in options.types:
        torch.set_default_dtype(TYPES[name])
        expert_weights.cache_clear()
        for op in options.operators or bridge.operators():
            print(f"{name} {op:19}", end="")
            for tokens in OWN_TOKENS.get(op, TOKENS):
                print(f"{tokens:7}:{cell(bridge, op, tokens)}", end="", flush=True)
            print()


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Times each fp32 host operator beside PyTorch's eager form, in one process and on one BLAS.

usage: <a Python with torch> tests/benchmarks/host.py LIBRARY [OPERATOR...]

Ours is called from ctypes and allocates no output; the peer is given `out=` where it has one.
"""

import functools
import statistics
import sys
import time
from pathlib import Path

import torch
import torch.nn.functional as F

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support import capi

HIDDEN, EXPERTS, TOPK, INNER = 2048, 128, 8, 768
HEADS, KV_HEADS, HEAD_SIZE, BLOCK, CONTEXT = 16, 4, 128, 16, 128
TOKENS = (1, 32, 1024)
TURNS = 61  # One turn of a large GEMM can take twice as long as the next.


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


def eager_topk(logits):
    weights, ids = logits.softmax(-1).topk(TOPK)
    return weights / weights.sum(-1, keepdim=True), ids


def topk_softmax(tokens):
    logits = torch.randn(tokens, EXPERTS)
    outputs = torch.empty(tokens, TOPK), torch.empty(tokens, TOPK, dtype=torch.int32)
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
    return (out, x, weights), lambda: torch.bmm(weights[:, None], x, out=out[:, None])


def fused_moe_forward(tokens):
    hidden, logits = torch.randn(tokens, HIDDEN), torch.randn(tokens, EXPERTS)
    w13, w2 = expert_weights(2 * INNER, HIDDEN), expert_weights(HIDDEN, INNER)

    def eager():
        weights, ids = eager_topk(logits)
        src_dst, dst_src, sizes = eager_order(ids)
        rows = hidden[dst_src // TOPK]
        both = eager_group_gemm(rows, w13, sizes, torch.empty(len(rows), 2 * INNER))
        eager_group_gemm(F.silu(both[:, :INNER]) * both[:, INNER:], w2, sizes, rows)
        return torch.bmm(weights[:, None], rows[src_dst].view(tokens, TOPK, HIDDEN))

    return (torch.empty_like(hidden), hidden, logits, w13, w2, TOPK, True), eager


def linear(tokens):
    x, weight, bias = torch.randn(tokens, HIDDEN), torch.randn(HIDDEN, HIDDEN), torch.randn(HIDDEN)
    out = torch.empty(tokens, HIDDEN)
    return (out, x, weight, bias), lambda: torch.addmm(bias, x, weight.T, out=out)


def seconds(function, repeats):
    start = time.perf_counter()
    for _ in range(repeats):
        function()
    return (time.perf_counter() - start) / repeats


def race(ours, peer):
    """The two take turns, so that both meet the same noise. Returns their medians."""
    repeats = max(1, int(0.01 / min(seconds(f, 1) for f in (ours, peer, ours, peer))))
    turns = [(seconds(ours, repeats), seconds(peer, repeats)) for _ in range(TURNS)]
    return [statistics.median(times) for times in zip(*turns)]


def main(library, *operators):
    bridge = capi.Bridge(library)
    print(f"torch {torch.__version__}, {torch.get_num_threads()} threads; PyTorch's time / ours")
    print(f"{'tokens':20}" + "".join(f"{tokens:>22}" for tokens in TOKENS))
    for op in operators or bridge.operators():
        print(f"{op:20}", end="")
        for tokens in TOKENS:
            torch.manual_seed(tokens)
            arguments, peer = globals()[op](tokens)
            with bridge.choosing(op, None if op == "fused_moe_forward" else "host"):
                ours, theirs = race(bridge.bind(op, *arguments), peer)
            print(f"{theirs / ours:7.2f}x ({ours * 1e6:8.0f} us)", end="", flush=True)
        print()


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(*sys.argv[1:])

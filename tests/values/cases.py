"""Calls at awkward sizes, each with the values that its outputs must hold."""

import itertools
import math
from dataclasses import dataclass, field

import torch

from values import formulas


@dataclass
class Case:
    arguments: list  # As the C function takes them.
    wanted: dict  # An argument's index, and what it must hold afterwards. The rest must not change.
    rows: tuple = ()  # The indices of the arguments that hold a row for each token.
    same: dict = field(default_factory=dict)  # An index, and that of the very same tensor.
    slack: float = 1  # Times the type's tolerance; 0 for a plain copy.


def noise(dtype, *shape, scale=1.0):
    return (torch.randn(*shape) * scale).to(dtype)


def int32(values):
    return torch.tensor(values, dtype=torch.int32)


def silu_and_mul(dtype):
    for *leading, width in [(1, 1), (3, 7), (2, 3, 64), (13, 67), (5, 4099)]:
        x = noise(dtype, *leading, 2 * width, scale=3)
        yield Case([noise(dtype, *leading, width), x], {0: formulas.silu_and_mul(x)}, (0, 1))
    x = torch.tensor([[-200, -88, -30, 0, 30, 88, 200, math.nan] + [1.5] * 8]).to(dtype)
    yield Case([noise(dtype, 1, 8), x], {0: formulas.silu_and_mul(x)}, (0, 1))


NORMS = [((1, 1), 1e-6), ((3, 7), 0.25), ((2, 3, 64), 1e-5), ((13, 67), 1e-6), ((17, 4099), 1e-6)]


def rms_norm(dtype):
    for shape, eps in NORMS:
        # The squares of these would overflow if they were summed in fp16.
        x = noise(dtype, *shape, scale=1 if eps > 0.1 else 100)
        weight = noise(dtype, shape[-1])
        wanted = {0: formulas.rms_norm(x, weight, eps)}
        yield Case([noise(dtype, *shape), x, weight, eps], wanted, (0, 1))
        yield Case([x, x, weight, eps], wanted, (0,), same={1: 0})


def fused_add_rms_norm(dtype):
    for shape, eps in NORMS:
        x, residual, weight = noise(dtype, *shape), noise(dtype, *shape), noise(dtype, shape[-1])
        wanted = formulas.fused_add_rms_norm(x, residual, weight, eps)
        yield Case([x, residual, weight, eps], dict(enumerate(wanted)), (0, 1))


def gated_rms_norm(dtype):
    for shape, eps in NORMS:
        x, gate = noise(dtype, *shape, scale=1 if eps > 0.1 else 100), noise(dtype, *shape, scale=3)
        rest = [gate, noise(dtype, shape[-1]), eps]
        wanted = {0: formulas.gated_rms_norm(x, *rest)}
        yield Case([noise(dtype, *shape), x, *rest], wanted, (0, 1, 2))
        yield Case([x, x, *rest], wanted, (0, 2), same={1: 0})
        if dtype != torch.float32:  # Its values are beyond fp16, so it must not be rounded first.
            wide = noise(torch.float32, *shape, scale=1 if eps > 0.1 else 1e6)
            wanted = {0: formulas.gated_rms_norm(wide, *rest)}
            yield Case([noise(dtype, *shape), wide, *rest], wanted, (0, 1, 2))


def gemma_rms_norm(dtype):
    for shape, eps in NORMS:
        x, residual, weight = noise(dtype, *shape), noise(dtype, *shape), noise(dtype, shape[-1])
        alone, _ = formulas.gemma_rms_norm(x, weight, eps, None)
        yield Case([noise(dtype, *shape), x, weight, eps, None], {0: alone}, (0, 1))
        wanted = dict(zip((0, 4), formulas.gemma_rms_norm(x, weight, eps, residual)))
        yield Case([noise(dtype, *shape), x, weight, eps, residual], wanted, (0, 1, 4))
        yield Case([x, x, weight, eps, residual], wanted, (0, 4), same={1: 0})


def rotary_embedding(dtype):
    sizes = [((1,), 1, 1, 2, 2), ((5,), 6, 2, 64, 64), ((2, 3), 3, 1, 10, 6), ((7,), 4, 4, 80, 32)]
    for (leading, heads, kv_heads, size, width), is_neox in itertools.product(sizes, (True, False)):
        angles = torch.rand(37, width // 2) * 7
        cache = torch.cat([angles.cos(), angles.sin()], dim=1)
        positions = torch.randint(37, leading)
        positions.view(-1)[0] = 36
        query = noise(dtype, *leading, heads * size)
        for key, table in [
            (noise(dtype, *leading, kv_heads * size), cache.to(dtype)),
            (noise(dtype, *leading, kv_heads, size), cache),
            (None, cache.to(dtype)),
        ]:
            wanted = {
                index: formulas.rotary_embedding(positions, x, size, table, is_neox)
                for index, x in ((1, query), (2, key))
                if x is not None
            }
            yield Case([positions, query, key, size, table, is_neox], wanted, tuple(wanted))


def _in_each_layout(sizes):
    """Only a cache of several heads and slots differs from its transpose."""
    return [*itertools.product(sizes, (4, 5)), *itertools.product(sizes[-3:-1], ["transposed"])]


def reshape_and_cache(dtype):
    sizes = [(1, 1, 8, 1), (9, 3, 24, 5), (20, 2, 64, 16), (70, 2, 136, 32)]
    for (tokens, heads, size, block), rank in _in_each_layout(sizes):
        key, value = noise(dtype, tokens, heads, size), noise(dtype, tokens, heads, size)
        old = [noise(dtype, 5, block, heads, size) for _ in range(2)]
        for skipped in (slice(0), slice(0, None, 3), slice(None)):
            slots = torch.randperm(5 * block)[:tokens]
            slots[skipped] = -1 - slots[skipped] % 2
            new = [formulas.write_slots(c, x, slots) for c, x in zip(old, (key, value))]
            wanted = dict(enumerate(formulas.cache_layout(*new, rank), start=2))
            arguments = [key, value, *formulas.cache_layout(*old, rank), slots]
            yield Case(arguments, wanted, (0, 1), slack=0)


def _paged_context(dtype, lengths, block, kv_heads, size):
    """Tables and caches in which all that no context reaches is unfit to be read."""
    needed = [-(-length // block) for length in lengths]
    order = torch.randperm(sum(needed) + 1).int()
    tables = torch.full((len(lengths), max(needed) + 1), -7, dtype=torch.int32)
    caches = torch.full((2, len(order), block, kv_heads, size), math.nan, dtype=dtype)
    for seq, blocks in enumerate(order[1:].split(needed)):
        tables[seq, : len(blocks)] = blocks
        slots = (blocks.long()[:, None] * block + torch.arange(block)).flatten()[: lengths[seq]]
        caches.flatten(1, 2)[:, slots] = noise(dtype, 2, len(slots), kv_heads, size)
    return tables, caches[0], caches[1]


def paged_attention(dtype):
    sizes = [
        ([1], 1, 1, 1, 8),
        ([0, 0], 16, 2, 2, 16),
        ([7, 0, 10, 23], 5, 6, 2, 24),
        ([16, 33, 1], 16, 10, 2, 64),
        ([700, 129], 32, 3, 1, 136),
    ]
    for (lengths, block, heads, kv_heads, size), rank in _in_each_layout(sizes):
        tables, keys, values = _paged_context(dtype, lengths, block, kv_heads, size)
        query = noise(dtype, len(lengths), heads, size)
        caches = formulas.cache_layout(keys, values, rank)
        for slopes in (None, torch.rand(heads) / 4):
            context = [1.7 / math.sqrt(size), tables, int32(lengths)]
            wanted = formulas.paged_attention(query, keys, values, *context, slopes)
            arguments = [torch.ones_like(query), query, *caches, *context, max(lengths), slopes]
            yield Case(arguments, {0: wanted}, (0, 1), slack=2)


def starts_of(tokens):
    return int32([0, *itertools.accumulate(tokens)])


def prefill_attention(dtype):
    sizes = [
        ([1], [1], 1, 1, 1, 8),
        ([2], [1100], 16, 2, 1, 64),
        ([3, 0, 10, 1, 0], [7, 0, 10, 23, 4], 5, 6, 2, 24),
        ([0, 16, 1, 20], [0, 16, 33, 70], 16, 4, 2, 64),
        ([67, 2], [150, 2], 32, 3, 1, 136),
        ([5], [70], 16, 2, 2, 128),
        ([9], [41], 16, 2, 1, 256),
    ]
    for (tokens, lengths, block, heads, kv_heads, size), rank in _in_each_layout(sizes):
        tables, keys, values = _paged_context(dtype, lengths, block, kv_heads, size)
        query = noise(dtype, sum(tokens), heads, size)
        caches = formulas.cache_layout(keys, values, rank)
        context = [1.7 / math.sqrt(size), tables, starts_of(tokens), int32(lengths)]
        # Callers may state longer maxima than there are.
        options = [max(tokens), max(lengths), None], [4096, 2**20, torch.rand(heads) / 4]
        for rest in options if rank == 4 else options[1:]:
            wanted = formulas.prefill_attention(query, keys, values, *context, rest[-1])
            arguments = [torch.ones_like(query), query, *caches, *context, *rest]
            yield Case(arguments, {0: wanted}, (0, 1), slack=2)


# Each sequence's tokens, slot and has_state. Among them: a decode step with padding, a sequence
# without tokens that names another's slot, and a batch that is all padding.
BATCHES = [
    ([1], [0], [0]),
    ([1, 1, 1, 1], [4, -1, 0, 2], [1, 1, 0, 1]),
    ([2, 0, 5, 3, 1, 0], [3, 3, 0, -7, 1, 2], [1, 0, 0, 0, 1, 0]),
    ([2, 1], [-1, -1], [1, 0]),
    ([3, 70], [1, 4], [0, 1]),
]


def _state_and_sequences(dtype, batch, *shape):
    """A row that must not be read holds NaN."""
    state = noise(dtype, 5, *shape)
    for tokens, slot, has_state in zip(*batch):
        if tokens and slot >= 0 and not has_state:
            state[slot] = math.nan
    return [state, starts_of(batch[0]), int32(batch[1]), int32(batch[2])]


def causal_conv1d(dtype):
    for batch, (channels, taps) in zip(BATCHES, [(1, 2), (520, 4), (67, 4), (8, 3), (64, 5)]):
        x, weight = noise(dtype, sum(batch[0]), channels), noise(dtype, channels, taps)
        options = [(dtype, None), (dtype, noise(dtype, channels))]
        options += [(torch.float32, noise(dtype, channels))] * (dtype != torch.float32)
        for state_type, bias in options:
            sequences = _state_and_sequences(state_type, batch, channels, taps - 1)
            wanted = formulas.causal_conv1d(x, weight, *sequences, bias)
            arguments = [torch.ones_like(x), x, weight, *sequences, bias]
            yield Case(arguments, dict(zip((0, 3), wanted)), (0, 1, 2, 3))


def gated_delta_rule(dtype):
    sizes = [(1, 1, 1, 1), (2, 6, 20, 13), (1, 2, 128, 128), (1, 1, 128, 128), (2, 2, 32, 64)]
    for batch, (key_heads, heads, key_size, size) in zip(BATCHES, sizes):
        tokens = sum(batch[0])
        value, beta = noise(dtype, tokens, heads, size), torch.rand(tokens, heads).to(dtype)
        g = -torch.rand(tokens, heads) / 4
        g[tokens // 2, 0] = -math.inf  # It forgets everything.
        sequences = _state_and_sequences(torch.float32, batch, heads, size, key_size)
        for normalize in (True, False):
            length = 3 if normalize else 0.7 / math.sqrt(key_size)
            query, key = noise(dtype, 2, tokens, key_heads, key_size, scale=length)
            key[-30:] = key[-1].clone()  # Equal keys are the hard case of a chunked method.
            rest = [query, key, value, g, beta, *sequences, 0.6, normalize]
            wanted = dict(zip((0, 6), formulas.gated_delta_rule(*rest)))
            yield Case([torch.ones_like(value), *rest], wanted, tuple(range(7)), slack=2)
        rest[5] = rest[5].transpose(2, 3).contiguous().transpose(2, 3)  # The state is key-major.
        yield Case([torch.ones_like(value), *rest], wanted, tuple(range(7)), slack=2)


def distinct_logits(dtype, tokens, experts):
    """Every value is exact in each type, so that no tie arises from rounding."""
    steps = torch.arange(experts) // 128, torch.arange(experts) % 128
    sizes = (1 + steps[1] / 128) * 2.0 ** -steps[0]
    order = torch.stack([torch.randperm(experts) for _ in range(tokens)])
    return (2 * sizes[order]).to(dtype)


def topk_softmax(dtype):
    sizes = [(1, 1, 1), (3, 7, 7), (13, 60, 4), (5, 128, 8), (2, 1024, 10)]
    for (tokens, experts, topk), renormalize in itertools.product(sizes, (True, False)):
        logits = distinct_logits(dtype, tokens, experts)
        if experts == 60:
            logits[0] = logits[0] * 8 + 1024 * (dtype == torch.float32)
            logits[1, ::2] = -math.inf
        wanted = formulas.topk_softmax(logits, topk, renormalize)
        outputs = [torch.ones(tokens, topk), torch.full((tokens, topk), -1, dtype=torch.int32)]
        yield Case([*outputs, logits, renormalize], dict(enumerate(wanted)), (0, 1, 2))


def moe_gen_idx(_dtype):
    for tokens, topk, experts in [(0, 2, 3), (1, 1, 1), (7, 3, 5), (300, 8, 128), (33, 2, 1024)]:
        ids = torch.randint(experts, (tokens, topk), dtype=torch.int32)
        ids[ids == 1] = 0
        wanted = formulas.moe_gen_idx(ids, experts)
        yield Case([*(torch.full_like(x, -5) for x in wanted), ids], dict(enumerate(wanted)))


def moe_expand_input(dtype):
    for tokens, topk, width in [(1, 1, 1), (7, 3, 67), (13, 8, 64), (5, 4, 4099)]:
        x = noise(dtype, tokens, width)
        src_dst, dst_src, _ = formulas.moe_gen_idx(torch.randint(9, (tokens, topk)), 9)
        wanted = {0: formulas.moe_expand_input(x, dst_src, topk)}
        for inverse in (src_dst, None):
            output = noise(dtype, tokens * topk, width)
            yield Case([output, x, inverse, dst_src, topk], wanted, (0, 1), slack=0)


def group_gemm(dtype):
    for counts, n, k in [([1], 1, 1), ([0, 5, 0, 1, 3, 0], 19, 67), ([131, 0, 70], 32, 64)]:
        rows = sum(counts)
        x, weights = noise(dtype, rows, k), noise(dtype, len(counts), n, k, scale=k**-0.5)
        for dst_src in (None, torch.randperm(rows).int()):
            wanted = formulas.group_gemm(x, weights, int32(counts), dst_src)
            arguments = [noise(dtype, rows, n), x, weights, int32(counts), dst_src]
            yield Case(arguments, {0: wanted}, (0, 1))


def moe_combine_result(dtype):
    for tokens, topk, width in [(1, 1, 1), (7, 3, 67), (13, 8, 64), (5, 5, 4099)]:
        x, weights = noise(dtype, tokens * topk, width), torch.rand(tokens, topk)
        wanted = {0: formulas.moe_combine_result(x, weights)}
        for shaped in (x, x.view(tokens, topk, width)):
            yield Case([noise(dtype, tokens, width), shaped, weights], wanted, (0, 1, 2))


def fused_moe_forward(dtype):
    sizes = [(1, 1, 1, 3, 1), (7, 5, 3, 67, 19), (21, 8, 2, 64, 32)]
    for (tokens, experts, topk, width, inner), renormalize in zip(sizes, (True, False, True)):
        hidden, logits = noise(dtype, tokens, width), distinct_logits(dtype, tokens, experts) * 32
        logits[:, experts // 2] = 0  # This expert gets no token, unless it is the only one.
        w13 = noise(dtype, experts, 2 * inner, width, scale=width**-0.5)
        w2 = noise(dtype, experts, width, inner, scale=inner**-0.5)
        rest = [w13, w2, topk, renormalize]
        wanted = {0: formulas.fused_moe_forward(hidden, logits, *rest)}
        yield Case([torch.ones_like(hidden), hidden, logits, *rest], wanted, (0, 1, 2), slack=4)
        yield Case([hidden, hidden, logits.float(), *rest], wanted, (0,), {1: 0}, slack=4)


def fused_experts(dtype):
    sizes = [(1, 1, 1, 3, 1), (7, 5, 3, 67, 19), (2, 40, 8, 64, 32), (41, 4, 2, 64, 32)]
    for tokens, experts, topk, width, inner in sizes:
        hidden = noise(dtype, tokens, width)
        w13 = noise(dtype, experts, 2 * inner, width, scale=width**-0.5)
        w2 = noise(dtype, experts, width, inner, scale=inner**-0.5)
        for skipped in (slice(0), slice(0, None, 3), slice(None)):
            weights = torch.rand(tokens, topk)
            ids = torch.randint(experts, (tokens, topk), dtype=torch.int32)
            ids.view(-1)[skipped] = -1
            weights[ids < 0] = math.nan
            rest = [w13, w2, weights, ids]
            wanted = {0: formulas.fused_experts(hidden, *rest)}
            yield Case([torch.ones_like(hidden), hidden, *rest], wanted, (0, 1, 4), slack=4)
            yield Case([hidden, hidden, *rest], wanted, (0,), {1: 0}, slack=4)


def linear(dtype):
    # The last has enough rows to go to BLAS on any CPU, as group_gemm's has.
    sizes = [(1, 1, 1), (1, 6, 64), (1, 7, 64), (1, 6, 48), (2, 3, 19, 67), (131, 530, 40)]
    for *leading, n, k in sizes:
        x, weight = noise(dtype, *leading, k), noise(dtype, n, k, scale=k**-0.5)
        for bias in (None, noise(dtype, n)):
            wanted = {0: formulas.linear(x, weight, bias)}
            yield Case([noise(dtype, *leading, n), x, weight, bias], wanted, (0, 1))
    if dtype == torch.bfloat16:  # Wider than a card's library is given at once.
        x, weight, bias = noise(dtype, 2, 8), noise(dtype, 131080, 8), noise(dtype, 131080)
        wanted = {0: formulas.linear(x, weight, bias)}
        yield Case([noise(dtype, 2, 131080), x, weight, bias], wanted, (0, 1), slack=4)

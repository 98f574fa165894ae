"""Offsets past 2^31 elements. The memory is reserved, but only its ends are touched."""

import torch

from values import cases, formulas, harness

FAR = 2**31 + 64
HALF = torch.float16
WITH_STATE = ("causal_conv1d", "gated_delta_rule")


def far_apart(tensor, multiple):
    """A copy whose last row lies more than 2^31 elements after its first."""
    pitch = -(-FAR // (len(tensor) - 1) // multiple) * multiple
    buffer = torch.empty(pitch * len(tensor), dtype=tensor.dtype, device=harness.DEVICE)
    return buffer.as_strided(tensor.shape, (pitch, *tensor.stride()[1:])).copy_(tensor)


def has_rows_to_spread(op, case):
    """Several rows, and one leading axis."""
    ranks = {case.arguments[index].dim() for index in case.rows}
    return (len(ranks) == 1 or op in WITH_STATE) and all(
        len(case.arguments[index]) > 2 for index in case.rows
    )


@harness.every_candidate(*(op for op in harness.BRIDGE.operators() if op != "moe_gen_idx"))
def test_rows_far_apart(op, candidate):
    torch.manual_seed(4)
    only_bf16 = op == "gated_delta_rule" or candidate == "device/linear_even_rows"
    dtype = torch.bfloat16 if only_bf16 else HALF
    multiple = 8 if candidate in harness.ON_MATRIX_UNITS else 1  # their rows start on 16 bytes
    for case in (each for each in getattr(cases, op)(dtype) if has_rows_to_spread(op, each)):
        arguments = [
            x.to(harness.DEVICE, copy=True) if torch.is_tensor(x) else x for x in case.arguments
        ]
        for index in case.rows:
            arguments[index] = far_apart(arguments[index], multiple)
        if not case.same and harness.served(op, candidate, *arguments):
            like = harness.coarsest_input(op, arguments)
            for index, wanted in case.wanted.items():
                harness.assert_close(
                    arguments[index], wanted, case.slack, f"argument {index}", like
                )
            return
    one_row = ("linear_ex", "linear_library")
    assert candidate.endswith(one_row), "only the one-row functions may decline all of these"


@harness.every_candidate("reshape_and_cache", "paged_attention", "prefill_attention")
def test_last_block_of_a_huge_cache(op, candidate):
    torch.manual_seed(5)
    block, heads, size = 16, 2, 64
    blocks = FAR // (block * heads * size) + 2
    keys, values = (cases.noise(HALF, 1, block, heads, size) for _ in range(2))
    query = cases.noise(HALF, 1, heads, size)
    lengths = cases.int32([block])
    wanted = formulas.paged_attention(query, keys, values, 0.1, cases.int32([[0]]), lengths, None)
    taken = 0
    for rank in (4, 5):
        last = formulas.cache_layout(keys, values, rank)
        caches = [
            torch.empty(blocks, *x.shape[1:], dtype=HALF, device=harness.DEVICE) for x in last
        ]
        if op == "reshape_and_cache":
            slots = torch.arange(block) + (blocks - 1) * block
            arguments = [keys[0], values[0], *caches, slots]
            checks = [(cache[-1:], x, 0) for cache, x in zip(caches, last)]
        else:
            for cache, x in zip(caches, last):
                cache[-1:] = x
            output = torch.zeros_like(query, device=harness.DEVICE)
            table = cases.int32([[blocks - 1]])
            sizes = [lengths] if op == "paged_attention" else [cases.starts_of([1]), lengths, 1]
            arguments = [output, query, *caches, 0.1, table, *sizes, block, None]
            checks = [(output, wanted, 2)]
        moved = [x.to(harness.DEVICE) if torch.is_tensor(x) else x for x in arguments]
        if harness.served(op, candidate, *moved):
            taken += 1
            for check in checks:
                harness.assert_close(*check, f"rank {rank}")
    assert taken

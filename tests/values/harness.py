"""Runs a case on the library that IXBRIDGE_TEST_LIBRARY names, with guards around each tensor.

IXBRIDGE_TEST_DEVICE=cuda puts the tensors on a GPU.
"""

import math
import os
from pathlib import Path

import torch
from support import capi

BUILD = Path(os.environ.get("IXBRIDGE_TEST_BUILD", Path(__file__).parents[2] / "build"))
BRIDGE = capi.Bridge(os.environ.get("IXBRIDGE_TEST_LIBRARY", BUILD / "lib/libixbridge.so"))
DEVICE = os.environ.get("IXBRIDGE_TEST_DEVICE", "cpu")
ROUTED = "routed"  # In place of a candidate: whichever the library itself would use.
STAND_IN_READINGS = ("cache_width", "query_stride")
TOLERANCES = {torch.float32: 1e-5, torch.float16: 2**-9, torch.bfloat16: 2**-6}
ON_MATRIX_UNITS = tuple(
    f"device/{op}_matrix" for op in ("group_gemm", "fused_experts", "prefill_attention")
)
MAY_DECLINE = ("ixformer/", "device/linear_library", "device/linear_even_rows", *ON_MATRIX_UNITS)
GUARD = 64
GUARD_VALUE = 77


def candidates(op):
    def fits(name):
        reading = name.partition(":")[2]
        memory = BRIDGE.text("candidate_fact", op, name, "device")
        return memory in (DEVICE, "any") and (not reading or reading in STAND_IN_READINGS)

    return [ROUTED, *filter(fits, BRIDGE.candidates(op))]


def every_candidate(*ops):
    """Marks a test for conftest.py, and for __main__.py, which runs it without pytest."""

    def mark(test):
        test.candidates = [
            (op, name) for op in ops or BRIDGE.operators() for name in candidates(op)
        ]
        return test

    return mark


def served(op, candidate, *arguments):
    """False if the call was declined, which only the candidates of MAY_DECLINE may do."""
    try:
        with BRIDGE.choosing(op, None if candidate == ROUTED else candidate):
            BRIDGE.call(op, *arguments)
    except capi.CallError as error:
        if error.status == capi.UNSUPPORTED and candidate.startswith(MAY_DECLINE):
            return False
        raise
    assert candidate == ROUTED or BRIDGE.text("last_candidate") == candidate
    return True


def _row_axes(op, case, index):
    if op == "rotary_embedding":
        return case.arguments[index].dim() - case.arguments[0].dim()
    if op in ("prefill_attention", "causal_conv1d", "gated_delta_rule"):
        return case.arguments[index].dim() - 1
    return 2 if op in ("reshape_and_cache", "paged_attention") else 1


def _place(tensor, row_axes, gap):
    """A copy inside a larger buffer. A gap spaces its rows apart, and starts them unaligned."""
    for axis in (1, 2):  # A transposed KV cache, and a key-major state.
        if tensor.dim() == 4 and tensor.stride(axis) < tensor.stride(axis + 1):
            view, buffer = _place(tensor.transpose(axis, axis + 1), row_axes, gap)
            return view.transpose(axis, axis + 1), buffer
    leading = tensor.shape[: tensor.dim() - row_axes]
    rows, width = math.prod(leading), math.prod(tensor.shape[len(leading) :])
    start, pitch = GUARD + gap, width + gap
    size = (start + rows * pitch + GUARD,)
    buffer = torch.full(size, GUARD_VALUE, dtype=tensor.dtype, device=DEVICE)
    view = buffer[start : start + rows * pitch].view(rows, pitch)[:, :width].view(tensor.shape)
    return view.copy_(tensor), buffer


def assert_close(got, wanted, slack, label, like=None):
    """`like` is a tensor whose type sets the tolerance, if that is not the result's own."""
    tolerance = slack * TOLERANCES.get((got if like is None else like).dtype, 0)
    torch.testing.assert_close(
        got.cpu().double(),
        wanted.double(),
        rtol=tolerance,
        atol=tolerance,
        equal_nan=True,
        msg=lambda detail: f"{label}: {detail}",
    )


def coarsest_input(op, arguments):
    """The vendor is given keys that were rounded after their norm, which its fp32 state shows."""
    by_vendor = (BRIDGE.text("last_candidate") or "").startswith("ixformer/")
    return arguments[0] if op == "gated_delta_rule" and by_vendor else None


def run_case(op, candidate, case, gap):
    """Checks outputs, inputs and guards. Returns whether the candidate took the call."""
    arguments, buffers = list(case.arguments), {}
    for index, value in enumerate(case.arguments):
        if index in case.same:
            arguments[index] = arguments[case.same[index]]
        elif isinstance(value, torch.Tensor):
            spacing = (_row_axes(op, case, index), gap) if index in case.rows else (1, 0)
            arguments[index], buffers[index] = _place(value, *spacing)
    took = served(op, candidate, *arguments)
    like = coarsest_input(op, arguments)

    shapes = [(tuple(x.shape), x.dtype) if torch.is_tensor(x) else x for x in arguments]
    for index, buffer in buffers.items():
        label = f"argument {index} of {op}{shapes}, gap {gap}"
        if took and index in case.wanted:
            assert_close(arguments[index], case.wanted[index], case.slack, label, like)
        else:
            assert_close(arguments[index], case.arguments[index], 0, f"{label} changed")
        arguments[index].fill_(GUARD_VALUE)
        assert (buffer == GUARD_VALUE).all(), f"{label}: written outside"
    return took

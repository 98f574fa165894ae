"""What the adapters launch. Runs in a stand-in's Python, with the module on the path.

The emulation counts our kernels. torch's profiler sees ATen's, and the stand-in marks its own.
"""

import ctypes
from collections import Counter
from typing import NamedTuple

import ixbridge
import pytest
import torch
from python.inside.samples import BASIC, sample
from python.inside.test_arguments import sliced
from python.inside.test_operators import check
from support import capi
from torch.autograd import profiler_legacy

BRIDGE = capi.Bridge(ixbridge._native.__file__)  # which leads to the library and the runtime
ADAPTERS = [
    (op, name)
    for op in BASIC
    for name in BRIDGE.candidates(op)
    if name.startswith("ixformer/")
    and name.partition(":")[2] in ("", "cache_width", "query_stride")
]
COUNTS = ("launches", "default_stream_launches", "waits", "allocations", "library_gemms")
NO_KERNEL = {
    *("empty", "empty_strided", "new_empty", "view", "reshape", "flatten", "unsqueeze"),
    *("as_strided", "narrow", "select", "slice", "_reshape_alias"),
}
# The indices that are worked out on the host. On a card, each is a copy and no kernel.
MOST_UPLOADS = {"prefill_attention": 3, "gated_delta_rule": 6}
# Launches where every tensor is contiguous and aligned, if there are any.
ALWAYS = {
    **dict.fromkeys(("reshape_and_cache", "paged_attention", "topk_softmax"), 2),
    "gated_delta_rule": 2,
    "ixformer/infer_dense_prefill": 1,
    "ixformer/infer_residual_rms_norm": 1,
    "ixformer/ext_linear_ex": 1,
}
NEVER_COPIED = {"key_cache", "value_cache", "cos_sin_cache", "weight", "weights"}


class Counts(ctypes.Structure):
    _fields_ = [(name, ctypes.c_uint) for name in COUNTS]


EMULATION = Counts.in_dll(BRIDGE.library, "emulation_counts")


class Cost(NamedTuple):
    launches: int
    vendor_calls: int
    waits: int
    library_gemms: int
    aten: Counter


def cost(op, arguments):
    getattr(ixbridge, op)(**arguments)  # The first call has its check too.
    ctypes.memset(ctypes.byref(EMULATION), 0, ctypes.sizeof(EMULATION))
    # The newer profiler rounds its times, and so now and then takes a nested call for an outer one.
    with profiler_legacy.profile() as profile:
        getattr(ixbridge, op)(**arguments)
    outermost = [event for event in profile.function_events if event.cpu_parent is None]
    # A conversion to the same type and place has no children, and does nothing.
    names = Counter(
        event.name.rpartition("::")[2]
        for event in outermost
        if event.name != "aten::to" or event.cpu_children
    )
    vendor_calls = names.pop("vendor", 0)
    aten = Counter({name: count for name, count in names.items() if name not in NO_KERNEL})
    return Cost(EMULATION.launches, vendor_calls, EMULATION.waits, EMULATION.library_gemms, aten)


def vendor_sample(op, adapter, awkward):
    layout = "std" if "/ext_" in adapter else "hnd"
    if adapter.endswith("linear_ex"):
        arguments = {**sample(op, torch.bfloat16, lead=(1,)), "bias": None}
    else:
        arguments = sample(op, torch.bfloat16, layout=layout)
    for name, value in arguments.items():
        is_rows = torch.is_tensor(value) and value.is_floating_point() and value.dim() > 1
        if awkward and is_rows and name not in NEVER_COPIED:
            arguments[name] = sliced(value)
    return arguments


def adapter_cost(op, adapter, awkward):
    """Checks the values too. What the module itself adds to any provider's call is left out."""
    with BRIDGE.choosing(op, "host"):
        of_module = cost(op, vendor_sample(op, adapter, awkward)).aten
    with BRIDGE.choosing(op, adapter):
        check(op, torch.bfloat16, vendor_sample(op, adapter, awkward))
        found = cost(op, vendor_sample(op, adapter, awkward))
    assert found.vendor_calls == 1
    return found._replace(aten=found.aten - of_module)


@pytest.mark.parametrize("awkward", [False, True])
@pytest.mark.parametrize(("op", "adapter"), ADAPTERS)
def test_at_most_two_launches_surround_the_call(op, adapter, awkward):
    found = adapter_cost(op, adapter, awkward)
    assert found.aten.pop("to", 0) <= MOST_UPLOADS.get(op, 0)
    launches = found.launches + sum(found.aten.values())
    if awkward and op != "moe_gen_idx":  # It has no rows to make awkward.
        assert launches in (1, 2), found
    else:
        assert launches == ALWAYS.get(op, ALWAYS.get(adapter, 0)), found


@pytest.mark.parametrize(("op", "adapter"), [x for x in ADAPTERS if x[0] != "moe_gen_idx"])
def test_aten_takes_over_where_the_card_has_no_code(op, adapter, monkeypatch):
    monkeypatch.setenv("IXBRIDGE_TEST_CARD_ARCH", "ivcore20")
    found = adapter_cost(op, adapter, awkward=True)
    assert found.launches == 0
    assert found.aten


@pytest.mark.parametrize(("tokens", "own"), [(1, 3), (2, 3), (16, 3), (17, 5), (257, 7)])
def test_a_moe_layer_of_256_experts(tokens, own):
    """As the build routes it. The vendor's router, where there is one, makes it two more."""
    layer = dict(
        hidden_states=torch.randn(tokens, 8).half(),
        router_logits=torch.randn(tokens, 257).half()[:, :256],
        w13=torch.randn(256, 16, 8).half(),
        w2=torch.randn(256, 8, 8).half(),
        topk=8,
        num_experts=256,
        renormalize=True,
    )
    routers = int(ixbridge.providers("cpu")["topk_softmax"] == "ixformer")
    assert cost("fused_moe_forward", layer) == Cost(own + routers, routers, 0, 0, Counter())


def test_a_choice_for_one_step_reaches_the_whole_layer():
    ixbridge.usage(reset=True)
    with BRIDGE.choosing("group_gemm", "aten"):
        check("fused_moe_forward", torch.float16, sample("fused_moe_forward", torch.float16))
    assert ixbridge.usage()["group_gemm"] == {"aten": 2}

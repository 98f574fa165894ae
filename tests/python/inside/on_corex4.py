"""Which calls the adapters of ixformer 0.6 take, on its stand-in."""

import ctypes

import ixbridge
import pytest
import torch
from python.inside.samples import BASIC, HEAD_SIZE, sample
from python.inside.test_arguments import sliced
from python.inside.test_operators import check
from support import capi

NOT_ALWAYS = ("causal_conv1d", "gated_delta_rule", "gated_rms_norm", "gemma_rms_norm")
CACHE_PAIR = ["reshape_and_cache", "paged_attention"]
TAKE_FP32 = {
    *("silu_and_mul", "rms_norm", "fused_add_rms_norm", "rotary_embedding"),
    *("topk_softmax", "moe_gen_idx"),
}


def vendor_serves(op, dtype=torch.float16, layout="hnd", **changes):
    """The values must be right, whoever serves."""
    arguments = sample(op, dtype, layout=layout)
    arguments.update({name: change(arguments[name]) for name, change in changes.items()})
    check(op, dtype, arguments)
    return ixbridge.last_candidate().startswith("ixformer/")


@pytest.mark.parametrize("op", [op for op in BASIC if op not in NOT_ALWAYS])
def test_types(op):
    assert vendor_serves(op, torch.float16)
    assert vendor_serves(op, torch.bfloat16)
    assert vendor_serves(op, torch.float32) == (op in TAKE_FP32)


@pytest.mark.parametrize("op", [*CACHE_PAIR, "prefill_attention"])
def test_writer_and_reader_decline_the_same_caches(op):
    assert not vendor_serves(op, layout="std")
    assert not vendor_serves(op, key_cache=sliced)
    assert not vendor_serves(op, value_cache=sliced)


def test_prefill_takes_blocks_of_16_only():
    def doubled(cache):
        return torch.cat([cache, cache], dim=2)

    assert not vendor_serves("prefill_attention", key_cache=doubled, value_cache=doubled)


def test_the_delta_rule_takes_a_prefill_in_bf16_with_heads_of_128():
    def halved(tensor):
        return tensor[..., :64].contiguous()

    op = "gated_delta_rule"
    assert vendor_serves(op, torch.bfloat16, query=sliced, state=sliced)
    assert not vendor_serves(op, torch.float16)
    assert not vendor_serves(op, torch.bfloat16, state=lambda state: state.transpose(2, 3))
    assert not vendor_serves(op, torch.bfloat16, query=halved, key=halved, state=halved)
    check(op, torch.bfloat16, sample(op, torch.bfloat16, lead=(3,)))
    assert not ixbridge.last_candidate().startswith("ixformer/")


def test_rows_are_copied_but_weights_are_not():
    assert vendor_serves("linear", input=sliced)
    assert not vendor_serves("linear", weight=sliced)
    assert vendor_serves("group_gemm", inputs=sliced)
    assert not vendor_serves("group_gemm", weights=sliced)


def test_a_wide_product_is_declined():
    for width, taken in ((131072, True), (131074, False)):
        weight = torch.randn(width, 32).half() / 8
        assert (
            vendor_serves("linear", weight=lambda _, rows=weight: rows, bias=lambda _: None)
            == taken
        )


def test_rotary_tables_that_are_declined():
    assert not vendor_serves("rotary_embedding", cos_sin_cache=torch.Tensor.float)
    assert not vendor_serves(
        "rotary_embedding", cos_sin_cache=lambda table: table[:, : HEAD_SIZE // 2].contiguous()
    )


@pytest.fixture
def captured(monkeypatch):
    """Calls the C API once, and then on a stream of the stand-in runtime that is being captured."""
    bridge = capi.Bridge(ixbridge._native.__file__)  # which leads to the library and the runtime
    stream, graph = ctypes.c_void_p(), ctypes.c_void_p()
    assert bridge.library.cudaStreamCreate(ctypes.byref(stream)) == 0

    def warm_up_and_capture(*call):
        bridge.bind(*call)()
        assert bridge.library.cudaStreamBeginCapture(stream, 0) == 0
        monkeypatch.setenv("IXFORMER_STANDIN_CAPTURING", "1")
        bridge.bind(*call, stream=stream)()

    yield warm_up_and_capture
    assert bridge.library.cudaStreamEndCapture(stream, ctypes.byref(graph)) == 0


def test_attention_is_told_of_a_capture(captured):
    given = sample("paged_attention", torch.float16)
    for name in ("head_mapping", "block_size", "num_kv_heads"):
        del given[name]
    captured("paged_attention", *given.values())
    assert ixbridge.last_candidate().startswith("ixformer/")


def test_the_group_gemm_declines_a_capture(captured):
    given = sample("group_gemm", torch.float16)
    output = given["inputs"].new_empty(len(given["inputs"]), given.pop("output_n"))
    captured("group_gemm", output, *given.values())
    assert ixbridge.last_candidate() == "device/group_gemm"


@pytest.mark.parametrize("op", ["prefill_attention", "gated_delta_rule"])
@pytest.mark.parametrize("provider", ["ixformer", "aten"])
def test_what_reads_starts_on_the_host_declines_a_capture(captured, op, provider):
    ixbridge.choose_provider(op, provider)
    try:
        with pytest.raises(capi.CallError, match="graph capture"):
            captured(op, *sample(op, torch.bfloat16).values())
    finally:
        ixbridge.choose_provider(op, None)

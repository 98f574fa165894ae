"""The adapters of ixformer 0.4.0, on its stand-in."""

import ixbridge
import pytest
import torch
from python.inside.samples import BLOCK_SIZE, sample
from python.inside.test_operators import check

SOURCES = {"rotary_embedding": "ext_rotary", "paged_attention": "ext_attention"}
READINGS = {
    "rotary_embedding": ("cache_width", "cache_rows", "neox_flag"),
    "paged_attention": ("query_stride", "kv_heads"),
}


@pytest.fixture
def choose():
    yield ixbridge.choose_provider
    for op in ("reshape_and_cache", *SOURCES):
        ixbridge.choose_provider(op, None)


@pytest.mark.parametrize(
    ("op", "reading"), [(op, each) for op in READINGS for each in READINGS[op]]
)
def test_each_reading_passes_the_value_that_it_names(op, reading, choose, monkeypatch):
    monkeypatch.setenv("IXFORMER_STANDIN_READINGS", reading)
    choose(op, f"ixformer/{SOURCES[op]}:{reading}")
    check(op, torch.float16, sample(op, torch.float16, layout="std"))


@pytest.mark.parametrize("op", ["reshape_and_cache", "paged_attention"])
def test_the_other_kv_layout_is_declined(op, choose):
    choose(op, "ixformer")
    check(op, torch.float16, sample(op, torch.float16, layout="std"))
    with pytest.raises(RuntimeError, match="rank 4"):
        check(op, torch.float16, sample(op, torch.float16, layout="hnd"))


@pytest.mark.parametrize("op", ["rms_norm", "fused_add_rms_norm"])
def test_the_norms_decline_fp32(op):
    for dtype in (torch.float16, torch.float32):
        check(op, dtype, sample(op, dtype))
        assert ixbridge.last_candidate().startswith("ixformer/") == (dtype == torch.float16)


def test_a_context_past_32k_is_declined(choose):
    arguments = sample("paged_attention", torch.float16, layout="std")
    tables = torch.nn.functional.pad(arguments["block_tables"], (0, 32768 // BLOCK_SIZE))
    arguments.update(block_tables=tables, max_context_len=32768)
    choose("paged_attention", "ixformer")
    check("paged_attention", torch.float16, arguments)
    with pytest.raises(RuntimeError, match="past 32K"):
        ixbridge.paged_attention(**{**arguments, "max_context_len": 32769})


@pytest.mark.parametrize(
    ("tokens", "width", "outputs", "has_bias", "source"),
    [
        (1, 32, 4, False, "ext_linear_ex"),
        (2, 32, 4, False, "ext_linear"),
        (1, 48, 4, False, "ext_linear"),
        (1, 32, 3, False, "ext_linear"),
        (1, 32, 4, True, "ext_linear"),
    ],
)
def test_linear_ex_serves_by_the_vendors_rule(tokens, width, outputs, has_bias, source):
    weight = torch.randn(outputs, width).half()
    bias = weight[:, 0] if has_bias else None
    rows = torch.randn(tokens, width).half()
    check("linear", torch.float16, dict(input=rows, weight=weight, bias=bias))
    assert ixbridge.last_candidate() == f"ixformer/{source}"

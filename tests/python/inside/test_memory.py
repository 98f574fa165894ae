"""Prefill's memory does not grow with queries times context."""

import re
from pathlib import Path

import ixbridge
import pytest
import torch

OP = "prefill_attention"
CONTEXT, BLOCK_SIZE = 32768, 16


def kibibytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def peak_growth(call):
    """In MiB. It covers malloc as well as torch's allocator."""
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = kibibytes("VmRSS")
    call()
    return (kibibytes("VmHWM") - before) / 1024


def prefill(sequences, tokens, head_size):
    """All sequences share one context. Its values are ones, and so must the output be."""
    blocks = CONTEXT // BLOCK_SIZE
    keys = torch.randn(blocks, 1, BLOCK_SIZE, head_size).half()
    query = torch.randn(sequences * tokens, 1, head_size).half()
    output = torch.zeros_like(query)
    tables = torch.arange(blocks).int().repeat(sequences, 1)
    starts, lengths = torch.arange(sequences + 1) * tokens, torch.full([sequences], CONTEXT)
    caches = keys, torch.ones_like(keys)
    ixbridge.prefill_attention(
        output, query, *caches, 0.1, tables, starts, lengths, tokens, CONTEXT
    )
    torch.testing.assert_close(output, torch.ones_like(output))


# The device kernel allocates nothing, and its emulation is too slow for these sizes.
@pytest.fixture(params=[x for x in ixbridge.candidates(OP, "cpu") if not x.startswith("device/")])
def candidate(request):
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # each thread has buffers of its own
    ixbridge.choose_provider(OP, request.param)
    yield request.param
    ixbridge.choose_provider(OP, None)
    torch.set_num_threads(threads)


def test_a_long_prompt(candidate):
    """All its scores would take 128 MiB."""
    head_size = 64 if candidate.startswith("ixformer/") else 8
    assert peak_growth(lambda: prefill(1, 1024, head_size)) < 100


def test_many_queries_that_share_a_context(candidate):
    """A copy of the context for each would take over 256 MiB."""
    if candidate == "ixformer/infer_dense_prefill":
        with pytest.raises(RuntimeError, match="too large to gather"):
            prefill(33, 1, 64)
    else:
        assert peak_growth(lambda: prefill(33, 1, 64)) < 100

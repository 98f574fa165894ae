"""aten's prefill gives 16-bit calls to torch's fused attention, where torch has it."""

import ixbridge
import pytest
import torch

OP, BLOCK_SIZE, FUSED = "prefill_attention", 16, "aten::scaled_dot_product_attention"
# The CPU's fused kernel came with torch 2.1. It took a mask, which a sequence with a past needs,
# only when it got this name.
HAS_FUSED = torch.__version__ >= (2, 1)
TAKES_MASK = hasattr(torch, "_scaled_dot_product_flash_attention_for_cpu")


def prefill(provider, dtype, tokens, context, slopes):
    torch.manual_seed(21)
    blocks = -(-context // BLOCK_SIZE)
    keys, values = torch.randn(2, blocks, 2, BLOCK_SIZE, 8).to(dtype)
    query = torch.randn(tokens, 4, 8).to(dtype)
    output, tables = torch.zeros_like(query), torch.randperm(blocks).int()[None]
    batch = torch.tensor([0, tokens]), torch.tensor([context]), tokens, context
    ixbridge.choose_provider(OP, provider)
    try:
        ixbridge.prefill_attention(output, query, keys, values, 2.0, tables, *batch, slopes)
    finally:
        ixbridge.choose_provider(OP, None)
    return output


@pytest.mark.parametrize(
    ("dtype", "tokens", "context", "slopes", "calls"),
    [
        (torch.bfloat16, 70, 70, None, 1),
        (torch.float16, 600, 8190, None, 2),  # The mask for all queries would pass its budget.
        (torch.float16, 5, 40, torch.ones(4), 0),
        (torch.float32, 5, 40, None, 0),
    ],
)
def test_fused_attention_serves_what_it_takes(dtype, tokens, context, slopes, calls):
    with torch.autograd.profiler.profile() as profile:
        got = prefill("aten", dtype, tokens, context, slopes)
    names = [event.name for event in profile.function_events]
    has_kernel = TAKES_MASK if context > tokens else HAS_FUSED
    assert names.count(FUSED) == (calls if has_kernel else 0)
    assert ("aten::bmm" in names) == (FUSED not in names)
    tolerance = 2 * torch.finfo(dtype).eps + 1e-5
    wanted = prefill("host", dtype, tokens, context, slopes)
    torch.testing.assert_close(got, wanted, rtol=tolerance, atol=tolerance)

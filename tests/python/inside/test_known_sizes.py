"""Which head and block sizes reach the vendor. The stand-ins refuse all others."""

import ixbridge
import pytest
import torch
from python.inside import samples
from python.inside.test_operators import check

LISTED = " ".join(ixbridge.candidates("silu_and_mul", "cpu"))
GENERATION = 3 if "ixformer/ext_" in LISTED else 4 if "ixformer/infer_" in LISTED else None
pytestmark = pytest.mark.skipif(GENERATION is None, reason="this build has no ixformer")


@pytest.mark.parametrize("op", ["reshape_and_cache", "paged_attention"])
@pytest.mark.parametrize(
    ("head", "block", "generations"),
    [
        (256, 16, (3, 4)),
        (80, 16, (4,)),
        (128, 256, (4,)),
        (72, 16, ()),
        (32, 16, ()),
        (64, 24, ()),
        (64, 272, ()),
    ],
)
def test_only_known_sizes_are_taken(op, head, block, generations, monkeypatch):
    monkeypatch.setattr(samples, "HEAD_SIZE", head)
    monkeypatch.setattr(samples, "BLOCK_SIZE", block)
    arguments = samples.sample(op, torch.float16, layout="std" if GENERATION == 3 else "hnd")
    ixbridge.choose_provider(op, "ixformer")
    try:
        if GENERATION in generations:
            check(op, torch.float16, arguments)
        else:
            with pytest.raises(RuntimeError, match=r"a (head|block) size"):
                check(op, torch.float16, arguments)
    finally:
        ixbridge.choose_provider(op, None)


@pytest.mark.parametrize("avoided", [8192, 15360, 16384])
def test_linear_declines_the_row_counts_that_the_vendors_vllm_avoids(avoided):
    weight = torch.randn(2, 32).half()
    for leading in ((avoided - 1,), (avoided,), (2, avoided // 2)):
        rows = torch.randn(*leading, 32).half()
        check("linear", torch.float16, dict(input=rows, weight=weight, bias=None))
        assert ixbridge.last_candidate().startswith("ixformer/") == (leading == (avoided - 1,))

"""Every compiled candidate against the formulas."""

import functools
import math

import torch

from values import cases, formulas, harness


@functools.lru_cache(maxsize=None)
def cases_of(op):
    torch.manual_seed(13)
    return [case for dtype in harness.TOLERANCES for case in getattr(cases, op)(dtype)]


@harness.every_candidate()
def test_values(op, candidate):
    taken = [harness.run_case(op, candidate, case, gap) for case in cases_of(op) for gap in (0, 3)]
    assert any(taken), "it declined every call"


def route(op, candidate, logits, topk):
    weights = torch.zeros(len(logits), topk, device=harness.DEVICE)
    ids = torch.full_like(weights, -1, dtype=torch.int32)
    assert harness.served(op, candidate, weights, ids, logits.to(harness.DEVICE), True)
    assert all(len(set(row)) == topk for row in ids.tolist()), ids
    assert ((ids >= 0) & (ids < logits.shape[1])).all(), ids
    return weights.cpu(), ids.cpu()


@harness.every_candidate("topk_softmax")
def test_tied_logits(op, candidate):
    torch.manual_seed(1)
    for dtype in harness.TOLERANCES:
        logits = torch.randint(3, (9, 70)).to(dtype)
        logits[0] = 0
        weights, ids = route(op, candidate, logits, 30)
        wanted_weights, wanted_ids = formulas.topk_softmax(logits, 30, True)
        harness.assert_close(weights, wanted_weights, 1, "weights")
        # The vendor does not say how it orders equals.
        if harness.BRIDGE.text("last_candidate").startswith("ixformer/"):
            ids, wanted_ids = (logits.float().gather(1, x.long()) for x in (ids, wanted_ids))
        assert torch.equal(ids, wanted_ids)


@harness.every_candidate("topk_softmax")
def test_rows_without_a_softmax_give_nan_weights_and_valid_ids(op, candidate):
    torch.manual_seed(2)
    for dtype in harness.TOLERANCES:
        logits = cases.distinct_logits(dtype, 6, 70)
        logits[0, 0] = logits[1, 69] = logits[2] = math.nan
        logits[3, 40] = math.inf
        logits[4] = -math.inf
        weights, ids = route(op, candidate, logits, 4)
        wanted_weights, wanted_ids = formulas.topk_softmax(logits, 4, True)
        harness.assert_close(weights, wanted_weights, 1, "weights")
        assert torch.equal(ids[5], wanted_ids[5])


@harness.every_candidate("fused_moe_forward")
def test_a_nan_logit_spoils_its_own_token_only(op, candidate):
    torch.manual_seed(3)
    for dtype in harness.TOLERANCES:
        case = list(cases.fused_moe_forward(dtype))[2]
        case.arguments[2][3, 1] = math.nan
        case.wanted[0][3] = math.nan
        assert harness.run_case(op, candidate, case, 0)

"""A whole decoder layer over several steps, against one that keeps each sequence's history."""

import ixbridge
import pytest
import torch
from python.inside.decoder import QKV_WIDTHS, SCALE, Decoder, steps
from python.inside.samples import HEAD_SIZE, HEADS, KV_HEADS, LAYOUTS, TOPK, TYPES
from python.inside.test_operators import served_by
from values import formulas

TOLERANCES = {torch.float32: 1e-5, torch.float16: 2**-7, torch.bfloat16: 2**-4}


def attend(layer, hidden, position, history):
    """One token of one sequence, with no cache: `history` gains its key and value."""
    normed = formulas.rms_norm(hidden, layer.norms[0], 1e-6)
    query, key, value = formulas.linear(normed, layer.qkv, layer.qkv_bias).split(QKV_WIDTHS)
    query, key = (
        formulas.rotary_embedding(position, heads, HEAD_SIZE, layer.cos_sin, True)
        for heads in (query, key)
    )
    history.append(torch.stack([key, value]).view(2, KV_HEADS, HEAD_SIZE))
    keys, values = torch.stack(history, 2).repeat_interleave(HEADS // KV_HEADS, 1)
    scores = SCALE * query.view(HEADS, 1, HEAD_SIZE) @ keys.transpose(1, 2)
    return formulas.linear((scores.softmax(-1) @ values).flatten(), layer.projection, None)


@pytest.mark.parametrize("provider", [None, "aten"])
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", TYPES, ids=str)
def test_decode_steps(dtype, layout, provider):
    layer, histories = Decoder(ixbridge, dtype, layout), {}
    for hidden, positions, slots, lengths, longest in steps(dtype):
        with served_by(provider):
            results = layer.step(hidden, positions, slots, lengths, longest)

        residual = hidden.double().clone()
        for seq in lengths.nonzero().flatten().tolist():
            history = histories.setdefault(seq, [])
            residual[seq] += attend(layer, hidden[seq], positions[seq], history)
        normed = formulas.rms_norm(residual, layer.norms[1], 1e-6)
        logits = formulas.linear(normed, layer.router, None)
        # Routed by the layer's own logits, since rounding may swap two close experts.
        output = formulas.fused_moe_forward(normed, results[1], layer.w13, layer.w2, TOPK, True)
        tolerance = TOLERANCES[dtype]
        for result, wanted in zip(results, (residual, logits, output, output)):
            torch.testing.assert_close(result.double(), wanted, rtol=tolerance, atol=tolerance)

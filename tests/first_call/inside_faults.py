"""Calls every operator with default settings, under the faults that the environment plants.

Prints, for each call, the candidate that served it and whether its results are the host's.
"""

import json
import sys

import ixbridge
import torch
from python.inside.samples import OPERATORS, outcome, sample

LAYOUT = sys.argv[1]


def attention(sequences, head_size, context):
    arguments = sample("paged_attention", torch.float16, lead=(sequences,), layout=LAYOUT)
    heads, width = arguments["query"].shape[1], context // 16
    shape = (sequences * width, 2, 16, head_size)
    shapes = {
        "hnd": [shape] * 2,
        "std": [(*shape[:2], head_size // 8, 16, 8), shape[:2] + shape[:1:-1]],
    }
    keys, values = (torch.randn(each).half() for each in shapes[LAYOUT])
    query = torch.randn(sequences, heads, head_size).half()
    return arguments | dict(
        output=torch.empty_like(query),
        query=query,
        key_cache=keys,
        value_cache=values,
        block_tables=torch.arange(sequences * width).view(sequences, width).int(),
        context_lens=torch.full((sequences,), context).int(),
        max_context_len=context,
    )


CALLS = {op: (op, lambda op=op: sample(op, torch.bfloat16, layout=LAYOUT)) for op in OPERATORS}
CALLS["short"] = ("paged_attention", lambda: attention(2, 64, 32))
CALLS["head_80"] = ("paged_attention", lambda: attention(2, 80, 32))
CALLS["long"] = ("paged_attention", lambda: attention(2, 64, 2048))


def results():
    for op, make in CALLS.values():
        yield outcome(getattr(ixbridge, op), op, make()), ixbridge.last_candidate()


def is_close(got, wanted):
    got, wanted = got.double(), wanted.double()
    return bool(((got - wanted).abs() <= 2**-4 * (wanted.abs() + wanted.abs().mean())).all())


served = list(results())
for op in OPERATORS:
    ixbridge.choose_provider(
        op, "composed" if op.startswith("fused_") and "norm" not in op else "host"
    )
report = {
    name: {"candidate": candidate, "is_right": all(map(is_close, got, wanted))}
    for name, (got, candidate), (wanted, _) in zip(CALLS, served, results())
}
print(json.dumps({"calls": report, "rms_norm": ixbridge.evidence("rms_norm", "cpu/bf16")}))

#!/usr/bin/env python3
"""Times each fp16 device operator beside PyTorch's eager form, on the same card and stream.

The work and the eager forms are those of host.py. Exits 1 if a target is missed: no operator slower
than PyTorch, and the fused ones twice as fast. Needs torch 2.1 or newer.
"""

import argparse
import statistics
import sys
import time
from pathlib import Path

import torch

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from benchmarks import host as work
from support import capi

SKIPPED = 77
FUSED = (
    "silu_and_mul",
    "rms_norm",
    "fused_add_rms_norm",
    "rotary_embedding",
    "reshape_and_cache",
    "paged_attention",
    "topk_softmax",
    "moe_gen_idx",
    "fused_moe_forward",
)
FP32_ARGUMENT = {"topk_softmax": 0, "moe_combine_result": 2}


def seconds(function, repeats, wait):
    wait()
    start = time.perf_counter()
    for _ in range(repeats):
        function()
    wait()
    return (time.perf_counter() - start) / repeats


def speedup(bridge, op, tokens, repeats, wait):
    """PyTorch's median time over ours. The first turn warms both up."""
    torch.manual_seed(tokens)
    arguments, peer = getattr(work, op)(tokens)
    arguments = [x.float() if at == FP32_ARGUMENT.get(op) else x for at, x in enumerate(arguments)]
    with bridge.choosing(op, None if op == "fused_moe_forward" else "device"):
        runners = bridge.bind(op, *arguments), peer
        turns = [[seconds(f, repeats, wait) for f in runners] for _ in range(work.TURNS + 1)]
    ours, theirs = map(statistics.median, zip(*turns[1:]))
    return theirs / ours


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="a libixbridge.so with the device provider")
    parser.add_argument("operators", nargs="*")
    parser.add_argument("--tokens", type=int, nargs="+", default=work.TOKENS)
    parser.add_argument("--repeats", type=int, default=50)
    parser.add_argument("--emulated", action="store_true", help="only try out this script")
    options = parser.parse_args()
    if not options.emulated and not torch.cuda.is_available():
        print("skipped: this torch sees no GPU")
        return SKIPPED

    torch.set_default_dtype(torch.float16)
    card, wait = "the CPU emulation, whose times mean nothing", lambda: None
    if not options.emulated:
        torch.set_default_device("cuda")
        card, wait = torch.cuda.get_device_name(), torch.cuda.synchronize
    bridge = capi.Bridge(options.library)
    print(f"torch {torch.__version__} on {card}; PyTorch's time / ours")
    print(f"{'tokens':20}" + "".join(f"{tokens:>9}" for tokens in options.tokens) + "   target")
    missed = False
    for op in options.operators or bridge.operators():
        target = 2 if op in FUSED else 1
        ratios = [speedup(bridge, op, n, options.repeats, wait) for n in options.tokens]
        verdict = "met" if min(ratios) >= target else "MISSED"
        missed |= verdict != "met"
        print(f"{op:20}" + "".join(f"{ratio:8.2f}x" for ratio in ratios), f"  {target}x {verdict}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Times each fp16 device kernel beside PyTorch's eager form, on the same card and stream.

The shapes are one card's share of Qwen3.6-35B-A3B. Exits 1 if a target is missed: no operator
slower than PyTorch, and the fused ones twice as fast. Needs torch 2.1 or newer, and nothing else.
"""

import argparse
import functools
import statistics
import sys
import time
from pathlib import Path
from typing import Callable, NamedTuple

import torch

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from benchmarks import delta_net
from benchmarks import host as work
from support import capi
from values import formulas

SKIPPED = 77
MODEL = {"EXPERTS": 256, "INNER": 128, "HEADS": 4, "KV_HEADS": 1, "HEAD_SIZE": 256, "CONTEXT": 4096}
DECODE, PREFILL = (1, 2, 32), (64, 512, 4096)
NOT_FUSED = ("moe_expand_input", "group_gemm", "moe_combine_result", "linear")


class Race(NamedTuple):
    op: str
    form: str
    make: Callable  # From a number of tokens, our arguments and the peer.
    tokens: tuple = (1, 32, 4096)
    candidate: str = ""
    is_checked: bool = False  # The peer returns what ours leaves in its first argument.


def with_keys_of_rank_5(make, tokens):
    """CoreX 3.2.3's cache for ours. The peer keeps the layout that suits it."""
    arguments, peer = make(tokens)
    caches = formulas.cache_layout(*(cache.transpose(1, 2) for cache in arguments[2:4]), 5)
    return (*arguments[:2], *caches, *arguments[4:]), peer


def races_of(op):
    if op in ("causal_conv1d", "gated_delta_rule"):
        return [
            Race(op, form, getattr(delta_net, f"{op}_{form}"), tokens, is_checked=True)
            for form, tokens in (("decode", DECODE), ("prefill", PREFILL))
        ]
    race = Race(op, "", getattr(work, op))
    if op == "linear":
        return [race, Race(op, "library", race.make, (1,), "device/linear_library")]
    if op not in ("reshape_and_cache", "paged_attention", "prefill_attention"):
        return [race]
    tokens = {"paged_attention": DECODE, "prefill_attention": PREFILL}.get(op, race.tokens)
    std = functools.partial(with_keys_of_rank_5, race.make)
    return [Race(op, "hnd", race.make, tokens), Race(op, "std", std, tokens)]


def seconds(function, repeats, wait):
    wait()
    start = time.perf_counter()
    for _ in range(repeats):
        function()
    wait()
    return (time.perf_counter() - start) / repeats


def times(bridge, race, tokens, options, wait):
    """Our median and PyTorch's, or None if the call is declined."""
    torch.manual_seed(tokens)
    arguments, peer = race.make(tokens)
    ours = bridge.bind(race.op, *arguments)
    chosen = None if race.op == "fused_moe_forward" else race.candidate or "device"
    with bridge.choosing(race.op, chosen):
        try:
            ours()
        except capi.CallError as error:
            if error.status == capi.UNSUPPORTED and race.candidate:
                return None
            raise
        wanted = peer()
        if race.is_checked:
            torch.testing.assert_close(arguments[0], wanted, rtol=0.02, atol=0.02)
        turns = [
            [seconds(each, options.repeats, wait) for each in (ours, peer)]
            for _ in range(options.turns)
        ]
    return [statistics.median(each) for each in zip(*turns)]


def run(bridge, race, options, wait):
    """Prints the race's line, and returns whether it missed its target."""
    target, ratios = 1 if race.op in NOT_FUSED else 2, []
    print(f"{race.op:19}{race.form:8}", end="")
    for tokens in options.tokens or race.tokens:
        medians = times(bridge, race, tokens, options, wait)
        if medians is None:
            print(f"{tokens:6}: declined", end="")
            continue
        ours, theirs = medians
        ratios.append(theirs / ours)
        print(f"{tokens:6}:{theirs / ours:6.2f}x ({ours * 1e6:7.0f} us)", end="", flush=True)
    is_missed = any(ratio < target for ratio in ratios)
    print(f"  {target}x {'MISSED' if is_missed else 'met'}" if ratios else "")
    return is_missed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="a libixbridge.so with the device provider")
    parser.add_argument("operators", nargs="*")
    parser.add_argument("--tokens", type=int, nargs="+", help="in place of each operator's own")
    parser.add_argument("--repeats", type=int, default=20, help="calls between two waits")
    parser.add_argument("--turns", type=int, default=11, help="the median of so many is taken")
    parser.add_argument("--emulated", action="store_true", help="only try out this script")
    options = parser.parse_args()
    if not options.emulated and not torch.cuda.is_available():
        print("skipped: this torch sees no GPU")
        return SKIPPED
    bridge = capi.Bridge(options.library)
    if unknown := set(options.operators) - set(bridge.operators()):
        parser.error(f"the library has no operator {', '.join(sorted(unknown))}")

    vars(work).update(MODEL)
    torch.set_default_dtype(torch.float16)
    card, wait = "the CPU emulation, whose times mean nothing", lambda: None
    if not options.emulated:
        # set_default_device() would put Python code before each of the peers' calls.
        torch.set_default_tensor_type(torch.cuda.HalfTensor)
        card, wait = torch.cuda.get_device_name(), torch.cuda.synchronize
    print(f"torch {torch.__version__} on {card}")
    print("For each number of tokens: PyTorch's time / ours (our time)")
    races = [race for op in options.operators or bridge.operators() for race in races_of(op)]
    missed = [race for race in races if run(bridge, race, options, wait)]
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())

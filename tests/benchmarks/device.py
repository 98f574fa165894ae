#!/usr/bin/env python3
"""Times each operator beside the fastest form that PyTorch has of it, on the same card and stream,
and beside the card's measured copy and GEMM rates.

The shapes are one card's share of Qwen3.6-35B-A3B. Exits 1 if a target is missed;
docs/dev/benchmarks.md lists them. Needs torch 2.3 or newer, and nothing else.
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
from benchmarks import card_peers, delta_net
from benchmarks import host as work
from support import capi
from values import formulas

SKIPPED = 77
MODEL = {"EXPERTS": 256, "INNER": 128, "HEADS": 4, "KV_HEADS": 1, "HEAD_SIZE": 256, "CONTEXT": 4096}
DECODE, PREFILL = (1, 2, 32), (64, 512, 4096)
TYPES = {"bf16": "BFloat16Tensor", "fp16": "HalfTensor"}
LEVEL = 0.95  # Of the peer's speed; the rest is noise.
OF_COPY_RATE = 0.75
# What is held to the copy rate, by its number of tokens.
STREAMS = {"linear": 1, "paged_attention": 32, "fused_experts": 32, "silu_and_mul": 4096}
STREAMS.update({f"{kind}rms_norm": 4096 for kind in ("", "fused_add_", "gated_", "gemma_")})


class Race(NamedTuple):
    op: str
    form: str
    make: Callable  # From a number of tokens, our arguments and the peer.
    tokens: tuple = (1, 32, 4096)
    candidate: str = ""  # In place of the default route.
    target: float = LEVEL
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
        return [
            race._replace(tokens=(1, 32, 4095, 4096)),
            Race(op, "library", race.make, (1,), "device/linear_library", 0),
            Race(op, "even", race.make, (4095,), "device/linear_even_rows", 0),
        ]
    if op not in ("reshape_and_cache", "paged_attention", "prefill_attention"):
        return [race]
    tokens = {"paged_attention": DECODE, "prefill_attention": PREFILL}.get(op, race.tokens)
    std = functools.partial(with_keys_of_rank_5, race.make)
    races = [Race(op, "hnd", race.make, tokens), Race(op, "std", std, tokens)]
    if op == "prefill_attention":
        own = {"tokens": (4096,), "candidate": "device/prefill_attention_matrix", "target": 0.5}
        races += [each._replace(form=f"own {each.form}", **own) for each in races]
    return races


def seconds(function, repeats, wait):
    wait()
    start = time.perf_counter()
    for _ in range(repeats):
        function()
    wait()
    return (time.perf_counter() - start) / repeats


def medians(functions, options, wait):
    """The functions take turns, so that a change in the card's clock meets them all."""
    turns = [
        [seconds(each, options.repeats, wait) for each in functions] for _ in range(options.turns)
    ]
    return [statistics.median(each) for each in zip(*turns)]


def card_rates(options, wait):
    """Bytes a second in a copy, and operations a second in a large product."""
    source, target = torch.ones(2, 64 if options.emulated else 1 << 28)
    square = torch.randn(2 * [8 if options.emulated else 8192])
    both = [lambda: target.copy_(source), lambda: square @ square]
    copy, product = medians(both, options, wait)
    return card_peers.size_of(source, target) / copy, 2 * len(square) ** 3 / product


def peers_of(race, arguments, eager, options):
    """Those that run here, by name. Ours has run, and its result is in its first argument."""
    peers, ours = {"eager": eager}, arguments[0].clone()
    wanted = eager()
    if race.is_checked:
        tolerance = 0.02 if options.type == "fp16" else 0.05
        torch.testing.assert_close(ours, wanted, rtol=tolerance, atol=tolerance)
    forms = card_peers.stronger_forms(race.op, arguments, eager, not options.emulated)
    for name, make in forms.items():
        try:
            peer = make()
            wanted = peer()
        except (AttributeError, ImportError, RuntimeError) as error:
            print(f"({race.op} has no {name} peer here: {str(error).strip().splitlines()[0]})")
            continue
        if race.op in card_peers.FUSED:
            error = (ours.float() - wanted.float().reshape(ours.shape)).norm()
            assert error <= 0.02 * wanted.float().norm(), f"{race.op} differs from its {name} peer"
        peers[name] = peer
    return peers


def run(bridge, race, tokens, rates, options, wait):
    """Prints one line, and returns whether a target was missed."""
    torch.manual_seed(tokens)
    arguments, eager = race.make(tokens)
    ours, label = bridge.bind(race.op, *arguments), f"{race.op:19}{race.form:8}{tokens:6}"
    chosen = race.candidate or (None if race.op == "fused_moe_forward" else options.provider)
    with bridge.choosing(race.op, chosen):
        try:
            ours()
        except capi.CallError as error:
            if error.status != capi.UNSUPPORTED or not race.candidate:
                raise
            print(f"{label} declined: {error}")
            return race.target > 0
        served = bridge.text("last_candidate")
        peers = peers_of(race, arguments, eager, options)
        mine, *theirs = medians([ours, *peers.values()], options, wait)
    fastest, peer = min(zip(theirs, peers))
    least = card_peers.least_work(race.op, arguments)
    of_limit = max(amount / rate for amount, rate in zip(least, rates)) / mine
    streams = not race.candidate and STREAMS.get(race.op) == tokens
    is_missed = fastest / mine < race.target or (streams and of_limit < OF_COPY_RATE)
    figures = f"{mine * 1e6:9.0f} us{fastest / mine:7.2f}x {peer:9}{of_limit:5.0%}"
    print(f"{label}{figures} {'MISSED' if is_missed else 'met':7}{served}", flush=True)
    return is_missed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="a libixbridge.so with the device provider")
    parser.add_argument("operators", nargs="*")
    parser.add_argument("--type", choices=TYPES, default="bf16", help="torch groups only bf16")
    parser.add_argument("--provider", help="such as device, in place of the default routes")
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
    torch.set_default_dtype(work.TYPES[options.type])
    card, wait = "the CPU emulation, whose times mean nothing", lambda: None
    if not options.emulated:
        # set_default_device() would put Python code before each of the peers' calls.
        torch.set_default_tensor_type(getattr(torch.cuda, TYPES[options.type]))
        card, wait = torch.cuda.get_device_name(), torch.cuda.synchronize
    rates = card_rates(options, wait)
    print(f"torch {torch.__version__} on {card}")
    print(f"It copies {rates[0] / 1e9:.0f} GB/s and multiplies {rates[1] / 1e12:.0f} TFLOP/s.")
    print("Tokens; our time; the fastest peer's time / ours; our share of the card's limit")
    missed = [
        run(bridge, race, tokens, rates, options, wait)
        for op in options.operators or bridge.operators()
        for race in races_of(op)
        for tokens in options.tokens or race.tokens
    ]
    return int(any(missed))


if __name__ == "__main__":
    sys.exit(main())

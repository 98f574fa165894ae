"""Runs the value tests with no pytest, which an offline host may lack: python -m values [OP...]

A failure may leave the card unusable for its process, or end it. So the tests run in a fork, and a
new fork goes on behind the one that failed.
"""

import multiprocessing
import sys
import traceback

from values import harness, test_offsets, test_operators

TESTS = [
    (function, op, candidate)
    for module in (test_operators, test_offsets)
    for name, function in vars(module).items()
    if name.startswith("test_")
    for op, candidate in function.candidates
    if op in sys.argv[1:] or not sys.argv[1:]
]


def run_from(position):
    for function, op, candidate in TESTS[position.value :]:
        print(f"{function.__name__}[{op}-{candidate}]", end=" ", flush=True)
        try:
            function(op, candidate)
        except Exception:
            traceback.print_exc(file=sys.stdout)
            return
        print("PASSED", flush=True)
        position.value += 1


def main():
    print(f"The tensors are in {harness.DEVICE} memory.", flush=True)
    forks = multiprocessing.get_context("fork")
    position, failed = forks.Value("i", 0, lock=False), 0
    while position.value < len(TESTS):
        worker = forks.Process(target=run_from, args=(position,))
        worker.start()
        worker.join()
        if position.value < len(TESTS):
            print(f"FAILED (exit status {worker.exitcode})", flush=True)
            failed += 1
            position.value += 1
    print(f"{len(TESTS) - failed} passed, {failed} failed")
    return 0 if TESTS and not failed else 1


sys.exit(main())

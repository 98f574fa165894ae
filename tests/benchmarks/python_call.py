#!/usr/bin/env python3
"""Times calls of the Python module beside a plain pybind11 wrapper of the same C functions.

usage: <the build's Python> tests/benchmarks/python_call.py BUILD_FOLDER

The tensors are tiny, so that the binding's cost shows.
"""

import functools
import importlib
import subprocess
import sys
import sysconfig
import tempfile
import timeit
from pathlib import Path

import torch

SOURCE = Path(__file__).resolve().parents[2]
CALLS, TURNS = 2000, 31


def build_peer(build, folder):
    root = Path(torch.__file__).parent
    includes = [root / "include", Path(sys.prefix, "include"), sysconfig.get_path("include")]
    libraries = [build / "lib", root / "lib"]
    command = [
        *("c++", "-std=c++17", "-O3", "-DNDEBUG", "-shared", "-fPIC", "-fvisibility=hidden"),
        f"-D_GLIBCXX_USE_CXX11_ABI={int(torch._C._GLIBCXX_USE_CXX11_ABI)}",
        f"-I{SOURCE}/bridge/include",
        *(f"-I{path}" for path in includes),
        SOURCE / "tests/benchmarks/python_call/plain.cpp",
        *(f"-o{folder}/plain.so", "-lixbridge", "-ltorch_python", "-ltorch_cpu", "-lc10"),
        *(flag for path in libraries for flag in (f"-L{path}", f"-Wl,-rpath,{path}")),
    ]
    subprocess.run(command, check=True)


def calls():
    x, query, cache = torch.ones(1, 16), torch.ones(1, 1, 16), torch.ones(1, 1, 1, 16)
    zero = torch.zeros(1, dtype=torch.int32)
    paging = (zero.view(1, 1), zero + 1, 1, 1, 1, None)
    return {
        "silu_and_mul": (x,),
        "rms_norm": (x.clone(), x, x[0], 1e-6),
        "paged_attention": (query.clone(), query, cache, cache, zero, 1.0, *paging),
    }


def nanoseconds(functions, arguments):
    """Each function's best turn. They take turns, so that a busy moment hits all alike."""
    timers = [timeit.Timer(functools.partial(each, *arguments)) for each in functions]
    turns = [[timer.timeit(CALLS) for timer in timers] for _ in range(TURNS)]
    return [min(times) / CALLS * 1e9 for times in zip(*turns)]


def main(build):
    build = Path(build).resolve()
    with tempfile.TemporaryDirectory() as folder:
        build_peer(build, folder)
        sys.path[:0] = [str(build / "python"), folder]
        modules = [*map(importlib.import_module, ("ixbridge", "plain")), torch.ops.ixbridge]
    print(f"torch {torch.__version__}; nanoseconds a call")
    print(f"{'':16} {'ixbridge':>9} {'pybind11':>9} {'ratio':>6} {'torch.ops':>10}")
    for op, arguments in calls().items():
        modules[0].choose_provider(op, "host")  # for the peer too, which shares the library
        ours, peer, registered = nanoseconds([getattr(each, op) for each in modules], arguments)
        print(f"{op:16} {ours:9.0f} {peer:9.0f} {ours / peer:6.2f} {registered:10.0f}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])

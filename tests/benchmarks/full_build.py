#!/usr/bin/python3
"""Times a build from nothing with every provider, the checker and the Python module.

usage: tests/benchmarks/full_build.py [corex3|corex4] [JOBS]      default: corex4, 1 job

The peer is one empty source that includes torch/extension.h, as a hand-written bridge's does.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support import host, standins

NO_CACHE = {"CMAKE_C_COMPILER_LAUNCHER": None, "CMAKE_CXX_COMPILER_LAUNCHER": None}
ASK_INCLUDES = """
import sys, sysconfig, torch
root = torch.__path__[0] + "/include"
others = sys.prefix + "/include", sysconfig.get_path("include")
for path in (root, root + "/torch/csrc/api/include", *others):
    print("-I" + path)
"""


def timed(label, *command, **options):
    """Prints the wall and CPU seconds of a command, and returns the latter."""
    before, start = os.times(), time.monotonic()
    host.run(*command, **options)
    after, wall = os.times(), time.monotonic() - start
    cpu = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    print(f"{label:28} {wall:6.1f} s wall {cpu:6.1f} s CPU", flush=True)
    return cpu


def main(sdk="corex4", jobs="1"):
    standin = {"corex3": standins.corex3, "corex4": standins.corex4}[sdk]()
    env = {**standin.env, **NO_CACHE}
    with tempfile.TemporaryDirectory() as folder:
        configure = ["-S", host.SOURCE, "-B", folder, "-DIXBRIDGE_TESTS=OFF", *standin.cmake_args]
        ours = timed("configure", host.CMAKE, *configure, env=env)
        ours += timed(
            f"build, {jobs} at a time", host.CMAKE, "--build", folder, "-j", jobs, env=env
        )
        if not list(Path(folder).glob("python/ixbridge/_native*.so")):
            sys.exit("The build left out the Python module.")
    includes = host.run(standin.python, "-c", ASK_INCLUDES).stdout.splitlines()
    compile_peer = ["c++", "-std=c++17", "-O3", *includes, "-c", "-xc++", "-", "-o", os.devnull]
    peer = timed("torch/extension.h", *compile_peer, input="#include <torch/extension.h>\n")
    print(f"The whole build costs {ours / peer:.1f} such files.")


if __name__ == "__main__":
    main(*sys.argv[1:])

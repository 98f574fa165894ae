#!/usr/bin/python3
"""Times a default trial on the 4.x stand-in, without the device kernels, which are only emulated.

The peer is a trial's floor: loading the bridge once for each worker process.
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support import bridges, standins


def timed(*command):
    """Its output, and the seconds that it took on the wall and on the CPU."""
    start, before = time.monotonic(), resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return done, time.monotonic() - start, cpu


def main(folder):
    standin = standins.corex4()
    options = "-DIXBRIDGE_DEVICE=OFF", "-DIXBRIDGE_PYTHON=OFF"
    bridges.configure(folder, *standin.cmake_args, *options, env=standin.env)
    bridges.build(folder, env=standin.env)
    program = Path(folder, "bin/ixbridge-trial")
    done, wall, cpu = timed(program, "--no-profile")
    workers = len(done.stderr.splitlines()) + 2
    load = min(timed(program, "clocks")[1] for _ in range(3))
    print(f"{wall:.1f} s, {cpu:.1f} s of CPU, {workers} workers")
    print(f"{wall / (workers * load):.2f} times the {workers * load:.1f} s that loading takes")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)

#!/usr/bin/env python3
"""Times a default trial of a build, less its device kernels, which here are only emulated.

usage: trial.py BUILD_FOLDER

The peer is a trial's floor: loading the bridge once for each worker process.
"""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path


def timed(*command):
    """Its output, and the seconds that it took on the wall and on the CPU."""
    start, before = time.monotonic(), resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return done, time.monotonic() - start, cpu


def main(folder):
    program = Path(folder, "bin/ixbridge-trial")
    ops = json.loads(Path(folder, "bridge-report.json").read_text())["ops"].values()
    providers = {name for op in ops for name in (op["provider"], *op["fallbacks"])} - {"device"}
    done, wall, cpu = timed(program, "--no-profile", "--provider", ",".join(sorted(providers)))
    workers = len(done.stderr.splitlines()) + 2
    load = min(timed(program, "clocks")[1] for _ in range(3))
    print(f"{' '.join(sorted(providers))}: {wall:.1f} s, {cpu:.1f} s of CPU, {workers} workers")
    print(f"{wall / (workers * load):.2f} times the {workers * load:.1f} s that loading takes")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])

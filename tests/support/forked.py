"""Runs Python programs in forks of one interpreter that has imported torch, which takes seconds.

Each program still has a process, an environment and a bridge of its own. A test of how torch or
the bridge is found, or of the order of imports, needs host.run instead.
"""

import atexit
import functools
import json
import subprocess
import tempfile
from pathlib import Path

from support import host

PARENT = Path(__file__).with_name("fork_parent.py")
READ_AT_START = ("LD_LIBRARY_PATH", "LD_PRELOAD")


@functools.lru_cache(maxsize=None)
def _parent(python, *loader_settings):
    env = host.environment({**dict(zip(READ_AT_START, loader_settings)), "PYTHONPATH": None})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    parent = subprocess.Popen([python, "-c", PARENT.read_text()], env=env, **pipes)
    atexit.register(parent.communicate)
    return parent


def run(python, *arguments, env=None):
    """As host.run, for `python -c CODE ...` or `python FILE ...`."""
    env, arguments = host.environment(env), [str(word) for word in arguments]
    parent = _parent(python, *map(env.get, READ_AT_START))
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, name) for name in ("stdout", "stderr")]
        print(json.dumps([arguments, env, list(map(str, outputs))]), file=parent.stdin, flush=True)
        status = int(parent.stdout.readline())
        texts = [path.read_text(encoding="utf-8", errors="replace") for path in outputs]
    return host.checked(subprocess.CompletedProcess([python, *arguments], status, *texts))

"""Where the tests find the project and their tools, and how they run a command."""

import fcntl
import functools
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest


def _setting(name, default):
    return Path(os.environ.get(f"IXBRIDGE_TEST_{name}", default))


SOURCE = Path(__file__).resolve().parents[2]
ENVIRONMENTS = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "ixbridge"
BUILD = _setting("BUILD", SOURCE / "build")
BRIDGECHECK = _setting("BRIDGECHECK", BUILD / "bin/bridgecheck")
SANITIZED = BRIDGECHECK.name.endswith("_asan")
CMAKE = _setting("CMAKE", "cmake")
OLD_PYTHON = _setting("OLD_PYTHON", "/usr/bin/python3")
NEW_PYTHON = _setting("NEW_PYTHON", ENVIRONMENTS / "torch-2.7/bin/python")


def need(present, what):
    """Skips the test for want of a package. In CI that is a failure."""
    if present:
        return
    message = f"needs {what}; `tools/bootstrap --test` installs it"
    if os.environ.get("CI"):
        pytest.fail(message)
    pytest.skip(message)


def need_program(name):
    path = shutil.which(name)
    need(path, name)
    return Path(path)


@functools.lru_cache(maxsize=None)
def _has_torch(python):
    code = "import importlib.util, sys; sys.exit(not importlib.util.find_spec('torch'))"
    return Path(python).exists() and run(python, "-c", code, check=False).returncode == 0


def need_torch(python):
    need(_has_torch(python), f"torch for {python}")
    return python


def environment(changes):
    """This process's variables with the changes, in which a None value removes one."""
    merged = {**os.environ, **(changes or {})}
    return {name: str(value) for name, value in merged.items() if value is not None}


def checked(done):
    if done.returncode != 0:
        pytest.fail(f"{done.args} exited {done.returncode}\n{done.stdout}\n{done.stderr}")
    return done


def run(*command, check=True, env=None, **options):
    """Runs a command and captures its text. `env` holds changes to the environment."""
    done = subprocess.run(
        [str(word) for word in command],
        env=environment(env),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        **options,
    )
    return checked(done) if check else done


@contextmanager
def shared_folder(name):
    """Locks and yields a folder that outlives one test run, for builds that several tests use."""
    folder = BUILD / "tests/shared" / name
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(folder.parent / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        folder.mkdir(exist_ok=True)  # Under the lock, since its holder may be emptying it.
        yield folder

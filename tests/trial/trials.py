"""Runs the trial, and looks at what a bridge then does."""

import json
import os
import sys
from contextlib import contextmanager
from dataclasses import dataclass

from support import forked, host

SMALL = "tokens=2,hidden=64,intermediate=32,heads=2,context=20,experts=4"
QUICK = ["--shape", SMALL, "--type", "fp16"]

# One call of rms_norm through the C API, on host memory or on the emulated card's, which is too.
CALL_RMS_NORM = """
import ctypes as c, json, sys
class Tensor(c.Structure):
    _fields_ = [("data", c.c_void_p), ("device", c.c_int32 * 2), ("ndim", c.c_int32),
                ("dtype", c.c_uint8 * 4), ("shape", c.c_void_p), ("rest", c.c_uint64 * 2)]
bridge, device, choice = c.CDLL(sys.argv[1]), int(sys.argv[2]), sys.argv[3].encode()
bridge.ixb_last_candidate.restype = bridge.ixb_last_error.restype = c.c_char_p
shape, buffers = (c.c_int64 * 1)(64), [(c.c_uint16 * 64)(*[0x3C00] * 64) for _ in range(3)]
tensors = [Tensor(c.addressof(b), (device, 0), 1, (2, 16, 1, 0), c.addressof(shape))
           for b in buffers]
assert not choice or bridge.ixb_choose_provider(b"rms_norm", choice) == 0
for _ in range(2):
    status = bridge.ixb_rms_norm(*map(c.byref, tensors), c.c_double(0), None)
ran = bridge.ixb_last_candidate()
print(json.dumps([status, ran and ran.decode(), bridge.ixb_last_error().decode()]))
"""

LIST_ROUTES = """
import ctypes as c, itertools, json, sys
step = c.CDLL(sys.argv[1]).ixb_case_candidate
step.restype, step.argtypes = c.c_char_p, [c.c_char_p, c.c_char_p, c.c_size_t]
def route(op, case):
    steps = (step(op.encode(), case.encode(), i) for i in itertools.count())
    return [name.decode() for name in itertools.takewhile(bool, steps)]
print(json.dumps({op: route(op, case) for op, case in json.loads(sys.argv[2]).items()}))
"""


@dataclass(frozen=True)
class Trial:
    status: int
    report: dict
    errors: str

    def case(self, op, case=None):
        """One case of an operator; by default the first."""
        cases = self.report["ops"][op]
        return cases[case] if case else next(iter(cases.values()))

    def verdicts(self, op, case=None):
        return {name: x["verdict"] for name, x in self.case(op, case)["candidates"].items()}

    def candidate(self, op, name, case=None):
        return self.case(op, case)["candidates"][name]


@dataclass(frozen=True)
class Call:
    status: int
    candidate: str
    error: str
    log: list


@contextmanager
def appended(path, extra):
    old, times = path.read_bytes(), path.stat()
    path.write_bytes(old + extra)
    try:
        yield
    finally:
        path.write_bytes(old)
        os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))


def run_text(build, *arguments, **options):
    return host.run(build.folder / "bin/ixbridge-trial", *arguments, **{"check": False, **options})


def run(build, *arguments, output=None, **options):
    where = ["--output", output] if output else ["--no-profile"]
    done = run_text(build, "--json", *where, *arguments, **options)
    assert done.returncode in (0, 1), done.stderr
    return Trial(done.returncode, json.loads(done.stdout), done.stderr)


def _run_python(python, *arguments, **options):
    """`python` is the stand-in's, for a bridge that needs torch, or else None."""
    if python:
        return forked.run(python, *arguments, **options)
    return host.run(sys.executable, *arguments, **options)


def call_rms_norm(library, device="cpu", choice="", python=None, **options):
    number = {"cpu": 1, "cuda": 2}[device]
    done = _run_python(python, "-c", CALL_RMS_NORM, library, number, choice, **options)
    return Call(*json.loads(done.stdout), done.stderr.splitlines())


def routes(library, cases, python=None, env=None):
    """For each operator, the candidates that the loaded library tries in the given case."""
    return json.loads(
        _run_python(python, "-c", LIST_ROUTES, library, json.dumps(cases), env=env).stdout
    )


def reason(build, op, provider):
    return {x["provider"]: x["reason"] for x in build.report["ops"][op]["rejected"]}[provider]

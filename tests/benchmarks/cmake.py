#!/usr/bin/env python3
"""Times check_bridge_symbols() beside the probes that it replaces, and counts what a second
configure starts.

usage: tests/benchmarks/cmake.py [TURNS]      after a build in build/, with CMake 3.18 or newer

The times of CMake commands come from CMake's own profiler, whose cost counts against them. Each is
the median of TURNS (7) fresh build folders, with a ready checker and the 3.2.3 stand-in.
"""

import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support import bridges, host, projects, standins

TURNS = int(sys.argv[1]) if len(sys.argv) > 1 else 7

EXTENSION = """
#include <torch/extension.h>
namespace ixformer_torch_ext { void silu_and_mul_forward(at::Tensor&, at::Tensor&); }
PYBIND11_MODULE(probe, m) { m.def("probe", &ixformer_torch_ext::silu_and_mul_forward); }
"""

TORCH_FLAGS = """
import sysconfig, torch
from torch.utils import cpp_extension
print(f"-D_GLIBCXX_USE_CXX11_ABI={int(torch._C._GLIBCXX_USE_CXX11_ABI)}")
for folder in [*cpp_extension.include_paths(), sysconfig.get_path("include")]:
    print(f"-I{folder}")
for folder in cpp_extension.library_paths():
    print(f"-L{folder}")
"""


def seconds_in(command, configure, scratch, about=""):
    """How long `configure` spends in those calls of a CMake command that mention `about`."""
    trace = scratch / "trace.json"
    configure("--profiling-format=google-trace", f"--profiling-output={trace}")
    total, open_calls = 0, []
    for event in json.loads(trace.read_text()):
        if event["ph"] == "B":
            open_calls.append(event)
        elif (begun := open_calls.pop())["name"] == command and about in str(begun.get("args")):
            total += event["ts"] - begun["ts"]
    assert total, f"The configure made no such call of {command}()."
    return total / 1e6


def in_scratch(measure, argument):
    with tempfile.TemporaryDirectory() as scratch:
        return measure(Path(scratch), argument)


def race(ours, peer):
    """Each is a measure and its argument. They take turns. Returns their medians."""
    turns = [(in_scratch(*ours), in_scratch(*peer)) for _ in range(TURNS)]
    return [statistics.median(times) for times in zip(*turns)]


def vendor_candidates(scratch, standin):
    def configure(*profiling):
        build = bridges.configure(scratch / "b", *standin.cmake_args, *profiling, env=standin.env)
        assert build.providers["silu_and_mul"] == "ixformer"

    return seconds_in("_ixbridge_probe_candidates", configure, scratch, "Ixformer::ixformer")


def one_torch_extension(scratch, standin):
    flags = host.run(standin.python, "-c", TORCH_FLAGS).stdout.splitlines()
    source = projects.write(scratch / "probe.cpp", EXTENSION)
    libraries = [standin.library, "-lc10", "-ltorch_cpu", "-ltorch_python"]
    start = time.perf_counter()
    compiler = [projects.CXX, "-std=c++17", "-shared", "-fPIC", *flags]
    host.run(*compiler, source, *libraries, "-o", scratch / "probe.so")
    return time.perf_counter() - start


def forty_candidates(scratch, command):
    code = "".join(f"namespace v {{ void f{i}(int, double) {{}} }}" for i in range(0, 40, 2))
    vendor = projects.library(scratch / "libv.so", code, language="c++")
    if command == "check_bridge_symbols":
        symbols = " ".join(f'SYMBOL R_{i} v::f{i} "void(int, double)"' for i in range(40))
        body = f"check_bridge_symbols(LIBRARIES {vendor} {symbols})"
    else:
        body = f"include(CheckCXXSourceCompiles)\nset(CMAKE_REQUIRED_LIBRARIES {vendor})\n"
        for i in range(40):
            program = f"namespace v {{ void f{i}(int, double); }} int main() {{ v::f{i}(0, 0); }}"
            body += f'{command}("{program}" R_{i})\n'
    project = projects.Project(scratch, body, "CXX")
    seconds = seconds_in(command, project.configure, scratch)
    found = {int(i) for i, value in project.results().items() if value in ("1", "TRUE")}
    assert found == set(range(0, 40, 2))
    return seconds


def second_configure(scratch, standin):
    folder = bridges.configure(scratch / "b", *standin.cmake_args, env=standin.env).folder
    started = projects.programs_started(host.CMAKE, folder, scratch=scratch / "l", env=standin.env)
    return projects.compilers_and_interpreters(started)


def row(work, ours, peer, target):
    verdict = "met" if peer / ours >= target else "MISSED"
    print(
        f"{work}: {ours:.2f} s; peer {peer:.2f} s; {peer / ours:.1f}x; target {target}x {verdict}"
    )


def main():
    for language in ("C", "CXX"):
        os.environ.pop(f"CMAKE_{language}_COMPILER_LAUNCHER", None)
    standin = standins.corex3()
    ours, peer = race((vendor_candidates, standin), (one_torch_extension, standin))
    row("All vendor candidates, beside one torch/extension.h probe", ours, peer, 25)
    ours, peer = race(
        (forty_candidates, "check_bridge_symbols"), (forty_candidates, "check_cxx_source_compiles")
    )
    row("40 candidates, half absent, beside check_cxx_source_compiles", ours, peer, 20)
    started = in_scratch(second_configure, standin)
    print(f"Compilers and Pythons that a second configure starts: {', '.join(started) or 'none'}")


if __name__ == "__main__":
    main()

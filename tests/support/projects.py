"""Small CMake projects and libraries for the scenario tests.

CC, CXX and CMAKE_GENERATOR in the environment pick the tools; tests/matrix/cmake varies them.
"""

import os
import re
import shutil
import textwrap
from pathlib import Path

from support.host import BRIDGECHECK, CMAKE, SOURCE, run

CC = os.environ.get("CC", "cc")
CXX = os.environ.get("CXX", "c++")

HEAD = """\
cmake_minimum_required(VERSION 3.16...4.0)
project(scenario LANGUAGES {languages})
list(APPEND CMAKE_MODULE_PATH "{modules}")
include(BridgeVerify)
include(CheckBridgeSymbols)
include(CheckBridgeVariants)
"""

# Writes out every variable whose name starts with R_, for Project.results().
TAIL = """
get_cmake_property(names VARIABLES)
list(FILTER names INCLUDE REGEX "^R_")
file(WRITE "${CMAKE_BINARY_DIR}/results.txt" "")
foreach(name IN LISTS names)
  string(REPLACE "\\n" "\\\\n" value "${${name}}")
  file(APPEND "${CMAKE_BINARY_DIR}/results.txt" "${name}=${value}\\n")
endforeach()
"""


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text), encoding="utf-8")
    return path


def script(path, text):
    write(path, "#!/bin/sh\n" + textwrap.dedent(text)).chmod(0o755)
    return path


def library(path, code, *flags, language="c", compiler=None):
    """Compiles a shared library, or an archive of one member if the name ends in .a."""
    path.parent.mkdir(parents=True, exist_ok=True)
    compiler = compiler or (CC if language == "c" else CXX)
    command = [compiler, "-fPIC", "-x", language, "-", "-x", "none", *flags]
    if path.suffix == ".a":
        run(*command, "-c", "-o", path.with_suffix(".o"), input=code)
        run("ar", "rcs", path, path.with_suffix(".o"))
    else:
        run(*command, "-shared", "-o", path, input=code)
    return path


def copy_of_source(folder):
    """All that a build without the tests reads."""
    for name in ("bridge", "cmake", "docs", "examples", "packaging", "tools"):
        shutil.copytree(SOURCE / name, folder / name)
    for name in ("CMakeLists.txt", "pyproject.toml", "README.md", "CHANGELOG.md"):
        shutil.copy(SOURCE / name, folder)
    return folder


def released_source(folder, version):
    """The tree of a release, from the git history."""
    commit = {"0.1.0": "2c9daf7", "0.2.0": "0557dd4"}[version]
    archive = folder / "source.tar"
    run("git", "archive", "--prefix=source/", "-o", archive, commit, cwd=SOURCE)
    run("tar", "-xf", archive, cwd=folder)
    return folder / "source"


def said(done):
    """All that a command printed, without CMake's line wrapping."""
    return " ".join((done.stdout + done.stderr).split())


def dynamic_section(path):
    return run("readelf", "--dynamic", "--wide", path, env={"LC_ALL": "C"}).stdout


class Build:
    """A build folder for any source folder. CMake's warnings to developers are errors."""

    def __init__(self, source, folder, checker=BRIDGECHECK):
        self.source, self.folder, self.checker = Path(source), Path(folder), checker

    def configure(self, *arguments, **options):
        ready = [f"-DIXBRIDGE_BRIDGECHECK={self.checker}"] if self.checker else []
        folders = ["-S", self.source, "-B", self.folder]
        return run(CMAKE, *folders, "-Werror=dev", *ready, *arguments, **options)

    def build(self, *arguments, **options):
        return run(CMAKE, "--build", self.folder, *arguments, **options)

    def build_after_the_guard(self, changed, *arguments):
        """One build must stop and name the changed path; the next must configure and pass."""
        stopped = self.build(*arguments, check=False)
        assert stopped.returncode != 0 and f"{changed} has changed" in said(stopped), said(stopped)
        return self.build(*arguments)

    def install(self, prefix, *arguments, **options):
        return run(CMAKE, "--install", self.folder, "--prefix", prefix, *arguments, **options)


class Project(Build):
    """A project of a few lines, with the modules included."""

    def __init__(self, folder, body, languages="C", checker=BRIDGECHECK):
        super().__init__(folder / "source", folder / "build", checker)
        head = HEAD.format(languages=languages, modules=SOURCE / "cmake")
        write(self.source / "CMakeLists.txt", head + textwrap.dedent(body) + TAIL)

    def results(self):
        lines = (self.folder / "results.txt").read_text(encoding="utf-8").splitlines()
        return dict(line[len("R_") :].split("=", 1) for line in lines)

    def answer(self, *arguments, **options):
        self.configure(*arguments, **options)
        return self.results()


class CountingCompiler:
    """A wrapper that notes each run of the real compiler."""

    def __init__(self, folder, compiler):
        self.log = write(folder / "compiler.log", "")
        self.path = script(
            folder / "counting-compiler", f'echo "$*" >> "{self.log}"\nexec {compiler} "$@"\n'
        )

    def take_runs(self):
        runs = self.log.read_text().splitlines()
        self.log.write_text("")
        return runs


CONSUMER = SOURCE / "tests/downstream/consumer"


def computes_right_values(*command, **options):
    """Runs a build of examples/moe_layer.c, which checks the bridge against plain loops."""
    return "24 of 24 values right" in run(*command, **options).stdout


def make_with_pkg_config(prefix, folder):
    folder.mkdir()
    search = {"PKG_CONFIG_PATH": next(prefix.glob("**/pkgconfig"))}
    run("make", "-f", CONSUMER / "Makefile", cwd=folder, env=search)
    return folder / "moe_layer"


def programs_started(*command, scratch, env=None):
    """The names of all programs that a command starts, as the dynamic loader logs them."""
    scratch.mkdir()
    run(*command, env={**(env or {}), "LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": scratch / "log"})
    logs = "".join(path.read_text(errors="replace") for path in scratch.iterdir())
    return {Path(name).name for name in re.findall(r"initialize program: (.*)", logs)}


def compilers_and_interpreters(programs):
    pattern = r"python|clang|gcc|g\+\+|^(cc|c\+\+|cc1.*|nvcc)$"
    return sorted(name for name in programs if re.search(pattern, name))

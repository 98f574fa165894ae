"""Configures and builds the project itself, as a user does."""

import functools
import json
import os
from dataclasses import dataclass
from pathlib import Path

from support import host

NO_VENDOR = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("CoreX", "Ixformer")]
BARE = [*NO_VENDOR, "-DCMAKE_DISABLE_FIND_PACKAGE_BridgeTorch=ON"]
UNOPTIMISED = ["-DCMAKE_BUILD_TYPE=None", "-DCMAKE_C_FLAGS=-O0"]
QUICK_BARE = [*BARE, *UNOPTIMISED, "-DCMAKE_INSTALL_LIBDIR=lib"]
# Ninja takes a quarter less than Make. The main build, and tests that name it, keep Make covered.
QUICK_GENERATOR = {"CMAKE_GENERATOR": os.environ.get("CMAKE_GENERATOR", "Ninja")}


@dataclass(frozen=True)
class Build:
    folder: Path
    output: str  # What configure printed.

    @property
    def library(self):
        return self.folder / "lib/libixbridge.so"

    @property
    def report(self):
        return json.loads((self.folder / "bridge-report.json").read_text(encoding="utf-8"))

    @property
    def providers(self):
        return {op: entry["provider"] for op, entry in self.report["ops"].items()}


def run_configure(folder, *arguments, source=host.SOURCE, env=None, **options):
    """Uses the checker that is under test, which spares each build its own."""
    fixed = ["-DIXBRIDGE_TESTS=OFF", f"-DIXBRIDGE_BRIDGECHECK={host.BRIDGECHECK}"]
    strict = ["-Werror=dev", "-DIXBRIDGE_WERROR=ON", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
    command = [host.CMAKE, "-S", source, "-B", folder, *fixed, *strict, *arguments]
    return host.run(*command, env={**QUICK_GENERATOR, **(env or {})}, **options)


def configure(folder, *arguments, **options):
    done = run_configure(folder, *arguments, **options)
    return Build(Path(folder), done.stdout + done.stderr)


def build(folder, *arguments, **options):
    return host.run(host.CMAKE, "--build", folder, "--parallel", "2", *arguments, **options)


def is_current(folder, log, env):
    """Whether the build is up to date, and the log is that of its last configure."""
    if not log.exists() or build(folder, env=env, check=False).returncode != 0:
        return False
    return (folder / "CMakeFiles/cmake.check_cache").stat().st_mtime_ns <= log.stat().st_mtime_ns


@functools.lru_cache(maxsize=None)
def built(standin):
    """The one full build against a stand-in that all tests share. Leave it unchanged."""
    with host.shared_folder(f"bridge-{standin.prefix.name}") as folder:
        log = folder / "configure.log"
        # A needless configure would fail another test's install from this folder.
        if not is_current(folder, log, standin.env):
            output = configure(folder, *standin.cmake_args, env=standin.env).output
            build(folder, env=standin.env)
            log.write_text(output, encoding="utf-8")
        return Build(folder, log.read_text(encoding="utf-8"))

"""Runs clang-tidy on every tracked C, C++ and CUDA source. A source with no flags is a failure.

usage: tidy.py BUILD_FOLDER [PATH_PREFIX...]

Flags come from the compile databases of that build and of its tests' shared builds, or else from
the nearest compile_flags.txt. A source that another one includes is checked through that one.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SUFFIXES = (".c", ".cpp", ".cu")
CHECKER_FLAGS = ("-I", "-D", "-U", "-std=", "-pthread", "-fopenmp", "-m")
SYSTEM_HEADERS = ["-isystem", sysconfig.get_path("include")]


@dataclass
class Unit:
    file: Path
    folder: Path
    flags: list[str]

    def sources(self) -> set[Path]:
        """Itself, and the tracked sources that it includes."""
        names = re.findall(r'#include "(.+\.(?:c|cpp|cu))"', self.file.read_text())
        folders = [self.file.parent, *(self.folder / f[2:] for f in self.flags if f[:2] == "-I")]
        found = {(folder / name).resolve() for name in names for folder in folders}
        return {self.file, *filter(Path.exists, found)}

    def parts(self) -> list[Unit]:
        """The path analyser skips included sources, so a unity file of C is taken apart."""
        if not self.file.match("Unity/*.c"):
            return [self]
        return [Unit(part, self.folder, self.flags) for part in self.sources() - {self.file}]


def relevant_flags(command: str) -> list[str]:
    """Leaves out gcc's own flags, which clang would refuse."""
    words = shlex.split(command)
    pairs = ("-isystem", "-include")
    return [
        word
        for before, word in zip(words, words[1:])
        if word.startswith(CHECKER_FLAGS + pairs) or before in pairs
    ]


def compiled_units(build: Path) -> list[Unit]:
    databases = [build / "compile_commands.json"]
    databases += sorted(build.glob("tests/shared/bridge-*/compile_commands.json"))
    return [
        Unit(
            Path(entry["file"]).resolve(),
            Path(entry["directory"]),
            relevant_flags(entry["command"]),
        )
        for database in databases
        for entry in json.loads(database.read_text())
    ]


def loose_unit(source: Path) -> Unit | None:
    for folder in source.parents:
        if (folder / "compile_flags.txt").exists():
            flags = (folder / "compile_flags.txt").read_text().split()
            return Unit(source, folder, flags + SYSTEM_HEADERS)
    return None


def plan(build: Path, unchecked: set[Path]) -> list[Unit]:
    """Picks units until each source is in one, and leaves the others in `unchecked`."""
    units = []
    loose = [unit for unit in map(loose_unit, sorted(unchecked)) if unit]
    loose.sort(key=lambda unit: -len(unit.sources()))
    for unit in compiled_units(build) + loose:
        if unit.file.exists() and unit.sources() & unchecked:
            unchecked -= unit.sources()
            units.append(unit)
    parts = [part for unit in units for part in unit.parts()]
    return sorted(parts, key=lambda unit: unit.file.suffix == ".c")


def passes(unit: Unit) -> bool:
    command = ["clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy", str(unit.file)]
    if len(unit.sources()) > 1:
        command.append("--checks=-bugprone-suspicious-include")
    if unit.file.suffix == ".cpp":
        # CMake leaves out the flag for gcc's own default. A unit's flag comes later, and wins.
        command.append("--extra-arg-before=-std=gnu++17")
    done = subprocess.run(
        [*command, "--", *unit.flags], cwd=unit.folder, capture_output=True, text=True
    )
    if done.returncode != 0:
        print(done.stdout + done.stderr, flush=True)
    return done.returncode == 0


def main(build: str, *prefixes: str) -> int:
    tracked = subprocess.check_output(["git", "ls-files", "-z", *prefixes], cwd=ROOT, text=True)
    sources = {ROOT / name for name in tracked.split("\0") if name.endswith(SUFFIXES)}
    count = len(sources)
    units = plan(Path(build).resolve(), sources)
    for source in sorted(sources):
        print(f"{source}: no build compiles it, and no compile_flags.txt gives its flags")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = list(pool.map(passes, units)).count(False)
    print(f"clang-tidy: {count} sources in {len(units)} units, {failures} with findings")
    return 1 if failures or sources else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

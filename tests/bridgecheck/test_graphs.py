"""Random graphs of libraries, each judged by bridgecheck and by the real dlopen.

BRIDGECHECK_GRAPHS sets how many; the seed of each is its number.
"""

import os
import random
import re

import pytest
from bridgecheck.lab import NEW_TAGS, OLD_TAGS, Lab
from support import elf_writer
from support.host import run

GRAPHS = int(os.environ.get("BRIDGECHECK_GRAPHS", "100"))
FOLDERS = ["a", "b", "c"]
LIBRARIES = 4
SYMBOLS = [f"s{n}" for n in range(5)]


def some(generator, items, chance):
    return [item for item in generator.sample(items, len(items)) if generator.random() < chance]


def link(lab, generator, path, defined, imported, needed, version):
    """Assembles and links directly, which takes a fifth of a compiler's time."""
    lines = ['.section .note.GNU-stack,""', ".data"]
    lines += [
        f".globl {name}\n.type {name},%object\n.size {name},8\n{name}: .quad 0" for name in defined
    ]
    lines += [f".weak {name}" for name in some(generator, imported, 0.2)]
    lines += [f".quad {name}" for name in imported]
    run("as", "-o", lab / "unit.o", input="\n".join(lines) + "\n")
    flags = [
        generator.choice([OLD_TAGS, NEW_TAGS])[4:],
        f"--hash-style={generator.choice(['gnu', 'sysv'])}",
    ]
    flags += [f"-rpath=$ORIGIN/../{folder}" for folder in some(generator, FOLDERS, 0.75)]
    if version:
        flags.append(f"--version-script={lab.write('map', version + ' { global: *; };')}")
    run("ld", "-shared", "-soname", path.name, "-o", path, lab / "unit.o", *flags, *needed)
    return path


def build_graph(lab, generator):
    """Libraries are linked against the first build of each other, and may meet a second."""
    built, offered = [], {}
    for index in range(LIBRARIES + 1):
        name = f"lib{index}.so" if index < LIBRARIES else "user.so"
        version = generator.choice([None, "V1"])
        needed = some(generator, built, 0.6)
        reachable = sorted({symbol for path in needed for symbol in offered[path]})
        for folder in generator.sample(
            FOLDERS, 1 + (index < LIBRARIES and generator.random() < 0.4)
        ):
            defined = some(generator, SYMBOLS, 0.4)
            wanted = some(generator, reachable, 0.6) + some(generator, SYMBOLS, 0.06)
            imported = sorted(set(wanted) - set(defined))
            path = link(
                lab, generator, lab / f"{folder}/{name}", defined, imported, needed, version
            )
            version = version and generator.choice(["V1", "V1", "V2"])
            if len(built) == index:
                built.append(path)
                offered[path] = defined
    return built


def disturb(lab, generator, libraries):
    spot = lab / f"{generator.choice(FOLDERS)}/{generator.choice(libraries).name}"
    choice = generator.random()
    if choice < 0.15:
        elf_writer.write(spot, exports=SYMBOLS, machine=elf_writer.I386)
    elif choice < 0.2:
        spot.write_text("INPUT(elsewhere)\n")
    elif choice < 0.5:
        lab.env["LD_LIBRARY_PATH"] = ":".join(
            str(lab / folder) for folder in some(generator, FOLDERS, 0.6)
        )


def assert_same_fault(answer, complaint):
    """dlopen stops at its first fault, which must be among the findings."""
    patterns = {
        "undefined-symbol": r"undefined symbol: (\w+)",
        "missing-version": r"version `(\w+)' not found",
        "missing-library": r"(\S+): (?:cannot open shared object|wrong ELF class)",
        "bad-file": r"([^/]+): (?:file too short|invalid ELF header)",
    }
    for code, pattern in patterns.items():
        for subject in re.findall(pattern, complaint):
            folded = [name for finding in answer["findings"] for name in finding.get("symbols", ())]
            assert subject in answer.subjects(code) + folded, (complaint, answer["findings"])
            return code
    pytest.fail(f"an unforeseen complaint: {complaint}")


def test_random_graphs_agree_with_dlopen(tmp_path, opener):
    outcomes = []
    for seed in range(GRAPHS):
        print("seed", seed)
        generator, lab = random.Random(seed), Lab(tmp_path / str(seed), opener)
        *libraries, user = build_graph(lab, generator)
        disturb(lab, generator, libraries)
        preload = [
            path
            for path in some(generator, libraries, 0.08)
            if path.read_bytes()[:5] == b"\x7fELF\2"
        ]
        answer = lab.judge(user, preload)
        outcomes.append(
            "loads"
            if answer["ok"]
            else assert_same_fault(answer, lab.dlopen(*preload, user).stderr)
        )
    assert outcomes.count("loads") > GRAPHS / 5
    assert {"undefined-symbol", "missing-library", "missing-version"} <= set(outcomes)

"""Holds bridgecheck's answer on one library against those of `ldd -r` and `nm -D`."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

CLEAN = {name: value for name, value in os.environ.items() if not name.startswith("LD_")}


def text_of(*command):
    return subprocess.run(
        command,
        env={**CLEAN, "LC_ALL": "C"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    ).stdout


def kind_of(path):
    """An ELF file's magic, class, byte order and machine."""
    with open(path, "rb") as file:
        head = file.read(20)
    return head[:6] + head[18:]


def libraries_under(folders):
    own = kind_of(sys.executable)
    paths = (path for folder in folders for path in Path(folder).rglob("*.so*"))
    named = (path for path in paths if re.search(r"\.so(\.[\d.]+)?$", path.name))
    return sorted(p for p in named if p.is_file() and not p.is_symlink() and kind_of(p) == own)


def by_ldd(library):
    text = text_of("ldd", "-r", library)
    found = set(re.findall(r"^\t(?:\S+ => )?(/\S+) \(0x", text, re.M))
    return {
        "missing libraries": set(re.findall(r"^\t(\S+) => not found", text, re.M)),
        "undefined symbols": set(re.findall(r"^undefined symbol: ([^\s,]+)", text, re.M)),
        "loaded libraries": found,
    }


def by_bridgecheck(tool, library):
    findings = json.loads(text_of(tool, "verify", "--json", library))["findings"]
    needs = json.loads(text_of(tool, "deps", "--json", library))["libraries"]

    def subjects(code):
        return {finding["subject"] for finding in findings if finding["code"] == code}

    folded = {name for finding in findings for name in finding.get("symbols", ())}
    return {
        "missing libraries": subjects("missing-library"),
        "undefined symbols": subjects("undefined-symbol") | folded,
        "loaded libraries": {need["path"] for need in needs if need["path"]},
    }


def exports_by_nm(library):
    """nm also lists the few local symbols of the table, whose letters are in lower case."""
    rows = re.findall(
        r"^\w+ ([A-Ziuvw]) (\S+)$", text_of("nm", "-D", "--defined-only", library), re.M
    )
    return {name for _, name in rows}


def exports_by_bridgecheck(tool, library):
    def spelled(symbol):
        if symbol["version"] in (None, symbol["name"]):
            return symbol["name"]
        return symbol["name"] + ("@@" if symbol["default"] else "@") + symbol["version"]

    files = json.loads(text_of(tool, "symbols", "--json", library))["files"]
    return {spelled(symbol) for file in files for symbol in file["symbols"]}


def differences(tool, library):
    ours, theirs = by_bridgecheck(tool, library), by_ldd(library)
    for answer in ours, theirs:
        answer["loaded libraries"] = set(map(os.path.realpath, answer["loaded libraries"]))
    ours["exports"], theirs["exports"] = (
        exports_by_bridgecheck(tool, library),
        exports_by_nm(library),
    )
    return [
        f"{what}: only ours {sorted(ours[what] - theirs[what])[:5]}, "
        f"only theirs {sorted(theirs[what] - ours[what])[:5]}"
        for what in ours
        if ours[what] != theirs[what]
    ]

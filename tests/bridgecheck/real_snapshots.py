"""Snapshots of the system's libraries and of the stand-in SDKs, against the originals."""

import json
import re
import shutil
from pathlib import Path

import pytest
from bridgecheck.snapshots import as_on_host
from support import standins
from support.host import NEW_PYTHON, OLD_PYTHON, SOURCE, run
from support.projects import Project


def records(answer):
    return {json.dumps(each, sort_keys=True) for each in answer["files"] + answer["findings"]}


@pytest.mark.parametrize(
    ("folder", "python"), [("/usr/lib", OLD_PYTHON), (NEW_PYTHON.parents[1], NEW_PYTHON)]
)
def test_every_library_has_the_hosts_findings(lab, folder, python):
    taken = lab.ask("snapshot", "-o", "snap", "--python", python, folder)
    root = lab / "snap"
    here = as_on_host(lab.verify("--python", python, folder), root)
    there = as_on_host(lab.verify("--sysroot", root, "--python", python, f"{root}{folder}"), root)
    assert sorted(records(here) ^ records(there)) == []
    assert lab.ask("diff", folder, f"{root}{folder}")["ok"]
    assert as_on_host(lab.ask("requires", f"{root}{folder}"), root) == as_on_host(
        lab.ask("requires", folder), root
    )
    shutil.rmtree(root)
    print(
        f"\n{folder}: {len(here['files'])} files, {len(here['findings'])} findings; "
        f"{taken['original_bytes'] >> 20} MiB kept in {taken['bytes'] >> 20}"
    )


def probes_of_the_bridge():
    table = (SOURCE / "bridge/candidates.txt").read_text()
    rows = re.findall(r"^ +\S+ \| (.+?) \| ([\w:]+)(\(.*?\))(?: \||$)", table, re.M)
    return "\n".join(
        f'SYMBOL R_{n} {name} "{result}{parameters}"'
        for n, (result, name, parameters) in enumerate(rows)
    )


@pytest.mark.parametrize(
    "make",
    [
        standins.corex3,
        lambda: standins.corex3(remove=["rms_norm"], change=["silu_and_mul"]),
        *(lambda name=name: standins.corex4(name) for name in ("all", *standins.REVISIONS)),
    ],
    ids=["3", "3-changed", "4", *standins.REVISIONS],
)
def test_the_bridges_probes_give_the_stand_ins_answers(lab, make):
    standin = make()
    lab.env.update(standin.env)
    root = lab / "snap"
    assert lab.ask("snapshot", "-o", root, "--corex", standin.link, "--python", standin.python)[
        "ok"
    ]
    torch = json.loads(run(standin.python, "-c", standins.ASK_TORCH).stdout)
    torch_libraries = Path(torch["folder"], "lib/libtorch_cpu.so").resolve().parent
    common = f"""LIBRARIES {standin.library} RUNTIME_DIRECTORIES {torch_libraries}
        HEADERS optional string c10/util/Optional.h PRELUDE "namespace at {{ class Tensor; }}"
        INCLUDE_DIRECTORIES {torch["folder"]}/include COMPILE_OPTIONS -std=c++17
        COMPILE_DEFINITIONS _GLIBCXX_USE_CXX11_ABI={torch["abi"]}
        PROVIDED libcuda.so* ALLOW_UNDEFINED Py* _Py*"""
    here, there = (
        Project(
            lab / name, f"check_bridge_symbols({more} {common} {probes_of_the_bridge()})", "CXX"
        )
        for name, more in (("here", ""), ("there", f"SYSROOT {root}"))
    )
    real = here.answer(env=lab.env)
    kept = there.answer(env=dict.fromkeys(lab.env))
    assert str(root) in "".join(kept.values())
    assert {name: value.replace(str(root), "") for name, value in kept.items()} == real
    answers = [value for name, value in real.items() if name.isdigit()]
    assert len(answers) > 30 and {*answers} == {"TRUE", "FALSE"}
    print(f"\n{standin.prefix.name}: {answers.count('TRUE')} of {len(answers)} are usable")

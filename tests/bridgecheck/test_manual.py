"""The manual, the man pages and the completion, against the program."""

import os
import re
import shutil

import pytest
from bridgecheck.lab import GIVES, NOTHING, TAKES
from support.host import BRIDGECHECK, OLD_PYTHON, SOURCE, need_program, run
from support.manual import blocks

TOOL = SOURCE / "tools/bridgecheck"
MANUAL = (SOURCE / "docs/bridgecheck.md").read_text()


def commands():
    overview = run(BRIDGECHECK, "--help").stdout
    return re.findall(r"^  (\w+) ", overview.split("Commands:")[1].split("\n\n")[0], re.M)


def test_the_example_runs_as_shown(lab):
    session = blocks("docs/bridgecheck.md", "console")[0]
    steps = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", session, re.M)
    assert len(steps) > 4
    for command, shown in steps:
        done = lab.run("-c", re.sub("^bridgecheck", '"$0"', command), BRIDGECHECK, tool="sh")
        assert re.fullmatch(re.escape(shown).replace(r"\.\.\.", ".*"), done.stdout, re.S), done


def test_the_gates_recipes_pass_a_sound_release_and_stop_a_broken_one(lab):
    record, gate, there, here = blocks("docs/release-gate.md", "sh")
    (lab / "bin/bridgecheck").symlink_to(BRIDGECHECK)
    (lab / "bin/python3").symlink_to(OLD_PYTHON)
    lab.env["PATH"] = f"{lab / 'bin'}:{os.environ['PATH']}"

    def status(script):
        return lab.run("-ec", script.replace("/opt/", f"{lab.root}/opt/"), tool="sh").returncode

    vendor = lab.build("opt/vendor/lib/libvendor.so", GIVES + "int attention;")
    flags = [vendor, f"-Wl,-rpath,{vendor.parent}:relative"]
    lab.build("stage/libmine.so", TAKES, *flags)
    shutil.copytree(lab / "stage", lab / "released")
    assert [status(script) for script in (record, gate, there)] == [0, 0, 0]
    lab.build("stage/libmine.so", NOTHING, *flags)
    assert status(gate) == 1
    for folder in ("target", "opt"):
        shutil.move(lab / folder, lab / f"old-{folder}")
    assert status(here) == 0


def test_every_code_and_cause_is_in_the_manual():
    sources = "".join(
        path.read_text()
        for folder in ("read", "judge", "cli")
        for path in (TOOL / folder).glob("*.c")
    )
    assigned = re.findall(r"\.(?:code|cause) =\s+([^,;]*)", sources)
    words = {word for value in assigned for word in re.findall(r'"([a-z-]+)"', value)}
    assert len(words) > 30
    assert sorted(word for word in words if f"`{word}`" not in MANUAL) == []


def test_the_kinds_that_error_and_ignore_take_are_the_manuals(lab):
    def listed(kind):
        (finding,) = lab.verify("--error", kind, ".")["findings"]
        return finding["message"].rpartition(": ")[2].split()

    words = [word for code in listed("?") for word in (code, *listed(f"{code}/?"))]
    assert len(words) > 100
    assert sorted({word for word in words if f"`{word}`" not in MANUAL}) == []


def test_every_option_is_in_the_man_page():
    page = (TOOL / "data/bridgecheck.1").read_text().replace("\\-", "-")
    for command in commands():
        text = run(BRIDGECHECK, command, "--help").stdout
        assert f"\n  bridgecheck {command}" in text.split("Examples:")[1]
        assert f"bridgecheck {command}" in page
        assert [option for option in re.findall(r"--[a-z-]+", text) if option not in page] == []
    assert re.fullmatch(r"bridgecheck \d+\.\d+\.\d+\n", run(BRIDGECHECK, "--version").stdout)


@pytest.mark.parametrize("page", ["bridgecheck.1", "bridgecheck-manifest.5"])
def test_the_man_pages_format_cleanly(page):
    assert (
        run(need_program("groff"), "-man", "-ww", "-z", "-Tutf8", TOOL / "data" / page).stderr == ""
    )


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("sy", ["symbols"]),
        ("verify --ma", ["--manifest", "--max-version"]),
        ("deps --pr", ["--preload", "--provided"]),
        ("verify -m exports --tier v", ["v1", "v2"]),
    ],
)
def test_completion(lab, typed, offered):
    lab.write("exports", "[v1]\na\n[v2]\nb\n")
    script = """. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _bridgecheck "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}" """
    done = lab.run(
        "-c", script, TOOL / "data/bridgecheck.bash", BRIDGECHECK, *typed.split(), tool="bash"
    )
    assert done.stdout.split() == offered

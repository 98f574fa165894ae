"""Files of each released format open whole. Each in data/ is of the release that it is named for.

Profiles are in tests/trial/test_upgrade.py, and baselines in tests/bridgecheck/test_baselines.py.
"""

import json
import platform
import re
import shutil
from pathlib import Path

import pytest
from support import bridges, host
from support.projects import Project, library, write

DATA = Path(__file__).with_name("data")


def findings(*words):
    done = host.run(host.BRIDGECHECK, "verify", "--json", *words, check=False)
    errors = [each for each in json.loads(done.stdout)["findings"] if each["severity"] == "error"]
    assert done.returncode == bool(errors)
    return {(each["code"], each["subject"]) for each in errors}


def functions(names):
    return "".join(f"void {name}(void) {{}}\n" for name in names)


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_a_manifest_keeps_every_line(release, tmp_path):
    manifest = DATA / f"manifest-{release}.txt"
    names = re.findall(r"^ixb_\w+", manifest.read_text(), re.MULTILINE)
    assert not findings("-m", manifest, library(tmp_path / "whole.so", functions(names)))
    assert findings("-m", manifest, library(tmp_path / "other.so", functions(["stranger"]))) == {
        ("unexpected-export", "stranger"),
        *(("missing-export", name) for name in names),
    }


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the stored snapshot is of x86-64")
def test_a_snapshot_keeps_its_libraries_versions_and_links(tmp_path):
    """Its libvendor.so gives value@V1, and needs libruntime.so.1, which is a link."""
    host.run("tar", "-xf", DATA / "snapshot-0.2.0.tar.gz", cwd=tmp_path)
    root = tmp_path / "snapshot"
    link = ["-nostdlib", root / "opt/vendor/lib/libvendor.so", "-Wl,-rpath,/opt/vendor/lib"]
    code = "int value(void), launch(void), other(void); int f(void) { return value() + %s; }"
    sound = library(tmp_path / "sound.so", code % "launch()", *link)
    assert "value@V1" in host.run("nm", "-D", sound).stdout
    assert not findings("--sysroot", root, sound)
    broken = library(tmp_path / "broken.so", code % "other()", *link)
    assert findings("--sysroot", root, broken) == {("undefined-symbol", "other")}


def test_a_table_that_says_pair_keeps_the_two_together(tmp_path):
    vendor = library(tmp_path / "libvendor.so", "int vendor_write(int value) { return value; }")
    body = f"""\
        include(BridgeSelect)
        add_library(ops SHARED)
        bridge_select(ops TABLE table.txt LANGUAGE C LIBRARIES "{vendor}")
        set(R_picks "${{ops_write}} ${{ops_read}} ${{ops_sum}}")
    """
    project = Project(tmp_path, body)
    table = Path(shutil.copy(DATA / "table-0.2.0.txt", project.source / "table.txt"))
    for source in re.findall(r"\w+/\w+\.c", table.read_text()):
        write(project.source / source, "")
    assert project.answer() == {"picks": "plain/write.c plain/read.c fast/sum.c"}


def test_a_build_record_is_read(tmp_path):
    names = re.findall(r"^ixb_\w+", (DATA / "manifest-0.2.0.txt").read_text(), re.MULTILINE)
    record = json.dumps((DATA / "build-record-0.2.0.txt").read_text())
    code = functions(set(names) - {"ixb_build_record"})
    code += f"const char *ixb_build_record(void) {{ return {record}; }}"
    prebuilt = library(tmp_path / "libixbridge.so", code)
    settings = [*bridges.QUICK_BARE, f"-DIXBRIDGE_PREBUILT={prebuilt}"]
    notes = bridges.configure(tmp_path / "build", *settings).report["prebuilt"]["notes"]
    assert "it was made with version 0.2.0" in notes[0]

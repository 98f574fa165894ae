"""What a baseline still excuses in the next release, and what it does not."""

import json
import shutil
from pathlib import Path

import pytest
from bridgecheck.extensions import PYTHON, module
from bridgecheck.lab import BESIDE, GIVES, NOTHING, TAKES
from bridgecheck.packing import pack
from support import elf_writer

RELEASED = Path(__file__).with_name("released_reports")


def record(lab, *words):
    lab.write("known.json", lab.run("verify", "--json", *words).stdout)


def gate(lab, *words):
    return lab.verify("--strict", "--baseline", "known.json", *words)


@pytest.mark.parametrize(
    ("old", "new", "soname", "known"),
    [
        ("libx.so.1.0.0", "libx.so.1.0.1", "libx.so.1", True),
        ("libx-0.188.so", "libx-0.190.so", "libx.so.1", True),
        ("one.so", "two.so", "libplugin.so", False),
    ],
)
def test_a_library_is_known_by_its_soname(lab, old, new, soname, known):
    file = lab.build(f"tree/{old}", TAKES, f"-Wl,-soname,{soname}")
    record(lab, "tree")
    file.rename(file.with_name(new))
    answer = gate(lab, "tree")
    assert (answer["ok"], not answer["gone"]) == (known, known)


@pytest.mark.parametrize(
    ("old", "later", "other"),
    [
        ("p-1.0-cuda.tar", "p-1.1rc2-cuda.tar", "p-1.0-cpu.tar"),
        ("p-1.0-cuda-12.tar", "p-1.0-5-gab12cd3-cuda-12.tar", "p-1.0-cuda-11.tar"),
        (
            "p-1+cu118-py3-none-any.whl",
            "p-2.dev3+cu118-py3-none-any.whl",
            "p-1+cpu-py3-none-any.whl",
        ),
        ("p-1-cuda126h1a2b3c4_0.conda", "p-2-cuda126hfeed123_7.conda", "p-1-cpu_h1a2b3c4_0.conda"),
        (
            "p_1-1.ivcore10_amd64.deb",
            "p_2-3~deb12u1.ivcore10_amd64.deb",
            "p_1-1.ivcore11_amd64.deb",
        ),
    ],
)
def test_a_package_is_known_by_its_variant(lab, old, later, other):
    elf_writer.write(lab / "tree/libx.so", imports=["lost"])
    record(lab, pack(lab, "tree", old))
    assert gate(lab, pack(lab, "tree", later))["ok"]
    assert not gate(lab, pack(lab, "tree", other))["ok"]


def test_a_tarballs_top_folder_may_name_its_release(lab):
    for release in "1.0", "1.1":
        elf_writer.write(
            lab / f"{release}/p-{release}/lib/libx.so", exports=["f"], imports=["lost"]
        )
        pack(lab, release, f"p-{release}.tar")
    record(lab, "p-1.0.tar")
    assert gate(lab, "p-1.1.tar")["ok"] and lab.ask("diff", "p-1.0.tar", "p-1.1.tar")["ok"]


def test_a_finding_with_more_evidence_is_new(lab):
    def abi3(*imports):
        return elf_writer.write(lab / "x.abi3.so", ["PyInit_x"], imports)

    record(lab, abi3("_PyA_First", "_PyB_Second"))
    assert gate(lab, abi3("_PyA_First"))["ok"]
    answer = gate(lab, abi3("_PyA_First", "_PyC_Third"))
    assert "module-init/stable-abi" in answer.kinds("warning")


def test_an_import_that_fails_for_another_reason_is_new(lab):
    def failing(reason):
        lab.write("pkg/__init__.py", f"raise ImportError({reason!r})")
        return *PYTHON, "--import", "pkg"

    module(lab, "ext", file="pkg/ext.so")
    record(lab, *failing("no card at 0x7f10 in /tmp/job1"))
    assert gate(lab, *failing("no card at 0x7e2a in /tmp/job2"))["ok"]
    gate(lab, *failing("cannot import name 'ops'")).only("import-failed/error")


def make_release(lab, version):
    """What released_reports/ was written of, as version 1.0, by `verify --json OPERAND`."""
    shutil.rmtree(lab / "tree", ignore_errors=True)
    needed = lab.build("away/libvendor.so", "int value;")
    own = lab.build(f"tree/lib/libown.so.1.{version}", TAKES, needed, "-Wl,-soname,libown.so.1")
    own.with_name("libown.so.1").symlink_to(own.name)
    lab.build("tree/lib/libuser.so", "int x;", own, BESIDE)
    elf_writer.write(lab / "tree/x.abi3.so", ["PyInit_x"], ["_PyA_First"])
    return pack(lab, "tree", f"p-{version}-cuda.tar")


@pytest.mark.parametrize("report", ["0.1.0-folder", "0.2.0-folder", "0.2.0-package"])
def test_a_report_of_an_earlier_release_still_serves(lab, report):
    text = (RELEASED / f"{report}.json").read_text()
    lab.write("known.json", text.replace("/LAB", str(lab.root)))
    package = make_release(lab, "1.1")
    checked = package if "package" in report else "tree"
    newer_check = ["--ignore", "module-init/stable-abi"] * report.startswith("0.1.0")
    answer = gate(lab, *newer_check, checked)
    assert answer["ok"] and answer["gone"] == [] and not lab.verify(checked)["ok"]
    if "package" in report:
        assert not gate(lab, pack(lab, "tree", "p-1.1-cpu.tar"))["ok"]
    elf_writer.write(lab / "tree/lib/libnew.so", needed=["libvendor.so"])
    pack(lab, "tree", package)
    assert gate(lab, checked).only("missing-library/absent")["file"].endswith("libnew.so")


def test_diff_takes_a_baseline_and_ignore(lab):
    def release(name, version, *exports):
        source = f"int {','.join(exports)};"
        file = lab.build(f"{name}/libx.so.1.{version}", source, "-Wl,-soname,libx.so.1")
        file.with_name("libx.so.1").symlink_to(file.name)

    def diff(*words):
        return lab.ask("diff", "--breaking", *words)

    release("old", 0, "a", "b", "c")
    release("new", 1, "a", "b[2]")
    release("worse", 2, "b[2]")
    report = diff("old", "new")
    assert report["breaking"] == 2 and diff("--ignore", "removed", "old", "new")["breaking"] == 1
    assert diff("--ignore", "removed", "--ignore", "changed/size", "old", "new")["ok"]
    diff("--ignore", "changed/sise", "old", "new").only("usage/arguments")
    for _ in "as it is", "without ids, as 0.2.0 wrote it":
        lab.write("known.json", json.dumps(report))
        assert lab.ask("diff", "--baseline", "known.json", "old", "new")["ok"]
        answer = diff("--baseline", "known.json", "old", "worse")
        assert [change["name"] for change in answer["removed"] if change["breaking"]] == ["a"]
        assert answer["breaking"] == 1
        for change in report["removed"] + report["changed"]:
            change.pop("id", None)
    lab.verify("--baseline", "known.json", "new").only("usage/path")


def test_a_harmless_change_in_the_baseline_is_new_once_it_breaks(lab):
    lab.build("old/libd.so", GIVES)
    lab.build("new/libpart.so", GIVES)
    lab.build("user.so", TAKES, "-Lold", "-ld", f"{BESIDE}/new")
    lab.build("new/libd.so", NOTHING, "-Lnew", "-lpart", BESIDE)
    report = lab.ask("diff", "old", "new")
    assert not lab.dlopen("user.so").returncode
    lab.write("known.json", json.dumps(report))
    assert lab.ask("diff", "--baseline", "known.json", "old", "new")["ok"]
    lab.build("new/libd.so", NOTHING)
    assert lab.dlopen("user.so").returncode
    for _ in "as it is", "without ids, as 0.2.0 wrote it":
        lab.write("known.json", json.dumps(report))
        assert lab.ask("diff", "--breaking", "--baseline", "known.json", "old", "new")["breaking"]
        report["moved"][0].pop("id", None)

"""What `verify` checks in a folder, and files that change while they are read."""

import os
import subprocess

import pytest
from bridgecheck.lab import BESIDE, GIVES, TAKES
from bridgecheck.packing import pack
from support import elf_writer
from support.host import BRIDGECHECK, run


@pytest.mark.parametrize("name", ["libbad.so.1", "ext.abi3.so"])
@pytest.mark.parametrize("content", [bytes(9000), b"<html>404</html>", None])
def test_a_broken_library(lab, name, content):
    elf_writer.write(lab / "tree/libgood.so")
    if content:
        lab.write(f"tree/{name}", content)
    else:
        (lab / f"tree/{name}").symlink_to("gone")
    finding = lab.verify("tree").only("bad-file/not-elf" if content else "bad-file/broken-link")
    assert finding["subject"] == name


def test_what_is_passed_over_is_counted(lab):
    good = lab.build("tree/libgood.so.1", GIVES)
    run("objcopy", "--only-keep-debug", good, lab / "tree/debug/libgood.so.1")
    lab.write("tree/libgood.so", "INPUT(libgood.so.1)")
    for name in "libgood.so.1-gdb.py", "ld.so.8", "README":
        lab.write(f"tree/{name}", "text")
    answer = lab.verify("--strict", "tree")
    assert answer["ok"] and answer["passed_over"] == 5
    assert "5 other files passed over" in lab.run("verify", "tree").stdout


def test_programs_are_checked_but_not_against_the_manifest(lab):
    lab.build("tree/libdep.so", GIVES)
    lab.build(
        "tree/tool",
        "int value(void); int main(void) { return value(); }",
        "-Ltree",
        "-ldep",
        BESIDE,
    )
    answer = lab.verify("-r", "value", "tree")
    assert answer["ok"] and len(answer["files"]) == 2
    (lab / "tree/libdep.so").unlink()
    assert lab.verify("tree").only("missing-library/absent")["file"] == "tree/tool"


def test_each_name_of_a_hard_link_has_its_own_origin(lab):
    lab.build("tree/a/libtop.so", TAKES, lab.build("tree/a/libdep.so", GIVES), BESIDE)
    for name in "a/libsame.so", "b/libtop.so":
        (lab / f"tree/{name}").hardlink_to(lab / "tree/a/libtop.so")
    assert not lab.judge("tree/b/libtop.so")["ok"]
    for words in ["tree"], ["tree/a", "tree/b/libtop.so"], [pack(lab, "tree", "p.tar")]:
        answer = lab.verify(*words)
        failed = [file["path"][-11:] for file in answer["files"] if not file["ok"]]
        assert failed == ["b/libtop.so"] and len(answer["files"]) == 3


def test_a_package_at_any_depth_is_named_as_unopened(lab):
    elf_writer.write(lab / "tree/libgood.so")
    lab.write("tree/a/b/p-1-py3-none-any.whl", "PK" * 999)
    for checked in "tree", pack(lab, "tree", "p.tar"):
        assert lab.verify(checked).only("skipped/package", "warning")["file"].endswith("any.whl")
        assert lab.verify("--strict", "--exclude", "*.whl", checked)["ok"]


def test_a_load_of_programs_alone_is_said_not_to_have_run(lab):
    lab.build("tree/tool", "int main(void) { return 0; }")
    lab.verify("--load", "tree").only("skipped/program", "warning")


def test_a_file_that_is_overwritten_while_it_is_read(lab):
    """The pipe fills, which holds the checker halfway through its listing."""
    file = elf_writer.write(lab / "lib.so", [f"symbol_{n}" for n in range(9000)])
    command = [BRIDGECHECK, "symbols", "--json", file]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        os.read(child.stdout.fileno(), 1)
        file.write_bytes(b"")
        errors = child.communicate(timeout=60)[1].decode()
    assert child.returncode == 2 and f"{file}: it changed" in errors

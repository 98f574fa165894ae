"""One tiny fixture for each rule by which the loader finds a library."""

import os
import re
import shutil

import pytest
from bridgecheck.lab import BESIDE, GIVES, NEW_TAGS, NOTHING, OLD_TAGS, TAKES
from support import elf_writer
from support.host import need, run

MIDDLE = "int value(void); int middle(void) { return value(); }"


def copies(lab, *folders):
    first = lab.build(f"{folders[0]}/libdep.so", GIVES)
    for folder in folders[1:]:
        shutil.copy(first, lab / f"{folder}/libdep.so")
    return f"-L{folders[0]}", "-ldep"


def chain(lab, top_tags, *middle_flags):
    lab.build("lib/libdep.so", GIVES)
    lab.build("lib/libmid.so", MIDDLE, "-Llib", "-ldep", *middle_flags)
    lab.build("user.so", NOTHING, "-Llib", "-lmid", "-Wl,-rpath,$ORIGIN/lib", top_tags)


@pytest.mark.parametrize(
    ("tags", "winner"),
    [(OLD_TAGS, ("own/libdep.so", "rpath")), (NEW_TAGS, ("env/libdep.so", "environment"))],
)
def test_the_environment_comes_between_rpath_and_runpath(lab, tags, winner):
    lab.build("user.so", TAKES, *copies(lab, "own", "env"), "-Wl,-rpath,${ORIGIN}/own", tags)
    lab.env["LD_LIBRARY_PATH"] = f"/nowhere;{lab / 'env'}"
    assert lab.judge()["ok"]
    assert lab.found("libdep.so") == winner
    assert lab.found("libdep.so", "--ignore-environment")[0] == "own/libdep.so"


def test_option_folders_come_before_the_environment(lab):
    lab.build("user.so", TAKES, *copies(lab, "given", "env"))
    lab.env["LD_LIBRARY_PATH"] = lab / "env"
    assert lab.found("libdep.so", "-L", "given") == ("given/libdep.so", "option")


def test_rpath_reaches_grandchildren(lab):
    chain(lab, OLD_TAGS)
    assert lab.judge()["ok"]


def test_runpath_does_not_and_the_child_is_blamed(lab):
    chain(lab, NEW_TAGS)
    finding = lab.judge().only("missing-library/runpath")
    assert finding["file"].endswith("libmid.so")
    assert "--disable-new-dtags" in finding["hint"]


def test_a_runpath_turns_inherited_rpaths_off(lab):
    chain(lab, OLD_TAGS, "-Wl,-rpath,/nowhere", NEW_TAGS)
    assert "turns off" in lab.judge().only("missing-library/runpath")["message"]


def test_breadth_first_order_lets_a_sibling_supply_by_soname(lab):
    lab.build("lib/libdep.so", GIVES)
    lab.build("lib/libmid.so", MIDDLE, "-Llib", "-ldep")
    lab.build("user.so", NOTHING, "-Llib", "-lmid", "-ldep", "-Wl,-rpath,$ORIGIN/lib", NEW_TAGS)
    assert lab.judge()["ok"]


def test_a_preload_is_reused_by_soname_under_any_file_name(lab):
    lab.build("user.so", TAKES, *copies(lab, "away"))
    (lab / "away/libdep.so").rename(lab / "away/renamed.so")
    assert not lab.judge()["ok"]
    assert lab.judge(preload=["away/renamed.so"])["ok"]
    assert lab.found("libdep.so", "--preload", "away/renamed.so") == ("away/renamed.so", "preload")
    lab.env["LD_PRELOAD"] = lab / "away/renamed.so"
    assert lab.verify("user.so")["ok"]
    assert not lab.verify("--ignore-environment", "user.so")["ok"]


def test_a_preload_cannot_lean_on_what_is_opened_after_it(lab):
    lab.build("early.so", TAKES)
    lab.build("user.so", GIVES)
    assert lab.judge(preload=["early.so"]).subjects("undefined-symbol") == ["value"]


def folders_tried(lab):
    """The folders in which the real loader looks for libdep.so, from its own trace."""
    lab.env["LD_DEBUG"] = "libs"
    trace = lab.dlopen("user.so").stderr
    del lab.env["LD_DEBUG"]
    return list(dict.fromkeys(re.findall(rf"trying file={lab.root}/(.*)/libdep\.so", trace)))


@pytest.mark.parametrize("entry", ["$LIB", "${PLATFORM}", "$LIBERAL", "plain"])
def test_tokens_and_hwcaps_folders_in_the_loaders_order(lab, entry):
    lab.build("user.so", TAKES, *copies(lab, "spare"), f"-Wl,-rpath,$ORIGIN/in/{entry}")
    tried = folders_tried(lab)
    assert tried
    for folder in [*tried, f"{tried[-1]}/glibc-hwcaps/unheard-of"]:
        shutil.copy(lab / "spare/libdep.so", lab / f"{folder}/libdep.so")
    for folder in tried:
        assert lab.found("libdep.so")[0] == f"{folder}/libdep.so"
        (lab / f"{folder}/libdep.so").unlink()
    assert not lab.judge()["ok"]


def test_nodeflib_voids_the_cache_and_the_default_folders(lab):
    lab.build("user.so", NOTHING, "-lm", "-Wl,-z,nodefaultlib")
    assert lab.judge().subjects("missing-library") == ["libm.so.6"]


def test_a_library_without_soname_is_needed_by_path(lab):
    library = lab.build("vendor/ext.so", GIVES, soname=False)
    lab.build("user.so", TAKES, library)
    assert lab.judge().only("absolute-needed/absolute", "warning")["subject"] == str(library)
    library.unlink()
    lab.judge().only("missing-library/absent")


def test_a_filter_brings_its_filtee(lab):
    lab.build("libreal.so", GIVES)
    lab.build("libdep.so", NOTHING, "-Wl,-F,libreal.so", BESIDE)
    lab.build("user.so", TAKES, "-ldep", BESIDE)
    assert lab.verify("user.so")["ok"] and lab.dlopen("user.so").returncode == 0
    (lab / "libreal.so").unlink()
    assert lab.judge().subjects("missing-library") == ["libreal.so"]


@pytest.mark.parametrize("machine", [elf_writer.I386, elf_writer.PPC64, elf_writer.UNHEARD_OF])
def test_foreign_files_are_passed_over(lab, machine):
    lab.build("user.so", TAKES, *copies(lab, "b"), "-Wl,-rpath,$ORIGIN/a:$ORIGIN/b")
    elf_writer.write(lab / "a/libdep.so", exports=["value"], machine=machine)
    assert lab.judge()["ok"]
    (lab / "b/libdep.so").unlink()
    assert "a/libdep.so" in lab.judge().only("missing-library/wrong-arch")["message"]


def test_a_bad_file_is_not_passed_over(lab):
    lab.build("user.so", TAKES, *copies(lab, "b"), "-Wl,-rpath,$ORIGIN/a:$ORIGIN/b")
    lab.write("a/libdep.so", b"")
    lab.judge().only("bad-file/empty")


def test_a_link_loop_ends_the_search_of_that_list(lab):
    lab.build("user.so", TAKES, *copies(lab, "b"), "-Wl,-rpath,$ORIGIN/a:$ORIGIN/b")
    (lab / "a/libdep.so").symlink_to("libdep.so")
    assert "loop" in lab.judge().only("missing-library/symlink")["message"]


def test_origin_is_the_folder_of_the_link(lab):
    (lab / "site/user.so").symlink_to(lab.pair())
    assert "$ORIGIN" in lab.judge("site/user.so").only("missing-library/symlink")["message"]


def test_a_dangling_link(lab):
    lab.pair()
    (lab / "libdep.so").unlink()
    (lab / "libdep.so").symlink_to("gone.so")
    assert "gone.so" in lab.judge().only("missing-library/symlink")["message"]


def test_a_missing_soname_link(lab):
    lab.pair()
    (lab / "libdep.so").rename(lab / "libdep.so.1.2")
    assert "ldconfig" in lab.judge().only("missing-library/symlink")["hint"]


def test_another_release_is_named(lab):
    lab.pair()
    (lab / "libdep.so").unlink()
    lab.build("libdep.so.2", GIVES)
    assert "libdep.so.2" in lab.judge().only("missing-library/absent")["message"]


def test_a_neighbour_without_a_run_path(lab):
    lab.build("user.so", TAKES, *copies(lab, "."))
    assert "$ORIGIN" in lab.judge().only("missing-library/runpath")["hint"]


def test_one_missing_library_is_one_finding(lab):
    names = [f"f{n}" for n in range(500)]
    elf_writer.write(lab / "libmid.so", imports=names, needed=["libgone.so"])
    elf_writer.write(
        lab / "user.so", imports=names, needed=["libgone.so", "libmid.so"], rpath="$ORIGIN"
    )
    finding = lab.verify("user.so").only("missing-library/absent")
    assert sorted(finding["symbols"]) == sorted(names)
    assert f"{lab.root} (rpath)" in finding["searched"]


def test_a_program_is_resolved_from_its_real_folder(lab):
    lab.build("libdep.so", "int counter = 1;")
    source = "extern int counter; int main(void) { return counter - 1; }"
    (lab / "bin/link").symlink_to(lab.build("program", source, "-ldep", BESIDE))
    assert lab.verify("bin/link")["ok"] and lab.run(tool=lab / "bin/link").returncode == 0
    lab.build("libdep.so", NOTHING)
    assert lab.verify("bin/link").subjects("undefined-symbol") == ["counter"]
    assert lab.run(tool=lab / "bin/link").returncode != 0


@pytest.mark.parametrize("cache_format", ["new", "compat", "old"])
def test_the_cache_of_a_sysroot(lab, cache_format):
    ldconfig = shutil.which("ldconfig", path="/sbin:/usr/sbin")
    need(ldconfig, "ldconfig")
    lab.build("user.so", TAKES, *copies(lab, "root/opt/lib"))
    lab.write("root/etc/ld.so.conf", "/opt/lib\n")
    assert not lab.verify("--sysroot", "root", "user.so")["ok"]
    run(ldconfig, "-r", lab / "root", "-c", cache_format, "-i")
    assert lab.found("libdep.so", "--sysroot", "root") == ("root/opt/lib/libdep.so", "cache")


def test_the_cache_prefers_a_supported_hwcaps_entry(lab):
    lab.build("user.so", TAKES, *copies(lab, "spare"), "-Wl,-rpath,$ORIGIN/in")
    levels = [os.path.relpath(folder, "in") for folder in folders_tried(lab) if "hwcaps" in folder]
    if not levels:
        pytest.skip("this loader has no glibc-hwcaps folders")
    for folder in (".", "glibc-hwcaps/unheard-of", *levels):
        shutil.copy(lab / "spare/libdep.so", lab / f"root/opt/{folder}/libdep.so")
    lab.write("root/etc/ld.so.conf", "/opt\n")
    run("/sbin/ldconfig", "-r", lab / "root", "-i")
    assert lab.found("libdep.so", "--sysroot", "root") == (
        f"root/opt/{levels[0]}/libdep.so",
        "cache",
    )

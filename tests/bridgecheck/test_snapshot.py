"""snapshot, against the host that it was taken of, the loader, the kernel and the linkers."""

import os
import shutil

import pytest
from bridgecheck.extensions import module
from bridgecheck.lab import BESIDE, GIVES, NOTHING, TAKES
from bridgecheck.snapshots import as_on_host
from support import elf_writer
from support.host import OLD_PYTHON, need_program, run

VENDOR = """
const char table[] = "vendor-data-0123456789";
__thread int slot;
int value(void) { return 0x5eb1ce77; }
"""


def take(lab, *words):
    assert lab.ask("snapshot", "-o", "snap", *words)["ok"]
    return lambda name: lab.root / f"snap{lab / name}"


@pytest.fixture
def vendor(lab):
    lab.write("versions.map", "V1 { global: *; }; V2 {} V1;")
    return lab.build("sdk/libdep.so", VENDOR, "-Wl,--version-script=versions.map")


def test_a_skeleton_has_the_symbols_and_none_of_the_code_or_data(lab, vendor):
    inside = take(lab, "sdk")
    for secret in (b"vendor-data", (0x5EB1CE77).to_bytes(4, "little")):
        assert secret in vendor.read_bytes() and secret not in inside(vendor).read_bytes()
    real, kept = (run("nm", "-DS", path).stdout.splitlines() for path in (vendor, inside(vendor)))
    assert [line.replace(" R ", " B ") for line in real] == kept
    for command in (["symbols"], ["requires"], ["probe", "-s", "value", "-s", "valeu"]):
        there = as_on_host(lab.ask(*command, inside("sdk")), lab / "snap")
        assert there == lab.ask(*command, lab / "sdk")
    assert lab.ask("diff", "sdk", inside("sdk"))["ok"]


@pytest.mark.parametrize("linker", ["ld.bfd", "ld.lld", "mold"])
def test_what_is_linked_against_a_skeleton_loads_with_the_real_file(lab, vendor, linker):
    (lab / "tools/ld").symlink_to(need_program(linker))
    source = TAKES + "extern __thread int slot; int get(void) { return slot; }"
    flags = ["-Btools", "-Wl,-z,defs,--fatal-warnings,-rpath,$ORIGIN/sdk"]
    lab.build("user.so", source, take(lab, "sdk")(vendor), *flags)
    assert lab.judge()["ok"] and "value@V1" in run("nm", "-D", lab / "user.so").stdout


def test_a_skeleton_never_passes_for_the_real_file(lab, vendor):
    program = lab.build("sdk/program", "int main(void) { return 0; }")
    inside = take(lab, "sdk")
    shutil.copy(inside(vendor), lab / "libdep.so")
    lab.build("user.so", TAKES, "-ldep", BESIDE)
    assert lab.dlopen("user.so").returncode == 1
    for words in (["user.so"], ["libdep.so"], ["--sysroot", "snap", "user.so"], [inside(vendor)]):
        assert lab.verify(*words).only("bad-file/skeleton")["subject"] == "libdep.so"
    shutil.copy(inside(vendor), lab / "tree/usr/lib/libdep.so")
    run("tar", "-cf", "p.tar", "-C", "tree", "usr", cwd=lab.root)
    lab.verify("--sysroot", "snap", "p.tar").only("bad-file/skeleton")
    inside(program).chmod(0o755)
    with pytest.raises(OSError, match="Exec format error"):
        run(inside(program))


def test_a_new_file_is_judged_by_the_hosts_variables_and_not_by_ours(lab, vendor):
    lab.env["LD_LIBRARY_PATH"] = lab / "sdk"
    take(lab, "sdk")
    lab.build("newer/libdep.so", GIVES + "int extra(void) { return 0; }")
    lab.env["LD_LIBRARY_PATH"] = lab / "newer"
    lab.build("good.so", TAKES, "-Lnewer", "-ldep", "-lm")
    lab.build("bad.so", TAKES.replace("value", "extra"), "-Lnewer", "-ldep")
    answer = lab.verify("--sysroot", "snap", "good.so")
    assert answer["ok"] and "noexec" in answer.only("skipped/snapshot", "note")["message"]
    lab.verify("--sysroot", "snap", "bad.so").only("undefined-symbol/absent")
    assert lab.verify("bad.so")["ok"]


def test_a_copy_that_was_left_out_is_not_passed_over_for_a_later_one(lab, vendor):
    lab.build("first/libdep.so", NOTHING)
    lab.env["LD_LIBRARY_PATH"] = f"{lab / 'first'}:{lab / 'sdk'}"
    inside = take(lab, "sdk")
    lab.build("user.so", TAKES, vendor)
    assert not lab.judge()["ok"]
    lab.verify("--sysroot", "snap", "user.so").only("bad-file/left-out")
    assert lab.verify("--sysroot", "snap", "--provided", "libdep.so", "user.so")["ok"]
    lab.ask("symbols", inside(".")).only("skipped/left-out", "warning")


def test_findings_that_rest_on_more_than_symbols_are_kept(lab):
    calls_out = """char *getenv(const char *); static void *pick(void) { return getenv("X"); }
        int value(void) __attribute__((ifunc("pick")));"""
    lab.build("libpicks.so", calls_out)
    lab.build("libtakes.so", TAKES + "int same(void) { return 1; } int other(void) { return 1; }")
    for name in ("same", "other"):
        body = f"int {name}(void) {{ return {1 + (name == 'other')}; }}"
        lab.build(f"lib{name}.so", body + f"int call_{name}(void) {{ return {name}(); }}")
    lab.build("libhides.so", '__attribute__((visibility("hidden"))) int kept(void) { return 0; }')
    lab.build("libcut.so", NOTHING)
    (lab / "open").mkdir()
    (lab / "open").chmod(0o777)
    source = "int kept(void); __thread char big[9000]; int go(void) { return kept() + *big; }"
    links = [f"-l{name}" for name in ("picks", "takes", "same", "other", "hides")]
    flags = ["-ftls-model=initial-exec", "-Wl,-z,execstack", BESIDE, f"-Wl,-rpath,{lab / 'open'}"]
    lab.build("user.so", source, *links, *flags)
    answer = lab.verify_through_snapshot("user.so")
    assert {*answer.kinds(), *answer.kinds("warning")} >= {
        "load-failed/ifunc",
        "undefined-symbol/hidden",
        "static-tls/too-large",
        "unsafe-rpath/writable",
        "interposed-symbol/own",
    }
    lab.build("user.so", NOTHING, "-lcut", BESIDE)
    lab.write("libcut.so", (lab / "libcut.so").read_bytes()[:900])
    lab.verify_through_snapshot("user.so").only("bad-file/truncated")


@pytest.mark.parametrize("machine", [elf_writer.S390X, elf_writer.I386, elf_writer.PPC])
def test_a_sysroot_of_any_class_and_byte_order(lab, machine):
    elf_writer.write(lab / "root/opt/libdep.so.1.0", exports=["value"], machine=machine)
    (lab / "root/lib/libdep.so").symlink_to("/opt/libdep.so.1.0")
    user = elf_writer.write(
        lab / "root/opt/user.so", imports=["value", "lost"], needed=["libdep.so"], machine=machine
    )
    take(lab, "--sysroot", "root", user)
    here = as_on_host(lab.verify("--sysroot", "root", "/opt/user.so"), lab / "root")
    assert as_on_host(lab.verify("--sysroot", "snap", "/opt/user.so"), lab / "snap") == here
    assert [finding["subject"] for finding in here["findings"]] == ["lost"]
    assert os.readlink(lab / "snap/lib/libdep.so") == "../opt/libdep.so.1.0"


def test_the_interpreter_and_its_torch_are_the_hosts(lab):
    torch = "site/torch"
    lab.build(f"{torch}/lib/libc10.so", GIVES)
    module(lab, "_C", f"-L{torch}/lib", "-lc10", "-Wl,-rpath,$ORIGIN/lib", file=f"{torch}/_C.so")
    lab.write(f"{torch}/__init__.py", "vendor_code = 1")
    module(lab, "ext", f"-L{torch}/lib", "-lc10", extra=TAKES, file="ext.so")
    lab.env["PYTHONPATH"] = lab / "site"
    assert lab.verify_through_snapshot("ext.so", "--python", OLD_PYTHON)["ok"]
    inside = take(lab, "--python", OLD_PYTHON, lab.build("libx.so", NOTHING))
    shutil.rmtree(lab / "site")
    answer = lab.verify("--sysroot", "snap", "--python", OLD_PYTHON, "ext.so")
    assert answer["ok"] and answer["files"][0]["torch"] == str(inside(torch))
    assert not run("grep", "-r", "vendor_code", lab / "snap", check=False).stdout
    shutil.rmtree(lab / "snap")
    take(lab, "libx.so")
    lab.verify("--sysroot", "snap", "--python", OLD_PYTHON, "ext.so").only("usage/path")


def test_what_the_snapshot_lacks_is_not_silently_taken_from_here(lab, vendor):
    program = lab.build("mine/host", "int main(void) { return 0; }")
    lab.write("sdk/x.pth", "import\tos; vendor_code()\n../more\n")
    inside = take(lab, "sdk", "sdk/x.pth")
    assert inside("sdk/x.pth").read_text() == "../more\n"
    words = ["--sysroot", "snap", vendor]
    lab.verify("--host", program, *words).only("usage/path")
    answer = lab.verify("--host", "mine/host", "-L", program.parent, *words)
    assert answer["ok"] and answer.subjects("assumed") == [str(program.parent)]


def test_the_hosts_processor_and_pages_count(lab):
    lab.build("user.so", NOTHING, "-Wl,-z,max-page-size=4096,-z,x86-64-v2")
    take(lab, lab.build("libx.so", NOTHING))
    record = (lab / "snap/.bridgecheck/host").read_text()
    lab.write("snap/.bridgecheck/host", f"page-size\t65536\nx86-level\t1\n{record}")
    assert lab.verify("--sysroot", "snap", "user.so").kinds() == [
        "load-failed/isa-level",
        "bad-file/misaligned",
    ]
    lab.write("snap/.bridgecheck/host", record[:-20])
    assert "incomplete" in lab.verify("--sysroot", "snap", "user.so").only("usage/path")["message"]


def test_a_wrong_call_writes_nothing(lab, vendor):
    lab.write("full/precious", "kept")
    lab.ask("snapshot", "-o", "full", vendor).only("usage/path")
    lab.ask("snapshot", vendor).only("usage/arguments")
    lab.ask("snapshot", "-o", "new", "absent.so").only("usage/path")
    lab.ask("snapshot", "-o", "new", "full").only("bad-file/empty")
    assert os.listdir(lab / "full") == ["precious"] and not (lab / "new").exists()

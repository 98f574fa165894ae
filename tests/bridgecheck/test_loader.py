"""Rarer reasons for which the real loader refuses a file, or dies on it."""

import os
import platform
import random

import pytest
from bridgecheck.lab import BESIDE, GIVES, NOTHING, TAKES, Answer
from support import elf_writer
from support.host import BRIDGECHECK, SANITIZED, need_program, run

x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")
INITIAL_EXEC = "-ftls-model=initial-exec"


def in_namespace(lab, script, *command):
    """Runs the command after the script, with mounts of its own."""
    own = ["-m"] if os.geteuid() == 0 else ["-rm"]
    if run("unshare", *own, "true", check=False).returncode:
        pytest.skip("needs the right to make a mount namespace")
    return lab.run(*own, "sh", "-c", script + ' && exec "$@"', "-", *command, tool="unshare")


def versioned_pair(lab, caller):
    lab.build("libdep.so", GIVES, f"-Wl,--version-script={lab.write('map', 'V1 { value; };')}")
    lab.build("user.so", caller, "-ldep", BESIDE)


def test_a_version_need_that_only_a_soname_matches(lab):
    versioned_pair(lab, TAKES)
    (lab / "libdep.so").rename(lab / "libdep-1a2b.so")
    for edit in ["--remove-needed", "libdep.so"], ["--add-needed", "libdep-1a2b.so"]:
        run(need_program("patchelf"), *edit, lab / "user.so")
    lab.judge().only("missing-version/not-linked")


def test_a_version_need_on_a_soname_that_holds_origin(lab):
    naming = "-Wl,-soname,$ORIGIN/libdep.so"
    lab.build("user.so", TAKES, lab.build("libdep.so", GIVES, naming))
    assert lab.judge()["ok"]
    script = f"-Wl,--version-script={lab.write('map', 'V1 { value; };')}"
    lab.build("user.so", TAKES, lab.build("libdep.so", GIVES, naming, script))
    assert "$ORIGIN" in lab.judge().only("missing-version/not-linked")["hint"]


def test_a_weak_reference_into_a_library_without_versions(lab):
    versioned_pair(lab, "__attribute__((weak)) " + TAKES)
    lab.build("libdep.so", GIVES, "-nostdlib")
    lab.judge().only("missing-version/unversioned")
    lab.build("libdep.so", NOTHING, "-nostdlib")
    assert lab.judge()["ok"]


def test_a_preload_by_bare_name_answers_to_no_need(lab):
    lab.build("libdep.so", GIVES, soname=False)
    lab.build("user.so", TAKES, "-ldep")
    assert lab.dlopen("libdep.so", "user.so").returncode
    lab.verify("--preload", "libdep.so", "user.so").only("missing-library/runpath")


@pytest.mark.parametrize(
    "text", ["#{0}\n", "{0} # why\n", "{1} #{0}", "# a long first comment, and then\n#x {0}\n"]
)
def test_comments_in_the_preload_file(lab, text):
    files = lab.build("libdep.so", GIVES), lab.build("libidle.so", NOTHING)
    lab.build("user.so", TAKES, "-nostdlib")
    lab.write("etc/ld.so.preload", text.format(*(f"./{file.name}" for file in files)))
    real = in_namespace(lab, "mount --bind etc /etc", lab.opener, "./user.so")
    # The checker itself would start with those libraries, so it reads the file from a sysroot.
    unbound = lab.verify("--sysroot", ".", "user.so").subjects("undefined-symbol")
    assert unbound == ["value"] * real.returncode


def test_a_noexec_mount(lab):
    lab.build("jit/libdep.so", GIVES)
    lab.build("user.so", TAKES, "-Ljit", "-ldep", "-Wl,-rpath,$ORIGIN/jit")
    mount = "mount --bind jit jit && mount -o remount,bind,noexec jit"
    assert "failed to map" in in_namespace(lab, mount, lab.opener, "./user.so").stderr
    verify = [BRIDGECHECK, "verify", "--json", "user.so"]
    finding = Answer(in_namespace(lab, mount, *verify)).only("load-failed/noexec")
    assert finding["subject"] == "libdep.so"
    assert Answer(in_namespace(lab, mount, *verify, "--ignore-environment"))["ok"]
    lab.pair()  # moved off that mount
    assert Answer(in_namespace(lab, mount, *verify))["ok"]


@x86_only
@pytest.mark.skipif(SANITIZED, reason="qemu cannot hold the sanitizer's shadow memory")
@pytest.mark.parametrize(("level", "errors"), [(2, []), (3, ["load-failed/isa-level"])])
def test_the_level_of_the_processor(lab, level, errors):
    lab.build("user.so", GIVES, f"-march=x86-64-v{level}", "-mneeded")

    def on_nehalem(*command):
        return lab.run("-cpu", "Nehalem", *command, tool=need_program("qemu-x86_64"))

    assert bool(on_nehalem(lab.opener, "./user.so").returncode) == bool(errors)
    assert Answer(on_nehalem(BRIDGECHECK, "verify", "--json", "user.so")).kinds() == errors


@x86_only
@pytest.mark.parametrize("links", [["-lm", "-ldep"], ["-ldep", "-lm"]])
def test_an_ifunc_of_libm_in_a_library_that_does_not_link_it(lab, links):
    lab.build("libdep.so", "double sin(double); double value(double x) { return sin(x); }")
    lab.build("user.so", NOTHING, *links, BESIDE)
    assert lab.judge().kinds() == ["load-failed/ifunc"] * (links[0] == "-lm")


@x86_only
@pytest.mark.parametrize(("test", "severity"), [('getenv("X")', "error"), ("0", "warning")])
def test_an_ifunc_is_fatal_if_its_resolver_needs_relocating(lab, test, severity):
    source = f"""char *getenv(const char *); static int one(void) {{ return 1; }}
        static void *pick(void) {{ return {test} ? 0 : one; }}
        int value(void) __attribute__((ifunc("pick")));"""
    lab.build("libpicks.so", source)
    lab.build("libdep.so", TAKES)
    lab.build("user.so", NOTHING, "-lpicks", "-ldep", BESIDE)
    assert "Relink" in lab.dlopen("user.so").stderr
    lab.judge().only("load-failed/ifunc", severity)


def block(name, size, alignment):
    return f"""static __thread char t[{size}] __attribute__((aligned({alignment})));
        char *{name}(void) {{ return t; }}"""


def test_static_tls_that_is_aligned_too_strictly(lab):
    lab.build("user.so", block("get", 8, 128), INITIAL_EXEC)
    lab.judge().only("static-tls/alignment")


@x86_only
def test_static_tls_to_the_byte(lab):
    """Blocks with padding and descriptors, and then the largest block that the loader takes."""
    for seed in range(4):
        generator, links = random.Random(seed), []
        for n in range(3):
            model = generator.choice([INITIAL_EXEC, "-mtls-dialect=gnu2"])
            source = block(f"get{n}", generator.randrange(8, 400), generator.choice([1, 16, 64]))
            links.append(lab.build(f"lib{n}.so", source, model))
        file = lab.build("user.so", block("get", 1, 1), INITIAL_EXEC, *links, BESIDE)
        size_field = lab.segment(file.name, 7) + 40

        def with_size(size, size_field=size_field):
            lab.patch("user.so", size_field, size.to_bytes(8, "little"))
            return lab.dlopen("user.so").returncode == 0

        fits = 0
        for step in (1 << bit for bit in range(11, -1, -1)):
            fits += step * with_size(fits + step)
        for size in fits, fits + 1:
            with_size(size)
            assert lab.judge()["ok"] == (size == fits)


def test_the_alignment_of_a_segment_before_glibc_2_35(lab):
    """tests/matrix/bridgecheck holds this against the real loaders."""
    lab.build("user.so", NOTHING, "-nostdlib")
    lab.patch("user.so", lab.segment("user.so", 1) + 48, (16).to_bytes(8, "little"))
    libc = elf_writer.write(lab / "root/lib64/libc.so.6").read_bytes()
    for minor, errors in (34, ["bad-file/misaligned"]), (35, []):
        lab.write("root/lib64/libc.so.6", libc + b"release version 2.%d.\n  " % minor)
        assert lab.verify("--sysroot", "root", "user.so").kinds() == errors


def test_address_sanitizer_must_come_first(lab):
    lab.build("user.so", "int f(int *p) { return *p; }", "-fsanitize=address")
    lab.env["ASAN_OPTIONS"] = None
    runtime = lab.judge().only("load-failed/sanitizer")["library"]
    lab.build("plain", "int main(void) {}", "user.so", BESIDE)
    lab.build("sanitized", "int main(void) {}", "-fsanitize=address", "user.so", BESIDE)
    for program, runs in ("plain", False), ("sanitized", True):
        assert (lab.run(tool=lab / program).returncode == 0) == runs
        assert lab.verify(program).kinds() == ["load-failed/sanitizer"] * (not runs)
    lab.env.update(LD_PRELOAD=runtime, ASAN_OPTIONS="detect_leaks=0")
    assert lab.judge()["ok"]


@x86_only
@pytest.mark.parametrize(
    ("main", "flags"),
    [
        ("extern int count; int main(void) { return count; }", []),
        (
            "int get(void); int main(void) { int (*volatile f)(void) = get; return f(); }",
            ["-fno-pie", "-no-pie"],
        ),
    ],
    ids=["variable", "function"],
)
def test_a_protected_symbol_that_a_program_pins(lab, main, flags):
    source = "int count; int get(void) { return count; }"
    lab.build("libdep.so", source)
    lab.build("program", main, *flags, "-ldep", BESIDE)
    lab.build("libdep.so", source, "-fvisibility=protected", "-mno-direct-extern-access")
    assert "INDIRECT_EXTERN_ACCESS" in lab.run(tool=lab / "program").stderr
    lab.verify("program").only("copy-relocation/protected")
    lab.build("libdep.so", source, "-fvisibility=protected")
    assert lab.run(tool=lab / "program").returncode == 0 and lab.verify("program")["ok"]

"""Other machines, classes and byte orders, and --sysroot."""

from pathlib import Path

import pytest
from bridgecheck.lab import BESIDE, GIVES, NOTHING, TAKES
from support import elf_writer as elf
from support.host import need_program, run

MACHINES = [elf.X86_64, elf.I386, elf.AARCH64, elf.PPC, elf.PPC64, elf.S390X, elf.UNHEARD_OF]


@pytest.mark.parametrize("style", ["gnu", "sysv"])
@pytest.mark.parametrize("machine", MACHINES, ids=lambda machine: str(machine.number))
def test_every_class_byte_order_and_hash_style(lab, machine, style):
    names = sorted(f"name{n}" for n in range(40))
    options = {"machine": machine, "style": style}
    library = elf.write(lab / "libdep.so", exports=names, **options)
    elf.write(
        lab / "user.so", imports=[*names, "lost"], needed=["libdep.so"], rpath="$ORIGIN", **options
    )
    assert run("readelf", "-D", "--syms", library).stdout.count(" name") == len(names)
    assert [s["name"] for s in lab.ask("symbols", library)["files"][0]["symbols"]] == names
    assert lab.verify("user.so").only("undefined-symbol/absent")["subject"] == "lost"


@pytest.mark.parametrize(
    "target", ["powerpc-linux-gnu", "powerpc64-linux-gnu", "armv7-linux-gnueabihf"]
)
def test_versions_and_relocations_from_a_real_linker(lab, target):
    need_program("ld.lld")
    flags = [f"--target={target}", "-nostdlib", "-fuse-ld=lld"]
    clang = need_program("clang")
    lab.write("map", "NEW { value; };")
    lab.build("libdep.so", GIVES, *flags, "-Wl,--version-script=map", compiler=clang)
    lab.build("user.so", TAKES, *flags, "-ldep", BESIDE, compiler=clang)
    assert lab.verify("--require", "use", "user.so")["ok"]
    lab.write("map", "OLD { value; };")
    lab.build("libdep.so", GIVES, *flags, "-Wl,--version-script=map", compiler=clang)
    assert lab.verify("user.so").only("missing-version/absent")["symbols"] == ["value"]


def test_a_cross_build_against_its_sysroot(lab):
    compiler = need_program("aarch64-linux-gnu-gcc")
    libc = Path(run(compiler, "-print-file-name=libc.so.6").stdout.strip()).resolve()
    source = (
        "#include <stdio.h>\n__thread char big[9000]; char *use(void) { puts(big); return big; }"
    )
    lab.build("user.so", source, compiler=compiler)
    answer = lab.verify("--sysroot", libc.parents[1], "--load", "user.so")
    assert answer["ok"] and answer["files"][0]["load"] == "skipped"
    lab.build("user.so", source, "-ftls-model=initial-exec", compiler=compiler)
    lab.verify("--sysroot", libc.parents[1], "user.so").only("static-tls/too-large")


@pytest.mark.parametrize("spelling", ["absolute", "climbing"])
def test_links_stay_inside_the_sysroot(lab, spelling):
    outside = lab.build("outside/libdep.so", GIVES, "-nostdlib")
    lab.build("root/app/user.so", TAKES, "-nostdlib", "-Loutside", "-ldep")
    link = lab / "root/usr/lib/libdep.so"
    link.symlink_to(outside if spelling == "absolute" else "../" * 30 + str(outside))
    assert link.exists()
    lab.verify("--sysroot", "root", "root/app/user.so").only("missing-library/symlink")
    outside.rename(lab / f"root{outside}")
    assert lab.verify("--sysroot", "root", "root/app/user.so")["ok"]
    assert lab.verify("--sysroot", "root/", "/app/user.so")["ok"]


def test_run_paths_stay_inside_the_sysroot(lab):
    lab.build("outside/libdep.so", GIVES, "-nostdlib")
    run_path = f"-Wl,-rpath,{lab / 'outside'}:$ORIGIN/../../outside"
    lab.build("root/app/user.so", TAKES, "-nostdlib", "-Loutside", "-ldep", run_path)
    assert lab.verify("root/app/user.so")["ok"]
    assert not lab.verify("--sysroot", "root", "root/app/user.so")["ok"]


def test_the_hosts_libraries_do_not_count(lab):
    lab.build("root/user.so", NOTHING, "-lm")
    assert "libm.so.6" in lab.verify("--sysroot", "root", "root/user.so").subjects(
        "missing-library"
    )

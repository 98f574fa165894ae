"""Cross-compiling to aarch64. Only qemu-user ever runs the target's code."""

import re
import shutil

import pytest
from support import bridges
from support.host import SOURCE, need_program, run
from support.projects import Build, Project, computes_right_values, library, said, write

TARGET_ROOT = "/usr/aarch64-linux-gnu"


@pytest.fixture
def gcc():
    return need_program("aarch64-linux-gnu-gcc")


@pytest.fixture
def qemu():
    return [need_program("qemu-aarch64"), "-L", TARGET_ROOT]


def toolchain(folder, gcc, more=""):
    text = f"""
        set(CMAKE_SYSTEM_NAME Linux)
        set(CMAKE_SYSTEM_PROCESSOR aarch64)
        set(CMAKE_C_COMPILER {gcc})
        set(CMAKE_CXX_COMPILER {need_program("aarch64-linux-gnu-g++")})
        set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
        {more}
    """
    return f"-DCMAKE_TOOLCHAIN_FILE={write(folder / 'aarch64.cmake', text)}"


def test_the_bridge_is_built_verified_and_installed(tmp_path, gcc, qemu):
    arguments = [toolchain(tmp_path, gcc), *bridges.UNOPTIMISED]
    build = bridges.configure(tmp_path / "build", *arguments)
    skipped = r"libixbridge\.so\S*: the load check was skipped, since this is a cross build"
    assert re.search(skipped, said(bridges.build(build.folder)))
    assert "AArch64" in run("readelf", "-h", build.library).stdout
    assert computes_right_values(*qemu, build.folder / "bin/moe_layer")
    installing = said(Build(SOURCE, build.folder).install(tmp_path / "prefix"))
    assert "Verifying" in installing and re.search(skipped, installing)

    reuse = f"-DIXBRIDGE_PREBUILT={tmp_path}/prefix"
    assert "is reused" in bridges.configure(tmp_path / "again", *arguments, reuse).output
    native = bridges.configure(tmp_path / "native", *bridges.BARE, reuse)
    assert "made with machine aarch64" in native.output


def test_probes_need_no_emulator(tmp_path, gcc, qemu):
    cxx = need_program("aarch64-linux-gnu-g++")
    code = "#include <string>\nvoid f(std::string s) { s.append(9, 'x'); }"
    vendor = library(tmp_path / "libv.so", code, language="c++", compiler=cxx)
    native = library(tmp_path / "libnative.so", "void f(int) {}", language="c++")
    body = f"""
        check_bridge_symbols(HEADERS string LIBRARIES {vendor}
                             SYMBOL R_there f "void(std::string)" SYMBOL R_other f "void(int)")
        check_bridge_symbols(LIBRARIES {native} SYMBOL R_native f "void(int)")
        check_bridge_variants(R_ran CODE "int main() {{ return (char)200 < 0; }}" RUN
                              VARIANT default VARIANT signed OPTIONS -fsigned-char)
    """
    project = Project(tmp_path, body, "CXX")
    results = project.answer(toolchain(tmp_path, gcc))
    assert [results[name] for name in ("there", "other", "native")] == ["TRUE", "FALSE", "FALSE"]
    assert results["ran"] == ""
    assert "CMAKE_CROSSCOMPILING_EMULATOR" in results["ran_default_REASON"]
    emulator = ";".join(map(str, qemu))
    assert project.answer(f"-DCMAKE_CROSSCOMPILING_EMULATOR={emulator}")["ran"] == "default"


def test_verify_looks_for_libraries_in_the_sysroot(tmp_path, gcc):
    sysroot = tmp_path / "sysroot"
    shutil.copytree(
        f"{TARGET_ROOT}/lib",
        sysroot / "lib",
        symlinks=True,
        ignore=lambda _, names: [
            name for name in names if not name.startswith(("libc.so.6", "ld-linux"))
        ],
    )
    vendor = library(tmp_path / "libv.so", "void f(void) {}", "-Wl,-soname,libv.so", compiler=gcc)
    body = f"""
        add_library(plugin MODULE plugin.c)
        target_link_libraries(plugin -L{tmp_path} v)
        bridge_verify(plugin LOAD IMPORT SYSROOT {sysroot})
    """
    project = Project(tmp_path, body)
    write(project.source / "plugin.c", "void f(void); void g(void) { f(); }\n")
    project.configure(toolchain(tmp_path, gcc))
    assert "libv.so" in said(project.build(check=False))
    shutil.copy(vendor, sysroot / "lib")
    assert re.findall(r"the (\w+) check was skipped", said(project.build())) == ["load", "import"]

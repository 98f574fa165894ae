"""The tarballs with a statically linked bridgecheck."""

import platform

import pytest
from support import host, packages, projects, roots


def unpacked_checker(machine, folder):
    packages.run_build("static", folder, "--arch", machine)
    name = f"bridgecheck-{packages.VERSION}-{machine}"
    host.run("tar", "-xf", folder / f"{name}.tar.gz", "-C", folder)
    return folder / name / "bin/bridgecheck"


@pytest.fixture(scope="module")
def native(tmp_path_factory):
    return unpacked_checker(platform.machine(), tmp_path_factory.mktemp("static"))


def test_the_bridge_builds_from_a_compiler_and_cmake(native, tmp_path):
    root = roots.fresh("compiler", tmp_path / "root")
    root.run("dpkg", "--purge", "--force-depends", "libelf1")
    assert not [name for name in root.files() if name.endswith(("gelf.h", "bin/pkg-config"))]
    checker = root.bring(native)
    source = root.bring(packages.unpacked_source(tmp_path))
    root.run("cmake", "-S", source, "-B", "/tmp/build", f"-DIXBRIDGE_BRIDGECHECK={checker}")
    assert "load passed" in root.run("cmake", "--build", "/tmp/build", "-j2").stdout
    root.run("cmake", "--install", "/tmp/build")
    assert "values right" in root.run("/tmp/build/bin/moe_layer").stdout


def test_the_aarch64_checker_judges_an_aarch64_library(tmp_path):
    compiler = host.need_program("aarch64-linux-gnu-gcc")
    architectures = host.run("dpkg", "--print-foreign-architectures").stdout
    checker = unpacked_checker("aarch64", tmp_path)
    assert host.run("dpkg", "--print-foreign-architectures").stdout == architectures
    assert "no dynamic section" in projects.dynamic_section(checker)
    library = projects.library(tmp_path / "libf.so", "int _ZN1n1fEi;", compiler=compiler)
    verify = [host.need_program("qemu-aarch64"), checker, "verify", library, "--require"]
    host.run(*verify, "n::f(int)")
    done = host.run(*verify, "n::f(long)", check=False)
    assert done.returncode == 1 and "n::f(int)" in done.stdout

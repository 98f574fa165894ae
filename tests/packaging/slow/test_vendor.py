"""The packages of a host with the CoreX 3.2.3 stand-in."""

import re

import pytest
from support import bridges, host, packages, projects


@pytest.fixture(params=packages.ROUTES)
def built(request, folders):
    return packages.find(folders(request.param, vendor=True), request.param[-3:])


def test_they_name_the_sdk_and_the_architecture(built):
    assert {"ixbridge-corex-3.2.3", "ixbridge-ivcore10"} <= set(built["runtime"].provides)
    assert f"{packages.VERSION}-1.corex3.2.3.ivcore10" in built["runtime"].path.name


def test_no_host_only_package_sorts_above_them(built):
    for package in built.values():
        assert packages.sorts_above(package.path.suffix[1:], package.version, "99.0-2")


def test_the_python_package_depends_on_a_torch_that_a_package_owns(built):
    """This host's torch is dpkg's, and so no rpm's."""
    is_deb = built["python"].path.suffix == ".deb"
    assert ("python3-torch" in built["python"].requires) == is_deb


def test_they_require_system_libraries_but_not_the_vendors(built):
    required = " ".join(name for package in built.values() for name in package.requires)
    assert not re.search("cuda|cuinfer|cublas|ixformer|mpi", required)
    assert "libstdc++" in " ".join(built["runtime"].requires)
    assert not re.search("python|torch", " ".join(built["tools"].requires))
    assert not any("_native" in name for name in built["python"].provides)


def test_they_hold_our_hardened_binaries_and_no_others(built, standin, tmp_path):
    for package in built.values():
        package.unpack(tmp_path)
    binaries = {path.name.split(".")[0]: path for path in packages.elf_files(tmp_path).values()}
    assert set(binaries) == {
        "libixbridge",
        "_native",
        "ix_moe_bridge",
        "ix_full_bridge",
        "ix_full_bridge_v2",
        "ixbridge-plan",
        "ixbridge-trial",
        "trial-worker",
        "bridgecheck",
    }
    for binary in binaries.values():
        packages.assert_hardened(binary)
    dynamic = projects.dynamic_section(binaries["libixbridge"])
    assert standin.library.name in dynamic and str(standin.openmpi) in dynamic


@pytest.mark.parametrize("kind", ["rpm", "deb"])
def test_linter_finds_no_error(kind, folders):
    assert packages.lint_errors(kind, folders(kind, vendor=True)) == []


def test_a_build_in_another_folder_is_identical(folders, standin, tmp_path):
    for package in packages.find(folders("cpack-deb", vendor=True), "deb").values():
        package.unpack(tmp_path / "first")
    # The checkout may hold the stand-in, whose paths would then be mapped with the source's.
    source = packages.unpacked_source(tmp_path / "another source")
    build = projects.Build(source, tmp_path / "build", checker=None)
    env = {**standin.env, **packages.hardening_flags()}
    build.configure(*standin.cmake_args, *packages.PLAIN, env=env)
    bridges.build(build.folder, env=env)
    build.install(tmp_path / "second/usr", "--strip")
    # An install writes its folder into the old-name modules, where cpack writes none.
    for module in (tmp_path / "second").rglob("ix_*.so"):
        script = source / "bridge/python/old_names/set_home.cmake"
        host.run(host.CMAKE, f"-Dfile={module}", "-Dfolder=", "-P", script)
    first = packages.binary_digests(tmp_path / "first")
    assert len(first) == 9 and first == packages.binary_digests(tmp_path / "second")

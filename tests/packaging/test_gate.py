"""No route makes a package from a broken bridge, whether the source or a late step broke it."""

import shutil

import pytest
from support import bridges, host, packages, projects

SUFFIXES = (".rpm", ".deb", ".gz")


def assert_refused(done, name, folder):
    assert done.returncode != 0
    findings = [line for line in (done.stdout + done.stderr).splitlines() if name in line]
    assert findings, done.stdout + done.stderr
    assert [path for path in folder.rglob("*") if path.suffix in SUFFIXES] == []


def cpack(build, generator, folder, **options):
    if generator == "RPM":
        host.need_program("rpmbuild")
    return host.run(
        "cpack", "-G", generator, "-B", folder, cwd=build.folder, check=False, **options
    )


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    """A build of a copy of the source. Each test says which strip it uses."""
    source = packages.unpacked_source(tmp_path_factory.mktemp("source"))
    result = projects.Build(source, tmp_path_factory.mktemp("build"))
    result.configure(*bridges.QUICK_BARE, "-DIXBRIDGE_TESTS=OFF", "-DCMAKE_INSTALL_PREFIX=/usr")
    bridges.build(result.folder)
    return result


@pytest.fixture(scope="module")
def working(build, tmp_path_factory):
    """A DESTDIR with a working install."""
    root = tmp_path_factory.mktemp("working")
    build.install("/usr", env={"DESTDIR": root})
    return root


@pytest.fixture
def without_export(build, working, tmp_path_factory):
    """Afterwards the build is put back from a copy with its times, which spares a rebuild."""
    kept = tmp_path_factory.mktemp("kept")
    header = build.source / "bridge/include/ixbridge.h"
    shutil.copy2(header, kept)
    shutil.copytree(build.folder, kept / "build", symlinks=True)
    whole = header.read_text()
    header.write_text(
        whole.replace("IXB_API IXB_MUST_USE ixb_status ixb_linear", "ixb_status ixb_linear")
    )
    yield build
    shutil.copy2(kept / header.name, header)
    build.folder.rename(kept / "broken")
    (kept / "build").rename(build.folder)


@pytest.fixture(params=packages.DAMAGES)
def damage(request, build, working, tmp_path):
    """Gives the build a damaging strip. Yields what the gate must name, and the environment."""
    strip, _ = packages.damaging_strip(tmp_path / "tools", request.param)
    build.configure(f"-DCMAKE_STRIP={strip}")
    yield packages.DAMAGES[request.param][1], {"DAMAGED_BUILD": build.folder}
    build.configure(f"-DCMAKE_STRIP={shutil.which('strip')}")


def test_install_and_cpack_name_a_removed_export(without_export, working, tmp_path):
    before = contents(working)
    assert_refused(without_export.build(check=False), "ixb_linear", tmp_path)
    done = without_export.install("/usr", env={"DESTDIR": working}, check=False)
    assert_refused(done, "ixb_linear", tmp_path)
    assert contents(working) == before
    for generator in ("RPM", "DEB", "TGZ"):
        assert_refused(cpack(without_export, generator, tmp_path), "ixb_linear", tmp_path)


@pytest.mark.long
@pytest.mark.parametrize("kind", ["rpm", "deb"])
def test_package_builders_name_a_removed_export(kind, without_export, tmp_path):
    ready = f"-DIXBRIDGE_BRIDGECHECK={host.BRIDGECHECK}"
    options = {"source": without_export.source, "env": packages.UNOPTIMISED, "check": False}
    assert_refused(packages.run_build(kind, tmp_path, ready, **options), "ixb_linear", tmp_path)


def test_install_and_cpack_see_what_strip_did(damage, build, working, tmp_path):
    name, env = damage
    before = contents(working)
    done = build.install("/usr", "--strip", env={**env, "DESTDIR": working}, check=False)
    assert_refused(done, name, tmp_path)
    assert contents(working) == before
    for generator in ("RPM", "DEB", "TGZ"):
        assert_refused(cpack(build, generator, tmp_path, env=env), name, tmp_path)


@pytest.mark.long
def test_rpmbuild_sees_what_strip_did_even_without_check(tmp_path):
    _, env = packages.damaging_strip(tmp_path / "tools", "export")
    packages.run_build("source", tmp_path / "source")
    top = tmp_path / "top"
    command = [host.need_program("rpmbuild"), "-ta", "--nodeps", "--nocheck", f"-D_topdir {top}"]
    env.update(packages.UNOPTIMISED)
    done = host.run(*command, *(tmp_path / "source").iterdir(), env=env, check=False)
    assert done.returncode != 0 and "ixb_linear" in done.stdout + done.stderr
    assert "Installing: " in done.stdout and not list(top.rglob("*.rpm"))


@pytest.mark.long
def test_dpkg_buildpackage_sees_what_strip_did_even_without_check(tmp_path):
    host.need_program("dh")
    _, env = packages.damaging_strip(tmp_path / "tools", "import")
    source = packages.unpacked_source(tmp_path / "source")
    shutil.copytree(source / "packaging/debian", source / "debian")
    env.update(packages.UNOPTIMISED, DEB_BUILD_OPTIONS="noopt nocheck")
    done = host.run("dpkg-buildpackage", "-b", "--no-sign", cwd=source, env=env, check=False)
    assert done.returncode != 0 and "pthread_onca" in done.stdout + done.stderr
    assert not list(tmp_path.rglob("*.deb"))


def verify_staged(build, roots, **options):
    script = build.folder / "packaging/verify-staged.cmake"
    return host.run(host.CMAKE, f"-DROOTS={roots}", "-P", script, check=False, **options)


@pytest.fixture
def staged(working, tmp_path):
    return shutil.copytree(working, tmp_path / "root", symlinks=True)


@pytest.mark.parametrize("place", ["build", "source", "root"])
def test_staged_gate_refuses_a_run_path_into(place, build, staged):
    assert verify_staged(build, staged).returncode == 0
    folder = {"build": build.folder, "source": build.source, "root": staged}[place]
    library = staged / "usr/lib" / packages.LIBRARY
    host.run(host.need_program("patchelf"), "--set-rpath", folder / "lib", library)
    done = verify_staged(build, staged)
    assert done.returncode != 0 and "is forbidden" in done.stdout + done.stderr


def test_staged_gate_ignores_the_environment(build, staged, tmp_path):
    extra = projects.library(tmp_path / "mine/libextra.so", "int extra;")
    library = staged / "usr/lib" / packages.LIBRARY
    host.run(host.need_program("patchelf"), "--add-needed", extra.name, library)
    done = verify_staged(build, staged, env={"LD_LIBRARY_PATH": extra.parent})
    assert done.returncode != 0 and extra.name in done.stdout + done.stderr


def test_staged_gate_fails_without_the_files(build, staged):
    (staged / "usr/lib/ixbridge/trial-worker.so").unlink()
    done = verify_staged(build, staged)
    assert done.returncode != 0 and "trial-worker.so" in done.stdout + done.stderr


@pytest.mark.parametrize("roots", ["", "{staged};", "{staged}/none", "{build}", "root"])
def test_staged_gate_copies_only_staging_folders(roots, build, staged, tmp_path):
    copier = projects.script(tmp_path / "tools/cp", 'touch "$0.ran"; exit 1\n')
    env = {"PATH": f"{copier.parent}:/usr/bin:/bin"}
    done = verify_staged(
        build, roots.format(staged=staged, build=build.folder), env=env, cwd=tmp_path
    )
    assert done.returncode != 0 and "ROOTS" in done.stderr
    assert not copier.with_suffix(".ran").exists()

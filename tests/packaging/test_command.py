"""packaging/build itself: its arguments and its source tarball."""

import re
import tarfile

import pytest
from support import bridges, host, packages, projects


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "name a kind"),
        (["snap"], "'snap' is not a kind"),
        (["rpm", "deb"], "name one kind"),
        (["rpm", "--with"], "--with needs a value"),
        (["rpm", "--with", "cuda"], "takes corex or torch"),
        (["deb", "--release", "1/2"], "--release takes"),
        (["static", "--with", "corex"], "are for rpm and deb"),
        (["deb", "--arch", "aarch64"], "are for static"),
        (["static", "--arch", "riscv64"], "takes x86_64 or aarch64"),
        (["static", "--sysroot", "nowhere"], "no folder 'nowhere'"),
        (["rpm", "-DCoreX_ROOT=/opt/corex"], "needs --with corex"),
        (["rpm", "--with", "torch", "-DPython3_EXECUTABLE=nopython"], "no interpreter 'nopython'"),
    ],
)
def test_wrong_calls_are_explained(arguments, message, tmp_path):
    done = host.run(host.SOURCE / "packaging/build", "-o", tmp_path, *arguments, check=False)
    assert done.returncode == 2 and message in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("kind", ["rpm", "deb"])
def test_options_reach_cmake_as_text(kind, tmp_path):
    value = 'it\'s  "$(echo x)" `y` %{name} 100% a\\b #c'
    done = packages.run_build(kind, tmp_path, f"-DIXBRIDGE_VENDOR_DEVICE={value}", check=False)
    assert done.returncode != 0
    assert f"IXBRIDGE_VENDOR_DEVICE is '{' '.join(value.split())}'" in projects.said(done)


@pytest.mark.parametrize(
    ("kind", "variant", "message"),
    [("rpm", "torch", "the module cannot be built"), ("deb", "corex", "CoreX was not found")],
)
def test_a_variant_that_the_host_cannot_build_is_refused(kind, variant, message, tmp_path):
    done = packages.run_build(kind, tmp_path, "--with", variant, *bridges.BARE, check=False)
    assert done.returncode != 0 and message in projects.said(done)


def test_an_unpacked_tarball_packs_to_the_same_bytes(tmp_path):
    source = packages.unpacked_source(tmp_path / "unpacked")
    projects.write(source / "out/CMakeCache.txt", "")
    projects.write(source / "tests/__pycache__/stale.pyc", "")
    packages.run_build("source", tmp_path / "first")
    packages.run_build("source", tmp_path / "second", source=source)
    (first,), (second,) = (tmp_path / "first").iterdir(), (tmp_path / "second").iterdir()
    assert first.read_bytes() == second.read_bytes()
    with tarfile.open(first) as tarball:
        assert sum(name.endswith(".spec") for name in tarball.getnames()) == 1  # For rpmbuild -t.


def test_the_package_files_name_the_version_of_the_project():
    spec = (host.SOURCE / "packaging/rpm/ixbridge.spec").read_text()
    changelog = (host.SOURCE / "packaging/debian/changelog").read_text()
    assert re.search(r"^Version: +(\S+)", spec, re.M)[1] == packages.VERSION
    assert changelog.startswith(f"ixbridge ({packages.VERSION}-")

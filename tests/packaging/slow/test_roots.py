"""Installs, uses, upgrades and removes the packages in a clean root."""

import platform
import re
import shutil

import pytest
from support import host, packages, projects, roots, standins

MANIFEST = "/usr/share/ixbridge/ixbridge.exports"
PROFILE = "/etc/ixbridge/trial-profile.txt"
# What the filesystem, cmake-filesystem and rpm packages own on an rpm host.
RPM_BASE_FOLDERS = [
    *(f"{lib}/{name}" for lib in ("lib", "lib64") for name in ("cmake", "pkgconfig")),
    "lib/rpm/macros.d",
    "share/bash-completion/completions",
]
DOWNSTREAM = """\
cmake_minimum_required(VERSION 3.16)
project(downstream C)
find_package(ixbridge CONFIG REQUIRED)
include(BridgeVerify)
add_executable(moe_layer moe_layer.c)
target_link_libraries(moe_layer PRIVATE ixbridge::bridge m)
bridge_verify(moe_layer)
"""
PYTHON = """\
import ix_full_bridge, ixbridge, torch
x = torch.randn(3, 16)
want = torch.nn.functional.silu(x[:, :8]) * x[:, 8:]
assert torch.allclose(ixbridge.silu_and_mul(x), want, atol=1e-5)
print(ixbridge.last_candidate())
"""
SYSTEM_SPEC = """\
Name: system
Version: 1
Release: 1
Summary: What dpkg has installed
License: none
Provides: /bin/sh /bin/bash /sbin/ldconfig /usr/bin/pkg-config /usr/bin/python3 rtld(GNU_HASH)
Provides: {provides}
%description
%files
"""


class Dpkg:
    left_by_removal = frozenset()

    def __init__(self, root):
        self.root = root
        self.cmake_args = []

    def install(self, built):
        files = [self.root.bring(package.path) for package in built]
        return self.root.run("dpkg", "--install", "--auto-deconfigure", *files)

    def remove(self, built):
        self.root.run("dpkg", "--purge", *(package.name for package in built))

    def verify(self, built):
        assert self.root.run("dpkg", "--verify", *(package.name for package in built)).stdout == ""


class Rpm:
    """`rpm --root` on a Debian root. It checks dependencies against the libraries there, without
    torch's, which no rpm provides on a vendor's host."""

    left_by_removal = frozenset({"/etc/ixbridge", PROFILE})

    def __init__(self, root):
        self.root = root
        self.cmake_args = ["-DCMAKE_PREFIX_PATH=/usr/lib64/cmake"]
        projects.write(root / "/etc/ld.so.conf.d/lib64.conf", "/usr/lib64\n")
        for folder in RPM_BASE_FOLDERS:
            (root / "usr" / folder).mkdir(parents=True, exist_ok=True)
        found = packages.elf_files(root / f"/usr/lib/{platform.machine()}-linux-gnu").values()
        names = "".join(f"{path}\n" for path in found if not re.search("torch|c10", path.name))
        provides = host.run("/usr/lib/rpm/elfdeps", "--provides", input=names).stdout.split()
        top = root / "/tmp/system"
        spec = projects.write(top / "system.spec", SYSTEM_SPEC.format(provides=" ".join(provides)))
        host.run("rpmbuild", "-bb", "--nodeps", f"-D_topdir {top}", spec)
        self._rpm("--install", *top.rglob("*.rpm"))

    def _rpm(self, *arguments):
        return host.run("rpm", "--root", self.root.folder, "--dbpath=/var/lib/rpm", *arguments)

    def install(self, built):
        return self._rpm("--upgrade", "--replacepkgs", *(package.path for package in built))

    def remove(self, built):
        self._rpm("--erase", *(package.name for package in built))

    def verify(self, built):
        self._rpm("--verify", *(package.name for package in built))


def package_manager(route, root):
    return Rpm(root) if route.endswith("rpm") else Dpkg(root)


def use_from_c(root, manager, *verify_options):
    library = next((root / "/usr").glob(f"lib*/**/{packages.LIBRARY}")).relative_to(root.folder)
    root.run("bridgecheck", "verify", "--load", "-m", MANIFEST, *verify_options, f"/{library}")
    root.bring(host.SOURCE / "examples/moe_layer.c", "/tmp/downstream")
    projects.write(root / "/tmp/downstream/CMakeLists.txt", DOWNSTREAM)
    root.run("cmake", "-S", "/tmp/downstream", "-B", "/tmp/build", *manager.cmake_args)
    root.run("cmake", "--build", "/tmp/build")
    assert re.search(r"(\d+) of \1 values right", root.run("/tmp/build/moe_layer").stdout)
    root.run("ixbridge-trial", "--install", "--op", "silu_and_mul", "--shape", "tokens=2")
    assert (root / PROFILE).exists()


def upgrade_and_remove(root, manager, newer, before):
    manager.install(newer)
    manager.verify(newer)
    assert (root / PROFILE).exists()
    root.run("/tmp/build/moe_layer")
    manager.remove(newer)
    assert root.files() == before | manager.left_by_removal


@pytest.mark.parametrize("route", packages.ROUTES)
def test_the_tools_work_alone(route, folders, tmp_path):
    root = roots.fresh("minimal", tmp_path / "root")
    assert not any("bin/python" in name for name in root.files())
    package_manager(route, root).install([packages.find(folders(route), route[-3:])["tools"]])
    root.run("bridgecheck", "verify", "/usr/bin/apt-get")
    demangled = root.run("bridgecheck", "symbols", "-e", "pkgcache::", "/usr/lib").stdout
    assert "pkgCache::" in demangled
    assert "CoreX" in root.run("bridgecheck", "doctor", check=False).stdout


@pytest.mark.parametrize("route", packages.ROUTES)
def test_bare_packages(route, folders, tmp_path):
    root = roots.fresh("compiler", tmp_path / "root")
    manager = package_manager(route, root)
    before = root.files()
    manager.install(packages.find(folders(route), route[-3:]).values())
    use_from_c(root, manager)
    newer = packages.find(folders(route, release="2"), route[-3:]).values()
    upgrade_and_remove(root, manager, newer, before)


@pytest.mark.parametrize("route", packages.ROUTES)
def test_vendor_packages(route, folders, standin, tmp_path):
    root = roots.fresh("torch", tmp_path / "root")
    root.bring(standin.prefix, standin.prefix.parent)
    manager = package_manager(route, root)
    root.run("python3", "-c", "import torch")  # So that its own bytecode is there already.
    before = root.files()
    manager.install(packages.find(folders(route), route[-3:]).values())
    built = packages.find(folders(route, vendor=True), route[-3:]).values()
    assert "will not load" not in projects.said(manager.install(built))
    assert root.run("python3", "-c", PYTHON).stdout.startswith("ixformer")
    use_from_c(root, manager, "--python", "/usr/bin/python3")
    upgrade_and_remove(root, manager, built, before)


@pytest.mark.parametrize("route", packages.ROUTES)
def test_an_install_beside_another_sdk_warns(route, folders, standin, tmp_path):
    root = roots.fresh("torch", tmp_path / "root")
    root.bring(standin.prefix, standin.prefix.parent)
    other = standins.corex3(change=["rms_norm"]).library
    shutil.copy(other, root / standin.library)
    built = packages.find(folders(route, vendor=True), route[-3:]).values()
    said = projects.said(package_manager(route, root).install(built))
    assert "will not load" in said and "rms_norm_forward" in said


@pytest.mark.parametrize("kind", ["rpm", "deb"])
@pytest.mark.parametrize("vendor", [False, True])
def test_an_upgrade_keeps_the_trial_and_the_profile(kind, vendor, first_release, folders, tmp_path):
    root = roots.fresh("torch" if vendor else "compiler", tmp_path / "root")
    if vendor:
        root.bring(standins.corex3().prefix, standins.corex3().prefix.parent)
        root.run("python3", "-c", "import torch")
    manager = package_manager(kind, root)
    before = root.files()
    manager.install(packages.find(first_release(kind, vendor), kind).values())
    trial = ["ixbridge-trial", "--op", "silu_and_mul", "--shape", "tokens=2", "--no-timing"]
    root.run(*trial, "--install")
    profile = (root / PROFILE).read_bytes()

    newer = packages.find(folders(kind, vendor=vendor), kind).values()
    assert "will not load" not in projects.said(manager.install(newer))
    manager.verify(newer)
    assert (root / PROFILE).read_bytes() == profile
    assert packages.VERSION in root.run("ixbridge-trial", "--version").stdout
    root.run(*trial, "--install")
    if vendor:
        assert root.run("python3", "-c", PYTHON).stdout.startswith("ixformer")
    manager.remove(newer)
    assert root.files() == before | manager.left_by_removal

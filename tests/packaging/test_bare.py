"""The packages of a host without SDK or torch, by every route."""

import json
import re
import shutil

import pytest
from support import bridges, host, manual, packages, projects, roots

BINARIES = {
    "runtime": {packages.LIBRARY, "ixbridge-trial", "trial-worker.so"},
    "development": set(),
    "tools": {"bridgecheck", "ixbridge-plan"},
}
# rpmbuild and dpkg-buildpackage each compile everything again.
ROUTES = [
    pytest.param(route, marks=[] if route.startswith("cpack") else pytest.mark.long)
    for route in packages.ROUTES
]


def hardened_build(source, folder):
    build = projects.Build(source, folder, checker=None)
    build.configure(*bridges.BARE, *packages.PLAIN, env=packages.hardening_flags())
    bridges.build(folder)
    return build


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    return hardened_build(host.SOURCE, tmp_path_factory.mktemp("build"))


@pytest.fixture(scope="module")
def folders(tmp_path_factory, build):
    """Gives the folder with a route's packages, and builds them when first asked."""
    base = tmp_path_factory.mktemp("packages")

    def folder_of(route):
        folder = base / route
        if not folder.exists() and route.startswith("cpack"):
            host.need_program("rpmbuild" if route.endswith("rpm") else "dpkg-shlibdeps")
            host.run("cpack", "-G", route[-3:].upper(), "-B", folder, cwd=build.folder)
        elif not folder.exists():
            packages.run_build(route, folder)
        return folder

    return folder_of


@pytest.fixture(params=ROUTES)
def built(request, folders):
    return packages.find(folders(request.param), request.param[-3:])


def test_each_package_holds_its_component(built, build, tmp_path):
    if "trial" in built:
        built.pop("trial").unpack(tmp_path / "runtime")
    assert set(built) == set(BINARIES)
    for role, package in built.items():
        unpacked = package.unpack(tmp_path / role)
        assert {path.name for path in packages.elf_files(unpacked).values()} == BINARIES[role]
        build.install(tmp_path / f"{role}-installed", "--component", role)
        names = {re.sub(r"\.gz$", "", name) for name in packages.file_names(unpacked)}
        assert packages.file_names(tmp_path / f"{role}-installed") <= names


@pytest.mark.long
def test_the_debian_library_package_holds_the_library_alone(folders, tmp_path):
    built = packages.find(folders("deb"), "deb")
    built["runtime"].unpack(tmp_path)
    shutil.rmtree(tmp_path / "usr/share/doc/libixbridge0")
    expected = {"libixbridge.so.0", packages.LIBRARY, "libixbridge0"}  # The last is lintian's.
    assert packages.file_names(tmp_path) == expected
    assert f"ixbridge-trial (>= {packages.VERSION}-1)" in built["runtime"].requires


@pytest.mark.long
def test_the_source_packages_are_whole(folders):
    listing = host.run("tar", "-tf", *folders("deb").glob("*.debian.tar.*")).stdout
    assert "debian/copyright" in listing.split()
    source = packages.Package(*folders("rpm").glob("*.src.rpm"))
    assert source.ask("--queryformat=[%{EXCLUSIVEARCH} ]") == ["x86_64 aarch64 "]


@pytest.mark.parametrize("route", [pytest.param("rpm", marks=pytest.mark.long), "cpack-rpm"])
def test_an_rpm_owns_no_folder_of_the_systems(route, folders):
    for package in packages.find(folders(route), "rpm").values():
        owned = [name for name in package.ask("--list") if ".build-id" not in name]
        assert [name for name in owned if not re.search("ixbridge|bridgecheck", name)] == []


@pytest.mark.parametrize("route", [pytest.param("rpm", marks=pytest.mark.long), "cpack-rpm"])
def test_the_profile_is_in_force_after_a_removal_and_a_reinstall(route, folders, tmp_path):
    if not roots.can_enter():
        pytest.skip("needs the right to chroot and to mount /proc")
    runtime = packages.find(folders(route), "rpm")["runtime"]
    binaries = packages.elf_files(runtime.unpack(tmp_path / "unpacked")).values()
    root = roots.tiny(tmp_path / "root", binaries)
    rpm = ["rpm", "--root", root.folder, "--dbpath=/var/lib/rpm", "--nodeps"]
    trial = ["ixbridge-trial", "--op=rms_norm", "--shape=tokens=2", "--no-timing"]
    profile = "/etc/ixbridge/trial-profile.txt"

    host.run(*rpm, "--install", runtime.path)
    root.run(*trial, "--install")
    written = (root / profile).read_bytes()
    host.run(*rpm, "--erase", runtime.name)
    assert not (root / "/usr/bin/ixbridge-trial").exists()
    host.run(*rpm, "--install", runtime.path)
    assert packages.file_names(root / "/etc/ixbridge") == {"trial-profile.txt"}
    assert (root / profile).read_bytes() == written
    report = json.loads(root.run(*trial, "--no-profile", "--json").stdout)
    assert report["profile_in_force"] == profile


def test_no_installed_file_is_outside_the_components(build, tmp_path):
    build.install(tmp_path / "all")
    for role in BINARIES:
        build.install(tmp_path / "parts", "--component", role)
    assert packages.file_names(tmp_path / "all") == packages.file_names(tmp_path / "parts")


def test_the_installed_manual_is_whole_and_its_links_work(build, tmp_path):
    build.install(tmp_path)
    manual.assert_installed_whole(tmp_path)


def test_the_packaged_manual_is_whole_and_its_links_work(built, tmp_path):
    manual.assert_installed_whole(built["tools"].unpack(tmp_path) / "usr")


def test_dependencies(built):
    tools = " ".join(built["tools"].requires)
    assert "libelf" in tools and "libstdc++" in tools
    assert not re.search("ixbridge|python|torch|cuda", tools)
    same_build = [name for name in built["development"].requires if "ixbridge" in name]
    assert len(same_build) == 2 and all(f"= {packages.VERSION}-1" in name for name in same_build)
    assert not any("corex" in name for name in built["runtime"].provides)


def test_packaged_binaries_are_hardened_and_verify(built, tmp_path):
    for package in built.values():
        package.unpack(tmp_path)
    for binary in packages.elf_files(tmp_path).values():
        packages.assert_hardened(binary)
        assert "PATH" not in projects.dynamic_section(binary)
    manifest = tmp_path / "usr/share/ixbridge/ixbridge.exports"
    library = next(tmp_path.rglob(packages.LIBRARY))
    host.run(
        tmp_path / "usr/bin/bridgecheck", "verify", "--strict", "--load", "-m", manifest, library
    )


@pytest.mark.long
@pytest.mark.parametrize("kind", ["rpm", "deb"])
def test_linter_finds_no_error(kind, folders):
    assert packages.lint_errors(kind, folders(kind)) == []


@pytest.mark.long
def test_symbols_file_lists_the_manifest(folders):
    runtime = packages.find(folders("deb"), "deb")["runtime"]
    symbols = host.run("dpkg-deb", "--info", runtime.path, "symbols").stdout
    manifest = (host.BUILD / "generated/ixbridge.exports").read_text()
    listed = re.findall(r"^ (ixb_\w+)@IXBRIDGE_\d", symbols, re.M)
    assert listed and sorted(listed) == sorted(re.findall(r"^ixb_\w+", manifest, re.M))


@pytest.mark.long
def test_every_route_shows_the_one_licence_field(folders, tmp_path):
    spec = (host.SOURCE / "packaging/rpm/ixbridge.spec").read_text()
    licence = re.search(r"^License: +(.*)$", spec, re.M)[1]
    for route in ("rpm", "cpack-rpm"):
        package = packages.find(folders(route), "rpm")["tools"]
        assert package.ask("--queryformat=%{LICENSE}") == [licence]
    packages.find(folders("deb"), "deb")["tools"].unpack(tmp_path)
    copyright_file = tmp_path / "usr/share/doc/ixbridge-tools/copyright"
    assert f"License: {licence}\n" in copyright_file.read_text()


def test_cpack_tarball_works_where_it_is_unpacked(folders, tmp_path):
    host.run("tar", "-xf", *folders("cpack-tgz").glob("*.tar.gz"), "-C", tmp_path)
    trial = next(tmp_path.glob("*/bin/ixbridge-trial"))
    done = host.run(trial, "--no-profile", "--no-timing", "--op", "rms_norm")
    assert "rms_norm" in done.stdout


@pytest.mark.long
def test_builds_in_different_folders_are_identical(build, tmp_path):
    source = packages.unpacked_source(tmp_path / "another, longer name")
    other = hardened_build(source, source / "inside")
    build.install(tmp_path / "first")
    other.install(tmp_path / "second")
    first = packages.binary_digests(tmp_path / "first")
    assert len(first) == sum(map(len, BINARIES.values())) and first == packages.binary_digests(
        tmp_path / "second"
    )
    assert b".debug_info" in (tmp_path / "first/bin/bridgecheck").read_bytes()

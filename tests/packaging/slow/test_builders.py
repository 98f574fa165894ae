"""More of rpmbuild and dpkg-buildpackage than CI has time for."""

import pytest
from support import host, packages, projects

# What Fedora's macros add to a build: debug packages, and link-time optimisation.
FEDORA = """\
%install %{?buildsubdir:%{debug_package}}\\
%%install\\
%{nil}
%debug_package %global __debug_package 1\\
%_debuginfo_template\\
%_debugsource_template\\
%{nil}
%_debugsource_packages 1
%_unique_debug_srcs 1
"""


def digests(folder, kind):
    return {path.name: packages.digest(path) for path in folder.glob(f"*.{kind}")}


@pytest.mark.parametrize("kind", ["rpm", "deb"])
def test_the_packages_of_two_builds_are_identical(kind, folders, tmp_path):
    packages.run_build(kind, tmp_path)
    first, second = digests(folders(kind), kind), digests(tmp_path, kind)
    # A source rpm holds the spec as it was expanded, with the scratch folder's name.
    binary = [name for name in first if not name.endswith(".src.rpm")]
    assert len(binary) >= 3 and [name for name in binary if first[name] != second[name]] == []


@pytest.mark.parametrize("kind", ["rpm", "deb"])
@pytest.mark.parametrize("damage", packages.DAMAGES)
def test_what_strip_did_leaves_no_package(kind, damage, tmp_path):
    _, env = packages.damaging_strip(tmp_path / "tools", damage)
    env.update(packages.UNOPTIMISED)
    done = packages.run_build(kind, tmp_path / "out", env=env, check=False)
    assert done.returncode != 0 and packages.DAMAGES[damage][1] in done.stdout + done.stderr
    assert not list((tmp_path / "out").iterdir())


def test_debug_packages_get_the_sources(tmp_path):
    host.need_program("eu-strip")
    projects.write(tmp_path / ".rpmmacros", FEDORA)
    flags = "-O2 -g -flto=auto -ffat-lto-objects"
    packages.run_build("rpm", tmp_path, env={"HOME": tmp_path, "CFLAGS": flags})
    sources = packages.Package(next(tmp_path.glob("ixbridge-debugsource-*.rpm")))
    assert any(name.endswith("/bridge/core/dispatch.c") for name in sources.ask("--list"))

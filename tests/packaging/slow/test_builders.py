"""More of rpmbuild and dpkg-buildpackage than CI has time for."""

import os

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


# How distributions with Python 2 byte-compile: by a macro of its own, or else by a fixed line.
PYTHON_2 = """\
%__python {python}
%__brp_python_bytecompile {python} %{{buildroot}}
%__os_install_post %{{?__brp_compress}}; %{{?__brp_python_bytecompile}}\\
%{{__python}} %{{buildroot}}\\
%{{nil}}
"""


def test_the_spec_needs_neither_bash_nor_the_distributions_python(tmp_path):
    python = projects.script(tmp_path / "python2", "echo SyntaxError; exit 1\n")
    macros = f"%_buildshell {host.need_program('dash')}\n" + PYTHON_2.format(python=python)
    projects.write(tmp_path / ".rpmmacros", macros)
    packages.run_build("rpm", tmp_path, env={"HOME": tmp_path, **packages.UNOPTIMISED})
    assert set(packages.find(tmp_path, "rpm")) == {"runtime", "development", "tools"}


def test_a_vendor_build_by_rpm_4_20(standin, tmp_path):
    """That release gave each package a build folder of its own, and runs its scripts with sh."""
    rpm = host.run(host.SOURCE / "tools/conda-env", "rpm-new", "rpm-tools>=4.20").stdout.strip()
    projects.script(tmp_path / "bin/rpmbuild", f'exec "{rpm}/bin/rpmbuild" "$@"\n')
    env = {**standin.env, "PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
    packages.run_build("rpm", tmp_path, "--with", "corex", *standin.cmake_args, env=env)
    runtime = packages.find(tmp_path, "rpm")["runtime"]
    assert runtime.version == f"1:{packages.VERSION}-1.corex3.2.3.ivcore10"
    assert "ixbridge-ivcore10" in runtime.provides

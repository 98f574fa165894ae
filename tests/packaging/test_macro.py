"""What another project's spec file or cpack gets: %bridge_verify, and the filter."""

import re

import pytest
from support import host, packages, projects
from support.manual import blocks

SPEC = """\
Name: tiny
Version: 1
Release: 1
Summary: A library of one function
License: none
{preamble}
%description
%install
mkdir -p %{{buildroot}}%{{_libdir}}
cp {library} %{{buildroot}}%{{_libdir}}/libtiny.so.1
cd {folder}
{calls}
cd /
{after}
%files
%{{_libdir}}/libtiny.so.1
"""


def documented_call():
    page = (host.SOURCE / "docs/packaging.md").read_text(encoding="utf-8")
    return re.search(r"^%bridge_verify .*$", page, re.M)[0]


@pytest.fixture
def rpmbuild(tmp_path):
    def run(*options, code="int tiny(void) { return 1; }", flags=(), calls="", env=None, **parts):
        library = projects.library(tmp_path / "libtiny.so.1", code, *flags)
        projects.write(tmp_path / "exports.txt", "tiny\n")
        calls = calls or documented_call()
        parts = {"preamble": "", "after": "", **parts}
        text = SPEC.format(library=library, folder=tmp_path, calls=calls, **parts)
        done = host.run(
            host.need_program("rpmbuild"),
            f"--load={host.SOURCE}/packaging/rpm/macros.ixbridge",
            f"--define=__bridgecheck {host.BRIDGECHECK}",
            f"--define=_topdir {tmp_path}/top",
            *("-bb", "--nodeps", *options, projects.write(tmp_path / "tiny.spec", text)),
            env={"HOME": tmp_path, **(env or {})},
            check=False,
        )
        assert (done.returncode == 0) == bool(list(tmp_path.rglob("*.rpm")))
        said = [line for line in (done.stdout + done.stderr).splitlines() if line[:1] != "+"]
        return done.returncode == 0, "\n".join(said)

    return run


def test_a_sound_library_is_packaged(rpmbuild):
    packaged, said = rpmbuild()
    assert packaged and "ok: " in said


def test_a_missing_export_is_named(rpmbuild):
    packaged, said = rpmbuild("--nocheck", code="int other(void) { return 1; }")
    assert not packaged and "missing-export" in said


def test_it_runs_after_strip(rpmbuild, tmp_path):
    strip = projects.script(tmp_path / "strip", 'for file; do :; done; truncate -s 999 "$file"\n')
    packaged, said = rpmbuild("-D__brp_strip_comment_note %{nil}", f"-D__strip {strip}")
    assert not packaged and "truncated" in said


@pytest.mark.parametrize("folder", ["top/BUILD/lib", "sdk/stubs"])
def test_a_bad_run_path_is_refused(folder, rpmbuild, tmp_path):
    packaged, said = rpmbuild(flags=[f"-Wl,-rpath,{tmp_path / folder}"])
    assert not packaged and "unsafe-rpath" in said


def test_the_environment_does_not_help(rpmbuild, tmp_path):
    vendor = projects.library(tmp_path / "vendor/libvendor.so", "int vendor(void) { return 1; }")
    code = "int vendor(void); int tiny(void) { return vendor(); }"
    flags = [f"-L{vendor.parent}", "-lvendor"]
    packaged, said = rpmbuild(code=code, flags=flags, env={"LD_LIBRARY_PATH": vendor.parent})
    assert not packaged and "missing-library" in said


def test_a_library_of_the_build_root_is_found_at_its_final_path(rpmbuild, tmp_path):
    own = projects.library(tmp_path / "own/libown.so", "int own(void) { return 1; }")
    code = "int own(void); int tiny(void) { return own(); }"
    flags = [f"-L{own.parent}", "-lown", "-Wl,-rpath,/opt/tiny"]
    unpackaged = "%global _unpackaged_files_terminate_build 0"
    for how, expected in ("ln -s", False), ("cp", True):
        after = f"mkdir -p %{{buildroot}}/opt/tiny; {how} $built %{{buildroot}}/opt/tiny"
        after = f"built=%{{_builddir}}/libown.so; cp {own} $built; {after}"
        assert rpmbuild(code=code, flags=flags, after=after, preamble=unpackaged)[0] == expected


@pytest.mark.parametrize("failing", [0, 1])
def test_every_call_counts_and_its_words_stay_text(failing, rpmbuild):
    entries = ["tiny", "tiny"]
    entries[failing] = '''"it's::gone(int, char*)"'''
    calls = [f"%bridge_verify -r {entry} %{{buildroot}}%{{_libdir}}/*.so.1" for entry in entries]
    packaged, said = rpmbuild(calls="\n".join(calls))
    assert not packaged and "it's::gone(int, char*)" in said


def test_another_failure_is_not_hidden(rpmbuild):
    packaged, _ = rpmbuild(after="false")
    assert not packaged


NEEDED = ["libcudart.so.10.2", "libtorch_cpu.so", "libcudaish.so.1", "libmine.so.2"]


def linked_to_all(folder):
    libraries = [projects.library(folder / name, "", f"-Wl,-soname,{name}") for name in NEEDED]
    return ["-Wl,--no-as-needed", *map(str, libraries)]


def required(folder):
    [package] = folder.rglob("tiny-*.rpm")
    text = " ".join(packages.Package(package).requires)
    return [name for name in NEEDED if name in text]


def test_the_rpm_filter_adds_to_the_specs_own(rpmbuild, tmp_path):
    [macro] = [block for block in blocks("docs/packaging.md", "spec") if "filter" in block]
    preamble = "%global __requires_exclude ^libmine\n" + macro
    assert rpmbuild(flags=linked_to_all(tmp_path), calls=":", preamble=preamble)[0]
    assert required(tmp_path) == ["libcudaish.so.1"]


def test_the_cpack_filter_leaves_what_a_package_provides(tmp_path):
    host.need_program("rpmbuild")
    body = f"""\
        add_library(tiny SHARED tiny.c)
        target_link_libraries(tiny {" ".join(linked_to_all(tmp_path))})
        install(TARGETS tiny DESTINATION lib PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
        set(CPACK_PACKAGE_NAME tiny)
    """
    project = projects.Project(tmp_path, body + blocks("docs/packaging.md", "cmake")[0])
    projects.write(project.source / "tiny.c", "int tiny;")
    project.configure()
    project.build()
    host.run("cpack", "-G", "RPM", cwd=project.folder)
    assert required(project.folder / "_CPack_Packages") == ["libcudaish.so.1", "libmine.so.2"]


def test_both_filters_have_one_list():
    macros = f"--load={host.SOURCE}/packaging/rpm/macros.ixbridge"
    in_rpm = host.run(host.need_program("rpm"), macros, "--eval=%bridge_unowned_libraries").stdout
    assert in_rpm == host.run(host.SOURCE / "packaging/host-facts", "unowned-libraries").stdout

"""bridge_verify(INSTALL_DESTINATION): the gate of `cmake --install` and cpack."""

import shutil
from pathlib import Path

import pytest
from support.host import CMAKE, run
from support.projects import Project, dynamic_section, library, said, script, write

BODY = """
    add_library(core SHARED core.c)
    target_link_libraries(core PRIVATE "${VENDOR}/libv.so")
    set_target_properties(core PROPERTIES VERSION 1.0 SOVERSION 1 INSTALL_RPATH "${CORE_PATH}")
    add_library(module MODULE module.c)
    target_link_libraries(module PRIVATE core)
    set_target_properties(module PROPERTIES INSTALL_RPATH "${MODULE_PATH}")

    if(TOO_LATE)
      install(TARGETS core DESTINATION lib COMPONENT runtime)
    endif()
    bridge_verify(core MANIFEST exports.txt INSTALL_DESTINATION lib COMPONENT runtime)
    bridge_verify(module INSTALL_DESTINATION lib/plugins COMPONENT plugins)
    install(TARGETS core DESTINATION lib COMPONENT runtime)
    install(TARGETS module DESTINATION lib/plugins COMPONENT plugins)
    include(CPack)
"""


class Gated(Project):
    def __init__(self, folder):
        super().__init__(folder, BODY)
        self.vendor = folder / "sdk"
        library(self.vendor / "libv.so", "void v(void) {}", "-Wl,-soname,libv.so")
        write(self.source / "core.c", "void v(void); void first(void) { v(); }\n")
        write(self.source / "module.c", "void first(void); void init(void) { first(); }\n")

    def rebuild(self, exports="first\n", **changes):
        write(self.source / "exports.txt", exports)
        settings = {
            "VENDOR": self.vendor,
            "CORE_PATH": self.vendor,
            "MODULE_PATH": "$ORIGIN/..",
            "TOO_LATE": "OFF",
            "CMAKE_STRIP": shutil.which("strip"),
            **changes,
        }
        self.configure(*(f"-D{name}={value}" for name, value in settings.items()))
        self.build()


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Gated(tmp_path_factory.mktemp("gate") / "有 空格")


def contents(prefix):
    return {path: path.read_bytes() for path in prefix.rglob("*") if path.is_file()}


def test_a_sound_install_passes_and_leaves_nothing_else(project, tmp_path):
    project.rebuild()
    (tmp_path / "scratch").mkdir()
    project.install("/opt/x", "--strip", env={"DESTDIR": tmp_path, "TMPDIR": tmp_path / "scratch"})
    assert str(project.vendor) in dynamic_section(tmp_path / "opt/x/lib/libcore.so.1")
    listed = (project.folder / "install_manifest.txt").read_text().split()
    assert sorted(tmp_path / path[1:] for path in listed) == sorted(contents(tmp_path))
    assert not list((tmp_path / "scratch").iterdir())


def test_one_component_is_verified_against_the_other(project, tmp_path):
    project.rebuild()
    project.install("relative", "--component", "plugins", cwd=tmp_path)
    assert list(contents(tmp_path)) == [tmp_path / "relative/lib/plugins/libmodule.so"]


@pytest.mark.parametrize(
    "fault", ["export", "environment", "build tree", "stubs", "strip", "origin", "no run path"]
)
def test_a_fault_stops_the_install_and_keeps_the_working_files(project, tmp_path, fault):
    prefix = tmp_path / "prefix"
    project.rebuild()
    project.install(prefix)
    before = contents(prefix)
    damaging_strip = script(tmp_path / "strip", 'for f; do :; done; truncate -s 2000 "$f"\n')
    changes, named = {
        "export": ({"exports": "first\nsecond\n"}, "second"),
        "environment": ({"CORE_PATH": ""}, "libv.so"),
        "build tree": ({"CORE_PATH": f"{project.vendor};{project.folder}/x"}, "build/x"),
        "stubs": ({"CORE_PATH": f"{project.vendor};/opt/sdk/lib64/stubs"}, "lib64/stubs"),
        "strip": ({"CMAKE_STRIP": damaging_strip}, "truncated"),
        "origin": ({"MODULE_PATH": "$ORIGIN/../elsewhere"}, "libcore.so.1"),
        "no run path": ({"MODULE_PATH": ""}, "libcore.so.1"),
    }[fault]
    project.rebuild(**changes)
    done = project.install(prefix, "--strip", env={"LD_LIBRARY_PATH": project.vendor}, check=False)
    assert done.returncode != 0
    assert named in said(done)
    assert contents(prefix) == before


def test_an_absolute_run_path_leads_to_the_new_library_and_not_to_the_installed_one(
    project, tmp_path
):
    project.rebuild(MODULE_PATH=tmp_path / "lib")
    library(tmp_path / "lib/libcore.so.1", "int older;", "-Wl,-soname,libcore.so.1")
    project.install(tmp_path, env={"DESTDIR": tmp_path / "stage"})
    assert (tmp_path / f"stage{tmp_path}/lib/plugins/libmodule.so").exists()


def test_cpack_leaves_no_package(project, tmp_path):
    cpack = [Path(shutil.which(CMAKE)).with_name("cpack"), "-G", "TGZ", "-B", tmp_path]
    project.rebuild(exports="first\nsecond\n")
    done = run(*cpack, cwd=project.folder, check=False)
    assert done.returncode != 0
    assert "second" in said(done)
    assert not list(tmp_path.glob("*.tar.gz"))
    project.rebuild()
    run(*cpack, cwd=project.folder)
    assert list(tmp_path.glob("*.tar.gz"))


def test_a_gate_after_its_install_rule_is_refused(project, tmp_path):
    project.rebuild(TOO_LATE="ON")
    assert "before install(TARGETS)" in said(project.install(tmp_path, check=False))

"""The guard behind the hook: no build or install goes by answers that no longer hold."""

import os

import pytest
from support.projects import Project, library, said, write

BODY = """
    check_bridge_symbols(LANGUAGE C LIBRARIES ${VENDOR} SYMBOL R_f f "void(void)")
    if(REFUSE)
      message(FATAL_ERROR refused)
    endif()
    add_library(plugin SHARED plugin.c)
    target_compile_definitions(plugin PRIVATE ANSWER=${R_f})
    target_link_libraries(plugin ${OTHER})
    set_target_properties(plugin PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    bridge_verify(plugin)
    bridge_verify(plugin INSTALL_DESTINATION lib)
    install(TARGETS plugin DESTINATION lib)
"""
LONG_AGO = (10**9, 10**9)


def built(folder, *settings):
    vendor = library(folder / "sdk/libv.so", "void f(void) {}")
    other = library(folder / "libother.so", "void used(void) {}")
    project = Project(folder, BODY)
    write(project.source / "plugin.c", "void used(void); void first(void) { used(); }\n")
    project.configure(f"-DVENDOR={vendor}", f"-DOTHER={other}", *settings)
    project.build()
    return project, vendor, other


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja"])
def test_without_the_hook_a_changed_sdk_stops_one_build(tmp_path, generator):
    project, vendor, other = built(tmp_path, "-G", generator, "-DIXBRIDGE_WATCH_HOOK=OFF")
    assert not list(project.folder.glob("CMakeFiles/VerifyGlobs.cmake"))
    write(vendor.with_name("new file in a watched folder"), "")
    assert "Linking" not in said(project.build())

    os.utime(library(vendor, "void g(void) {}"), LONG_AGO)
    stopped = project.build("--target", "plugin", check=False)
    assert stopped.returncode != 0
    assert f"{vendor} has changed" in said(stopped)
    project.build()
    assert project.results()["f"] == "FALSE"

    os.utime(library(other, "void unused(void) {}"), LONG_AGO)
    assert project.build(check=False).returncode != 0
    assert "undefined-symbol" in said(project.build(check=False))


def test_an_install_is_refused_while_the_build_is_behind(tmp_path):
    project, vendor, _ = built(tmp_path)
    prefix = tmp_path / "prefix"
    os.utime(library(vendor, "void g(void) {}"), LONG_AGO)
    assert f"{vendor} has changed" in said(project.install(prefix, check=False))

    project.configure("-DREFUSE=ON", check=False)
    assert "The last configure did not finish" in said(project.install(prefix, check=False))
    assert not prefix.exists()

    project.configure("-DREFUSE=OFF")
    project.build()
    project.install(prefix)
    assert (prefix / "lib/libplugin.so").exists()

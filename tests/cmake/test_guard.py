"""The guard: no build or install goes by answers that no longer hold."""

import os

import pytest
from support.projects import Project, library, said, write

BODY = """
    check_bridge_symbols(LANGUAGE C LIBRARIES ${VENDOR} SYMBOL R_f f "void(void)")
    if(REFUSE)
      message(FATAL_ERROR refused)
    endif()
    add_library(unverified STATIC plugin.c)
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
def test_a_downgraded_sdk_stops_one_build_of_any_target(tmp_path, generator):
    project, vendor, other = built(tmp_path, "-G", generator)
    write(vendor.with_name("new file in a watched folder"), "")
    assert "Linking" not in said(project.build())

    for target, function, answer in (("plugin", "g", "FALSE"), ("unverified", "f", "TRUE")):
        when = 10**9 + ord(function)
        os.utime(library(vendor, f"void {function}(void) {{}}"), (when, when))
        project.build_after_the_guard(vendor, "--target", target)
        assert project.results()["f"] == answer

    project.build("--target", "clean")
    project.build()
    os.utime(library(other, "void unused(void) {}"), LONG_AGO)
    for _ in range(2):
        done = project.build(check=False)
        assert done.returncode != 0 and "undefined-symbol" in said(done)


@pytest.mark.parametrize("folder", ["build/sdk", "sdk|1", "sdk[1]"])
def test_a_library_in_an_awkward_place_is_watched(tmp_path, folder):
    vendor = library(tmp_path / folder / "libv.so", "void f(void) {}")
    project = Project(tmp_path, f'_ixbridge_watch("{vendor}")')
    project.configure("-G", "Ninja")
    assert "Configuring" not in said(project.build())
    os.utime(vendor, LONG_AGO)
    project.build_after_the_guard(vendor)


def test_times_cut_to_whole_seconds_are_no_change(tmp_path):
    project, vendor, _ = built(tmp_path)
    os.utime(vendor, (int(vendor.stat().st_mtime),) * 2)
    assert "Configuring" not in said(project.build())
    project.install(tmp_path / "prefix")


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

"""A change to the SDK makes the next build probe again or stop, even if its files are older."""

import os
import time

import pytest
from support.projects import CC, CountingCompiler, Project, library, said, write

LONG_AGO = (10**9, 10**9)


def sdk(folder, function):
    write(folder / "v.h", "#define NAME f\n")
    library(folder / "libv.so", f"void {function}(void) {{}}")
    for path in folder.iterdir():
        os.utime(path, LONG_AGO)
    return folder


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja"])
def test_each_kind_of_change_is_seen_by_the_next_build(tmp_path, generator):
    root = tmp_path / "根 目录"
    root.symlink_to(sdk(tmp_path / "sdk-2", "f"))
    compiler = CountingCompiler(tmp_path, CC)
    body = f"""
        check_bridge_symbols(LANGUAGE C HEADERS v.h INCLUDE_DIRECTORIES "{root}"
                             LIBRARIES "{root}/libv.so" SYMBOL R_f NAME "void(void)")
        add_custom_target(tell ALL COMMAND ${{CMAKE_COMMAND}} -E echo "built with ${{R_f}}")
    """
    project = Project(tmp_path, body)
    project.configure("-G", generator, f"-DCMAKE_C_COMPILER={compiler.path}")
    compiler.take_runs()
    unchanged = said(project.build())
    assert "built with TRUE" in unchanged
    assert "Configuring" not in unchanged

    # The other SDK's files have the same size and time.
    root.unlink()
    root.symlink_to(sdk(tmp_path / "sdk-1", "g"))
    assert "built with FALSE" in said(project.build_after_the_guard(root / "libv.so"))

    older = library(root / "libv.so", "void f(void) {}")
    os.utime(older, (10**8, 10**8))
    assert "built with TRUE" in said(project.build_after_the_guard(older))

    # Only the size tells this header from the last.
    os.utime(write(root / "v.h", "#define NAME other\n"), LONG_AGO)
    assert "built with FALSE" in said(project.build_after_the_guard(root / "v.h"))

    compiler.take_runs()
    project.configure("-DCMAKE_C_FLAGS=-Dother=f")
    assert project.results()["f"] == "TRUE"

    project.build()
    compiler.take_runs()
    os.utime(compiler.path, LONG_AGO)
    project.build_after_the_guard(compiler.path)
    assert compiler.take_runs()

    # For a file that vanishes, appears or becomes newer, the same build configures again.
    older.unlink()
    assert "built with FALSE" in said(project.build())
    assert "Configuring" not in said(project.build())
    os.utime(library(older, "void f(void) {}"), LONG_AGO)
    assert "built with TRUE" in said(project.build())
    library(older, "void g(void) {}")
    assert "built with FALSE" in said(project.build())

    tomorrow = time.time() + 86400
    os.utime(library(older, "void f(void) {}"), (tomorrow, tomorrow))
    assert "built with TRUE" in said(project.build())
    assert "Configuring" not in said(project.build())
    library(older, "void g(void) {}")
    assert "built with FALSE" in said(project.build_after_the_guard(older))


def test_a_repointed_link_to_the_headers_alone_is_seen(tmp_path):
    vendor = library(tmp_path / "libv.so", "void f(void) {}")
    # gcc names a system header by its resolved path, if that is the shorter one.
    headers = tmp_path / "the current headers"
    headers.symlink_to(write(tmp_path / "1/v.h", "#define NAME f\n").parent)
    body = f"""
        check_bridge_symbols(LANGUAGE C HEADERS v.h INCLUDE_DIRECTORIES "{headers}"
                             LIBRARIES {vendor} SYMBOL R_f NAME "void(void)")
    """
    project = Project(tmp_path, body)
    assert project.answer()["f"] == "TRUE"
    headers.unlink()
    headers.symlink_to(write(tmp_path / "2/v.h", "#define NAME g\n").parent)
    project.build_after_the_guard("/v.h")
    assert project.results()["f"] == "FALSE"


def test_installing_the_missing_dependency_turns_the_answer(tmp_path):
    mpi = library(tmp_path / "libmpi.so", "void mpi(void) {}", "-Wl,-soname,libmpi.so.40")
    vendor = library(tmp_path / "libv.so", "void mpi(void); void f(void) { mpi(); }", mpi)
    (tmp_path / "mpi").mkdir()
    body = f"""
        check_bridge_symbols(LANGUAGE C LIBRARIES {vendor} RUNTIME_DIRECTORIES {tmp_path}/mpi
                             SYMBOL R_f f "void(void)")
    """
    project = Project(tmp_path, body)
    assert project.answer()["f"] == "FALSE"
    mpi.rename(tmp_path / "mpi/libmpi.so.40")
    project.build()
    assert project.results()["f"] == "TRUE"

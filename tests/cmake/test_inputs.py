"""A kept answer ends with any file that its compile or link has read."""

import pytest
from support.host import run
from support.projects import Project, library, said, write

LINKS = ("script", "listed", "searched", "apart", "response", "needed", "thin")
BODY = """
    check_bridge_variants(R_links LANGUAGE C LINK CODE "int f(void); int main() { return f(); }"
      VARIANT script LINK_OPTIONS ${SDK}/libscript.so
      VARIANT listed LINK_OPTIONS -Wl,${SDK}/libf.so
      VARIANT searched LINK_OPTIONS -Wl,-L,${SDK},-lf
      VARIANT apart LINK_OPTIONS -L ${SDK} -l f
      VARIANT response LINK_OPTIONS @${SDK}/flags
      VARIANT needed LINK_OPTIONS ${SDK}/libtop.so -Wl,-rpath-link,${SDK}
      VARIANT thin LINK_OPTIONS ${SDK}/libthin.a)
    check_bridge_symbols(LANGUAGE C LIBRARIES ${SDK}/libthin.a SYMBOL R_thin f "int(void)")
    check_bridge_symbols(LANGUAGE C LIBRARIES ${SDK}/libpart.a SYMBOL R_helped f "int(void)"
                         LINK_OPTIONS -Wl,--no-as-needed ${SDK}/libhelper.so)
"""


def test_a_library_counts_however_the_link_comes_by_it(tmp_path):
    sdk = tmp_path / "sdk"
    defines = "int f(void) { return 0; }"
    calls = "int helper(void); int f(void) { return helper(); }"
    library(sdk / "libf.so", defines)
    library(sdk / "libhelper.so", "int helper(void) { return 0; }")
    library(sdk / "libtop.so", calls, f"-L{sdk}", "-lhelper")
    library(sdk / "libpart.a", calls)
    library(sdk / "member.a", defines)
    run("ar", "rcsT", "libthin.a", "member.o", cwd=sdk)
    write(sdk / "libscript.so", "INPUT(libf.so)")
    write(sdk / "flags", f'-O1\n"{sdk}/libf.so"\n')
    project = Project(tmp_path, BODY)

    def verdicts():
        results = project.answer(f"-DSDK={sdk}")
        return [results[name] for name in ("links", "thin", "helped")]

    assert verdicts() == [";".join(LINKS), "TRUE", "TRUE"]
    for name in ("libf.so", "libhelper.so", "member.a"):
        library(sdk / name, "int other;")
    assert verdicts() == ["", "FALSE", "FALSE"]


def test_a_header_counts_under_md_and_when_it_hides_another(tmp_path):
    body = """
        check_bridge_variants(R_edited LANGUAGE C CODE "#include <a.h>\\nint x;"
          INCLUDE_DIRECTORIES late VARIANT md OPTIONS -MD VARIANT mmd OPTIONS -MMD)
        check_bridge_variants(R_hidden LANGUAGE C CODE "#include <b.h>\\nint x;"
          INCLUDE_DIRECTORIES early late VARIANT plain)
        check_bridge_symbols(LANGUAGE C HEADERS stdlib.h INCLUDE_DIRECTORIES early
                             LIBRARIES ${VENDOR} SYMBOL R_system f "void(void)")
    """
    vendor = library(tmp_path / "libv.so", "void f(void) {}")
    project = Project(tmp_path, body)
    for name in ("late/a.h", "late/b.h", "early/other.h"):
        write(project.source / name, "")

    def verdicts():
        results = project.answer(f"-DVENDOR={vendor}")
        return [results[name] for name in ("edited", "hidden", "system")]

    assert verdicts() == ["md;mmd", "plain", "TRUE"]
    for name in ("late/a.h", "early/b.h", "early/stdlib.h"):
        write(project.source / name, "#error\n")
    assert verdicts() == ["", "", "FALSE"]


@pytest.mark.parametrize("folder", ["a;b", "a[b"])
def test_a_header_that_cmake_cannot_watch_is_refused(tmp_path, folder):
    header = write(tmp_path / folder / "v.h", "")
    body = f"""
        check_bridge_variants(R_v LANGUAGE C CODE [=[#include "{header}"]=] COMPILER cc VARIANT a)
    """
    done = Project(tmp_path, body, "NONE").configure(check=False)
    assert done.returncode != 0 and f"CMake cannot watch {header}" in said(done)


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja"])
def test_a_scratch_source_may_be_written_again_and_removed(tmp_path, generator):
    body = """
        foreach(name reused reused removed)
          string(APPEND code "int x;")
          file(WRITE ${CMAKE_BINARY_DIR}/${name}.c "${code}")
          check_bridge_variants(R_v SOURCE ${CMAKE_BINARY_DIR}/${name}.c COMPILER cc VARIANT a)
        endforeach()
        file(REMOVE ${CMAKE_BINARY_DIR}/removed.c)
    """
    project = Project(tmp_path, body, "NONE")
    assert project.answer("-G", generator)["v"] == "a"
    assert "Configuring" not in said(project.build())

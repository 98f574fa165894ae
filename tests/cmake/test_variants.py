"""check_bridge_variants()."""

import os

from support.projects import CC, CountingCompiler, Project, library, said, script, write

PROGRAM = r"""
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int vendor(void);
int main(int argc, char **argv) {
    if (N == 3) abort();
    if (N == 4) { fputs("no device\n", stderr); return 7; }
    if (N == 5) sleep(100);
    printf("%s;[\n%d\n", argv[argc - 1], N + vendor());
    return 0;
}
"""


def test_variants_that_compile(tmp_path):
    dummy = script(tmp_path / "nvcc", "echo 'Cuda compilation tools, release 10.2'\n")
    copier = script(tmp_path / "copier", 'cp "$2" "${1#--to=}"\n')
    body = f"""
        check_bridge_variants(R_v CODE "#warning first\\nint x = VALUE;" EXTENSION .c COMPILER {CC}
          VARIANT undefined
          VARIANT defined DEFINITIONS VALUE=1
          VARIANT flag OPTIONS -DVALUE=2
          VARIANT bad_flag OPTIONS -x ivcore
          VARIANT dummy COMPILER {dummy}
          VARIANT absent COMPILER {tmp_path}/absent
          VARIANT any_command COMPILER {copier} --to=<OUTPUT> <SOURCE>)
        check_bridge_variants(R_first CODE "int x = VALUE;" LANGUAGE C COMPILER {CC} FIRST
          VARIANT a VARIANT b DEFINITIONS VALUE=1 VARIANT c DEFINITIONS VALUE=1)
    """
    results = Project(tmp_path, body, "NONE").answer()
    assert results["v"] == "defined;flag;any_command"
    assert results["v_defined_REASON"] == ""
    assert "error" in results["v_undefined_REASON"] and "VALUE" in results["v_undefined_REASON"]
    assert "ivcore" in results["v_bad_flag_REASON"]
    assert "exited 0 and wrote nothing" in results["v_dummy_REASON"]
    assert "such file" in results["v_absent_REASON"]
    assert results["first"] == "b"
    assert "not tried" in results["first_c_REASON"]


def test_variants_that_run(tmp_path):
    vendor = library(tmp_path / "libv.so", "int vendor(void) { return 40; }")
    common = f"LANGUAGE C SOURCE main.c LIBRARIES {vendor} ARGUMENTS word"
    body = f"""
        check_bridge_variants(R_v {common} RUN REFERENCE plain TIMEOUT 2
          VARIANT fast OPTIONS -O2 DEFINITIONS N=1
          VARIANT plain DEFINITIONS N=1
          VARIANT wrong DEFINITIONS N=2
          VARIANT crashes DEFINITIONS N=3
          VARIANT fails DEFINITIONS N=4
          VARIANT hangs DEFINITIONS N=5)
        check_bridge_variants(R_text {common} RUN EXPECT "word;[\\n42\\n"
          VARIANT one DEFINITIONS N=1 VARIANT two DEFINITIONS N=2)
        check_bridge_variants(R_lost {common} RUN REFERENCE bad
          VARIANT bad DEFINITIONS N=3 VARIANT good DEFINITIONS N=1)
        check_bridge_variants(R_link LANGUAGE C SOURCE main.c LINK DEFINITIONS N=1
          VARIANT without VARIANT with LINK_OPTIONS {vendor})
    """
    project = Project(tmp_path, body)
    write(project.source / "main.c", PROGRAM)
    results = project.answer()
    assert results["v"] == "fast;plain"
    assert results["v_plain_OUTPUT"] == r"word;[\n41"
    assert results["v_wrong_REASON"] == "line 2 of its output is '42', but plain has '41'"
    assert "abort" in results["v_crashes_REASON"]
    assert "exit status 7): no device" in results["v_fails_REASON"]
    assert "timeout" in results["v_hangs_REASON"]
    assert results["text"] == "two"
    assert results["lost"] == ""
    assert "its reference bad failed" in results["lost_good_REASON"]
    assert results["link"] == "with"
    assert "vendor" in results["link_without_REASON"]


def test_a_build_is_kept_until_a_header_changes(tmp_path):
    compiler = CountingCompiler(tmp_path, CC)
    header = write(tmp_path / "sdk/v.h", "#define VALUE 1\n")
    body = f"""
        check_bridge_variants(R_v LANGUAGE C CODE "#include <v.h>\\nint x = VALUE;"
          COMPILER {compiler.path} INCLUDE_DIRECTORIES {header.parent}
          VARIANT good VARIANT bad OPTIONS -Dx=1)
    """
    project = Project(tmp_path, body, "NONE")
    results = project.answer()
    assert (results["v"], len(compiler.take_runs())) == ("good", 2)
    assert (project.answer(), compiler.take_runs()) == (results, [])
    os.utime(write(header, "\n"), (10**9, 10**9))
    project.build_after_the_guard(header)
    assert project.results()["v"] == ""


def test_a_wrong_call_names_its_mistake(tmp_path):
    for call, mistake in {
        "CODE x": "at least one VARIANT",
        "CODE x VARIANT a VARIANT a": "name of its own",
        "VARIANT a": "either SOURCE or CODE",
        "SOURCE gone.c VARIANT a": "does not exist",
        "CODE x EXPECT y VARIANT a": "need RUN",
        "CODE x RUN REFERENCE b VARIANT a": "not one of the variants",
        "CODE x VARIANT a": "enable_language(CXX)",
    }.items():
        project = Project(tmp_path, f"check_bridge_variants(R {call})", "NONE")
        assert mistake in said(project.configure(check=False))

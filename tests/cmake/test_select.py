"""bridge_select(), held against what the built library then does."""

import ctypes
import json
import shutil

import pytest
from support.host import BRIDGECHECK, CMAKE, run
from support.projects import (
    Project,
    compilers_and_interpreters,
    library,
    programs_started,
    said,
    write,
)

TABLE = """\
attention:
  new_api.cpp | int | vendor::attention(at::Tensor&, long)
  old/api.cpp | int | vendor::attn(at::Tensor&, int)   # 桥
  portable.cpp
fp8_gemm:
  gemm.cpp | int | vendor::gemm()
"""
CALL = """
    include(BridgeSelect)
    add_library(ops SHARED)
    bridge_select(ops TABLE kernels/candidates.txt LIBRARIES "${VENDOR}"
                  PRELUDE "namespace at { class Tensor; }" COMPILE_DEFINITIONS PORTABLE=3)
    target_link_options(ops PRIVATE LINKER:-z,defs)
    set(R_attention "${ops_attention}")
"""
NEW = "int attention(at::Tensor&, long) { return 1; }"
OLD = "int attn(at::Tensor&, int) { return 2; }"
GEMM = "int gemm() { return 8; }"


def vendor(path, *functions):
    code = f"namespace at {{ class Tensor; }} namespace vendor {{ {' '.join(functions)} }}"
    return f"-DVENDOR={library(path, code, language='c++')}"


def make_project(folder, **options):
    project = Project(folder, CALL, "CXX", **options)
    kernels = project.source / "kernels"
    write(kernels / "candidates.txt", TABLE)
    for name, function, value in (
        ("new_api", "attention", "vendor::attention(*tensor, 0)"),
        ("old/api", "attention", "vendor::attn(*tensor, 0)"),
        ("portable", "attention", "PORTABLE"),
        ("gemm", "gemm", "vendor::gemm()"),
    ):
        code = f'extern "C" int {function}(at::Tensor *tensor) {{ return {value}; }}\n'
        write(kernels / f"{name}.cpp", '#include "ops_prototypes.h"\n' + code)
    return project


@pytest.fixture
def project(tmp_path):
    return make_project(tmp_path / "有 空格")


def report(project):
    return json.loads((project.folder / "ops-report.json").read_text(encoding="utf-8"))


def served(project, copy):
    project.build()
    return ctypes.CDLL(str(shutil.copy(project.folder / "libops.so", copy))).attention(None)


def test_each_release_gets_its_first_usable_source(project, tmp_path):
    both = vendor(tmp_path / "libboth.so", NEW, OLD, GEMM)
    assert project.answer(both) == {"attention": "new_api.cpp"}
    assert served(project, tmp_path / "1.so") == 1
    assert "attn" not in next(project.folder.rglob("ops_prototypes.h")).read_text()

    done = project.configure(vendor(tmp_path / "libold.so", NEW.replace("long", "int"), OLD, GEMM))
    assert served(project, tmp_path / "2.so") == 2
    entry = report(project)["ops"]["attention"]
    assert (report(project)["schema"], entry["source"]) == (1, "old/api.cpp")
    assert (entry["symbol"], entry["library"]) == ("vendor::attn", f"{tmp_path}/libold.so")
    [loser] = entry["rejected"]
    assert loser["source"] == "new_api.cpp" and "attention(at::Tensor&, int)" in loser["reason"]
    assert "attention old/api.cpp new_api.cpp [1] vendor::attn (libold.so)" in said(done)
    assert f"[1] {loser['reason']}" in said(done)

    # No configure is asked for: the build sees that the library has changed.
    vendor(tmp_path / "libold.so", GEMM)
    assert served(project, tmp_path / "3.so") == 3
    assert report(project)["ops"]["attention"]["symbol"] is None


def test_a_forced_source_is_used_or_is_an_error(project, tmp_path):
    old = vendor(tmp_path / "libold.so", OLD, GEMM)
    assert project.answer(old, "-DOPS_ATTENTION=portable.cpp") == {"attention": "portable.cpp"}
    assert served(project, tmp_path / "1.so") == 3
    assert "OPS_ATTENTION forces" in report(project)["ops"]["attention"]["rejected"][1]["reason"]
    for source, words in {
        "new_api.cpp": "forces new_api.cpp for attention, which cannot be used. vendor::attention",
        "api.cpp": "Choose one of: new_api.cpp, old/api.cpp, portable.cpp",
    }.items():
        done = project.configure(f"-DOPS_ATTENTION={source}", check=False)
        assert done.returncode != 0 and words in said(done)
    assert project.answer("-DOPS_ATTENTION=") == {"attention": "old/api.cpp"}


def test_a_feature_with_no_usable_source_stops_configure(project, tmp_path):
    done = project.configure(vendor(tmp_path / "libv.so", NEW), check=False)
    assert done.returncode != 0
    assert "No source of fp8_gemm can be used: gemm.cpp: vendor::gemm is not in" in said(done)


def test_an_absent_library_is_not_linked_and_an_edited_table_is_read_again(project, tmp_path):
    table = project.source / "kernels/candidates.txt"
    write(table, TABLE.split("fp8_gemm")[0])
    project.configure("-DVENDOR=VENDOR-NOTFOUND")
    assert served(project, tmp_path / "1.so") == 3
    write(table, "attention:\n  portable.cpp | int\n")
    assert "candidates.txt, line 2: expected `source |" in said(project.build(check=False))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_table_saved_on_windows_reads_the_same(project, tmp_path, encoding):
    text = TABLE.replace("\n", "\r\n").replace("  ", "\t")
    (project.source / "kernels/candidates.txt").write_bytes(text.encode(encoding))
    assert project.answer(vendor(tmp_path / "libv.so", OLD, GEMM)) == {"attention": "old/api.cpp"}


def test_members_come_from_the_headers_and_a_group_from_one_folder(tmp_path):
    header = "namespace v { struct Store { Store(int); int get() const; }; extern int limit; }"
    code = "v::Store::Store(int) {} int v::Store::get() const { return 5; } int v::limit = 2;"
    path = library(tmp_path / "libv.so", header + code, language="c++")
    body = f"""
        include(BridgeSelect)
        add_executable(tool main.cpp)
        bridge_select(tool TABLE table.txt LIBRARIES {path} HEADERS v.h QUIET)
        set(R_picks "${{tool_make}} ${{tool_get}} ${{tool_write}} ${{tool_read}}")
    """
    project = Project(tmp_path, body, "CXX")
    table = """\
        group write read
        make:
          empty.cpp | void | v::Store::Store(int)
        get:
          empty.cpp | int | v::Store::get() const
        limit:
          empty.cpp | int | v::limit
        write:
          fast/empty.cpp | int | v::limit
          plain/empty.cpp
        read:
          fast/empty.cpp | int | v::absent()
          plain/empty.cpp
    """
    main = '#include "tool_prototypes.h"\nint main() { return v::Store(0).get() + v::limit; }'
    files = {"table.txt": table, "v.h": header, "main.cpp": main}
    for name in (*files, "empty.cpp", "plain/empty.cpp"):
        write(project.source / name, files.get(name, ""))
    assert "passed over" not in said(project.configure())
    assert project.results()["picks"] == "empty.cpp empty.cpp plain/empty.cpp plain/empty.cpp"
    project.build()
    assert run(project.folder / "tool", check=False).returncode == 7


def test_a_checker_with_no_planner_beside_it_costs_one_compile(tmp_path):
    project = make_project(tmp_path, checker=shutil.copy(BRIDGECHECK, tmp_path / "bridgecheck"))
    write(tmp_path / "ixbridge-plan", "#!/bin/sh\necho ixbridge-plan other\n").chmod(0o755)
    assert project.answer(vendor(tmp_path / "libv.so", OLD, GEMM)) == {"attention": "old/api.cpp"}
    again = programs_started(CMAKE, project.folder, scratch=tmp_path / "log")
    assert compilers_and_interpreters(again) == []


def test_a_wrong_call_names_its_mistake_and_no_variable_leaks(tmp_path):
    project = Project(tmp_path, "include(BridgeSelect)\nadd_library(ops)\ninclude(call.cmake)")
    write(project.source / "t.txt", "f:\n  f.c | double | cos(double)\n")
    write(project.source / "f.c", "")
    good = "ops TABLE t.txt LANGUAGE C LIBRARIES m"
    for call, mistake in {
        "none TABLE t.txt": "'none' is not a target",
        "ops t.txt": "unknown arguments: t.txt",
        "ops LIBRARIES m": "TABLE needs a file",
        "ops TABLE absent.txt": "absent.txt cannot be read: No such file",
        "ops TABLE t.txt LANGUAGE C": "LIBRARIES names no library",
        f"{good} SYMBOL R f int": "takes no SYMBOL",
        f"{good})\nbridge_select({good}": "has the table t.txt already",
    }.items():
        write(project.source / "call.cmake", f"bridge_select({call})")
        done = project.configure(check=False)
        assert done.returncode != 0 and mistake in said(done)
    call = f"""
        get_cmake_property(before VARIABLES)
        bridge_select({good})
        get_cmake_property(R_new VARIABLES)
        list(REMOVE_ITEM R_new before ${{before}})
    """
    write(project.source / "call.cmake", call)
    assert project.answer() == {"new": "ops_f"}


OLD_STRING = "_GLIBCXX_USE_CXX11_ABI=0"
LINKED = f"""\
    add_library(torch_like INTERFACE)
    target_compile_definitions(torch_like INTERFACE {OLD_STRING})
    add_library(between STATIC portable.cpp)
    target_link_libraries(between PUBLIC torch_like)
    target_link_libraries(ops PRIVATE between)
"""
COVERED = (
    "target_compile_options(ops PRIVATE --coverage)\ntarget_link_options(ops PRIVATE --coverage)"
)


def string_project(folder, before, after=""):
    """The vendor has the new std::string, and declares its function in a header of the target's."""
    body = f"""\
        include(BridgeSelect)
        add_library(ops SHARED)
        set_target_properties(ops PROPERTIES CXX_STANDARD 17)
        target_include_directories(ops PRIVATE own "${{CMAKE_BINARY_DIR}}/made later")
        target_link_options(ops PRIVATE LINKER:-z,defs)
        {before}
        bridge_select(ops TABLE table.txt LIBRARIES "{folder}/libv.so" HEADERS v.h)
        {after}
        set(R_pick "${{ops_open}}")
    """
    code = "#include <string>\nnamespace v { int open(const std::string&) { return 1; } }"
    library(folder / "libv.so", code, language="c++")
    project = Project(folder, body, "CXX")
    table = "open:\n  vendor.cpp | int | v::open(const std::string&)\n  portable.cpp\n"
    write(project.source / "table.txt", table)
    write(project.source / "own/v.h", "#include <string>\nusing Text = std::string_view;\n")
    call = '#include "ops_prototypes.h"\nint run() { return v::open(""); }\n'
    write(project.source / "vendor.cpp", call)
    write(project.source / "portable.cpp", "int run() { return 0; }\n")
    return project


@pytest.mark.parametrize(
    ("setting", "pick"),
    [
        ("", "vendor.cpp"),
        (f"target_compile_definitions(ops PRIVATE {OLD_STRING})", "portable.cpp"),
        (f'target_compile_options(ops PRIVATE "SHELL:-D {OLD_STRING}")', "portable.cpp"),
        (LINKED, "portable.cpp"),
        (COVERED, "vendor.cpp"),
    ],
    ids=["none", "definition", "option", "library", "coverage"],
)
def test_the_probe_has_the_targets_own_settings(tmp_path, setting, pick):
    project = string_project(tmp_path, setting)
    assert project.answer() == {"pick": pick}
    project.build()


@pytest.mark.parametrize(
    "setting",
    [
        "target_compile_definitions(ops PRIVATE ${LATER})",
        "add_definitions(-D${LATER})",
        'string(APPEND CMAKE_CXX_FLAGS " -D${LATER}")',
        "set_property(SOURCE vendor.cpp PROPERTY COMPILE_DEFINITIONS ${LATER})",
        "set_property(SOURCE vendor.cpp PROPERTY COMPILE_OPTIONS -D ${LATER})",
    ],
    ids=["target", "directory", "variable", "file", "option of a file"],
)
def test_a_later_setting_is_refused_only_if_it_changes_the_symbol(tmp_path, setting):
    project = string_project(tmp_path, "", setting)
    assert project.answer("-DLATER=HARMLESS") == {"pick": "vendor.cpp"}
    done = project.configure(f"-DLATER={OLD_STRING}", check=False)
    assert done.returncode != 0
    assert "would no longer call _ZN1v4open" in said(done)

"""SYSROOT: probes, picks and gates against a snapshot of a host that is then taken away."""

import ctypes
import shutil

import pytest
from support.host import BRIDGECHECK, run
from support.projects import Project, library, said, write

VENDOR = "int helper(void); int data; int f(void) { return helper(); }"


@pytest.fixture
def sdk(tmp_path):
    """The folder of the vendor's libraries, which is now only in the snapshot."""
    folder = tmp_path / "sdk"
    links = [f"-L{folder}", "-Wl,-rpath,$ORIGIN"]
    library(folder / "libhelper.so", "int helper(void) { return 5; }")
    library(folder / "libvendor.so.3", VENDOR, "-Wl,-soname,libvendor.so.3", "-lhelper", *links)
    library(folder / "_module.so", "int f(void) { return 0; }")
    library(folder / "libbroken.so", VENDOR)
    run(BRIDGECHECK, "snapshot", "-o", tmp_path / "有 snap", folder)
    shutil.move(folder, tmp_path / "away")
    return folder


def test_probes_answer_for_the_snapshot_and_never_for_this_machine(sdk, tmp_path):
    local = library(tmp_path / "liblocal.so", "int f(void) { return 0; }")
    cases = {
        "path": f"{sdk}/libvendor.so.3",
        "name": f"vendor RUNTIME_DIRECTORIES {sdk}",
        "module": f"{sdk}/_module.so",
        "broken": f"{sdk}/libbroken.so",
        "local": local,
        "target": "Local::local",
    }
    body = f"""add_library(Local::local SHARED IMPORTED)
        set_target_properties(Local::local PROPERTIES IMPORTED_LOCATION {local})
        check_bridge_symbols(LANGUAGE C SYSROOT "../有 snap" LIBRARIES m
                             SYMBOL R_cos cos "double(double)")\n"""
    for case, libraries in cases.items():
        body += f"""check_bridge_symbols(LANGUAGE C LIBRARIES {libraries} SYSROOT "../有 snap"
            SYMBOL R_{case} f "int(void)" SYMBOL R_{case}_data data int
            SYMBOL R_{case}_g g "int(void)")\n"""
    results = Project(tmp_path, body).answer()
    causes = {case: results[f"{case}_CAUSE"] for case in (*cases, "path_data", "path_g", "cos")}
    assert causes == {
        **dict.fromkeys(("path", "name", "module", "path_data", "cos"), ""),
        **dict.fromkeys(("local", "target"), "missing-library"),
        "broken": "link",
        "path_g": "absent",
    }, results
    assert "有 snap" in results["cos_LIBRARY"]


def test_an_empty_sysroot_is_an_error(tmp_path):
    call = 'check_bridge_symbols(LANGUAGE C SYSROOT ${UNSET} LIBRARIES m SYMBOL R cos "int(int)")'
    assert "SYSROOT needs a folder" in said(Project(tmp_path, call).configure(check=False))


def test_a_pick_runs_on_the_host_and_the_gate_ships_no_skeleton(sdk, tmp_path):
    body = f"""
        include(BridgeSelect)
        add_library(ops SHARED)
        bridge_select(ops TABLE table.txt LANGUAGE C SYSROOT "../有 snap"
                      LIBRARIES {sdk}/libvendor.so.3)
        add_executable(app app.c)
        bridge_verify(ops SYSROOT "{tmp_path}/有 snap" HOST app LIBRARY_DIRECTORIES {sdk})
        set_target_properties(ops PROPERTIES INSTALL_RPATH "${{RUN_PATH}}")
        bridge_verify(ops SYSROOT "{tmp_path}/有 snap" INSTALL_DESTINATION lib)
        install(TARGETS ops DESTINATION lib)
    """
    project = Project(tmp_path, body)
    write(project.source / "table.txt", "op:\n  g.c | int | g(void)\n  f.c | int | f(void)\n")
    write(project.source / "app.c", "int main(void) { return 0; }\n")
    for name in "fg":
        code = f'#include "ops_prototypes.h"\nint op(void) {{ return {name}(); }}\n'
        write(project.source / f"{name}.c", code)
    project.configure(f"-DRUN_PATH={sdk}")
    project.build()
    project.install(tmp_path / "good")

    shutil.copytree(f"{tmp_path}/有 snap{sdk}", tmp_path / "bundled/lib")
    project.configure("-DRUN_PATH=$ORIGIN")
    project.build()
    done = project.install(tmp_path / "bundled", check=False)
    assert done.returncode != 0 and "bad-file (skeleton)" in said(done)

    shutil.move(tmp_path / "away", sdk)
    assert ctypes.CDLL(str(tmp_path / "good/lib/libops.so")).op() == 5

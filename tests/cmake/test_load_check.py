"""IXBRIDGE_LOAD_CHECK=OFF, in the commands other than bridge_verify()."""

from support import host
from support.projects import Project


def test_a_variant_is_not_run_and_so_not_picked(tmp_path):
    mark = tmp_path / "ran"
    body = f"""
        check_bridge_variants(R_pick RUN LANGUAGE C EXTENSION .c VARIANT only CODE [[
          #include <stdio.h>
          int main(void) {{ return !fopen("{mark}", "w"); }}]])
    """
    project = Project(tmp_path, body)
    project.configure("-DIXBRIDGE_LOAD_CHECK=OFF")
    assert (
        project.results()["pick_only_REASON"] == "it was not run, since IXBRIDGE_LOAD_CHECK is off"
    )
    assert not mark.exists()
    project.configure("-DIXBRIDGE_LOAD_CHECK=ON")
    assert mark.exists()


def test_torchs_pybind11_tags_are_read_as_an_import_gives_them(tmp_path):
    body = """
        find_package(BridgeTorch REQUIRED MODULE)
        include(detail/extension/pybind11_tags)
        if(NOT IXBRIDGE_LOAD_CHECK)
          set(BridgeTorch_PYTHON_EXECUTABLE false)
        endif()
        _ixbridge_pybind11_tags(R_tags)
    """
    tags = []
    for setting in ("ON", "OFF"):
        project = Project(tmp_path / setting, body)
        python = host.need_torch(host.OLD_PYTHON)
        project.configure(f"-DPython3_EXECUTABLE={python}", f"-DIXBRIDGE_LOAD_CHECK={setting}")
        tags.append(project.results()["tags"])
    assert "PYBIND11_BUILD_ABI" in tags[0] and tags[0] == tags[1]

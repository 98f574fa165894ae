"""How the Find modules answer find_package(): requests, targets, side effects and caching."""

import os
import re
import shutil

import pytest
from find.layouts import LAYOUTS
from support import host
from support.machine import SUFFIX, Machine, library
from support.projects import said
from support.sdk_files import write


@pytest.fixture
def m(tmp_path):
    return Machine(tmp_path)


def has_ranges(m):
    return tuple(map(int, re.findall(r"\d+", m.cmake("--version").stdout)[:2])) >= (3, 19)


def dynamic_entries(m, tag):
    section = host.run("readelf", "-d", m.build / "libuser.so", env={"LC_ALL": "C.UTF-8"}).stdout
    return re.findall(rf"\({tag}\).*\[(.*)\]", section)


@pytest.mark.parametrize(
    ("wanted", "version"),
    [
        ("3.1", "3.2.3"),
        ("4", "4.5.0"),
        ("4.4 EXACT", "4.4.0"),
        ("3.1.1 EXACT", "3.1.1"),
        ("4.0...<4.5", "4.4.0"),
        ("4.0...4.5", "4.5.0"),
        ("3.0...3.2", "3.1.1"),
        ("5", ""),
    ],
)
def test_a_requested_version_picks_among_several(m, wanted, version):
    for each in ("3.1.1", "3.2.3", "4.4.0", "4.5.0"):
        m.sdk(f"corex-{each}", each, link=each == "3.2.3")
    if "..." in wanted and not has_ranges(m):
        pytest.skip("version ranges came with CMake 3.19")
    values = m.configure(f"CoreX {wanted}").values
    assert values["CoreX_VERSION"] == version
    assert ("is version 4.5.0, and 5 or newer" in values["CoreX_REASON"]) == (version == "")


def test_a_version_is_not_assumed(m):
    m.sdk("corex", None)
    assert "tells no version" in m.configure("CoreX 3").values["CoreX_REASON"]


def test_versions_of_the_packages(m):
    m.torch()
    m.old_ixformer()
    values = m.configure("Ixformer 0.6", "BridgeTorch 2.4").values
    assert "is version 0.4.0, and 0.6 or newer" in values["Ixformer_REASON"]
    assert "is version 2.1.0, and 2.4 or newer" in values["BridgeTorch_REASON"]
    assert m.configure("Ixformer 0.4 EXACT").values["Ixformer_FOUND"] == "TRUE"


def test_packages_come_from_the_sdk_that_was_picked(m):
    LAYOUTS["packages_in_the_sdk_that_python_does_not_know"](m)
    m.link.unlink()
    m.sdk(link=True)
    assert m.configure("CoreX 4", "Ixformer").values["Ixformer_API"] == "infer"
    assert m.configure("Ixformer").values["Ixformer_FOUND"] == "FALSE"


@pytest.mark.parametrize(
    ("package", "present", "absent"),
    [
        ("CoreX", "cuinfer", "cublas"),
        ("CoreX", "compiler", "x"),
        ("Ixformer", "torch_ext", "infer"),
    ],
)
def test_components(m, package, present, absent):
    LAYOUTS["corex_3_with_everything_in_the_sdk"](m)
    values = m.configure(f"{package} COMPONENTS {present} OPTIONAL_COMPONENTS {absent}").values
    found = [values[f"{package}{part}_FOUND"] for part in ("", f"_{present}", f"_{absent}")]
    assert found == ["TRUE", "TRUE", "FALSE"]
    values = m.configure(f"{package} COMPONENTS {present} {absent}").values
    assert values[f"{package}_FOUND"] == "FALSE"
    assert f"lacks the component {absent}" in values[f"{package}_REASON"]


@pytest.mark.parametrize("package", ["CoreX", "Ixformer", "BridgeTorch"])
def test_required_and_quiet(m, package):
    assert "Could NOT" not in m.configure(f"{package} QUIET").text
    plain = m.configure(package)
    assert plain.values[f"{package}_REASON"] in plain.text
    required = m.configure(f"{package} REQUIRED", check=False)
    assert required.returncode != 0
    assert f"Could NOT find {package}" in required.text


def test_tags_that_disagree_warn_unless_quiet(m):
    LAYOUTS["tags_that_disagree"](m)
    assert "tags disagree" in m.configure("Ixformer").text
    assert "tags disagree" not in m.configure("Ixformer QUIET").text


@pytest.mark.parametrize("name", ["corex_3_with_everything_in_the_sdk", "nothing_installed"])
def test_nothing_leaks(m, name):
    LAYOUTS[name](m)
    after = m.configure("CoreX", "Ixformer", "BridgeTorch", "CoreX").values
    changed = {name for name, _ in set(after.items()) ^ set(m.state("before.txt").items())}
    ours = r"(CoreX|Ixformer|BridgeTorch|_IXBRIDGE|FIND_PACKAGE_MESSAGE_DETAILS)_|request$"
    assert {name for name in changed if not re.match(ours, name)} == set()


@pytest.mark.parametrize("make", [Machine.old_ixformer, Machine.new_ixformer])
def test_a_library_without_a_soname_is_linked_by_name(m, make):
    torch = m.torch()
    package = make(m, m.local / "天数 智芯")
    m.env["LD_LIBRARY_PATH"] = m.openmpi()
    m.configure("Ixformer", Ixformer_ROOT=package, LINK="Ixformer::ixformer")
    m.cmake("--build", m.build)
    needed = dynamic_entries(m, "NEEDED")
    assert needed[0] in (f"_ixformer_torch{SUFFIX}", "libixformer.so")
    assert not any("/" in name for name in needed)
    assert {str(package), f"{torch}/lib"} <= set(dynamic_entries(m, "RPATH")[0].split(":"))
    loaded = host.run("ldd", m.build / "libuser.so", env={"LD_LIBRARY_PATH": None}).stdout
    assert "not found" not in loaded


def test_a_stub_is_linked_but_never_in_the_run_path(m):
    root = m.sdk("core x", link=True)
    library(root / "lib64/stubs/libcuda.so", soname="libcuda.so.1")
    library(root / "lib64/libixml.so")
    m.configure("CoreX", LINK="CoreX::cudart;CoreX::cuda_driver;CoreX::ixml")
    m.cmake("--build", m.build)
    assert dynamic_entries(m, "NEEDED")[:3] == ["libcudart.so.10.2", "libcuda.so.1", "libixml.so"]
    assert dynamic_entries(m, "R(?:UN)?PATH") == [f"{root}/lib64"]


def logging_wrapper(m, program):
    script = f'#!/bin/sh\necho "$0" >> "{m.folder}/runs"\nexec "{program}" "$@"\n'
    return write(m.folder / "wrappers" / program.name, script, program=True)


def test_a_second_configure_runs_neither_python_nor_the_checker(m):
    LAYOUTS["corex_3_with_everything_in_the_sdk"](m)
    m.options["Python3_EXECUTABLE"] = logging_wrapper(m, m.python)
    m.options["IXBRIDGE_BRIDGECHECK"] = logging_wrapper(m, host.BRIDGECHECK)
    first = m.configure().values
    assert (m.folder / "runs").read_text().count("wrappers/python3") == 1
    (m.folder / "runs").unlink()
    assert m.configure().values["Ixformer_RUNTIME_DIRS"] == first["Ixformer_RUNTIME_DIRS"]
    assert not (m.folder / "runs").exists()


def test_a_bare_host_needs_no_checker(m):
    m.torch()
    values = m.configure(IXBRIDGE_BRIDGECHECK=m.folder / "absent").values
    assert (values["BridgeTorch_FOUND"], values["Ixformer_FOUND"]) == ("TRUE", "FALSE")


def test_a_build_notices_a_repointed_link(m):
    LAYOUTS["packages_in_the_sdk_that_python_does_not_know"](m)
    packages = m.sdk() / "lib64/python3/dist-packages"
    m.torch(packages)
    m.old_ixformer(packages)
    assert m.configure().values["Ixformer_API"] == "infer"
    m.link.unlink()
    m.link.symlink_to("corex-3.2.3")
    stopped = m.cmake("--build", m.build, check=False)
    assert stopped.returncode != 0 and f"{m.link} has changed" in said(stopped)
    m.cmake("--build", m.build)
    assert (m.state()["CoreX_VERSION"], m.state()["Ixformer_API"]) == ("3.2.3", "torch_ext")


def test_a_build_notices_an_install_and_a_downgrade(m):
    m.torch()
    assert m.configure().values["Ixformer_FOUND"] == "FALSE"
    package = m.new_ixformer()
    m.cmake("--build", m.build)
    assert m.state()["Ixformer_API"] == "infer"
    shutil.rmtree(package)
    for file in [*m.old_ixformer().iterdir(), package]:
        os.utime(file, (1e9, 1e9))
    m.cmake("--build", m.build)
    assert m.state()["Ixformer_API"] == "torch_ext"


def test_a_build_from_another_shell_keeps_the_environment(m):
    LAYOUTS["corex_3_with_everything_in_the_sdk"](m)
    m.env["COREX_ROOT"] = m.sdk("other", "3.2.1")
    first = m.configure().values
    m.env.update(COREX_ROOT=None, PYTHONPATH=None, LD_LIBRARY_PATH=None)
    assert m.configure().values["Ixformer_RUNTIME_DIRS"] == first["Ixformer_RUNTIME_DIRS"]
    m.env["COREX_ROOT"] = ""
    assert m.configure().values["CoreX_VERSION"] == "3.2.3"


def test_a_cross_build_takes_nothing_from_this_machine(m):
    LAYOUTS["corex_3_with_everything_in_the_sdk"](m)
    values = m.configure(CMAKE_SYSTEM_NAME="Linux", CMAKE_SYSTEM_PROCESSOR="aarch64").values
    assert (values["CoreX_FOUND"], values["CoreX_ARCHITECTURES"]) == ("TRUE", "")
    assert "cross build" in values["Ixformer_REASON"]


def test_real_torches_are_reported_as_they_report_themselves(m):
    ask = "import torch; print(torch.__version__, int(torch._C._GLIBCXX_USE_CXX11_ABI))"
    for python in (host.OLD_PYTHON, host.NEW_PYTHON):
        version, abi = host.run(host.need_torch(python), "-c", ask).stdout.split()
        values = m.configure("BridgeTorch COMPONENTS python", Python3_EXECUTABLE=python).values
        assert values["BridgeTorch_FOUND"] == "TRUE"
        assert values["BridgeTorch_VERSION"] == re.match(r"[\d.]+", version)[0]
        assert values["BridgeTorch_CXX11_ABI"] == abi


def test_a_named_python_that_is_absent_is_not_replaced(m):
    m.torch()
    values = m.configure(Python3_EXECUTABLE=m.folder / "absent/python").values
    assert "absent/python, which is no program" in values["BridgeTorch_REASON"]


def test_a_cxx_user_gets_the_standard_the_abi_and_the_headers(m):
    LAYOUTS["corex_3_with_everything_in_the_sdk"](m)
    options = {"LANGUAGES": "CXX", "CMAKE_CXX_STANDARD": 11, "CMAKE_EXPORT_COMPILE_COMMANDS": "ON"}
    m.configure(LINK="Ixformer::ixformer;CoreX::cuinfer", **options)
    command = (m.build / "compile_commands.json").read_text()
    for part in ("-D_GLIBCXX_USE_CXX11_ABI=0", "/torch/include", "3.2.3/include"):
        assert part in command
    assert "++11" not in command

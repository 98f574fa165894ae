"""Where Python, torch and ixformer are. layouts.py describes the form."""

import functools
import shutil

from find.expect import ixformer_is, no_ixformer, register, sdk_is
from support.machine import SDK_PACKAGES, SUFFIX, library
from support.sdk_files import write, write_metadata

LAYOUTS = {}
layout = functools.partial(register, LAYOUTS)


@layout
def corex_3_with_everything_in_the_sdk(m):
    root = m.sdk(link=True)
    torch, package = m.torch(root / SDK_PACKAGES), m.old_ixformer(root / SDK_PACKAGES)
    m.env["PYTHONPATH"] = m.link / "lib/python3/dist-packages"
    m.env["LD_LIBRARY_PATH"] = f"{m.link}/lib:{m.link}/lib64:{m.local}:{m.openmpi()}"
    return ixformer_is(
        package,
        "torch_ext",
        Ixformer_VERSION="0.4.0",
        Ixformer_LIBRARIES=package / f"_ixformer_torch{SUFFIX}",
        Ixformer_CXX11_ABI="0",
        Ixformer_NEEDS_PYTHON="TRUE",
        Ixformer_RUNTIME_DIRS=f"{package};{torch}/lib;{root}/lib64;{m.openmpi()}",
        Ixformer_PYTHON_PATH="",
        Ixformer_WARNINGS="",
        BridgeTorch_VERSION="2.1.0",
        BridgeTorch_CXX11_ABI="0",
    )


@layout
def packages_in_the_sdk_that_python_does_not_know(m):
    packages = m.sdk("corex-4.4.0", "4.4.0", link=True) / SDK_PACKAGES
    torch = m.torch(packages, "2.10.0+corex.4.4.0", abi=1, standard=20)
    return ixformer_is(
        m.new_ixformer(packages, abi=1),
        "infer",
        Ixformer_CXX11_ABI="1",
        Ixformer_NEEDS_PYTHON="FALSE",
        Ixformer_PYTHON_PATH=packages,
        BridgeTorch_ROOT_DIR=torch,
        BridgeTorch_CXX_STANDARD="20",
    )


@layout
def site_packages_win_over_the_sdk(m):
    packages = m.sdk(link=True) / SDK_PACKAGES
    m.torch(packages)
    m.old_ixformer(packages)
    return ixformer_is(m.new_ixformer(), "infer", BridgeTorch_ROOT_DIR=packages / "torch")


@layout
def api_is_not_told_by_the_version(m):
    m.torch()
    return ixformer_is(m.old_ixformer(version="0.7.0"), "torch_ext", Ixformer_VERSION="0.7.0")


@layout
def bridge_copied_into_the_package(m):
    m.torch()
    package = m.old_ixformer()
    library(
        package / "ix_moe_bridge.so", ["_ZN8ixformer5infer12topk_softmaxERN2at6TensorES3_S3_S3_b"]
    )
    return ixformer_is(package, "torch_ext")


@layout
def only_near_misses_and_imports(m):
    m.torch()
    silu = "_ZN8ixformer5infer12silu_and_mulERN2at6TensorES3_"
    library(m.old_ixformer() / f"_ixformer_torch{SUFFIX}", imports=[silu])
    return no_ixformer("exports a function of ixformer::infer or ixformer_torch_ext")


@layout
def damaged_library(m):
    m.torch()
    write(m.new_ixformer() / "libixformer.so", "version https://git-lfs.github.com/spec/v1\n")
    return no_ixformer("exports a function of")


@layout
def package_for_another_python(m):
    m.torch()
    package = m.old_ixformer()
    (package / f"_ixformer_torch{SUFFIX}").rename(package / "_ixformer_torch.cpython-36m-x.so")
    return no_ixformer("built for another Python")


@layout
def ixformer_without_torch(m):
    m.new_ixformer()
    (m.site / "torch").mkdir()
    return {**no_ixformer("has no torch"), "BridgeTorch_FOUND": "FALSE"}


@layout
def torch_without_headers(m):
    shutil.rmtree(m.torch() / "include")
    return {"BridgeTorch_FOUND": "FALSE", "BridgeTorch_REASON": "has no include/ATen/ATen.h"}


@layout
def torch_whose_headers_are_only_in_the_conda_prefix(m):
    package, prefix = m.torch(), m.folder / "venv"
    (package / "include").rename(prefix / "include")
    for file in list((package / "lib").iterdir()):
        file.symlink_to(file.rename(prefix / "lib" / file.name))
    return {"BridgeTorch_FOUND": "TRUE", "BridgeTorch_CXX11_ABI": "0"}


@layout
def torch_without_pybind11(m):
    shutil.rmtree(m.torch() / "include/pybind11")
    return {"BridgeTorch_FOUND": "TRUE", "BridgeTorch_PYTHON_REASON": "needs pybind11's headers"}


@layout
def pybind11_beside_the_headers_that_torch_links_to(m):
    include = m.torch() / "include"
    shared = include.rename(m.folder / "venv/include")
    include.mkdir()
    (include / "ATen").symlink_to(shared / "ATen")
    return {"BridgeTorch_FOUND": "TRUE", "BridgeTorch_PYTHON_REASON": ""}


@layout
def pybind11_as_a_python_package(m):
    shutil.rmtree(m.torch() / "include/pybind11")
    write(m.site / "pybind11/include/pybind11/pybind11.h")
    return {"BridgeTorch_FOUND": "TRUE", "BridgeTorch_PYTHON_REASON": ""}


@layout
def torch_without_its_python_library(m):
    (m.torch() / "lib/libtorch_python.so").unlink()
    return {"BridgeTorch_FOUND": "TRUE", "BridgeTorch_PYTHON_REASON": "no lib/libtorch_python.so"}


@layout
def named_package(m):
    m.torch()
    m.new_ixformer()
    m.options["Ixformer_ROOT"] = m.old_ixformer(m.local)
    return ixformer_is(m.options["Ixformer_ROOT"], "torch_ext")


@layout
def folder_above_the_package_in_the_environment(m):
    m.torch()
    m.env["IXFORMER_INSTALL_PATH"] = m.local
    return ixformer_is(m.new_ixformer(m.local), "infer")


@layout
def named_package_never_falls_back(m):
    m.torch()
    m.new_ixformer()
    m.env["Ixformer_ROOT"] = m.local
    return no_ixformer("holds no shared library. Ixformer_ROOT names it")


@layout
def tags_that_disagree(m):
    m.sdk("corex-4.4.0", "4.4.0", link=True)
    m.torch(version="2.7.1+corex.4.4.0")
    package = m.new_ixformer(version="0.7.0+corex.4.5.0.rc.11.20260701")
    return ixformer_is(package, "infer", Ixformer_WARNINGS="ixformer was built for CoreX 4.5.0")


@layout
def dated_tags_that_agree_beside_stale_metadata(m):
    m.sdk("corex-4.4.0.20251023", None, link=True)
    m.torch(version="2.7.1+corex.4.4.0")
    package = m.new_ixformer(version="0.6.0+corex.4.4.0.20251125")
    write_metadata(m.site, "ixformer", "0.7.0+corex.4.5.0")
    return ixformer_is(package, "infer", Ixformer_VERSION="0.6.0", Ixformer_WARNINGS="")


@layout
def string_abis_that_disagree(m):
    m.torch(version="2.7.1", abi=1)
    return ixformer_is(m.new_ixformer(), "infer", Ixformer_WARNINGS="CXX11_ABI=0, and torch 1")


@layout
def stubs_and_a_container_driver(m):
    root, torch, package = m.sdk(link=True), m.torch(), m.old_ixformer()
    driver = write(m.local / "iluvatar/lib64/libcuda.so.1").parent
    m.env["LD_LIBRARY_PATH"] = library(root / "lib64/stubs/libmpi.so.40").parent
    return {"Ixformer_RUNTIME_DIRS": f"{package};{torch}/lib;{driver};{root}/lib64"}


@layout
def blanks_and_chinese_in_paths(m):
    root = m.sdk("天数 智芯/corex 100%41")
    m.options["CoreX_ROOT"] = root
    m.options["Python3_EXECUTABLE"] = m.python.with_name("蟒 python")
    m.options["Python3_EXECUTABLE"].symlink_to(m.python.name)
    m.torch()
    package = m.old_ixformer(root / SDK_PACKAGES)
    return {**sdk_is(root, CoreX_ARCHITECTURES="ivcore10"), **ixformer_is(package, "torch_ext")}


@layout
def broken_python(m):
    script = "#!/bin/sh\necho 'No module named encodings' >&2\nexit 1\n"
    m.options["Python3_EXECUTABLE"] = write(m.folder / "python", script, program=True)
    return no_ixformer("No module named encodings")

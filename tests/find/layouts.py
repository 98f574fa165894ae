"""Hosts as they are found in the field. The Find modules and doctor are both run on each.

A layout arranges a Machine and returns the variables to expect. A *_REASON or *_WARNINGS is
expected to contain the text; any other variable to equal it.
"""

import os
import shutil

from support.machine import SDK_PACKAGES, SUFFIX, library
from support.sdk_files import write, write_metadata

LAYOUTS = {}


def layout(arrange):
    LAYOUTS[arrange.__name__] = arrange
    return arrange


def sdk_is(root, version="3.2.3", **more):
    return {"CoreX_FOUND": "TRUE", "CoreX_ROOT_DIR": root, "CoreX_VERSION": version, **more}


def no_sdk(reason):
    return {"CoreX_FOUND": "FALSE", "CoreX_ROOT_DIR": "", "CoreX_REASON": reason}


def ixformer_is(package, api, **more):
    return {"Ixformer_FOUND": "TRUE", "Ixformer_ROOT_DIR": package, "Ixformer_API": api, **more}


def no_ixformer(reason):
    return {"Ixformer_FOUND": "FALSE", "Ixformer_REASON": reason}


@layout
def nothing_installed(m):
    return {**no_sdk("Set CoreX_ROOT"), **no_ixformer("No ixformer package")}


@layout
def relative_link_and_lib_linked_to_lib64(m):
    root = m.sdk(link=True)
    return sdk_is(root, CoreX_LIBRARY_DIR=root / "lib64", CoreX_COMPILER=root / "bin/clang++")


@layout
def absolute_link_with_a_trailing_slash(m):
    root = m.sdk("corex-4.4.0", "4.4.0")
    os.symlink(f"{root}/", m.link)
    return sdk_is(root, "4.4.0")


@layout
def absolute_link_inside_a_sysroot(m):
    m.link.symlink_to("/usr/local/corex-3.2.3")
    m.sdk("corex-4.4.0", "4.4.0")
    return sdk_is(m.sdk())


@layout
def dated_version_without_a_release_file(m):
    return sdk_is(m.sdk("corex-4.3.0.20250309", None, link=True), "4.3.0.20250309")


@layout
def no_version_at_all(m):
    return sdk_is(m.sdk("corex", None), "")


@layout
def release_file_wins_over_the_name(m):
    root = m.sdk("corex-4.4.0", None, link=True)
    write(root / "release-corex.txt", "\ufeffCUDA 10.2\r\nIluvatar CoreX SDK 5.1.0 \r\nmore")
    return sdk_is(root, "5.1.0")


@layout
def release_file_in_utf_16(m):
    root = m.sdk("corex", None)
    (root / "release-corex.txt").write_text("Iluvatar CoreX SDK 4.4.0\r\n", encoding="utf-16")
    return sdk_is(root, "4.4.0")


@layout
def link_wins_over_newer_versions(m):
    m.sdk("corex-4.4.0", "4.4.0")
    return sdk_is(m.sdk(link=True))


@layout
def newest_version_without_a_link(m):
    m.sdk("corex-4.9.0", "4.9.0")
    m.sdk()
    (m.local / "corex-4.11.0/bin/ixsmi").mkdir(parents=True)
    return sdk_is(m.sdk("corex-4.10.0", "4.10.0"), "4.10.0")


@layout
def hollow_tree(m):
    (m.local / "corex-4.5.0/bin/ixsmi").mkdir(parents=True)
    return no_sdk("corex-4.5.0 is hollow")


@layout
def driver_only_tree(m):
    for file in ("lib64/libcuda.so.1", "lib64/libixml.so", "lib64/libixthunk.so", "bin/ixsmi"):
        write(m.link / file)
    (m.link / "lib").symlink_to("lib64")
    return no_sdk("corex holds only the driver")


@layout
def runtime_without_headers(m):
    shutil.rmtree(m.sdk(link=True) / "include")
    return no_sdk("holds only the runtime")


@layout
def dangling_link(m):
    m.link.symlink_to("corex-3.2.1")
    return no_sdk("is a link to nothing")


@layout
def sdk_in_the_home_folder(m):
    return sdk_is(m.sdk("../../home/sw_home/local").resolve())


@layout
def sdk_under_opt(m):
    return sdk_is(m.sdk("../../opt/sw_home/local/corex").resolve())


@layout
def corex_root_in_the_environment(m):
    m.env["COREX_HOME"] = m.sdk("corex-4.4.0", "4.4.0", link=True)
    m.env["COREX_ROOT"] = m.sdk("elsewhere")
    return sdk_is(m.env["COREX_ROOT"])


@layout
def corex_home_in_the_environment(m):
    m.sdk("corex-4.4.0", "4.4.0", link=True)
    m.env["COREX_HOME"] = f"{m.sdk('elsewhere')}/"
    return sdk_is(m.local / "elsewhere")


@layout
def option_wins_over_the_environment(m):
    m.env["COREX_ROOT"] = m.sdk("corex-4.4.0", "4.4.0")
    m.options["CoreX_ROOT"] = m.sdk()
    return sdk_is(m.options["CoreX_ROOT"])


@layout
def named_root_never_falls_back(m):
    m.sdk(link=True)
    m.env["COREX_HOME"] = m.local / "typo"
    return no_sdk("typo is not a folder. COREX_HOME names it")


@layout
def option_never_falls_back(m):
    m.sdk(link=True)
    m.options["CoreX_ROOT"] = m.nvidia()
    return no_sdk("names it, so no other was tried")


@layout
def nvidia_is_not_mistaken_for_corex(m):
    m.env["CUDA_HOME"] = m.nvidia()
    m.env["PATH"] = f"{m.env['CUDA_HOME']}/bin:{m.env['PATH']}"
    return no_sdk("cuda is another vendor's CUDA toolkit")


@layout
def nvidia_and_another_clang_beside_corex(m):
    nvidia_is_not_mistaken_for_corex(m)
    root = m.sdk(link=True)
    (root / "bin/clang++").unlink()
    (root / "bin/nvcc").unlink()
    return sdk_is(root, CoreX_COMPILER="")


@layout
def cuda_home_that_is_corex(m):
    m.env["CUDA_HOME"] = m.sdk("elsewhere")
    return sdk_is(m.env["CUDA_HOME"])


@layout
def sdk_known_only_to_the_path(m):
    root = m.sdk("elsewhere")
    m.env["PATH"] = f"{root}/bin:{m.env['PATH']}"
    return sdk_is(root)


def architectures(cards, expected, reason="", **environment):
    def arrange(m):
        m.sdk(cards=cards, link=True)
        m.env.update(environment)
        return {"CoreX_ARCHITECTURES": expected, "CoreX_ARCHITECTURES_REASON": reason}

    return arrange


LAYOUTS.update(
    arch_of_the_card=architectures(["BI-V100"] * 2, "ivcore10"),
    arch_of_card_variants=architectures(["BI-V150S", "BI-V150 OAM", "MR-V100"], "ivcore11"),
    arch_of_mixed_cards=architectures(["BI-V100", "BI-V150"], "ivcore10;ivcore11"),
    arch_of_an_unknown_card=architectures(["BI-V100", "BI-V1000"], "", "BI-V1000 is not known"),
    arch_without_a_card=architectures([], "", "lists no card. Set IXBRIDGE_ARCH"),
    arch_from_the_environment=architectures(["BI-V100"], "ivcore20", COREX_ARCH="ivcore20"),
    arch_of_nvidia_is_ignored=architectures(["BI-V100"], "ivcore10", TORCH_CUDA_ARCH_LIST="8.0"),
)


@layout
def arch_from_the_user(m):
    m.options["IXBRIDGE_ARCH"] = "ivcore11,ivcore30"
    return architectures(["BI-V100"], "ivcore11;ivcore30", COREX_ARCH="ivcore20")(m)


@layout
def arch_that_corex_rejects(m):
    m.options["IXBRIDGE_ARCH"] = "sm_71"
    return architectures(["BI-V100"], "", "sm_71")(m)


@layout
def ixsmi_fails(m):
    expected = architectures(["BI-V100"], "", "ixsmi failed")(m)
    (m.link / "lib64/libixml.so").unlink()
    return expected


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


def assert_holds(expected, values):
    for name, value in expected.items():
        if name.endswith(("_REASON", "_WARNINGS")) and value:
            assert value in values[name], name
        else:
            assert values[name] == str(value), name

"""Where the SDK is, and which cards it has. layouts.py describes the form."""

import functools
import os
import shutil

from find.expect import no_ixformer, no_sdk, register, sdk_is
from support.sdk_files import write

LAYOUTS = {}
layout = functools.partial(register, LAYOUTS)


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
    arch_of_mr_cards=architectures(["MR-V50", "MR-V50A", "MR-V100 DUO"], "ivcore11"),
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

"""NVIDIA's compiler builds and links the kernels. Nothing here needs a GPU."""

import re
import shutil

import pytest
from support import bridges, host, projects

from device import toolkits

pytestmark = pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed")
NVCC = [*bridges.BARE, *toolkits.PLAIN_HOST, "-DIXBRIDGE_DEVICE_COMPILER=nvcc"]


@pytest.mark.parametrize("kernels", ["linear", pytest.param("all", marks=pytest.mark.long)])
def test_kernels_compile_without_a_warning_and_link(kernels, tmp_path):
    options = [*NVCC, *bridges.UNOPTIMISED, "-DIXBRIDGE_ARCH=80"]
    if kernels == "all":
        source = host.SOURCE
        options.append("-DIXBRIDGE_REQUIRE_DEVICE=ON")
    else:
        source = toolkits.source_with_only(tmp_path / "source", kernels)
    build = bridges.configure(tmp_path / "build", *options, source=source)
    assert build.providers["linear"] == "device"
    assert build.report["host"]["architectures"] == ["sm_80"]
    assert not re.search(r"\bwarning\b", projects.said(bridges.build(build.folder)))
    needed = projects.dynamic_section(build.library)
    assert "[libcudart.so." in needed
    assert "[libcublas.so." in needed or "without cublas" in build.output
    assert b"-arch sm_80" in build.library.read_bytes()


@pytest.mark.long
def test_the_object_is_hardened_and_the_same_in_any_folder(tmp_path):
    source = toolkits.source_with_only(tmp_path / "source", "moe_gen_idx")
    objects = set()
    for folder in (tmp_path / "one", tmp_path / "another one"):
        flags = f'-DCMAKE_C_FLAGS=-g -fstack-protector-all "-ffile-prefix-map={folder}=."'
        build = bridges.configure(folder, *NVCC, flags, source=source)
        assert build.report["host"]["architectures"] == ["ptx"]
        toolkits.build_kernels(build)
        objects.add(toolkits.kernel_objects(build))
    assert len(objects) == 1
    assert b"__stack_chk_fail" in objects.pop()


def test_nvcc_is_never_picked_unasked_nor_given_another_vendors_architecture(tmp_path):
    assert bridges.configure(tmp_path, *toolkits.NO_TORCH).providers["linear"] == "host"
    done = bridges.run_configure(tmp_path, *NVCC, "-DIXBRIDGE_ARCH=ivcore10", check=False)
    assert "nvcc takes names such as sm_80" in projects.said(done)

"""What the compilers make of the kernels for the matrix units. Nothing here needs a GPU."""

import re
import shutil

import pytest
from support import bridges, host, projects

from device import test_subset, toolkits

DEVICE = host.SOURCE / "bridge/device"
UNIT = test_subset.unit([DEVICE / "gemm_matrix.cu", DEVICE / "prefill_attention_matrix.cu"])
KERNELS = 2 + 12  # Two types; and for prefill three head sizes in two layouts.

needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed")


def bodies(listing, heading):
    parts = re.split(heading, listing)[1:]
    assert len(parts) == KERNELS
    return parts


@pytest.fixture(scope="module", params=["sm_80", "sm_90"])
def compiled(request, tmp_path_factory):
    """The folder with kernels.ptx and kernels.cubin, and what ptxas said of each kernel."""
    folder = tmp_path_factory.mktemp(request.param)
    (folder / "kernels.cu").write_text(UNIT)
    flags = [f"-arch={request.param}", "-std=c++14", "-Werror=all-warnings", *test_subset.INCLUDES]
    host.run("nvcc", *flags, "-ptx", "kernels.cu", cwd=folder)
    done = host.run("nvcc", flags[0], "-cubin", "-Xptxas=-v", "kernels.ptx", cwd=folder)
    return folder, projects.said(done)


@needs_nvcc
def test_nvidias_form_has_the_instruction_and_no_spill(compiled):
    folder, said = compiled
    for body in bodies((folder / "kernels.ptx").read_text(), r"\.entry "):
        kind = "bf16" if "Bfloat" in body.partition("(")[0] else "f16"
        found = set(re.findall(r"\bmma\.\S+", body))
        assert found == {f"mma.sync.aligned.m16n8k16.row.col.f32.{kind}.{kind}.f32"}
    memory = re.findall(r"(\d+) bytes stack frame, (\d+) bytes spill stores", said)
    assert memory == [("0", "0")] * KERNELS


@needs_nvcc
@pytest.mark.skipif(not shutil.which("cuobjdump"), reason="cuobjdump is not installed")
def test_the_machine_code_has_it_too(compiled):
    listing = host.run("cuobjdump", "-sass", compiled[0] / "kernels.cubin").stdout
    for body in bodies(listing, "Function : "):
        assert "HMMA.16816.F32" in body
        assert not re.search(r"\b(STL|LDL)\b", body)


@pytest.mark.parametrize("operands", ["INTEGER", "FLOAT"])
def test_clang_16_takes_iluvatars_form_with_either_prototype(operands):
    flags = ["-O3", *toolkits.WHOLE_LOADS, f"-DFRONT_END_{operands}_OPERANDS"]
    for body in bodies(test_subset.device_code(UNIT, *flags), r"\ndefine "):
        kind = "bf16" if "Bfloat" in body.partition("(")[0] else "f16"
        assert set(re.findall(r"call [^@]*@toolkit_mad_(\w+)", body)) == {kind}
        assert " alloca " not in body


def test_no_kernel_for_ivcore11_loads_16_bytes():
    flags = ["-O3", *toolkits.WHOLE_LOADS, "-DIXB_DEVICE_IVCORE11"]
    built = [path for path in test_subset.SOURCES if path.name != "matrix_probe.cu"]
    code = test_subset.device_code(test_subset.unit(built), *flags)
    assert "load <2 x i32>, ptr %" in code
    assert not re.search(r"load <4 x (i32|float)>, ptr %", code)


@pytest.mark.parametrize(("arch", "is_narrow"), [("ivcore10", False), ("ivcore10;ivcore11", True)])
def test_the_architectures_set_the_width(tmp_path, arch, is_narrow):
    source = toolkits.source_with_only(tmp_path / "source", "silu_and_mul")
    arguments = toolkits.arguments(toolkits.sdk(tmp_path / "sdk", 4, gemm=[]), arch)
    build = bridges.configure(tmp_path / "build", *arguments, source=source)
    assert ("-DIXB_DEVICE_IVCORE11" in toolkits.build_kernels(build)) == is_narrow


def without_matrix_units(tmp_path, arguments):
    """Why group_gemm has only its portable kernel."""
    source = toolkits.source_with_only(tmp_path / "source", "group_gemm(_matrix)?")
    build = bridges.configure(tmp_path / "build", *arguments, source=source)
    assert build.providers["group_gemm"] == "device"
    picked = (build.folder / "bridge/device/device/picked.h").read_text()
    assert re.findall(r"X\((\w{2,})\)", picked) == ["group_gemm"]
    return " ".join(build.output.split()).partition("do without matrix units")[2]


def test_an_sdk_without_the_builtin_keeps_the_portable_kernels(tmp_path):
    root = toolkits.sdk(tmp_path / "sdk", 3, gemm=[])
    header = root / "include/cuda_runtime.h"
    header.write_text(header.read_text().replace("f32x4_bf16x4", "other"))
    assert "f32x4_bf16x4" in without_matrix_units(tmp_path, toolkits.arguments(root))


@needs_nvcc
def test_so_does_a_build_for_an_older_card_of_nvidias(tmp_path):
    arguments = [*bridges.BARE, *toolkits.PLAIN_HOST, "-DIXBRIDGE_DEVICE_COMPILER=nvcc"]
    assert "sm_80 or later" in without_matrix_units(tmp_path, [*arguments, "-DIXBRIDGE_ARCH=75"])

"""The kernels keep to what CoreX compiles, and to a namespace of their own."""

import re

import pytest
from support import emulation, host

BRIDGE = host.SOURCE / "bridge"
HERE = host.SOURCE / "tests/device"
SOURCES = sorted((BRIDGE / "device").glob("*.cu"))
INCLUDES = [f"-I{folder}" for folder in (BRIDGE, BRIDGE / "include", HERE / "include")]
FEATURES = [f"-DIXB_DEVICE_{name}" for name in ("CUINFER", "CUBLAS", "BF16")]
FORBIDDEN = r"\b(double|asm|__asm__|__CUDA_ARCH__|warpSize|__ballot\w*|cooperative_groups)\b"


def unit(sources):
    return "".join(f'#include "{source}"\n' for source in sources)


def device_code(text):
    """What clang's CUDA front end sends to the device, as LLVM IR."""
    only_ir = ["--cuda-device-only", "-nocudainc", "-nocudalib", "-S", "-emit-llvm", "-o", "-"]
    headers = ["-isystem", HERE / "front_end", "-isystem", emulation.EMULATION / "include"]
    strict = ["-Wall", "-Wextra", "-Wshadow", "-Werror", "-Wno-unknown-cuda-version"]
    command = [host.need_program("clang++"), "-x", "cuda", "-std=c++17", "--cuda-gpu-arch=sm_70"]
    options = [*only_ir, *headers, *strict, *INCLUDES, *FEATURES, "-include", "cuda_runtime.h"]
    return host.run(*command, *options, "-", input=text).stdout


def offences(code):
    found = set(re.findall(r"\b(?:double|asm)\b", code))
    imports = re.findall(r"^declare .*?@([\w.]+)\(", code, re.MULTILINE)
    return found | {name for name in imports if not name.startswith(("llvm.", "toolkit_"))}


def test_device_code_has_no_double_no_assembly_and_nothing_undefined():
    code = device_code(unit(SOURCES))
    assert "attention_kernel" in code
    assert offences(code) == set()


@pytest.mark.parametrize(
    ("text", "offence"),
    [
        ("__global__ void k(float *x) { *x *= 0.1; }", "double"),
        ('__global__ void k() { asm("exit;"); }', "asm"),
        ('extern "C" { int f(); extern int (*const table)() = f; }', "f"),
    ],
)
def test_an_offence_would_be_seen(text, offence):
    assert offences(device_code(text)) == {offence}


@pytest.mark.parametrize("path", sorted((BRIDGE / "device").glob("*.cu*")), ids=lambda p: p.name)
def test_no_source_tests_the_architecture_or_assumes_a_warp(path):
    code = re.sub(r"//.*", "", path.read_text())
    assert re.findall(FORBIDDEN, code) == []


def test_every_symbol_is_in_a_namespace_of_ours(tmp_path):
    headers = f"-I{emulation.EMULATION}/include"
    command = [host.need_program("g++"), "-x", "c++", "-std=c++14", headers, *INCLUDES, *FEATURES]
    host.run(*command, "-c", "-", "-o", tmp_path / "all.o", input=unit(SOURCES))
    listed = host.run("nm", "--defined-only", "--extern-only", "-P", tmp_path / "all.o").stdout
    names = [line.split()[0] for line in listed.splitlines()]
    assert "device_queue_group_gemm" in names
    ours = r"device_\w+|_ZZ?NK?3ixb\w+"
    from_headers = (
        r"_ZN9emulation\w+|_ZN4dim3\w+|_Z\d+(__\w+_as_\w+|rsqrtf|atomicAdd)\w*|DW\.ref\..*"
    )
    assert [name for name in names if not re.fullmatch(f"{ours}|{from_headers}", name)] == []

"""The kernels keep to what CoreX compiles, and to a namespace of their own."""

import re

import pytest
from support import emulation, host

from device import toolkits

BRIDGE = host.SOURCE / "bridge"
HERE = host.SOURCE / "tests/device"
SOURCES = sorted((BRIDGE / "device").glob("*.cu"))
INCLUDES = [f"-I{folder}" for folder in (BRIDGE, BRIDGE / "include", HERE / "include")]
FEATURES = [f"-DIXB_DEVICE_{name}" for name in ("CUINFER", "CUBLAS", "BF16")] + [
    "-DEMULATION_CUBLAS_11"
]
FORBIDDEN = r"\b(double|asm|__asm__|__CUDA_ARCH__|warpSize|__ballot\w*|cooperative_groups)\b"


def unit(sources):
    return "".join(f'#include "{source}"\n' for source in sources)


def device_code(text, *flags):
    """What clang 16, which CoreX 3.2.3 has, sends to the device, as LLVM IR."""
    only_ir = ["--cuda-device-only", "-nocudainc", "-nocudalib", "-S", "-emit-llvm", "-o", "-"]
    headers = ["-isystem", HERE / "front_end", "-isystem", emulation.EMULATION / "include"]
    strict = ["-Wall", "-Wextra", "-Wshadow", "-Werror", "-Wno-unknown-cuda-version"]
    command = [host.need_program("clang++-16"), "-xcuda", "-std=c++17", "--cuda-gpu-arch=sm_70"]
    options = [*only_ir, *headers, *strict, *INCLUDES, *FEATURES, "-include", "cuda_runtime.h"]
    return host.run(*command, *options, *flags, "-", input=text).stdout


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


@pytest.fixture(scope="module")
def optimised():
    """Each function's IR. A loop that is not unrolled as asked is a warning, and so an error."""
    code = device_code(unit(SOURCES), "-O3", *toolkits.WHOLE_LOADS)
    found = re.findall(r"^define [^@]*@(\w+)(.*?)^}", code, re.MULTILINE | re.DOTALL)
    names = host.run("c++filt", input="\n".join(name for name, _ in found)).stdout.splitlines()
    assert len(names) > 70
    return dict(zip(names, (body for _, body in found)))


def test_no_helper_stays_a_call(optimised):
    assert [name for name in optimised if not re.match(r"(void )?ixb::\w+_kernel\b", name)] == []


def test_nothing_lies_in_local_memory(optimised):
    assert [name for name, body in optimised.items() if " alloca " in body] == []


def test_packs_move_whole(optimised):
    wide = {name: body for name, body in optimised.items() if re.search(r", [48]>", name)}
    assert len(wide) > 30
    for name, body in wide.items():
        assert re.search(r"load <4 x \w+>, ptr %", body), name
        # Products write their sums, and read a bias or a decode query, one element at a time.
        is_product = re.search("(gemm|attention)_kernel", name)
        assert "store <4 x" in body or is_product, name
        # Taps, a convolution's state, and a head's beta and values do not lie in packs either.
        assert "load i16" not in body or is_product or re.search("Conv|delta", name), name


@pytest.mark.parametrize("path", sorted((BRIDGE / "device").glob("*.cu*")), ids=lambda p: p.name)
def test_no_source_tests_the_architecture_or_assumes_a_warp(path):
    code = re.sub(r"//.*", "", path.read_text())
    assert re.findall(FORBIDDEN, code) == []


@pytest.fixture(scope="module")
def host_object(tmp_path_factory):
    path = tmp_path_factory.mktemp("object") / "all.o"
    headers = f"-I{emulation.EMULATION}/include"
    command = [host.need_program("g++"), "-x", "c++", "-std=c++14", headers, *INCLUDES, *FEATURES]
    host.run(*command, "-c", "-", "-o", path, input=unit(SOURCES))
    return path


def test_every_toolkit_function_is_probed(host_object):
    imports = host.run("nm", "--undefined-only", "-P", host_object).stdout
    called = set(re.findall(r"^cu\w+", imports, re.MULTILINE))
    probed = set(re.findall(r"\bcu[a-z]+[A-Z]\w+", (BRIDGE / "device/needs.cmake").read_text()))
    assert called | {"cudaLaunchKernel"} == probed  # The emulation launches through a macro.


def test_every_symbol_is_in_a_namespace_of_ours(host_object):
    listed = host.run("nm", "--defined-only", "--extern-only", "-P", host_object).stdout
    names = [line.split()[0] for line in listed.splitlines()]
    assert "device_queue_group_gemm" in names
    ours = r"device_\w+|_Z(GV)?Z?NK?3ixb\w+"
    from_headers = (
        r"_ZN9emulation\w+|_ZN4dim3\w+|_Z\d+(__\w+_as_\w+|rsqrtf|atomicAdd)\w*|DW\.ref\..*"
    )
    assert [name for name in names if not re.fullmatch(f"{ours}|{from_headers}", name)] == []

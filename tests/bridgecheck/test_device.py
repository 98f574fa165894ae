"""The architectures of embedded device code."""

import shutil
import struct

import pytest
from bridgecheck.lab import NOTHING
from support.host import run

NVCC = shutil.which("nvcc") or shutil.which("nvcc", path="/usr/local/cuda/bin")
PTX, MACHINE_CODE = 1, 2


def with_device_code(lab, code, more=""):
    array = ",".join(map(str, code))
    section = '__attribute__((section(".nv_fatbin")))'
    return lab.build("user.so", f"const unsigned char code[] {section} = {{{array}}};{more}")


def nvidia(*images):
    entries = b"".join(
        struct.pack("<HHIQ12xI8xQ24x", kind, 0x101, 64, 8, number, flags)
        for kind, number, flags in images
    )
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entries)) + entries


def test_corex(lab):
    code = b"\x29\x03\x16\x20\0 bi-iluvatar-ilurt--ivcore-1-0-0\0 bi-iluvatar-ilurt--ivcore-3-0-0"
    with_device_code(lab, code, 'const char *text = "bi-iluvatar-ilurt--ivcore-1-1-0";')
    answer = lab.verify("--arch", "ivcore10", "user.so")
    assert answer["findings"] == []
    assert answer["files"][0]["architectures"] == ["ivcore10", "ivcore30"]
    answer = lab.verify("--arch", "ivcore10,ivcore11", "user.so")
    assert answer.only("device-arch/other")["subject"] == "ivcore11"
    lab.verify("--arch", "sm_80", "user.so").only("device-arch/unknown")


@pytest.mark.parametrize(("wrappers", "errors"), [(2, ["device-arch/other"]), (1, [])])
def test_each_fat_binary_of_corex_is_judged_if_they_can_be_told_apart(lab, wrappers, errors):
    code = b"".join(b"\x29\x03\x16\x20--ivcore-1-%d-0\0" % minor for minor in (0, 1))
    segment = f'char w[{24 * wrappers}] __attribute__((section(".nvFatBinSegment"))) = {{1}};'
    assert lab.verify("--arch", "ivcore10", with_device_code(lab, code, segment)).kinds() == errors


def test_no_device_code_and_unreadable_device_code(lab):
    lab.build("user.so", NOTHING)
    lab.verify("--arch", "ivcore11", "user.so").only("device-arch/none", "warning")
    (lab / "user.so").rename(lab / "host.so")
    with_device_code(lab, nvidia((MACHINE_CODE, 80, 0)))
    assert lab.verify("--arch", "sm_80", ".")["findings"] == []
    with_device_code(lab, nvidia((MACHINE_CODE, 80, 0))[:-9])
    lab.verify("--arch", "sm_80", "user.so").only("device-arch/unknown")


@pytest.mark.parametrize(
    ("image", "runs", "fails"),
    [
        ((MACHINE_CODE, 86, 0), "sm_86 89 8.7", "sm_80 sm_90"),
        ((PTX, 86, 0), "sm_86 sm_120", "sm_80"),
        ((PTX, 90, 1 << 20), "sm_90 sm_90a", "sm_100"),
        ((PTX, 100, 1 << 21), "sm_103", "sm_120"),
    ],
)
def test_the_cards_that_nvidias_code_runs_on(lab, image, runs, fails):
    with_device_code(lab, nvidia(image))
    answer = lab.verify("--arch", f"{runs} {fails}", "user.so")
    assert answer.subjects("device-arch") == fails.split()
    assert set(answer.kinds()) == {"device-arch/other"}


@pytest.mark.skipif(not NVCC, reason="needs nvcc")
def test_what_nvcc_writes_with_its_static_runtime(lab):
    lab.write("k.cu", "__global__ void k(int *p) { *p = 1; } void go(int *p) { k<<<1, 1>>>(p); }")
    codes = ["-gencode=arch=compute_80,code=sm_80", "-gencode=arch=compute_86,code=compute_86"]
    run(NVCC, "-shared", "-Xcompiler", "-fPIC", *codes, "k.cu", "-o", "user.so", cwd=lab.root)
    for _ in "with section headers", "without":
        answer = lab.verify("--arch", "ivcore10,sm_80,sm_90", "user.so")
        assert sorted(answer["files"][0]["architectures"]) == ["compute_86", "sm_80"]
        assert answer.only("device-arch/unknown")["subject"] == "ivcore10"
        lab.patch("user.so", 0x28, bytes(8))

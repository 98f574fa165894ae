"""--listing, against the real objdump and against what other disassemblers print."""

import json
import platform
import re
import struct
from collections import Counter

import pytest
from support import host, sdk_files

from trial import trials

# From cuobjdump 13 for a small kernel, less the encodings.
SASS = """
\tcode for sm_80
\t\tFunction : _Z5otherv
        /*0000*/                   LDG.E.64 R4, [R2.64] ;          /* 0x0004000402047981 */
\t\tFunction : _Z11norm_kernelP6float4P7__half2
\t.headerflags\t@"EF_CUDA_SM80 EF_CUDA_VIRTUAL_SM(EF_CUDA_SM80)"
        /*0030*/                   ULDC.64 UR4, c[0x0][0x118] ;    /* 0x0000460000047ab9 */
                                                                   /* 0x000fd20000000a00 */
        /*0050*/                   LDG.E.128 R4, [R2.64+0x400] ;   /* 0x0004000402047981 */
        /*0080*/               @P0 EXIT ;                          /* 0x000000000000094d */
        /*00f0*/                   HMUL2 R7, R0, R7 ;              /* 0x0000000700077232 */
"""


def listings(build, *arguments):
    done = trials.run_text(build, "--listing", "--json", *arguments, check=True)
    return json.loads(done.stdout)["listings"]


def script(path, body):
    return sdk_files.write(path, f"#!/bin/sh\n{body}\n", program=True)


def test_every_kernel_of_our_own_is_found(card):
    host.need_program("objdump")
    found = listings(card)
    assert [name for name, x in found.items() if x["problem"]] == [
        "composed/fused_moe_forward",
        "composed/fused_experts",
    ]
    assert len(found) == 20


@pytest.mark.skipif(platform.machine() != "x86_64", reason="counts x86 mnemonics")
def test_the_counts_are_objdumps(card):
    whole = host.run(host.need_program("objdump"), "-d", "--no-show-raw-insn", card.library).stdout
    bodies = re.findall(r"<silu_mul>:\n(.*?)\n\n", whole, re.DOTALL)
    functions = listings(card, "--op=silu_and_mul")["host/silu_and_mul"]["functions"]
    assert len(functions) == len(bodies) == 3
    for function, body in zip(functions, bodies):
        packed = Counter(re.findall(r"\t(v?(?:mul|div|add)ps) ", body))
        assert packed
        assert packed.items() <= function["vector_mnemonics"].items()
        assert not {"mulss", "vmulss", "mov", "ret"} & set(function["vector_mnemonics"])
        assert len(function["instructions"]) == len(body.splitlines())
    text = trials.run_text(card, "--listing", "--op=silu_and_mul", check=True).stdout
    assert re.search(r"vector instructions: \d+ of \d+\n +\d+ \w+\n", text)


def test_nvidia_code_goes_through_cuobjdump(card, tmp_path):
    sdk_files.write(tmp_path / "sass", SASS)
    program = script(tmp_path / "cuobjdump", f'[ "$1" = -sass ] && cat "{tmp_path}/sass"')
    found = listings(card, "--provider=device", "--disassembler", program)
    (function,) = found["device/rms_norm"]["functions"]
    assert (function["place"], len(function["instructions"])) == ("sm_80", 4)
    assert function["vector_mnemonics"] == {"HMUL2": 1, "LDG.E.128": 1}


def test_a_corex_image_is_cut_out_for_the_sdks_disassembler(card, tmp_path):
    fields = (2, 248, 1, 0, 0, 64, 1, 64, 0, 0, 64, 1, 0)
    image = b"\x7fELF\2\1\1\x42".ljust(16, b"\0") + struct.pack("<HHIQQQIHHHHHH", *fields)
    image += b"section".ljust(64)
    library = tmp_path / "libixbridge.so"
    library.write_bytes(card.library.read_bytes() + b"odd" + image + b"bitcode")
    listing = r"0000 <norm_kernel>:\n  0:\tload v1\n  8:\tload v2\n  10:\tend\n"
    program = script(tmp_path / "dump", f'cat "$4" >"{tmp_path}/seen"; printf "{listing}"')
    arguments = ["--provider=device", "--library", library, "--disassembler"]
    (function,) = listings(card, *arguments, program)["device/rms_norm"]["functions"]
    assert (tmp_path / "seen").read_bytes() == image
    assert function["mnemonics"] == {"load": 2, "end": 1}

    done = trials.run_text(card, *arguments, host.need_program("objdump"))
    assert done.returncode == 2
    assert "needs the SDK's own disassembler" in done.stdout


def test_what_cannot_be_listed_says_why(card):
    done = trials.run_text(card, "--listing", "--op=linear", env={"PATH": "/nonexistent"})
    assert (done.returncode, "Install binutils" in done.stdout) == (2, True)
    done = trials.run_text(card, "--function=no such", "--provider=host")
    assert done.stdout.count("names no function like 'no such'") == 1

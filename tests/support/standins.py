"""Stand-ins for a CoreX 3.2.3 and a CoreX 4.4 host. They are test fixtures, not the vendor's code.

    standin = standins.corex4(revision="r2", remove=["topk_softmax"])
    host.run(host.CMAKE, "-B", build, *standin.cmake_args, env=standin.env)

Each has the real layout, file names and mangled names. Its functions (tests/standin/vendor) compute
on the CPU, and throw at whatever the vendor's are not known to take. They are compiled once for
each torch; a variation costs a link. Both are kept between test runs until a source changes.

Variations, where a function is given by its own name or by its operator's:

    revision    corex4 only: "all" (every known signature at once), "r1", "r2", "r3", "global"
                (attention with a global window) or "4.3.8". r1 has the norms of r2.
    remove      functions that are not exported; a mangled name picks one overload
    change      functions that take one more int, and so have another mangled name
    compiler    False removes bin/clang++
    cards       what ixsmi lists, such as ["BI-V150"]; may be empty

Each call reads the environment, so these need no other build. `behaviour()` spells them:

    IXFORMER_STANDIN_READINGS=cache_rows,kv_heads
        What the two unknown integers of 3.2.3 mean. Rotary: cache_width (the default), cache_rows
        or neox_flag. Attention: query_stride (the default) or kv_heads. A wrong value is believed,
        and gives wrong results only on inputs that tell the readings apart.
    IXFORMER_STANDIN_FAULTS=rms_norm=swapped_tensors,linear=slow
        A fault for each operator: swapped_tensors, swapped_scalars, wrong_return (a true mismatch
        of calling convention), other_layout (takes its own shapes, but orders the bytes as the
        other generation), overrun (one element past the end of an output), crash, hang, slow
        (right, after 20 ms), or other_stream (the output arrives on an emulated stream of its own).
        For the KV cache: refuses_head_80 (throws at that head size) or refuses_after_writing (the
        same, but it has spoiled its output by then). For attention, from 2,048 positions on:
        refuses_long_context, or long_context (a small batch all reads its first sequence's cache).
        The delta rule's other_layout is a key-major state.
    IXFORMER_STANDIN_CAPTURING=1
        A graph is being captured: 4.x attention needs its graph flag, and the group GEMM and
        the delta rule refuse.
    IXFORMER_STANDIN_NO_CARD=1
        The library aborts as it is loaded. `behaviour()` leaves this one out.
    IXFORMER_STANDIN_LOG=FILE
        Each call adds a line with the function's name. An overload adds :r2, :global or :4.3.8.
"""

import functools
import hashlib
import json
import os
import re
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

from support import emulation, host
from support.sdk_files import NVCC, name_library, real_names, write, write_ixsmi, write_metadata

SOURCES = host.SOURCE / "tests/standin"
REVISIONS = ("r1", "r2", "r3", "global", "4.3.8")
READINGS = ("cache_width", "cache_rows", "neox_flag", "query_stride", "kv_heads")
CACHE_OPERATORS = ("reshape_and_cache", "paged_attention")
TWO_SCALARS = ("fused_add_rms_norm", "moe_gen_idx", "moe_expand_input", "group_gemm")
GENERAL_FAULTS = ("swapped_tensors", "wrong_return", "overrun", "crash", "hang", "slow")
PARTIAL_FAULTS = {
    "other_layout": (*CACHE_OPERATORS, "gated_delta_rule"),
    "swapped_scalars": (*TWO_SCALARS, *CACHE_OPERATORS, "prefill_attention"),
    "other_stream": ("silu_and_mul", "rms_norm", "paged_attention"),
    "long_context": ("paged_attention",),
    "refuses_long_context": ("paged_attention",),
    "refuses_head_80": CACHE_OPERATORS,
    "refuses_after_writing": CACHE_OPERATORS,
}
# The first two are mangled from xllm's declarations; InfiniCore passes the third to dlsym.
SEQUENCE_FUNCTIONS = {
    "_ZN8ixformer5infer42ixinfer_flash_attn_unpad_with_block_tablesERN2at6TensorES3_S3_S3_S3_S3_S3_"
    "llbllddbRKSt8optionalIS2_ES7_RS5_",
    "_ZN8ixformer5infer24ixinfer_flash_attn_unpadERN2at6TensorES3_S3_S3_S3_S3_"
    "llbllddbRKSt8optionalIS2_ES7_RS5_",
    "_ZN8ixformer5infer22chunk_gated_delta_ruleERN2at6TensorES3_S3_S3_S3_S3_S3_S3_S3_S3_S3_"
    "dRKSt8optionalIS2_E",
}
OWN_FOLDER = "-Wl,--disable-new-dtags,-rpath,$ORIGIN"
RAW_KERNELS_HEADER = """#pragma once
#include <cuda_runtime.h>
namespace ixformer { namespace kernels { namespace infer {
void silu_and_mul(const void *input, void *output, int tokens, int width, cudaStream_t stream);
} } }
"""

ASK_TORCH = """
import json, os, sysconfig, torch
print(json.dumps({
    "folder": os.path.dirname(torch.__file__),
    "abi": int(torch._C._GLIBCXX_USE_CXX11_ABI),
    "suffix": sysconfig.get_config_var("EXT_SUFFIX"),
    "include": sysconfig.get_path("include"),
}))
"""


@dataclass(frozen=True)
class StandIn:
    generation: int
    version: str
    python: Path
    prefix: Path  # Stands for /usr/local.

    @property
    def link(self):
        return self.prefix / "corex"

    @property
    def root(self):
        return self.prefix / f"corex-{self.version}"

    @property
    def ixformer(self):
        return self.root / "lib64/python3/dist-packages/ixformer"

    @property
    def openmpi(self):
        return self.prefix / "openmpi/lib"

    @property
    def library(self):
        """The file that exports the tensor API."""
        pattern = "_ixformer_torch*.so" if self.generation == 3 else "libixformer.so"
        return next(self.ixformer.glob(pattern))

    @property
    def env(self):
        folders = [self.link / "lib64"] + [self.openmpi] * (self.generation == 3)
        return {
            "PYTHONPATH": str(self.link / "lib64/python3/dist-packages"),
            "LD_LIBRARY_PATH": ":".join(map(str, folders)),
        }

    @property
    def cmake_args(self):
        python = f"-DPython3_EXECUTABLE={self.python}"
        return [f"-DCoreX_ROOT={self.link}", python, "-DIXBRIDGE_VENDOR_DEVICE=cpu"]


def corex3(remove=(), change=(), compiler=True, cards=("BI-V100",)):
    return _stand_in(3, "3.2.3", host.OLD_PYTHON, "all", remove, change, compiler, cards)


def corex4(revision="all", remove=(), change=(), compiler=True, cards=("BI-V150",)):
    assert revision in ("all", *REVISIONS), revision
    return _stand_in(4, "4.4.0", host.NEW_PYTHON, revision, remove, change, compiler, cards)


def behaviour(readings=(), log=None, capturing=False, **faults):
    """The environment for readings, a log, and faults such as rms_norm="crash"."""
    assert set(readings) <= set(READINGS), readings
    for operator, fault in faults.items():
        possible = fault in GENERAL_FAULTS or operator in PARTIAL_FAULTS.get(fault, ())
        assert possible, f"{operator} cannot have the fault {fault}"
    return {
        "IXFORMER_STANDIN_READINGS": ",".join(readings),
        "IXFORMER_STANDIN_FAULTS": ",".join(map("=".join, faults.items())),
        "IXFORMER_STANDIN_CAPTURING": str(int(capturing)),
        "IXFORMER_STANDIN_LOG": str(log or ""),
    }


def _digest(*parts):
    return hashlib.sha1(repr(parts).encode()).hexdigest()[:12]


@functools.lru_cache(maxsize=None)
def _sources(*patterns):
    paths = sorted(path for pattern in patterns for path in host.SOURCE.glob(pattern))
    return _digest([(path.name, path.read_bytes()) for path in paths if path.is_file()])


def _kept(name, key, make):
    """A shared folder that make(folder) has filled, and fills again when the key changes."""
    with host.shared_folder(name) as folder:
        stamp = folder / "stamp"
        if not stamp.exists() or stamp.read_text() != key:
            shutil.rmtree(folder)
            folder.mkdir()
            make(folder)
            stamp.write_text(key)
    return folder


def _compile_vendor(generation, python, folder):
    torch = json.loads(host.run(python, "-c", ASK_TORCH).stdout)
    write(folder / "torch.json", json.dumps(torch))
    launcher = shlex.split(os.environ.get("CMAKE_CXX_COMPILER_LAUNCHER", ""))
    flags = ["-c", "-fPIC", "-fvisibility=hidden", "-Wall", "-Wextra", "-Werror"]
    torch_flags = [f"-isystem{torch['folder']}/include", f"-D_GLIBCXX_USE_CXX11_ABI={torch['abi']}"]
    cxx = [*launcher, "c++", "-std=c++17", *flags, *torch_flags]
    host.run(
        *cxx,
        f"-DGENERATION={generation}",
        "unit.cpp",
        "-o",
        folder / "vendor.o",
        cwd=SOURCES / "vendor",
    )
    for module in ("_C", "_ixformer_torch"):
        options = [f"-isystem{torch['include']}", f"-DMODULE={module}", "module.c"]
        host.run("cc", *flags, *options, "-o", folder / f"{module}.o", cwd=SOURCES / "extension")


def _functions(objects):
    """Each vendor function's mangled name, with its own name, its operator and its revisions."""
    table = host.run("nm", "--format=sysv", objects / "vendor.o").stdout
    rows = re.findall(r"^(_ZN\w+) *\|\w*\| *T *\|.*\|\.text\.standin\+(\S+)$", table, re.MULTILINE)
    for mangled, section in rows:
        length, rest = re.match(r"_ZN(?:18\D+|8ixformer5infer)(\d+)(.*)", mangled).groups()
        operator, *revisions = section.split("+")
        yield mangled, rest[: int(length)], operator, revisions


def _exports(objects, revision, remove, change):
    """The names that compute, and the names that stand in place of the changed ones."""
    functions = [row for row in _functions(objects) if revision in ("all", *row[3])]
    unknown = {*remove, *change} - {name for row in functions for name in row[:3]}
    assert not unknown, f"the stand-in has no function {unknown}"
    working = [row[0] for row in functions if {*remove, *change}.isdisjoint(row[:3])]
    return working, [row[0] + "i" for row in functions if not set(change).isdisjoint(row[:3])]


def _link_api(path, objects, working, idle, *options):
    torch = json.loads((objects / "torch.json").read_text())["folder"]
    exported = "".join(f"{name};\n" for name in ("PyInit_*", *working, *idle))
    script = write(path.with_suffix(".map"), f"{{ global:\n{exported}local: *; }};\n")
    libraries = [f"-L{torch}/lib", "-lc10", "-ltorch_cpu", "-lstdc++", "-lm"]
    link = [objects / "vendor.o", "-Xlinker", f"--version-script={script}", OWN_FOLDER]
    name_library(path, idle, *link, f"-L{path.parent}", *options, *libraries)
    script.unlink()


def _build_ixformer_0_4(standin, objects, suffix, working, changed):
    package = standin.ixformer
    mpi = name_library(standin.openmpi / "libmpi.so.40", ["MPI_Init"], "-Wl,-soname,libmpi.so.40")
    near_misses = real_names("ixformer-0.4.0-libixformer.txt")
    options = ["-Wl,-soname,libixformer.so", mpi]
    name_library(package / "libixformer.so", near_misses, *options, imports=["MPI_Init"])
    ours = {row[0] for row in _functions(objects)}
    # Names that take the old std::string are left out, since this torch has the new one.
    others = [name for name in real_names("ixformer-0.4.0-torch.txt") if name.startswith("_Z")]
    idle = changed + [name for name in others if name not in ours and "Ss" not in name]
    module = objects / "_ixformer_torch.o"
    _link_api(package / f"_ixformer_torch{suffix}", objects, working, idle, module, "-lixformer")


def _build_ixformer_0_6(standin, objects, working, changed):
    package = standin.ixformer
    raw_silu = "_ZN8ixformer7kernels5infer12silu_and_mulEPKvPviiP11CUstream_st"
    for part, name in (("kernels", raw_silu), ("comm", "_ZN8ixformer4comm7barrierEv")):
        file = f"libixformer_{part}.so"
        name_library(package / file, [name], f"-Wl,-soname,{file}")
    write(package / "csrc/include/ixformer/kernels/kernels.h", RAW_KERNELS_HEADER)
    options = ["-Wl,-soname,libixformer.so", "-lixformer_kernels", "-lixformer_comm"]
    _link_api(package / "libixformer.so", objects, working, changed, *options)


def _build_ixformer(standin, objects, working, changed):
    version = "0.4.0" if standin.generation == 3 else "0.6.0"
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(SOURCES / "package" / version, standin.ixformer, ignore=ignore)
    write_metadata(standin.ixformer.parent, "ixformer", f"{version}+corex.{standin.version}")
    suffix = json.loads((objects / "torch.json").read_text())["suffix"]
    if standin.generation == 3:
        _build_ixformer_0_4(standin, objects, suffix, working, changed)
    else:
        _build_ixformer_0_6(standin, objects, working, changed)
    options = [objects / "_C.o", OWN_FOLDER, f"-L{standin.ixformer}", "-lixformer"]
    name_library(standin.ixformer / f"_C{suffix}", [], *options)


def _build_sdk(standin, compiler, cards):
    root = standin.root
    (root / "lib64").mkdir(parents=True)
    (root / "lib").symlink_to("lib64")
    standin.link.symlink_to(root.name if standin.generation == 3 else root)
    write(root / "release-corex.txt", f"Iluvatar CoreX SDK {standin.version}\n")
    write(root / "bin/nvcc", NVCC, program=True)
    write_ixsmi(root, standin.version, cards)
    clang = 16 if standin.generation == 3 else 18
    write(root / f"lib64/clang/{clang}/include/__clang_cuda_ivcorex_intrinsics.h")
    name_library(root / "lib64/libixml.so")
    emulation.install_toolchain(root, standin.generation)
    if not compiler:
        (root / "bin/clang++").unlink()


def _stand_in(generation, version, python, revision, remove, change, compiler, cards):
    host.need_torch(python)
    host.need_program("c++")
    vendor_key = _digest(
        _sources("tests/standin/vendor/*", "tests/standin/extension/*"),
        python,
        python.stat().st_mtime,
    )
    compile_vendor = functools.partial(_compile_vendor, generation, python)
    objects = _kept(f"standin{generation}-objects", vendor_key, compile_vendor)

    def describe(folder):
        return StandIn(generation, version, python, folder.resolve())

    def make(folder):
        _build_sdk(describe(folder), compiler, cards)
        _build_ixformer(describe(folder), objects, *_exports(objects, revision, remove, change))

    variation = _digest(revision, sorted(remove), sorted(change), compiler, list(cards))
    support = [f"tests/support/{name}.py" for name in ("standins", "sdk_files", "emulation")]
    sources = _sources("tests/standin/package/**/*.py", "tests/emulation/**/*", *support)
    return describe(_kept(f"standin{generation}-{variation}", vendor_key + sources, make))

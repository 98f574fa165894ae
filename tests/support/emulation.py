"""Gives a stand-in SDK a compiler, headers and libraries that the CPU emulation backs.

tests/emulation/include/emulation.h lists the variables that make the card absent, busy or full.
"""

import hashlib
import shutil
from pathlib import Path

from support.host import SOURCE, need_program, run, shared_folder

EMULATION = SOURCE / "tests/emulation"
RUNTIME = "libcudart.so.10.2.89"

# File name: SONAME, symbol version, sources. The runtime comes first, since others link it.
LIBRARIES = {
    RUNTIME: ("libcudart.so.10.2", "CUDART", "card event fibre grid matrix memory stream"),
    "libcuda.so.1": ("libcuda.so.1", "CUDA", "driver"),
    "libcuinfer.so.7": ("libcuinfer.so.7", "", "cuinfer gemm"),
    "libcublas.so.10.2.3.254": ("libcublas.so.10", "", "cublas gemm"),
}

# No binary from a 3.2.3 host shows these, nor does any report of one.
UNKNOWN_IN = {3: ["cudaStreamIsCapturing"], 4: []}


def _build_library(name, folder, generation):
    soname, version, sources = LIBRARIES[name]
    script = folder / "exports.map"
    hidden = "".join(f"{function}; " for function in UNKNOWN_IN[generation])
    script.write_text(f"{version} {{ global: cu*; __cuda*; emulation_*; local: {hidden}*; }};\n")
    files = [EMULATION / f"{source}.c" for source in sources.split()]
    needed = [folder / RUNTIME, "-Wl,-rpath,$ORIGIN"] if "gemm" in sources else []
    flags = ["-std=c11", "-O2", "-shared", "-fPIC", "-pthread", f"-I{EMULATION}/include"]
    link = [f"-Wl,-soname,{soname}", f"-Wl,--version-script={script}", "-Wl,--no-undefined"]
    run(need_program("cc"), *flags, *link, *files, *needed, "-o", folder / name)


def _copy_libraries(names, destination, generation):
    sources = [*sorted(EMULATION.rglob("*.[ch]")), Path(__file__)]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    with shared_folder(f"emulation{generation}") as folder:
        stamp = folder / "sources.sha256"
        if not stamp.exists() or stamp.read_text() != digest:
            for name in LIBRARIES:
                _build_library(name, folder, generation)
            stamp.write_text(digest)
        for name in names:
            (destination / name).unlink(missing_ok=True)
            shutil.copy(folder / name, destination / name)


def _link(link, target):
    if link.name != target:
        link.unlink(missing_ok=True)
        link.symlink_to(target)


def install_toolchain(root, generation, gemm=("cuinfer",)):
    """Fills bin/, include/ and lib64/ of `root` as CoreX 3 or 4 has them.

    `gemm` names the GEMM libraries to add: any of "cuinfer" and "cublas".
    """
    assert generation in (3, 4)
    root = Path(root)
    for folder in ("bin", "include", "lib64"):
        (root / folder).mkdir(parents=True, exist_ok=True)

    script = (EMULATION / "clang.sh").read_text().replace("@GENERATION@", str(generation))
    compiler = root / "bin/clang++"
    compiler.unlink(missing_ok=True)
    compiler.write_text(script.replace("@HOST_COMPILER@", str(need_program("g++"))))
    compiler.chmod(0o755)

    headers = {"ixinfer.h": "cuinfer", "cublas_v2.h": "cublas"}
    wanted = {"cudart", "cuda", *gemm}
    for header in (EMULATION / "include").iterdir():
        if headers.get(header.name, "cudart") in wanted:
            lines = header.read_text().splitlines(keepends=True)
            known = [x for x in lines if not any(name in x for name in UNKNOWN_IN[generation])]
            (root / "include" / header.name).write_text("".join(known))

    shutil.copytree(EMULATION / "torch", root / "share/stand-in/torch", dirs_exist_ok=True)

    stems = {name: name.split(".")[0] for name in LIBRARIES}
    names = [name for name, stem in stems.items() if stem[len("lib") :] in wanted]
    _copy_libraries(names, root / "lib64", generation)
    for name in names:
        soname = LIBRARIES[name][0]
        _link(root / "lib64" / soname, name)
        _link(root / "lib64" / f"{stems[name]}.so", soname)

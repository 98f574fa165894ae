"""The small files of a CoreX host, for the stand-in SDKs and for lighter trees."""

from support import host

SYMBOLS = host.SOURCE / "tests/data/symbols"

NVCC = """#!/bin/bash
echo "Cuda compilation tools, release 10.2, V10.2.89"
"""

IXSMI = """#!/bin/sh
found=
IFS=:
for folder in $LD_LIBRARY_PATH; do
    [ -e "$folder/libixml.so" ] && found=yes
done
if [ -z "$found" ]; then
    echo "ixsmi: error while loading shared libraries: libixml.so" >&2
    exit 127
fi
echo 'Timestamp    Thu Jan  1 00:00:00 2026
+-----------------------------------------------------------------------------+
|  IX-ML: {version:<11} Driver Version: {version:<11} CUDA Version: 10.2          |
|===============================+======================+======================|
{rows}+-----------------------------------------------------------------------------+'
"""

CARD = """| {index:<4} Iluvatar {name:<15} | 00000000:9B:00.0     | 1500MHz   1200MHz    |
| 0%   31C   P0    49W / 250W   | 257MiB / 32768MiB    | 0%        Default    |
"""


def write(path, text="", program=False):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    if program:
        path.chmod(0o755)
    return path


def write_ixsmi(root, version, cards):
    rows = "".join(CARD.format(index=index, name=name) for index, name in enumerate(cards))
    write(root / "bin/ixsmi", IXSMI.format(version=version, rows=rows), program=True)


def write_metadata(folder, name, version):
    write(folder / f"{name}-{version}.dist-info/METADATA", f"Name: {name}\nVersion: {version}\n")


def real_names(file):
    """The mangled names of one file of tests/data/symbols."""
    lines = (SYMBOLS / file).read_text().splitlines()
    names = [line.split("\t")[0] for line in lines if not line.startswith("#")]
    return [name for name in names if name not in ("_init", "_fini")]


def name_library(path, defines=(), *options, imports=(), cwd=None):
    """Links a shared object whose named functions trap when called."""
    source = "".join(
        f'void f{n}(void) __asm__("{name}"); void f{n}(void) {{ __builtin_trap(); }}\n'
        for n, name in enumerate(defines)
    )
    source += "".join(
        f'void g{n}(void) __asm__("{name}"); __attribute__((used)) static void *u{n} = g{n};\n'
        for n, name in enumerate(imports)
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    compile_input = ["cc", "-shared", "-fPIC", "-s", "-o", path, "-xc", "-", "-xnone"]
    host.run(*compile_input, "-Wl,--no-as-needed", *options, input=source, cwd=cwd)
    return path

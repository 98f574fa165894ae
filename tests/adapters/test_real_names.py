"""Compiles every adapter as CoreX 3.2.3 would, and holds its imports against real libraries' names.

That host has the old string ABI and a true c10::optional. No torch here has both, so the object is
inspected and never linked.
"""

import re

import pytest
from adapters import compiling
from support import host, standins
from support.sdk_files import SYMBOLS, real_names, write

GLUE = ["torch/barrier.cpp", "torch/cache_write.cpp", "torch/tensors.cpp"]
ROW = re.compile(r"^ +(ixformer/\S+) \| (\S+) \| ([\w:]+)::(\w+\(.*\))", re.MULTILINE)
ROWS = ROW.findall((host.SOURCE / "bridge/candidates.txt").read_text())

# Only the Python bindings of ixformer 0.6.0 show these, so no list has their mangled names.
FROM_BINDINGS = {
    "ixformer/infer_vllm_cache_ops.cpp",
    "ixformer/infer_vllm_attention_no_sinks.cpp",
    "ixformer/infer_token_index_no_mask.cpp",
    "ixformer/infer_paged_prefill_no_sinks.cpp",
}


@pytest.fixture(scope="module")
def imports(tmp_path_factory):
    """Each undefined symbol's mangled and demangled name."""
    folder = tmp_path_factory.mktemp("old-abi")
    prototypes = [f"namespace {space} {{ {result} {rest}; }}\n" for _, result, space, rest in ROWS]
    write(folder / "ixformer/prototypes.h", "#pragma once\n" + "".join(prototypes))
    sources = [*GLUE, *(row[0] for row in ROWS)]
    unit = write(folder / "unit.cpp", "".join(f'#include "{source}"\n' for source in sources))
    output = folder / "unit.o"
    compiling.with_torch("-D_GLIBCXX_USE_CXX11_ABI=0", f"-I{folder}", "-c", unit, "-o", output)
    listings = [host.run("nm", "-up", *style, output).stdout for style in ([], ["-C"])]
    return dict(zip(*(re.findall(r"^ +U (.*)", text, re.MULTILINE) for text in listings)))


def starting_with(prefix, imports):
    return {name for name, plain in imports.items() if plain.startswith(prefix)}


def names_in_real_bridge(kind):
    lines = (SYMBOLS / "bridge-13-ops.txt").read_text().splitlines()
    return {line.split()[1] for line in lines if line.startswith(kind + " ")}


def test_each_row_of_the_table_is_one_import(imports):
    assert len(starting_with("ixformer", imports)) == len(ROWS)


def test_ixformer_0_4_exports_what_the_adapters_import(imports):
    ours = starting_with("ixformer_torch_ext::", imports)
    assert ours <= set(real_names("ixformer-0.4.0-torch.txt"))
    assert ours == {name for name in names_in_real_bridge("U") if "ixformer_torch_ext" in name}


def test_every_known_name_of_ixformer_0_6_has_an_adapter(imports):
    ours = starting_with("ixformer::infer::", imports)
    known = {name for name in real_names("ixformer-0.6-computed.txt") if "__cxx11" not in name}
    known |= standins.SEQUENCE_FUNCTIONS
    assert known <= ours
    unlisted = {imports[name].partition("(")[0] for name in ours - known}
    expected = {f"{row[2]}::{row[3].partition('(')[0]}" for row in ROWS if row[0] in FROM_BINDINGS}
    assert unlisted == expected


def test_torch_is_called_with_the_old_string(imports):
    assert not [plain for plain in imports.values() if "__cxx11" in plain]
    real = {name for name in names_in_real_bridge("U") if name.startswith("_ZN3c10")}
    assert {name for name in real if name.endswith("RKSs")} & set(imports)

"""A short seeded libFuzzer run of each reader, under ASan and UBSan.

For a longer one, set BRIDGECHECK_FUZZ_SECONDS. An input that fails is saved in the test's folder.
"""

import os
import shutil
from pathlib import Path

import pytest
from support import elf_writer
from support.host import SOURCE, need, need_program, run

TOOLS = SOURCE / "tools"
FLAGS = [
    "-g",
    "-O1",
    "-D_GNU_SOURCE",
    f"-I{TOOLS}",
    f"-I{TOOLS}/bridgecheck",
    "-fno-sanitize-recover=all",
]
RUNS = {"elf": 40000, "ld_cache": 40000, "manifest": 10000, "names": 10000}
MANIFESTS = [
    "# c\n!*\n[v1]\nf@V1\nns::g(const std::string& s, unsigned = 1) const\n[v2]\nix_* | python:a.b",
    'V1 { global: a; extern "C++" { ns::*; "b(int)"; }; local: *; }; /* c */ V2 { d; } V1;',
    "void ns::Box<std::vector<int>>::operator<<(void (*f)(long long), int64_t a[])",
]
NAMES = [
    "_ZN8ixformer5infer15ixformer_linearERN2at6TensorES3_lRKSt8optionalIS2_ES7_S4_IbE",
    "_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE6appendERKS4_",
    "_ZZN1a1fIJidEEEDTplfp_Li1EEDpOT_ENKUlvE_clEv",
    "_ZThn8_N1a1B4nameB5cxx11Ev.cold",
    "_ZTCN1a1BE0_So",
]


@pytest.fixture(scope="module")
def readers(tmp_path_factory):
    """The code under test, as one instrumented object."""
    folders = ["common", "bridgecheck/read", "bridgecheck/names"]
    sources = sorted(path for folder in folders for path in (TOOLS / folder).glob("*.c"))
    unit = "".join(f'#include "{path}"\n' for path in sources)
    built = tmp_path_factory.mktemp("fuzz") / "readers.o"
    sanitize = "-fsanitize=fuzzer-no-link,address,undefined"
    run(need_program("clang"), *FLAGS, sanitize, "-c", "-x", "c", "-", "-o", built, input=unit)
    return built


def build_library(path, *flags):
    script = path.parent.parent / "map"
    script.write_text("V1 { global: value; local: *; };")
    source = """int puts(const char *);
        int kept(void) { return puts(""); } int value(void) { return kept(); }"""
    flags = [
        "-shared",
        "-fPIC",
        "-nostartfiles",
        "-Wl,-z,noseparate-code,-z,norelro",
        f"-Wl,--version-script={script}",
        *flags,
    ]
    run("gcc", "-x", "c", "-", "-o", path, *flags, input=source)


def seed_elf(corpus):
    build_library(corpus / "linked", "-Wl,-rpath,$ORIGIN")
    for index, machine in enumerate([elf_writer.I386, elf_writer.PPC, elf_writer.S390X]):
        for style in "gnu", "sysv":
            elf_writer.write(
                corpus / f"{style}{index}",
                ["value", "b"],
                ["c"],
                ["libd.so"],
                machine=machine,
                style=style,
            )


def seed_ld_cache(corpus):
    ldconfig = shutil.which("ldconfig", path="/sbin:/usr/sbin")
    need(ldconfig, "ldconfig")
    root = corpus.parent / "root"
    for folder in "etc", "lib":
        (root / folder).mkdir(parents=True)
    build_library(root / "lib/libdep.so")
    for layout in "new", "old", "compat":
        run(ldconfig, "-r", root, "-i", "-c", layout)
        shutil.copy(root / "etc/ld.so.cache", corpus / layout)


def seed_manifest(corpus):
    for index, text in enumerate(MANIFESTS):
        (corpus / str(index)).write_text(text)
    (corpus / "wide").write_text(MANIFESTS[0], encoding="utf-16")


def seed_names(corpus):
    for index, name in enumerate(NAMES):
        (corpus / str(index)).write_text(name)


SEEDERS = {
    "elf": seed_elf,
    "ld_cache": seed_ld_cache,
    "manifest": seed_manifest,
    "names": seed_names,
}


@pytest.mark.parametrize("target", RUNS)
def test_no_input_breaks_it(tmp_path, readers, target):
    program, corpus = tmp_path / target, tmp_path / "corpus"
    source = Path(__file__).with_name(f"{target}.c")
    run(
        "clang",
        *FLAGS,
        "-fsanitize=fuzzer,address,undefined",
        source,
        readers,
        "-lelf",
        "-o",
        program,
    )
    corpus.mkdir()
    SEEDERS[target](corpus)
    seconds = os.environ.get("BRIDGECHECK_FUZZ_SECONDS")
    length = [f"-max_total_time={seconds}"] if seconds else ["-seed=1", f"-runs={RUNS[target]}"]
    done = run(program, corpus, "-timeout=20", *length, cwd=tmp_path, check=False)
    assert done.returncode == 0, done.stderr[-4000:]
    assert "\tNEW " in done.stderr

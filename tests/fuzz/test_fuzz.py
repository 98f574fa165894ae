"""A short seeded libFuzzer run of each reader and of `verify` as a whole, under ASan and UBSan.

For a longer one, set BRIDGECHECK_FUZZ_SECONDS. An input that fails is saved in the test's folder.
"""

import functools
import os
import shutil
from pathlib import Path

import pytest
from support import elf_writer
from support.host import SOURCE, need, need_program, run

TOOLS = SOURCE / "tools"
FLAGS = [
    "-g1",
    "-O1",
    "-D_GNU_SOURCE",
    '-DBRIDGECHECK_VERSION="0"',
    f"-I{TOOLS}",
    f"-I{TOOLS}/bridgecheck",
    "-fno-sanitize-recover=all",
]
RUNS = {"elf": 40000, "ld_cache": 40000, "manifest": 10000, "names": 10000, "verify": 2000}
MANIFESTS = [
    "# c\n!*\n[v1]\nf@V1\nns::g(const std::string& s, unsigned = 1) const\n[v2]\nix_* | python:a.b",
    'V1 { global: a; extern "C++" { ns::*; "b(int)"; }; local: *; }; /* c */ V2 { d; } V1;',
    "0000000000001139 T f@@V1\n         U g\n0000000000001140 00000008 W ns::h(int)",
    'libx.so.1 libx1 #MINVER#\n f@Base 1\n (c++)"ns::g()@V1" 2\n (optional)h@V1 1',
    "LIBRARY x\nEXPORTS\n  f @1\n  g=h DATA ; c",
    "void ns::Box<std::vector<int>>::operator<<(void (*f)(long long), int64_t a[])",
]
NAMES = [
    "_ZN8ixformer5infer15ixformer_linearERN2at6TensorES3_lRKSt8optionalIS2_ES7_S4_IbE",
    "_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE6appendERKS4_",
    "_ZZN1a1fIJidEEEDTplfp_Li1EEDpOT_ENKUlvE_clEv",
    "_ZThn8_N1a1B4nameB5cxx11Ev.cold",
    "_ZTCN1a1BE0_So",
]
SLOT = 4096  # of each file in verify.c's input
TLS = "-ftls-model=initial-exec"
IFUNC = 'static void *pick(void) { return 0; } void value(void) __attribute__((ifunc("pick")));'
# The file under test and its library, each as a source and options.
GRAPHS = [
    ("int value(void); int use(void) { return value(); }", [], "int value;", []),
    (
        "extern __thread int value; int use(void) { return value; }",
        [TLS],
        "__thread int value;",
        [],
    ),
    ("void value(void); void use(void) { value(); }", ["-Wl,-rpath,$ORIGIN:"], IFUNC, []),
    ("extern int value; int _start(void) { return value; }", ["-pie"], "int value[9];", []),
    (
        "int _ZN3c102v21fEl(), _ZTI1A(); int use(void) { return _ZN3c102v21fEl() + _ZTI1A(); }",
        ["-Llib", "-lc10"],
        "void _ZN3c102v11fEi(void) {} int _ZTV1A; void use(void) { use(); }",
        [],
    ),
]


@pytest.fixture(scope="module")
def instrumented(tmp_path_factory):
    """Gives folders of the code under test, each as one instrumented object."""
    scratch = tmp_path_factory.mktemp("fuzz")

    @functools.lru_cache(maxsize=None)
    def build(folder):
        unit = "".join(f'#include "{path}"\n' for path in sorted((TOOLS / folder).glob("*.c")))
        built = scratch / f"{Path(folder).name}.o"
        sanitize = "-fsanitize=fuzzer-no-link,address,undefined"
        run(need_program("clang"), *FLAGS, sanitize, "-c", "-x", "c", "-", "-o", built, input=unit)
        return built

    return lambda layers: [build("common"), *(build(f"bridgecheck/{layer}") for layer in layers)]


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


def seed_verify(corpus):
    root = corpus.parent
    (root / "lib").mkdir()
    (root / "map").write_text("V1 { *; };")

    def build(name, source, *flags):
        kind = ["-fPIE"] if "-pie" in flags else ["-shared", "-fPIC", "-Wl,--version-script=map"]
        small = ["-s", "-nostdlib", "-Wl,-z,noseparate-code,-z,norelro,--no-as-needed"]
        run("gcc", "-x", "c", "-", "-o", name, *kind, *small, *flags, input=source, cwd=root)
        content = (root / name).read_bytes()
        assert len(content) <= SLOT
        return content.ljust(SLOT, b"\0")

    rest = build("lib/libc10.so", "int a;") + build("lib/libc.so.6", "__thread int errno;")
    for index, (user, user_flags, library, library_flags) in enumerate(GRAPHS):
        below = build("lib/libdep.so", library, *library_flags)
        above = build("user.so", user, "-Llib", "-ldep", *user_flags)
        (corpus / str(index)).write_bytes(above + below + rest)


SEEDERS = {
    "elf": seed_elf,
    "ld_cache": seed_ld_cache,
    "manifest": seed_manifest,
    "names": seed_names,
    "verify": seed_verify,
}


@pytest.mark.parametrize("target", RUNS)
def test_no_input_breaks_it(tmp_path, instrumented, target):
    program, corpus = tmp_path / target, tmp_path / "corpus"
    source = Path(__file__).with_name(f"{target}.c")
    run(
        "clang",
        *FLAGS,
        "-fsanitize=fuzzer,address,undefined",
        source,
        *instrumented(["read", "names"] + ["resolve", "judge", "render"] * (target == "verify")),
        *[TOOLS / f"bridgecheck/snapshot/{name}.c" for name in ("strip", "elf_file")]
        * (target == "elf"),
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

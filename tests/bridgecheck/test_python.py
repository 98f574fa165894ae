"""Extension modules, interpreters, --load and --import."""

import sys

import pytest
from bridgecheck.extensions import HEADERS, PYTHON, SUFFIX, imports, module
from bridgecheck.lab import BESIDE, GIVES, NOTHING, TAKES
from support import elf_writer
from support.host import SOURCE

MISHAPS = {
    "crash": "raise(SIGSEGV);",
    "exit": 'fputs("no device\\n", stderr); exit(0);',
    "timeout": "for (;;) pause();",
}


@pytest.mark.parametrize(
    ("file", "exports", "errors"),
    [
        ("ext.so", ["PyInit_ext"], []),
        ("ext.so", ["PyInit_other"], ["module-init/name"]),
        ("ext.abi3.so", ["PyInit_other"], ["module-init/name"]),
        ("libext.so", ["PyInit_ext"], ["module-init/name"]),
        ("ext.cpython-310-x86_64-linux-gnu.so", ["unrelated"], ["module-init/absent"]),
        ("ext.cpython-310-x86_64-linux-gnu.so", ["_Z10PyInit_extv"], ["module-init/linkage"]),
        ("package/__init__.so", ["PyInit_package"], []),
        ("libembeds.so", ["PyInit_builtin"], []),
        ("plugin.so", ["unrelated"], []),
    ],
)
def test_the_init_function_against_the_file_name(lab, file, exports, errors):
    assert lab.verify(elf_writer.write(lab / file, exports)).kinds() == errors


def test_a_module_for_another_python(lab):
    file = elf_writer.write(lab / "ext.cpython-36m-x86_64-linux-gnu.so", ["PyInit_ext"])
    lab.verify(*PYTHON, file).only("module-init/python-version")


def test_interpreter_symbols_are_assumed_or_resolved(lab):
    file = module(lab, "ext", start="PyFuture_Call();", extra="void PyFuture_Call(void);")
    assert "PyModule_Create2" in lab.verify(file).only("assumed/python", "note")["symbols"]
    assert lab.verify(*PYTHON, file).only("undefined-symbol/absent")["subject"] == "PyFuture_Call"


def test_a_plain_library_gets_no_such_credit(lab):
    lab.build("user.so", "int Py_IsInitialized(void); int use(void) { return Py_IsInitialized(); }")
    assert "--python" in lab.judge().only("undefined-symbol/absent")["hint"]
    assert lab.verify(*PYTHON, "--load", "user.so")["files"][0]["load"] == "passed"


def test_a_library_that_links_an_extension(lab):
    module(lab, "vendor", extra=GIVES)
    lab.build("libbridge.so", TAKES, f"-l:vendor{SUFFIX}", BESIDE)
    answer = lab.verify("--load", "libbridge.so")
    assert answer["ok"] and answer.only("assumed/python", "note")
    answer.only("skipped/python", "warning")
    answer = lab.verify(*PYTHON, "--load", "libbridge.so")
    assert (answer["findings"], answer["files"][0]["load"]) == ([], "passed")


def test_nothing_runs_unasked(lab):
    shim = lab.write("shim", f'#!/bin/sh\ntouch ran\nexec {sys.executable} "$@"\n')
    shim.chmod(0o755)
    file = module(
        lab, "ext", extra='__attribute__((constructor)) void s(void) { fopen("ran", "w"); }'
    )
    assert (
        "script" in lab.verify("--python", shim, file).only("skipped/python", "warning")["message"]
    )
    assert lab.verify(*PYTHON, file)["ok"] and not (lab / "ran").exists()
    assert lab.verify("--python", shim, "--import", file)["files"][0]["import"] == "passed"


def test_what_is_no_interpreter(lab):
    for python in "/bin/true", "no-such-python":
        assert lab.verify("--python", python, lab.pair()).status == 2


def test_import_checks_attributes_and_ignores_chatter(lab):
    chatter = 'for (int i = 0; i < 300000; i++) puts("{noise"); fflush(stdout); fputs("}", stderr);'
    file = module(lab, "ext", start=chatter, attributes=["op", "private"])
    lab.write(
        "exports",
        "[v1]\npython:op\npython:op.real\n!python:gone\n[v2]\npython:more\n!python:private",
    )
    answer = lab.verify(*PYTHON, "--import", "-m", "exports", file)
    assert answer.kinds() == ["missing-export/absent", "unexpected-export/forbidden"]
    assert answer["files"][0]["tier"] == "v1"


def test_the_legacy_manifest_on_a_module_with_hidden_wrappers(lab):
    five = [
        "silu_and_mul",
        "rms_norm",
        "fused_add_rms_norm",
        "rotary_embedding",
        "reshape_and_cache",
    ]
    manifest = SOURCE / "tools/bridgecheck/data/legacy-bridge.exports"
    words = [*PYTHON, "-m", manifest, "--tier", "v1", module(lab, "ext", attributes=five)]
    assert lab.verify("--import", *words)["files"][0]["tier"] == "v1"
    assert not lab.verify(*words)["ok"]


def test_import_goes_through_the_package(lab):
    lab.write("package/__init__.py", "import builtins\nbuiltins.prepared = True\n")
    start = 'if (PyRun_SimpleString("prepared")) abort();'
    assert lab.verify(
        *PYTHON, "--import", module(lab, "ext", start=start, file=f"package/ext{SUFFIX}")
    )["ok"]


@pytest.mark.parametrize("cause", [*MISHAPS, "error"])
def test_an_import_that_goes_wrong(lab, cause):
    raises = 'PyErr_SetString(PyExc_RuntimeError, "no card"); return 0;'
    file = module(lab, "ext", start=MISHAPS.get(cause, raises))
    limit = "0.5" if cause == "timeout" else "60"
    finding = lab.verify(*PYTHON, "--import", "--timeout", limit, file).only(
        f"import-failed/{cause}"
    )
    assert {"error": "no card", "exit": "no device"}.get(cause, "child") in finding["message"]


@pytest.mark.parametrize("cause", MISHAPS)
def test_a_load_that_goes_wrong(lab, cause):
    lab.build(
        "user.so", f"{HEADERS}__attribute__((constructor)) void start(void) {{ {MISHAPS[cause]} }}"
    )
    assert lab.verify("user.so")["ok"]
    limit = "0.3" if cause == "timeout" else "60"
    lab.verify("--load", "--timeout", limit, "user.so").only(f"load-failed/{cause}")


@pytest.mark.parametrize("words", [[], PYTHON])
def test_load_sees_what_the_static_check_saw(lab, words):
    lab.build("away/libdep.so", GIVES)
    lab.build("user.so", TAKES, "-Laway", "-ldep")

    def load(*more):
        return lab.verify("--load", *words, *more, "user.so")["files"][0]["load"]

    assert [load(), load("-L", "away"), load("--preload", "away/libdep.so")] == [
        "failed",
        "passed",
        "passed",
    ]
    lab.env["LD_LIBRARY_PATH"] = lab / "away"
    assert [load(), load("--ignore-environment")] == ["passed", "failed"]


def test_load_lends_the_library_no_cxx_runtime(lab):
    lab.build("user.so", "void *_Znwm(long); void *use(void) { return _Znwm(1); }")
    assert lab.verify("--load", "user.so").kinds() == [
        "undefined-symbol/not-linked",
        "load-failed/error",
    ]


@pytest.mark.parametrize("words", [[], ["--import"]])
@pytest.mark.parametrize("suffix", [SUFFIX.replace("-gnu", "-musl"), ".1.2.so", ".abi3-x.so"])
def test_a_suffix_that_the_interpreter_never_imports(lab, suffix, words):
    file = module(lab, "ext", file="ext" + suffix)
    assert "No module named" in imports(lab, "ext").stderr
    answer = lab.verify(*PYTHON, *words, file)
    assert answer.kinds() == ["module-init/suffix"] + ["import-failed/error"] * len(words)
    assert SUFFIX in answer["findings"][0]["hint"]
    (lab / "ext.so").symlink_to(file)
    assert imports(lab, "ext").returncode == 0
    assert lab.verify(*PYTHON, *words, file)["findings"] == []


@pytest.mark.parametrize("words", [[], ["--import"]])
@pytest.mark.parametrize("winner", ["ext" + SUFFIX, "ext/__init__.py"])
def test_a_module_that_another_file_shadows(lab, winner, words):
    file = module(lab, "ext", file="ext.abi3.so")
    lab.write("ext/stubs.pyi", "")
    lab.write("ext.py", "")
    assert lab.verify(*PYTHON, *words, file)["findings"] == []
    lab.write(winner, "" if winner.endswith(".py") else file.read_bytes())
    assert imports(lab, "ext; print(ext.__file__)").stdout.strip() == str(lab / winner)
    answer = lab.verify(*PYTHON, *words, file)
    assert str(lab / winner) in answer.only("module-init/shadowed", "warning")["message"]
    assert answer["files"][0]["import"] == ("shadowed" if words else None)


def test_a_module_with_the_name_of_a_built_in_one(lab):
    answer = lab.verify(*PYTHON, "--import", module(lab, "marshal"))
    assert "built-in" in answer.only("module-init/shadowed", "warning")["message"]


@pytest.mark.parametrize(
    ("flags", "cause"), [([], "linkage"), (["-fvisibility=hidden"], "hidden")], ids=["c++", "c"]
)
def test_an_untagged_file_whose_init_function_is_out_of_reach(lab, flags, cause):
    lab.build("ext.so", "void *PyInit_ext() { return 0; }", *flags, cxx=not flags)
    assert "module export function" in imports(lab, "ext").stderr
    lab.verify(*PYTHON, "ext.so").only(f"module-init/{cause}")


def test_a_stripped_module_whose_version_script_hides_all(lab):
    script = lab.write("map", "{ local: *; };")
    file = module(lab, "ext", "-s", f"-Wl,--version-script={script}", file="ext.so")
    assert "version script" in lab.verify(*PYTHON, file).only("module-init/absent")["hint"]


@pytest.mark.parametrize("suffix", [SUFFIX, ".so"])
@pytest.mark.parametrize("words", [[], PYTHON])
def test_an_init_function_in_a_dependency(lab, suffix, words):
    module(lab, "ext", file="libcore.so")
    file = lab.build("ext" + suffix, NOTHING, "-lcore", BESIDE)
    assert imports(lab, "ext").returncode == 0
    assert lab.verify(*words, file)["ok"]


def test_the_export_hook_counts_from_python_3_15_on(lab):
    file = elf_writer.write(lab / "ext.abi3.so", ["PyModExport_ext"])
    assert lab.verify(file)["ok"]
    expected = ["module-init/python-version"] * (sys.version_info < (3, 15))
    assert lab.verify(*PYTHON, file).kinds() == expected


def test_a_module_for_another_machine_or_another_threading(lab):
    file = elf_writer.write(lab / "ext.abi3.so", ["PyInit_ext"], machine=elf_writer.S390X)
    lab.verify(*PYTHON, file).only("module-init/wrong-arch")
    name = "ext" + SUFFIX.replace("-x86", "t-x86").replace("-aarch", "t-aarch")
    lab.verify(*PYTHON, module(lab, "ext", file=name)).only("module-init/free-threaded")
    file = elf_writer.write(lab / "free.so", ["PyInit_free"], ["_Py_MergeZeroLocalRefcount"])
    lab.verify(*PYTHON, file).only("undefined-symbol/free-threaded")


def test_private_symbols_in_an_abi3_module(lab):
    used = ["_Py_Dealloc", "_Py_NoneStruct", "_PyArg_ParseTuple_SizeT", "_PyDict_NewPresized"]
    answer = lab.verify(*PYTHON, elf_writer.write(lab / "ext.abi3.so", ["PyInit_ext"], used))
    assert answer.only("module-init/stable-abi", "warning")["evidence"] == ["_PyDict_NewPresized"]
    assert not lab.verify(elf_writer.write(lab / f"e{SUFFIX}", ["PyInit_e"], used)).kinds("warning")


def test_a_crash_is_told_by_its_exception_and_not_its_trace(lab):
    text = r"registered twice\nException raised from f at x.cpp:1\nframe #0: f\nframe #1: _start"
    source = f'#include <stdexcept>\nint start = (throw std::runtime_error("{text}"), 0);'
    lab.build("user.so", source, cxx=True)
    message = lab.verify("--load", "user.so").only("load-failed/crash")["message"]
    assert message.endswith("'std::runtime_error' what():  registered twice")
    file = module(lab, "ext", start=f'PyErr_SetString(PyExc_RuntimeError, "{text}"); return 0;')
    message = lab.verify(*PYTHON, "--import", file).only("import-failed/error")["message"]
    assert message.endswith("RuntimeError: registered twice")
    file = module(lab, "ext", start='Py_FatalError("no card");')
    assert "no card" in lab.verify(*PYTHON, "--import", file).only("import-failed/crash")["message"]

"""Extension modules, interpreters, torch, --load and --import."""

import os
import sys
import sysconfig
from pathlib import Path

import pytest
from bridgecheck.lab import BESIDE, GIVES, NOTHING, TAKES
from support import elf_writer
from support.host import NEW_PYTHON, OLD_PYTHON, SOURCE, need_torch, run

PYTHON = ["--python", sys.executable]
SUFFIX = sysconfig.get_config_var("EXT_SUFFIX")
HEADERS = "#include <signal.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
MISHAPS = {
    "crash": "raise(SIGSEGV);",
    "exit": 'fputs("no device\\n", stderr); exit(0);',
    "timeout": "for (;;) pause();",
}


def module(lab, name, *flags, start="", attributes=("op",), extra="", file=None):
    adds = "".join(f'PyModule_AddIntConstant(m, "{attribute}", 1);' for attribute in attributes)
    source = f"""#include <Python.h>\n{HEADERS}{extra}
        static struct PyModuleDef definition = {{PyModuleDef_HEAD_INIT, "{name}"}};
        PyMODINIT_FUNC PyInit_{name}(void) {{
            {start} PyObject *m = PyModule_Create(&definition); {adds} return m; }}"""
    return lab.build(file or name + SUFFIX, source, f"-I{sysconfig.get_path('include')}", *flags)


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
    assert answer["ok"] and answer.kinds("note") == ["assumed/python", "skipped/python"]
    answer = lab.verify(*PYTHON, "--load", "libbridge.so")
    assert (answer["findings"], answer["files"][0]["load"]) == ([], "passed")


def test_nothing_runs_unasked(lab):
    shim = lab.write("shim", f'#!/bin/sh\ntouch ran\nexec {sys.executable} "$@"\n')
    shim.chmod(0o755)
    file = module(
        lab, "ext", extra='__attribute__((constructor)) void s(void) { fopen("ran", "w"); }'
    )
    assert "script" in lab.verify("--python", shim, file).only("assumed/python", "note")["hint"]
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


def standin_torch(lab, site):
    lab.build(f"{site}/torch/lib/libc10_standin.so", GIVES)
    lab.build(f"{site}/torch/lib/libtorch_global_deps.so", NOTHING)
    module(
        lab,
        "_C",
        f"-L{site}/torch/lib",
        "-lc10_standin",
        "-Wl,-rpath,$ORIGIN/lib",
        file=f"{site}/torch/_C{SUFFIX}",
    )
    lab.write(f"{site}/torch/__init__.py", "from . import _C\n")
    return module(lab, "ext", f"-L{site}/torch/lib", "-lc10_standin", extra=TAKES)


@pytest.mark.parametrize("route", ["PYTHONPATH", "venv", "pth"])
def test_torch_is_found_where_the_interpreter_finds_it(lab, route):
    run(sys.executable, "-m", "venv", "--without-pip", lab / "venv")
    site = f"venv/lib/python3.{sys.version_info.minor}/site-packages"
    file = standin_torch(lab, site if route == "venv" else "sdk")
    words = ["--python", lab / "venv/bin/python", file]
    if route != "venv":
        assert "--python" in lab.verify(*words).only("missing-library/absent")["hint"]
    if route == "PYTHONPATH":
        lab.env["PYTHONPATH"] = lab / "sdk"
    if route == "pth":
        lab.write(f"{site}/sdk.pth", f"# the SDK\n{lab / 'sdk'}\n")
    assert lab.verify("--import", *words)["files"][0]["import"] == "passed"
    assert lab.verify(*words)["findings"] == []
    assert lab.ask("deps", *words)["libraries"][0]["rule"] == "torch"


def test_a_wrapper_script_is_asked_once_it_may_run(lab):
    shim = lab.write("shim", f'#!/bin/sh\nPYTHONPATH={lab / "sdk"} exec {sys.executable} "$@"\n')
    shim.chmod(0o755)
    assert lab.verify("--python", shim, "--import", standin_torch(lab, "sdk"))["findings"] == []


def test_torch_lends_no_symbols_and_helps_no_plain_library(lab):
    standin_torch(lab, "sdk")
    lab.build("sdk/torch/lib/libtorch_idle.so", NOTHING)
    lab.env["PYTHONPATH"] = lab / "sdk"
    file = module(
        lab,
        "ext",
        "-Lsdk/torch/lib",
        "-ltorch_idle",
        "-Wl,-rpath,$ORIGIN/sdk/torch/lib",
        extra=TAKES,
    )
    assert lab.verify(*PYTHON, "--import", file).kinds() == [
        "undefined-symbol/not-linked",
        "import-failed/error",
    ]
    lab.build("libplain.so", TAKES, "-Lsdk/torch/lib", "-lc10_standin")
    lab.verify(*PYTHON, "libplain.so").only("missing-library/absent")


@pytest.mark.parametrize("python", [OLD_PYTHON, NEW_PYTHON], ids=["old", "new"])
def test_an_extension_of_a_real_torch(lab, python):
    code = "import importlib.util as u; print(u.find_spec('torch').origin)"
    torch = Path(run(need_torch(python), "-c", code).stdout.strip()).parent
    source = "void *PyInit_ext(void) { return 0; }"
    file = lab.build("ext.so", source, f"-L{torch / 'lib'}", "-lc10", "-ltorch_python")
    answer = lab.verify("--python", python, "--load", file)
    assert answer["ok"], answer["findings"]
    assert os.path.samefile(answer["files"][0]["torch"], torch)
    assert (answer["files"][0]["assumed"], answer["files"][0]["load"]) == (0, "passed")

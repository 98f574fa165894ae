"""Files that are opened after `import torch`, and files that were built for another torch."""

import os
import sys
from pathlib import Path

import pytest
from bridgecheck.extensions import PYTHON, SUFFIX, imports, module
from bridgecheck.lab import GIVES, NOTHING, TAKES
from support import elf_writer
from support.host import NEW_PYTHON, OLD_PYTHON, need_torch, run

LINK = ["-Lsdk/torch/lib", "-lc10_standin"]


def torch_of(python):
    code = "import importlib.util as u; print(u.find_spec('torch').origin)"
    return Path(run(need_torch(python), "-c", code).stdout.strip()).parent


def load_library(lab, file):
    """What torch.ops.load_library does."""
    return imports(lab, f"torch, ctypes; ctypes.CDLL('{file}')")


@pytest.fixture
def sdk(lab):
    standin_torch(lab, "sdk")
    lab.env["PYTHONPATH"] = lab / "sdk"


def standin_torch(lab, site, *flags):
    lab.build(f"{site}/torch/lib/libc10_standin.so", GIVES)
    lab.build(f"{site}/torch/lib/libtorch_global_deps.so", NOTHING, *flags)
    module(
        lab,
        "_C",
        f"-L{site}/torch/lib",
        "-lc10_standin",
        "-Wl,-rpath,$ORIGIN/lib",
        file=f"{site}/torch/_C{SUFFIX}",
    )
    lab.write(f"{site}/torch/__init__.py", "from . import _C\n")
    lab.write(f"{site}/torch/version.py", "__version__ = '2.13.0'\n")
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


def test_torch_lends_no_symbols(lab):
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


@pytest.mark.parametrize("python", [OLD_PYTHON, NEW_PYTHON], ids=["old", "new"])
def test_an_extension_of_a_real_torch(lab, python):
    torch = torch_of(python)
    source = "void *PyInit_ext(void) { return 0; }"
    file = lab.build("ext.so", source, f"-L{torch / 'lib'}", "-lc10", "-ltorch_python")
    answer = lab.verify("--python", python, "--load", file)
    assert answer["ok"], answer["findings"]
    assert os.path.samefile(answer["files"][0]["torch"], torch)
    assert (answer["files"][0]["assumed"], answer["files"][0]["load"]) == (0, "passed")


def test_torch_in_the_users_own_site_folder(lab):
    site = f"base/lib/python3.{sys.version_info.minor}/site-packages"
    file = standin_torch(lab, site)
    lab.env.update(PYTHONUSERBASE=lab / "base", PYTHONNOUSERSITE=None)
    assert imports(lab, "torch, ext").returncode == 0
    assert lab.verify(*PYTHON, file)["files"][0]["torch"] == str(lab / f"{site}/torch")


@pytest.mark.parametrize("name", ["libops.so", "image.so", "_C" + SUFFIX, "libtorch_ops.so.1"])
def test_an_operator_library_of_any_name(lab, sdk, name):
    file = lab.build(name, TAKES, *LINK)
    assert load_library(lab, file).returncode == 0
    assert lab.verify(file)["ok"]
    answer = lab.verify(*PYTHON, "--load", file)
    assert (answer["findings"], answer["files"][0]["load"]) == ([], "passed")
    assert lab.verify(*PYTHON, "--before-torch", "--load", file).kinds() == [
        "missing-library/absent",
        "load-failed/error",
    ]


def test_import_loads_a_library_that_registers_operators_and_fails_any_other(lab, sdk):
    lab.build("sdk/torch/lib/libc10_standin.so", GIVES + "void aoti_torch_library_def(void) {}")
    call = "void aoti_torch_library_def(void); void start(void) { aoti_torch_library_def(); }"
    assert lab.verify(*PYTHON, "--import", lab.build("ops.so", call, *LINK))["findings"] == []
    assert not lab.verify(*PYTHON, "--import", "-r", "python:op", "ops.so")["ok"]
    answer = lab.verify(*PYTHON, "--import", lab.build("idle.so", TAKES, *LINK))
    assert answer.kinds() == ["module-init/absent", "import-failed/error"]


def test_a_run_path_to_the_torch_of_the_build_does_not_help(lab, sdk):
    lab.build("build/libc10_standin.so", GIVES)
    lab.build("sdk/torch/lib/libc10_standin.so", NOTHING)
    file = lab.build("libops.so", TAKES, "-Lbuild", "-lc10_standin", "-Wl,-rpath,$ORIGIN/build")
    assert lab.judge(file)["ok"] and "undefined symbol" in load_library(lab, file).stderr
    assert lab.verify(*PYTHON, "--load", file).kinds() == [
        "other-torch/symbols",
        "undefined-symbol/absent",
        "load-failed/error",
    ]


def test_another_torch_is_said_first_and_once_in_short_lines(lab, sdk):
    head = """#include <string>\n#include <vector>\n#include <unordered_map>
        namespace c10 { using Table = std::unordered_map<std::string, std::vector<std::string>>;"""
    theirs = head + "".join(f"void op{n}(Table, Table, int, Table) {{}}" for n in range(9))
    ours = head + "".join(f"void op{n}(Table, Table, long, Table);" for n in range(9))
    lab.build("sdk/torch/lib/libc10_standin.so", theirs + "}", cxx=True)
    calls = "".join(f"op{n}({{}}, {{}}, 0, {{}});" for n in range(9))
    lab.build("ops.so", ours + f"void use() {{ {calls} }} }}", *LINK, cxx=True)
    root, *evidence = lab.verify(*PYTHON, "ops.so")["findings"]
    assert (root["code"], root["subject"]) == ("other-torch", "2.13.0")
    assert [(f["cause"], f["root"]) for f in evidence] == [("signature", "other-torch")] * 9
    text = lab.run("verify", *PYTHON, "ops.so").stdout
    assert text.startswith("error: ops.so: other-torch") and text.count("error:") == 1
    assert text.count("  fix ") == 1 and "declare it" not in text and "allocator" not in text
    assert max(map(len, text.splitlines())) <= 100


def test_the_string_abi_alone_is_no_other_torch(lab, sdk):
    head = "#include <string>\nnamespace c10 { void fail(const std::string&)"
    lab.build("sdk/torch/lib/libc10_standin.so", head + " {} }", cxx=True)
    source = head + '; void use() { fail(""); } }'
    lab.build("ops.so", source, "-D_GLIBCXX_USE_CXX11_ABI=0", *LINK, cxx=True)
    lab.verify(*PYTHON, "ops.so").only("undefined-symbol/string-abi")


def test_a_torch_library_that_this_torch_lacks(lab, sdk):
    elf_writer.write(lab / "ops.so", needed=["libc10_standin.so", "libtorch_cuda.so"])
    assert lab.verify(*PYTHON, "ops.so").kinds() == [
        "other-torch/libraries",
        "missing-library/absent",
    ]


def test_a_missing_library_is_not_blamed_for_torchs_symbols(lab, sdk):
    wanted = ["_ZN3c104goneEv", "cuinferCreate", "cudaMalloc", "zed_open", "unknown"]
    needed = ["libc10_standin.so", "libcuinfer.so.7", "libcudart.so.9", "liba.so", "libzed.so"]
    answer = lab.verify(*PYTHON, elf_writer.write(lab / "ops.so", [], wanted, needed))
    blamed = {f["subject"]: f["symbols"] for f in answer["findings"] if "symbols" in f}
    assert blamed == {
        "libcuinfer.so.7": ["cuinferCreate"],
        "libcudart.so.9": ["cudaMalloc"],
        "liba.so": ["unknown"],
        "libzed.so": ["zed_open"],
    }
    assert answer.subjects("undefined-symbol") == ["_ZN3c104goneEv"]


def test_torch_preloads_nvidias_wheels_from_anywhere_on_the_path(lab):
    runtime = lab.build("other/nvidia/cuda_runtime/lib/libcudart.so.99", NOTHING)
    extra = lab.build("other/nvidia/cuda_nvrtc/lib/libnvrtc.so.99", NOTHING)
    standin_torch(lab, "sdk", runtime)
    file = lab.build("ops.so", TAKES, *LINK, extra)
    lab.env["PYTHONPATH"] = f"{lab / 'sdk'}:{lab / 'other'}"
    assert lab.verify(*PYTHON, file).subjects("missing-library") == [runtime.name, extra.name]
    lab.write(
        "sdk/torch/__init__.py",
        f"""import ctypes, glob
for file in glob.glob('{lab.root}/other/nvidia/*/lib/*'): ctypes.CDLL(file)
ctypes.CDLL(__path__[0] + '/lib/libtorch_global_deps.so')
from . import _C""",
    )
    assert load_library(lab, file).returncode == 0
    assert lab.verify(*PYTHON, file)["findings"] == []
    elf_writer.write(file, needed=["libc10_standin.so", "libcudart.so.98"])
    finding = lab.verify(*PYTHON, file).only("missing-library/absent")
    assert "torch holds another release, libcudart.so.99" in finding["message"]


def test_the_operators_of_one_real_torch_in_another(lab):
    old = lab.ask("symbols", torch_of(OLD_PYTHON) / "lib/libc10.so")["files"][0]["symbols"]
    new = lab.ask("symbols", torch_of(NEW_PYTHON) / "lib/libc10.so")["files"][0]["symbols"]
    fail = sorted({s["name"] for s in old if "_ZN3c10" in s["name"][:7]} - {s["name"] for s in new})
    file = elf_writer.write(lab / "ops.so", imports=fail[:20], needed=["libc10.so"])
    answer = lab.verify("--python", NEW_PYTHON, file)
    assert answer["findings"][0]["code"] == "other-torch"
    assert answer["findings"][0]["subject"].startswith("2.")
    assert "undefined-symbol/shadowed" not in answer.kinds()

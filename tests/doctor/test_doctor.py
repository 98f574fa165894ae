"""What doctor tells beyond the Find modules, and how it bears with a host that misbehaves."""

import os
import re
import sys
from urllib.parse import unquote

import pytest
from doctor.asking import ask_machine, ask_standin, run_doctor, words_for
from find.layouts import LAYOUTS
from support import host, standins
from support.machine import Machine, library
from support.manual import blocks
from support.sdk_files import NVCC, SYMBOLS, write, write_ixsmi

WORKING_TORCH = "class _C:\n    _jit_get_all_schemas = list\n"


@pytest.fixture
def m(tmp_path):
    return Machine(tmp_path)


@pytest.fixture
def old_host(m):
    LAYOUTS["corex_3_with_everything_in_the_sdk"](m)
    m.packages = m.link.resolve() / "lib64/python3/dist-packages"
    return m


def finding(answer, code):
    (only,) = [each for each in answer["findings"] if each["code"] == code]
    return only


def test_a_working_4_x_host():
    standin = standins.corex4(revision="r3")
    answer = ask_standin(standin)
    corex, ixformer = answer["corex"], answer["ixformer"]
    assert answer["ok"] and answer["torch"]["imports"] and ixformer["imports"]
    assert (corex["cards"], corex["compiler_language"]) == (["BI-V150"], "ivcore")
    assert corex["compiler_version"].startswith("clang version 18")
    assert os.path.samefile(corex["cuinfer"], standin.root / "lib64/libcuinfer.so.7")
    sizes = {str(path): path.stat().st_size for path in standin.ixformer.glob("*.so")}
    assert {entry["path"]: entry["size"] for entry in ixformer["libraries"]} == sizes
    assert len(ixformer["symbols"]) == 15
    newest = {op: entry["provider"] for op, entry in answer["ops"].items() if entry["tier"] == "v3"}
    assert len(newest) == 6
    assert newest["prefill_attention"] == newest["gated_delta_rule"] == "ixformer"
    assert "ixformer.moe_topk_softmax" in ixformer["functions"]
    assert answer["torch"]["ops"] == ["torch.ops.ixformer.moe_topk_softmax"]


def test_the_older_dense_prefill_of_4_3_8_is_not_taken_for_the_newer():
    paged = "ixinfer_flash_attn_unpad_with_block_tables"
    standin = standins.corex4(revision="4.3.8", remove=[paged], compiler=False)
    entry = ask_standin(standin)["ops"]["prefill_attention"]
    assert entry["provider"] == "aten"
    assert "long, long, bool, bool, double" in entry["rejected"][0]["reason"]


def test_a_broken_import_is_explained_and_the_rest_still_told(old_host):
    write(old_host.link / "lib64/libcufft.so.10")
    write(old_host.packages / "ixformer/functions/act.py", "def moe_gate(x): ...\ndef gelu(x): ...")
    answer = ask_machine(old_host)
    assert "libcufft.so.10: cannot open" in answer["torch"]["import_error"]
    assert f"add {old_host.link.resolve()}/lib64 to" in finding(answer, "import-failed")["hint"]
    assert answer["torch"]["cxx11_abi"] == "0"
    assert answer["ixformer"]["functions"] == ["ixformer.functions.act.moe_gate"]
    assert ask_machine(old_host, "-e", "GELU")["ixformer"]["functions"][0].endswith(".gelu")


def test_a_missing_openmpi_is_the_next_step(old_host):
    old_host.env["LD_LIBRARY_PATH"] = None
    write(old_host.packages / "torch/__init__.py", WORKING_TORCH)
    write(old_host.packages / "ixformer/__init__.py", "import ctypes; ctypes.CDLL('libmpi.so.40x')")
    write(old_host.openmpi() / "libmpi.so.40x")
    answer = ask_machine(old_host)
    assert "libixformer.so needs libmpi.so.40" in answer["ops"]["rms_norm"]["next"]
    assert f"add {old_host.openmpi()} to" in finding(answer, "import-failed")["hint"]


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("import os; os.kill(os.getpid(), 9)", "killed by signal 9"),
        ("import os; print('{noise'); os._exit(0)", "exited with status 0"),
        ("raise SystemExit('no card')", "SystemExit: no card"),
        ("import time; time.sleep(600)", "2 s"),
    ],
)
def test_an_import_that_crashes_exits_or_hangs(old_host, code, error):
    write(old_host.packages / "torch/__init__.py", WORKING_TORCH)
    write(old_host.packages / "ixformer/__init__.py", code)
    answer = ask_machine(old_host, "--timeout", "2" if "sleep" in code else "60")
    assert answer["torch"]["imports"] and not answer["ixformer"]["imports"]
    assert error in answer["ixformer"]["import_error"]


def test_a_compiler_that_writes_nothing_has_failed(old_host, tmp_path):
    write(old_host.link / "bin/clang++", NVCC, program=True)
    old_host.env["TMPDIR"] = scratch = tmp_path / "scratch"
    scratch.mkdir()
    verdict = ask_machine(old_host)["ops"]["topk_softmax"]
    assert verdict["provider"] == "aten"
    assert "wrote nothing" in verdict["next"]
    assert list(scratch.iterdir()) == []


def test_the_other_string_abi_and_the_other_optional_are_not_usable(m):
    LAYOUTS["string_abis_that_disagree"](m)
    ops = ask_machine(m)["ops"]
    assert ops["topk_softmax"]["provider"] == "ixformer"
    assert "the other std::string" in ops["group_gemm"]["rejected"][0]["reason"]
    m.env["LD_LIBRARY_PATH"] = m.openmpi()
    m.options["Ixformer_ROOT"] = m.old_ixformer(m.local)
    assert "optional" in ask_machine(m)["ops"]["linear"]["rejected"][0]["reason"]
    write(m.site / "torch/include/c10/util/Optional.h", "class optional;\n")
    assert ask_machine(m)["ops"]["linear"]["provider"] == "ixformer"


def test_an_architecture_that_is_not_the_cards_is_a_warning(m):
    LAYOUTS["arch_from_the_environment"](m)
    assert "ivcore10, which COREX_ARCH" in finding(ask_machine(m), "device-arch")["message"]


@pytest.mark.parametrize(
    ("sdk", "driver", "warned"),
    [
        ("4.2.0", "3.1.0", True),
        ("4.5.0.20260619", "4.4.0", True),
        ("4.10.0", "4.9.0", True),
        ("4.9.0", "4.10.0", False),
        ("4.3.8", "4.3.0", False),
        ("3.2.3", "4.1.0", False),
        ("4.4.0", "N/A", False),
        (None, "3.1.0", False),
    ],
)
def test_an_sdk_of_a_later_release_than_the_driver_is_a_warning(m, sdk, driver, warned):
    write_ixsmi(m.sdk("corex", sdk), driver, ["BI-V150"])
    found = [each for each in ask_machine(m)["findings"] if each["cause"] == "old-driver"]
    expected = f"the SDK, {sdk}, is newer than the driver, {driver}"
    assert [each["message"] for each in found] == [expected] * warned


def missing_from_the_driver(machine):
    found = [each for each in ask_machine(machine)["findings"] if each["code"] == "missing-driver"]
    assert all(re.search("comes with the driver.* mount", each["hint"]) for each in found)
    page = run_doctor(*words_for(machine), env=machine.env).stdout
    assert all(each["severity"] == "note" and each["hint"] in page for each in found)
    return {each["cause"]: each["message"].split()[0] for each in found}


@pytest.mark.parametrize("home", ["corex/lib64", "corex/lib64/stubs", "iluvatar/lib64", "mounted"])
def test_the_drivers_library_is_missing_where_the_loader_misses_it(m, home):
    m.sdk("corex")
    m.env["LD_LIBRARY_PATH"] = m.local / "mounted"
    run_path = ":".join(
        f"{m.local}/{name}" for name in ("iluvatar/lib64", "corex/lib64", "mounted")
    )
    load = [sys.executable, "-c", "import ctypes; ctypes.CDLL('libcuda.so.1')"]
    for _ in "without it", "with it":
        loads = host.run(*load, env={"LD_LIBRARY_PATH": run_path}, check=False).returncode == 0
        assert missing_from_the_driver(m) == ({} if loads else {"library": "libcuda.so.1"})
        library(m.local / home / "libcuda.so.1", soname="libcuda.so.1")


def test_ixsmi_and_its_library_come_with_the_driver(m):
    assert missing_from_the_driver(m) == {}, "a host without an SDK is not told of a driver"
    root = m.sdk("corex")
    m.env["PATH"] = m.python.parent
    (root / "lib64/libixml.so").unlink()
    assert missing_from_the_driver(m)["ixsmi"] == "libixml.so"
    (root / "bin/ixsmi").unlink()
    (root / "bin/ixsmi").mkdir()  # A failed bind mount leaves a folder.
    assert missing_from_the_driver(m)["ixsmi"] == "ixsmi"


def test_an_import_that_misses_the_driver_is_told_to_mount_it(old_host):
    error = "libcuda.so.1: cannot open shared object file"
    write(old_host.packages / "torch/__init__.py", f"raise ImportError('{error}')")
    assert "comes with the driver" in finding(ask_machine(old_host), "import-failed")["hint"]
    folder = write(old_host.local / "iluvatar/lib64/libcuda.so.1").parent
    assert f"add {folder} to" in finding(ask_machine(old_host), "import-failed")["hint"]


def test_every_root_is_listed(m):
    LAYOUTS["newest_version_without_a_link"](m)
    roots = [(root["version"], not root["fault"]) for root in ask_machine(m)["corex"]["roots"]]
    assert roots == [("4.11.0", False), ("4.10.0", True), ("4.9.0", True), ("3.2.3", True)]


def test_a_host_with_nothing(m):
    m.env["PATH"] = m.local
    answer = ask_machine(m)
    assert not answer["ok"] and "No Python is on PATH" in answer["python"]["reason"]
    assert {entry["provider"] for entry in answer["ops"].values()} == {"host", "composed"}


def flattened(value, path=()):
    if isinstance(value, (dict, list)):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from flattened(item, (*path, str(key)))
    elif value is not None:
        yield ".".join(path), str(value).lower() if isinstance(value, bool) else str(value)


def test_the_three_forms_agree_and_no_control_character_is_shown(old_host):
    library(old_host.packages / "ixformer/odd\x1b[2J;\t.so")
    answer = ask_machine(old_host)
    lines = run_doctor("--lines", *words_for(old_host), env=old_host.env).stdout.splitlines()
    facts = [tuple(map(unquote, line.split("\t")[1:])) for line in lines if line[:5] == "fact\t"]
    body = {key: value for key, value in answer.items() if key not in ("schema", "ok", "findings")}
    assert facts == list(flattened(body))
    page = run_doctor(*words_for(old_host), env=old_host.env).stdout
    assert "\x1b" not in page and "odd\\x1b[2J" in page
    rows = {tuple(line.split()[:2]) for line in page.splitlines()}
    assert {(op, entry["provider"]) for op, entry in answer["ops"].items()} <= rows
    assert page.endswith(answer["conclusion"] + "\n")


@pytest.mark.parametrize(
    "words",
    [["path"], ["--corex", "absent"], ["--python", "./absent"], ["--timeout", "0"], ["--load"]],
)
def test_a_wrong_call(words):
    done = run_doctor("--json", *words)
    assert done.returncode == 2 and '"usage"' in done.stdout


def test_all_lists_every_function_of_the_api(old_host):
    lines = (SYMBOLS / "ixformer-0.4.0-torch.txt").read_text().splitlines()
    real = {line.split("\t")[1].split("(")[0] for line in lines if line.startswith("_Z")}
    page = run_doctor("--all", *words_for(old_host), env=old_host.env).stdout
    assert set(re.findall(r"(ixformer_torch_ext::\w+)\(", page)) == real
    assert len(ask_machine(old_host)["ixformer"]["exports"]) == len(real) == 46


def test_the_manual_shows_real_lines_and_names_every_key():
    manual = (host.SOURCE / "docs/corex-host.md").read_text(encoding="utf-8")
    standin = standins.corex3()
    words = ("--corex", standin.link, "--python", standin.python)
    page = run_doctor(*words, env=standin.env).stdout.replace(str(standin.prefix), "/usr/local")
    command, *shown = blocks("docs/corex-host.md", "console")[0].splitlines()
    assert command == "$ bridgecheck doctor"
    assert set(shown) <= set(page.splitlines())
    answer = ask_standin(standin)
    keys = {*answer, *answer["ops"]["linear"]}
    keys.update(*(answer[part] for part in ("corex", "python", "torch", "ixformer")))
    assert {key for key in keys if not re.search(rf"`{key}\b", manual)} == set()


def test_missing_pybind11_headers_are_warned_of(m):
    LAYOUTS["torch_without_pybind11"](m)
    assert "pybind11-dev" in finding(ask_machine(m), "python-headers")["hint"]

"""Doctor must say what the Find modules and a configure say of the same host."""

import pytest
from doctor.asking import ask, ask_machine, ask_standin
from find.expect import assert_holds
from find.layouts import LAYOUTS
from support import bridges, host, standins
from support.machine import Machine


def text(value):
    if isinstance(value, bool):
        return str(value).upper()
    return ";".join(value) if isinstance(value, list) else value or ""


def as_variables(answer):
    corex, torch, ixformer = answer["corex"], answer["torch"], answer["ixformer"]
    values = {"CoreX_ROOT_DIR": corex["root"]}
    values["Ixformer_LIBRARIES"] = [lib["path"] for lib in ixformer["libraries"] if lib["has_api"]]
    for package, facts, names in (
        ("CoreX", corex, "library_dir compiler architectures architectures_reason"),
        ("BridgeTorch", torch, "cxx11_abi cxx_standard has_cuda python_path python_reason"),
        ("Ixformer", ixformer, "api cxx11_abi runtime_dirs python_path"),
    ):
        values[f"{package}_ROOT_DIR"] = facts["root"]
        for name in ("found", "version", "reason", *names.split()):
            values[f"{package}_{name.upper()}"] = facts[name]
    values["Ixformer_NEEDS_PYTHON"] = ixformer["needs_python"] if ixformer["api"] else None
    warnings = [f for f in answer["findings"] if f["cause"] in ("corex-version", "string-abi")]
    values["Ixformer_WARNINGS"] = [finding["message"] for finding in warnings]
    return {name: text(value) for name, value in values.items()}


@pytest.mark.parametrize("name", LAYOUTS)
def test_with_the_find_modules(name, tmp_path):
    machine = Machine(tmp_path)
    expected = LAYOUTS[name](machine)
    doctor, found = as_variables(ask_machine(machine)), machine.configure().values
    assert_holds(expected, doctor)
    for variable, value in doctor.items():
        if variable.endswith(("_REASON", "_WARNINGS")):
            assert bool(value) == bool(found[variable]), variable
        else:
            assert value == found[variable], variable


def choices(ops):
    fields = ("provider", "symbol", "mangled", "fallbacks")
    return {
        op: ([entry[field] for field in fields], [loser["provider"] for loser in entry["rejected"]])
        for op, entry in ops.items()
    }


HOSTS = {
    "3.2.3": (standins.corex3, {}, {}),
    "3.2.3 without OpenMPI or a card": (standins.corex3, {"cards": []}, {"LD_LIBRARY_PATH": None}),
    "4.3.8 with holes and no compiler": (
        standins.corex4,
        {
            "revision": "4.3.8",
            "remove": ["paged_attention", "ixformer_linear"],
            "change": ["topk_softmax"],
            "compiler": False,
        },
        {},
    ),
    "every 4.x signature": (standins.corex4, {"compiler": False}, {}),
}


@pytest.mark.parametrize("name", HOSTS)
def test_with_a_configure(name, tmp_path):
    make, variation, changes = HOSTS[name]
    standin = make(**variation)
    env = {**standin.env, **changes}
    report = bridges.configure(tmp_path, *standin.cmake_args, env=env).report
    answer = ask_standin(standin, env=env)
    assert choices(answer["ops"]) == choices(report["ops"])
    for op, entry in answer["ops"].items():
        if entry["provider"] == "ixformer":
            assert entry["library"] == report["ops"][op]["library"]


def test_with_a_configure_that_has_a_cpu_torch_and_no_sdk(tmp_path):
    python = host.need_torch(host.OLD_PYTHON)
    build = bridges.configure(
        tmp_path / "build", *bridges.NO_VENDOR, f"-DPython3_EXECUTABLE={python}"
    )
    answer = ask("--python", python, "--sysroot", tmp_path)
    assert answer["ops"]["linear"]["fallbacks"] == ["aten"]
    assert choices(answer["ops"]) == choices(build.report["ops"])

"""The Find modules and doctor each say what a layout expects, and agree on all else."""

import pytest
from doctor.asking import ask_machine
from find.expect import assert_holds
from find.layouts import LAYOUTS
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
def test_layout(name, tmp_path):
    machine = Machine(tmp_path)
    expected = LAYOUTS[name](machine)
    doctor, found = as_variables(ask_machine(machine)), machine.configure().values
    assert_holds(expected, found)
    assert_holds(expected, doctor)
    for variable, value in doctor.items():
        if variable.endswith(("_REASON", "_WARNINGS")):
            assert bool(value) == bool(found[variable]), variable
        else:
            assert value == found[variable], variable

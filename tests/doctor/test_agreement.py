"""Doctor must say what a configure says of the same host. tests/find compares the Find modules."""

import pytest
from doctor.asking import ask, ask_standin
from support import bridges, host, standins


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

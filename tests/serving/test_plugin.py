"""ixbridge.vllm as a server meets it: built on a stand-in SDK, and found by its entry point."""

import shutil
from pathlib import Path

import pytest
from support import bridges, forked, host, standins

HERE = Path(__file__).parent

SERVER = """
import os, sys, torch, vllm, vllm._custom_ops as ops, vllm.plugins

def is_loaded():
    return any(name in open("/proc/self/maps").read() for name in ("libixbridge", "/_native."))

original = ops.silu_and_mul
for setting in (None, "0", "yes", "1", "1"):
    os.environ.update({"IXBRIDGE_VLLM": setting} if setting else {})
    vllm.plugins.load_general_plugins()
    assert ("ixbridge" in sys.modules) == (setting not in (None, "0"))
    print(setting, "replaced:", ops.silu_and_mul is not original, "loaded:", is_loaded())
assert sys.modules["ixbridge"].usage() == {} and not is_loaded()
ops.silu_and_mul(torch.empty(1, 4).half(), torch.ones(1, 8).half())
print("vLLM ran:", vllm.calls, "loaded:", is_loaded())
"""


def environment(site):
    return {
        "PYTHONPATH": f"{site}:{HERE / 'fixture'}",
        "PYTHONDONTWRITEBYTECODE": "1",
        "IXBRIDGE_VLLM": None,
    }


@pytest.mark.parametrize("generation", ["corex3", "corex4"])
def test_the_suite(generation):
    standin = getattr(standins, generation)()
    env = environment(bridges.built(standin).folder / "python")
    host.run(standin.python, "-m", "pytest", "--tb=short", HERE / "inside/test_vllm.py", env=env)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder, prefix = bridges.built(standins.corex3()).folder, tmp_path_factory.mktemp("prefix")
    for component in ("runtime", "python"):
        host.run(host.CMAKE, "--install", folder, "--prefix", prefix, "--component", component)
    return next(prefix.glob("lib*/python3.*/site-packages"))


@pytest.fixture(scope="module")
def broken_site(site, tmp_path_factory):
    """The package without libixbridge."""
    return shutil.copytree(site, tmp_path_factory.mktemp("broken") / "lib/python3/site-packages")


def test_only_the_variable_replaces_and_only_a_call_loads(site):
    lines = host.run(host.OLD_PYTHON, "-c", SERVER, env=environment(site)).stdout.splitlines()
    assert lines.pop(4).startswith("ixbridge: replaced in vLLM 0.6.3: silu_and_mul, ")
    assert lines.pop(2).startswith("ixbridge: nothing was replaced: no operator is named 'yes'. ")
    assert lines == [
        "None replaced: False loaded: False",
        "0 replaced: False loaded: False",
        "yes replaced: False loaded: False",
        "1 replaced: True loaded: False",
        "1 replaced: True loaded: False",
        "ixbridge: silu_and_mul is served by ixformer/ext_silu_and_mul",
        "vLLM ran: [] loaded: True",
    ]


GEMMA = """
import torch, vllm.plugins
from vllm.model_executor.layers.layernorm import GemmaRMSNorm
vllm.plugins.load_general_plugins()
GemmaRMSNorm(64).half()(torch.ones(2, 64).half())
print("vLLM ran:", vllm.calls)
"""


def test_a_trial_lets_a_kernel_take_a_working_functions_place(site, tmp_path):
    profile = tmp_path / "profile.txt"
    trial = bridges.built(standins.corex3()).folder / "bin/ixbridge-trial"
    host.run(trial, "--op=gemma_rms_norm", "--type=fp16", "--no-timing", "--output", profile)
    env = {**environment(site), "IXBRIDGE_VLLM": "1"}
    before = forked.run(host.OLD_PYTHON, "-c", GEMMA, env=env).stdout
    assert before.endswith("vLLM ran: ['GemmaRMSNorm']\n")
    env["IXBRIDGE_PROFILE"] = profile
    after = forked.run(host.OLD_PYTHON, "-c", GEMMA, env=env).stdout
    assert after.endswith("is served by device/gemma_rms_norm\nvLLM ran: []\n")


def test_a_bridge_that_does_not_load_stops_the_first_call(broken_site):
    done = host.run(host.OLD_PYTHON, "-c", SERVER, env=environment(broken_site), check=False)
    assert done.returncode == 1
    last = done.stdout.splitlines()[-1]
    assert last.startswith("ixbridge: silu_and_mul failed: ImportError: libixbridge.so.0")


@pytest.mark.parametrize(
    "code",
    [
        "import ixbridge",
        "import vllm.plugins; vllm.plugins.load_general_plugins(); import ixbridge",
        "import ixbridge.vllm; print('imported'); from ixbridge import linear",
    ],
)
def test_a_bridge_that_does_not_load_still_fails_a_plain_import(broken_site, code):
    """Programs choose a fallback by this error."""
    done = host.run(host.OLD_PYTHON, "-c", code, env=environment(broken_site), check=False)
    assert done.stderr.splitlines()[-1].startswith("ImportError: libixbridge.so.0")
    assert ("imported" in done.stdout) == ("imported" in code)


def test_the_package_is_whole_after_the_plugins_import(site):
    code = """
import ixbridge.vllm, torch
print(torch.ops.ixbridge.linear(torch.ones(1, 3), weight=torch.ones(1, 3)).item(), ixbridge.usage())
from ixbridge import *
print(ix_linear is ixbridge.linear, ixbridge.__version__ == ixbridge.version())
"""
    done = host.run(host.OLD_PYTHON, "-c", code, env=environment(site))
    assert done.stdout == "3.0 {'linear': {'device': 1}}\nTrue True\n"

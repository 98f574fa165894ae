"""`pip install .`, and the result used away from the checkout."""

import re
import shutil
from pathlib import Path

from support import host, standins

USE = """
import ix_moe_bridge, ixbridge, importlib.metadata, torch
assert importlib.metadata.version("ixbridge") == ixbridge.__version__
torch.testing.assert_close(
    ix_moe_bridge.silu_and_mul(torch.tensor([[1.0, 3.0]])), 3 * torch.sigmoid(torch.ones(1, 1))
)
print(ixbridge.last_candidate())
"""


def not_source(folder, names):
    return [
        name for name in names if Path(folder, name, "CMakeCache.txt").exists() or name == ".git"
    ]


def test_pip_install(tmp_path):
    standin = standins.corex4(compiler=False)
    checkout, site = tmp_path / "checkout", tmp_path / "site"
    shutil.copytree(host.SOURCE, checkout, ignore=not_source)
    settings = ["IXBRIDGE_VENDOR_DEVICE=cpu", f"IXBRIDGE_BRIDGECHECK={host.BRIDGECHECK}"]
    install = ["install", "-v", "--no-build-isolation", "--no-index", "--target", site, "."]
    defines = [f"--config-settings=cmake.define.{setting}" for setting in settings]
    env = {**standin.env, "COREX_HOME": standin.link}
    done = host.run(standin.python, "-m", "pip", *install, *defines, cwd=checkout, env=env)
    assert re.search(r"Verifying: \S+/ixbridge/_native", done.stdout + done.stderr)
    shutil.rmtree(checkout)

    env = {"PYTHONPATH": site, "LD_LIBRARY_PATH": None}
    used = host.run(standin.python, "-c", USE, cwd=tmp_path, env=env)
    assert used.stdout == "ixformer/infer_silu_and_mul\n"
    assert {"_native.pyi", "py.typed"} < {path.name for path in (site / "ixbridge").iterdir()}

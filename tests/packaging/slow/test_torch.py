"""The packages of a host with torch and no SDK."""

import pytest
from support import host, packages

USE = """
import ixbridge, torch
x = torch.randn(3, 16)
torch.testing.assert_close(ixbridge.silu_and_mul(x), torch.nn.functional.silu(x[:, :8]) * x[:, 8:])
print(ixbridge.__file__)
"""


@pytest.mark.parametrize("kind", ["rpm", "deb"])
def test_the_packaged_module_computes_right(kind, tmp_path):
    built, root = tmp_path / "built", tmp_path / "root"
    packages.run_build(kind, built, "--with", "torch", f"-DPython3_EXECUTABLE={host.OLD_PYTHON}")
    assert packages.lint_errors(kind, built) == []
    for package in packages.find(built, kind).values():
        package.unpack(root)
    env = {
        "PYTHONPATH": next(root.glob("**/ixbridge/__init__.py")).parents[1],
        "LD_LIBRARY_PATH": next(root.glob("**/libixbridge.so.0")).parent,
    }
    assert str(root) in host.run(host.OLD_PYTHON, "-c", USE, env=env).stdout

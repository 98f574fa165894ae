"""The packages of a host with torch and no SDK."""

import pytest
from support import host, packages, projects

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
    if kind == "deb":
        assert "python3-torch" in packages.find(built, kind)["python"].requires
        assert "libtorch-dev" in next(built.glob("*.dsc")).read_text()
    for package in packages.find(built, kind).values():
        package.unpack(root)
    env = {
        "PYTHONPATH": next(root.glob("**/ixbridge/__init__.py")).parents[1],
        "LD_LIBRARY_PATH": next(root.glob("**/libixbridge.so.0")).parent,
    }
    assert str(root) in host.run(host.OLD_PYTHON, "-c", USE, env=env).stdout


OWNER = """\
Name: python3-torch
Version: 1.13
Release: 1
Summary: Stands for the distribution's package
License: none
%description
%files
%ghost {file}
"""


def test_the_spec_names_a_torch_that_an_rpm_owns(tmp_path):
    projects.write(tmp_path / ".rpmmacros", f"%_topdir {tmp_path}\n%_dbpath {tmp_path}/database\n")
    env = {"HOME": tmp_path}
    packages.run_build("source", tmp_path / "SOURCES")

    def needs(*options):
        spec = host.SOURCE / "packaging/rpm/ixbridge.spec"
        query = ["rpmspec", "-q", "--with=torch", f"-Dtorch_python {host.OLD_PYTHON}", *options]
        return host.run(*query, spec, env=env).stdout.splitlines()

    assert not [name for name in needs("--requires") + needs("--buildrequires") if "torch" in name]
    file = host.run(host.SOURCE / "packaging/host-facts", "torch", host.OLD_PYTHON).stdout.strip()
    spec = projects.write(tmp_path / "owner.spec", OWNER.format(file=file))
    host.run("rpmbuild", "-bb", spec, env=env)
    host.run("rpm", "--install", "--justdb", "--nodeps", *tmp_path.glob("RPMS/*/*.rpm"), env=env)
    assert "python3-torch = 1.13" in needs("--requires")
    assert {"python3-torch", "python3-devel", "gcc-c++"} <= set(needs("--buildrequires"))

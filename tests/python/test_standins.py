"""The module that a full build makes on each stand-in SDK, in that SDK's Python."""

import json
import re
import shutil
from pathlib import Path

import pytest
from python import old_loaders
from support import bridges, host, standins

FIRST_PROVIDERS = "import ixbridge, json; print(json.dumps(ixbridge.providers('cpu')))"
NO_SEARCH_PATH = {"LD_LIBRARY_PATH": None, "PYTHONDONTWRITEBYTECODE": "1"}


@pytest.fixture(scope="module", params=["corex3", "corex4"])
def standin(request):
    return getattr(standins, request.param)()


@pytest.fixture(scope="module")
def build(standin):
    return bridges.built(standin)


def install(build, prefix, *components):
    for component in components:
        host.run(
            host.CMAKE, "--install", build.folder, "--prefix", prefix, "--component", component
        )
    (site,) = prefix.glob("lib*/python3.*/site-packages")
    return site


@pytest.fixture(scope="module")
def site(build, tmp_path_factory):
    return install(build, tmp_path_factory.mktemp("prefix") / "a 前缀", "runtime", "python")


def test_the_suite(standin, build, tmp_path):
    log = tmp_path / "vendor-calls"
    env = {**NO_SEARCH_PATH, "PYTHONPATH": build.folder / "python", **standins.behaviour(log=log)}
    inside = Path(__file__).with_name("inside")
    suite = [*inside.glob("test_*.py"), inside / f"on_corex{standin.generation}.py"]
    host.run(standin.python, "-m", "pytest", "--tb=short", "--show-capture=no", *suite, env=env)
    # The vendor's functions ran, and not only their fallbacks.
    picked = [op for op, provider in build.providers.items() if provider == "ixformer"]
    assert len(set(log.read_text().split())) >= len(picked) >= 4


def test_the_installed_package_agrees_with_the_report(standin, build, site):
    env = {**NO_SEARCH_PATH, "PYTHONPATH": site}
    assert (
        json.loads(host.run(standin.python, "-c", FIRST_PROVIDERS, env=env).stdout)
        == build.providers
    )


@pytest.mark.parametrize(
    ("origin", "name", "way", "first"),
    [
        ("build", "ix_moe_bridge", "path", "module"),
        ("build", "ix_full_bridge", "ctypes", "module"),
        ("install", "ix_full_bridge_v2", "import", "module"),
        ("install", "ix_moe_bridge", "path", "torch"),
    ],
)
def test_a_copy_alone_computes_a_layer(standin, build, site, origin, name, way, first, tmp_path):
    home = site if origin == "install" else build.folder / "python"
    (tmp_path / "ixbridge").mkdir()  # as a checkout in the working folder is
    loaded = old_loaders.run(standin.python, home / f"{name}.so", way, first, tmp_path)
    assert loaded["package"] == str(home / "ixbridge/__init__.py")
    assert loaded["silu_and_mul"].startswith("ixformer/")
    if origin == "install":
        assert str(build.folder) not in loaded["maps"]


def test_a_copy_shares_the_package_that_import_finds(standin, build, site, tmp_path):
    file = build.folder / "python/ix_moe_bridge.so"
    loaded = old_loaders.run(standin.python, file, "path", "module", tmp_path, PYTHONPATH=site)
    assert loaded["package"] == str(site / "ixbridge/__init__.py")
    assert str(build.folder) not in loaded["maps"]


def test_a_copy_whose_package_is_gone_says_so(standin, build, tmp_path):
    gone = install(build, tmp_path / "prefix", "runtime", "python")
    shutil.copy(gone / "ix_moe_bridge.so", tmp_path)
    shutil.rmtree(gone)
    quiet_loader = "try: import ix_moe_bridge\nexcept ImportError: print('swallowed')"
    done = host.run(standin.python, "-c", quiet_loader, cwd=tmp_path, env=NO_SEARCH_PATH)
    assert done.stdout == "swallowed\n"
    assert "ix_moe_bridge needs the ixbridge package" in done.stderr
    assert str(gone) in done.stderr
    checks = ["--import", "--python", standin.python, tmp_path / "ix_moe_bridge.so"]
    assert host.run(host.BRIDGECHECK, "verify", *checks, check=False).returncode == 1


def test_a_copy_passes_the_users_checks(standin, site, tmp_path):
    file = shutil.copy(site / "ix_moe_bridge.so", tmp_path)
    dump = (host.SOURCE / "tests/data/symbols/bridge-13-ops.txt").read_text()
    old = set(re.findall(r"\t(ix_\w+)\(", dump))
    defined = host.run("nm", "-D", "--defined-only", file).stdout.split()
    assert len(old) == 13
    assert old <= set(defined)
    manifest = host.SOURCE / "tools/bridgecheck/data/legacy-bridge.exports"
    for depth in ([], ["--import"]):
        checks = [*depth, "--manifest", manifest, "--python", standin.python]
        host.run(host.BRIDGECHECK, "verify", *checks, file, env=NO_SEARCH_PATH)

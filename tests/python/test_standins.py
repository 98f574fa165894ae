"""The module that a full build makes on each stand-in SDK, in that SDK's Python."""

import json
from pathlib import Path

import pytest
from support import bridges, host, standins

FIRST_PROVIDERS = "import ixbridge, json; print(json.dumps(ixbridge.providers('cpu')))"
NO_SEARCH_PATH = {"LD_LIBRARY_PATH": None, "PYTHONDONTWRITEBYTECODE": "1"}


@pytest.fixture(scope="module", params=["corex3", "corex4"])
def standin(request):
    return getattr(standins, request.param)()


@pytest.fixture(scope="module")
def build(standin):
    return bridges.built(standin)


def test_the_suite(standin, build, tmp_path):
    log = tmp_path / "vendor-calls"
    env = {**NO_SEARCH_PATH, "PYTHONPATH": build.folder / "python", **standins.behaviour(log=log)}
    inside = Path(__file__).with_name("inside")
    suite = [*inside.glob("test_*.py"), inside / f"on_corex{standin.generation}.py"]
    host.run(standin.python, "-m", "pytest", "--tb=short", "--show-capture=no", *suite, env=env)
    # The vendor's functions ran, and not only their fallbacks.
    picked = [op for op, provider in build.providers.items() if provider == "ixformer"]
    assert len(set(log.read_text().split())) >= len(picked) >= 4


def test_the_installed_package_agrees_with_the_report(standin, build, tmp_path):
    for component in ("runtime", "python"):
        host.run(
            host.CMAKE, "--install", build.folder, "--prefix", tmp_path, "--component", component
        )
    (site,) = tmp_path.glob("lib*/python3.*/site-packages")
    env = {**NO_SEARCH_PATH, "PYTHONPATH": site}
    assert (
        json.loads(host.run(standin.python, "-c", FIRST_PROVIDERS, env=env).stdout)
        == build.providers
    )
    maps = "import ix_moe_bridge; print(open('/proc/self/maps').read())"
    assert str(build.folder) not in host.run(standin.python, "-c", maps, env=env).stdout

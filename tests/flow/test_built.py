"""Built bridges compute right values, with no help from the builder's environment."""

import re

import pytest
from support import bridges, host, standins

CLEAN = {"LD_LIBRARY_PATH": None, "PYTHONPATH": None}


def run_value_tests(python, library, **env):
    host.need_torch(python)
    env = {**CLEAN, "IXBRIDGE_TEST_LIBRARY": library, "OMP_WAIT_POLICY": "passive", **env}
    return host.run(
        python, "-m", "pytest", "-v", "-v", host.SOURCE / "tests/values", env=env
    ).stdout


def test_this_build():
    build = bridges.Build(host.BUILD, "")
    found = build.report["host"]
    python = found["python"] if found["torch"]["found"] else host.OLD_PYTHON
    assert "host/paged_attention] PASSED" in run_value_tests(python, build.library)


@pytest.fixture(scope="module", params=[standins.corex3, standins.corex4])
def standin(request):
    return request.param()


def test_every_candidate_matches_the_formulas(standin):
    output = run_value_tests(standin.python, bridges.built(standin).library)
    table = (host.SOURCE / "bridge/candidates.txt").read_text()
    other_api = "ixformer/infer_" if standin.generation == 3 else "ixformer/ext_"
    for source in re.findall(r"^  (\w+/\w+)\.", table, re.MULTILINE):
        passed = re.search(rf"test_values\[\w+-{source}(:\w+)?\] PASSED", output)
        assert bool(passed) != source.startswith(other_api), source


def test_the_c_example_runs_on_the_vendor(standin, tmp_path):
    log = tmp_path / "calls"
    example = bridges.built(standin).folder / "bin/moe_layer"
    done = host.run(example, env={**CLEAN, **standins.behaviour(log=log)})
    assert "24 of 24 values right" in done.stdout
    # Our kernels serve the experts, and 3.2.3 has no router.
    assert standin.generation == 3 or "topk_softmax" in log.read_text()


def test_the_library_is_linked_by_name_and_without_libpython(standin):
    dynamic = host.run("readelf", "--dynamic", bridges.built(standin).library).stdout
    needed = re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic)
    assert standin.library.name in needed
    assert not [name for name in needed if "/" in name or name.startswith("libpython")]
    assert "(RPATH)" in dynamic
    assert "(RUNPATH)" not in dynamic
    assert "stubs" not in dynamic

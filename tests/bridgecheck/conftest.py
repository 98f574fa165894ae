from pathlib import Path

import pytest
from bridgecheck.lab import Lab
from support.host import run


@pytest.fixture(scope="session")
def opener(tmp_path_factory):
    program = tmp_path_factory.mktemp("opener") / "opener"
    run("gcc", "-D_GNU_SOURCE", "-o", program, Path(__file__).with_name("opener.c"), "-ldl")
    return program


@pytest.fixture
def lab(tmp_path, opener):
    return Lab(tmp_path, opener)

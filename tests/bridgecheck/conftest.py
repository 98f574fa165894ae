from pathlib import Path

import pytest
from bridgecheck import machines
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


@pytest.fixture(scope="session")
def template(tmp_path_factory, opener):
    return machines.make_template(tmp_path_factory.mktemp("template"), opener)


@pytest.fixture
def machine(lab, template):
    """Makes a machine of the given name, with nothing installed on it."""
    return lambda name: machines.Machine.like(template, lab / name)

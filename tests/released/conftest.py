"""The released commit and today's tree, each built and installed against the same stand-in SDK."""

from dataclasses import dataclass
from pathlib import Path

import pytest
from support import bridges, host, projects, standins


@dataclass(frozen=True)
class Release:
    source: Path
    build: Path
    prefix: Path

    @property
    def checker(self):
        return self.prefix / "bin/bridgecheck"

    @property
    def library(self):
        return self.prefix / "lib/libixbridge.so.0"

    @property
    def site(self):
        return next(self.prefix.glob("lib/python3.*/site-packages"))


@pytest.fixture(scope="session")
def standin():
    return standins.corex4(compiler=False)


def made(source, folder, standin):
    settings = [*standin.cmake_args, "-DIXBRIDGE_TESTS=OFF", "-DCMAKE_INSTALL_LIBDIR=lib"]
    host.run(host.CMAKE, "-S", source, "-B", folder / "build", *settings, env=standin.env)
    bridges.build(folder / "build", env=standin.env)
    host.run(host.CMAKE, "--install", folder / "build", "--prefix", folder / "prefix")
    return Release(source, folder / "build", folder / "prefix")


@pytest.fixture(scope="session")
def old_source(tmp_path_factory):
    return projects.released_source(tmp_path_factory.mktemp("source"), "0.2.0")


@pytest.fixture(scope="session")
def old(old_source, standin, tmp_path_factory):
    return made(old_source, tmp_path_factory.mktemp("old"), standin)


@pytest.fixture(scope="session")
def new(standin, tmp_path_factory):
    return made(host.SOURCE, tmp_path_factory.mktemp("new"), standin)

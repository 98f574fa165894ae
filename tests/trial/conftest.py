import shutil

import pytest
from device import toolkits
from support import bridges, host, standins

from trial import trials


class Card:
    """A build with one kernel, rms_norm, whose tensors are on the emulated card; and no torch."""

    def __init__(self, folder):
        self.sdk = toolkits.sdk(folder / "an sdk", 4)
        self.source = toolkits.source_with_only(folder / "source", "rms_norm")
        self.arguments = [*toolkits.arguments(self.sdk), "-DIXBRIDGE_VENDOR_DEVICE=cuda"]
        self.folder = folder / "build"
        self.library = self.configure().library
        bridges.build(self.folder)

    def configure(self, *arguments, runner=bridges.configure, **options):
        reset = ["-UIXBRIDGE_PROVIDER_*", "-DIXBRIDGE_PROFILE=", "-DIXBRIDGE_REQUIRE_DEVICE=OFF"]
        everything = [*reset, *self.arguments, *arguments]
        return runner(self.folder, *everything, source=self.source, **options)


class Vendor:
    """The shared build against a stand-in, and a folder in which to configure it again."""

    def __init__(self, standin, folder):
        self.standin, self.scratch = standin, folder
        self.build = bridges.built(standin)

    def trial(self, *arguments, output=None, profile=None, **behaviour):
        env = {**self.standin.env, **standins.behaviour(**behaviour), "IXBRIDGE_PROFILE": profile}
        return trials.run(self.build, *trials.QUICK, *arguments, output=output, env=env)

    def configure(self, profile, *arguments, runner=bridges.configure, **options):
        everything = ["-UIXBRIDGE_PROVIDER_*", f"-DIXBRIDGE_PROFILE={profile}", *arguments]
        options["env"] = self.standin.env
        return runner(self.scratch, *self.standin.cmake_args, *everything, **options)

    def routes(self, profile, cases):
        env = {**self.standin.env, "IXBRIDGE_PROFILE": profile}
        return trials.routes(self.build.library, cases, self.standin.python, env)

    def call_rms_norm(self, profile, choice="", strict=None, **behaviour):
        env = {**self.standin.env, **standins.behaviour(**behaviour), "IXBRIDGE_PROFILE": profile}
        env["IXBRIDGE_STRICT"] = strict
        return trials.call_rms_norm(self.build.library, "cpu", choice, self.standin.python, env=env)


@pytest.fixture(scope="session")
def card(tmp_path_factory):
    host.need_program("g++")
    folder = tmp_path_factory.mktemp("card")
    yield Card(folder)
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def corex3(tmp_path_factory):
    return Vendor(standins.corex3(), tmp_path_factory.mktemp("corex3"))


@pytest.fixture(scope="session")
def corex4(tmp_path_factory):
    return Vendor(standins.corex4(), tmp_path_factory.mktemp("corex4"))

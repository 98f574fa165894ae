"""`pip install` from a git URL into an environment of its own, used away from the checkout."""

import json
import re
import shutil

import pytest
from python import old_loaders
from support import host, standins
from support.projects import copy_of_source, write

SERVED = """
import importlib.metadata, ixbridge, torch
assert importlib.metadata.version("ixbridge") == ixbridge.__version__
ixbridge.silu_and_mul(torch.ones(2, 8, dtype=torch.float16))
print(ixbridge.last_candidate())
"""


class Installed:
    def __init__(self, folder):
        self.standin = standins.corex4(compiler=False)
        self.env = {**self.standin.env, "COREX_HOME": self.standin.link}
        self.folder, self.bin = folder, folder / "env/bin"
        host.run(
            self.standin.python,
            "-m",
            "venv",
            "--system-site-packages",
            "--without-pip",
            folder / "env",
        )
        checkout = copy_of_source(folder / "checkout")
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for command in (["init"], ["add", "."], [*identity, "commit", "-m", "All"]):
            host.run("git", *command, cwd=checkout)
        setting = "--config-settings=cmake.define.IXBRIDGE_VENDOR_DEVICE=cpu"
        options = ["-v", "--no-build-isolation", "--no-index", "--no-cache-dir", setting]
        options.append("--config-settings=cmake.build-type=None")
        url, unoptimised = f"git+{checkout.as_uri()}", {"CFLAGS": "-O0"}
        done = self.run("python", "-m", "pip", "install", *options, url, env=unoptimised)
        self.output = done.stdout + done.stderr
        shutil.rmtree(checkout)
        (self.site,) = folder.glob("env/lib/python3.*/site-packages")

    def run(self, command, *arguments, env=None, **options):
        env = {**self.env, **(env or {})}
        return host.run(self.bin / command, *arguments, cwd=self.folder, env=env, **options)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return Installed(tmp_path_factory.mktemp("pip"))


def test_the_summary_names_only_what_the_install_leaves(installed):
    assert re.search(r"Verifying: \S+/ixbridge/_native", installed.output)
    summary = re.search(r"-- ixbridge \d.*?(?=-- Configuring done)", installed.output, re.S)[0]
    commands = re.findall(r"run(?: the trial)?: (\S+)", summary)
    assert sorted(commands) == ["bridgecheck", "ixbridge-trial"]
    assert all((installed.bin / command).exists() for command in commands)
    assert "/build" not in summary.replace(str(installed.standin.prefix), "")
    package = {path.name for path in (installed.site / "ixbridge").iterdir()}
    assert {"bridge-report.json", "_native.pyi", "py.typed"} < package
    assert not (installed.site / "lib").exists()


def test_doctor_looks_at_this_environment(installed):
    answer = installed.run("bridgecheck", "doctor", "--json", check=False).stdout
    assert json.loads(answer)["schema"] == 1
    assert str(installed.bin / "python") in answer
    assert "ixformer::infer::silu_and_mul" in answer


@pytest.mark.parametrize("way", ["path", "ctypes"])
def test_a_copy_of_the_old_module_works(installed, way, tmp_path):
    file = installed.site / "ix_moe_bridge.so"
    loaded = old_loaders.run(installed.bin / "python", file, way, "module", tmp_path)
    assert loaded["package"] == str(installed.site / "ixbridge/__init__.py")


def test_vllm_finds_the_plugin(installed):
    env = {"IXBRIDGE_VLLM": "1", "PYTHONPATH": host.SOURCE / "tests/serving/fixture"}
    code = "import vllm.plugins; vllm.plugins.load_general_plugins()"
    output = installed.run("python", "-B", "-c", code, env=env).stdout
    assert output.startswith("ixbridge: replaced in vLLM 0.6.3: ")


def test_the_module_goes_by_an_installed_profile(installed):
    assert installed.run("python", "-c", SERVED).stdout == "ixformer/infer_silu_and_mul\n"
    faulty = standins.behaviour(silu_and_mul="swapped_tensors")
    options = ["--install", "--op", "silu_and_mul", "--no-timing"]
    assert installed.run("ixbridge-trial", *options, env=faulty, check=False).returncode == 1
    assert installed.run("python", "-c", SERVED).stdout == "host/silu_and_mul\n"


USER = """\
    cmake_minimum_required(VERSION 3.16...4.0)
    project(user LANGUAGES C)
    find_package(ixbridge CONFIG REQUIRED COMPONENTS bridge bridgecheck)
    include(CoreXToolchain)
    enable_language(CUDA)
    add_library(user MODULE user.c kernel.cu)
    target_link_libraries(user PRIVATE ixbridge::bridge)
    set_target_properties(user PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    bridge_verify(user INSTALL_DESTINATION .)
    install(TARGETS user DESTINATION .)
"""


def test_a_projects_own_pip_install_finds_the_cmake_package(installed, tmp_path):
    write(tmp_path / "CMakeLists.txt", USER)
    write(tmp_path / "user.c", "#include <ixbridge.h>\nvoid *used = ixb_rms_norm;\n")
    write(tmp_path / "kernel.cu", "__global__ void kernel() {}\n")
    shutil.copy(host.SOURCE / "examples/own-kernels/pyproject.toml", tmp_path)
    # Only the entry point can then lead to the package, as after `pip install --user`.
    options = ["--no-build-isolation", "--no-index", "-Csearch.site-packages=false"]
    env = {"COREX_HOME": standins.corex4().link, "CMAKE_PREFIX_PATH": None}
    installed.run("python", "-m", "pip", "install", *options, tmp_path, env=env)
    assert b"ivcore-1-1-0" in (installed.site / "libuser.so").read_bytes()
    assert [file.name for file in installed.site.glob("ixbridge/libix*")] == ["libixbridge.so.0"]

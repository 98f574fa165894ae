"""Compiles parts of the bridge by hand, in forms that no torch installed here would ask for."""

import os
import shlex
from pathlib import Path

from support import host


def cuda_flags():
    """A CPU torch ships the headers of c10/cuda too, all but one that its build would write."""
    folder = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda")) / "include"
    if not (folder / "cuda_runtime_api.h").exists():
        folder = Path(__file__).with_name("no_toolkit")
    return [f"-isystem{folder}", "-DC10_CUDA_NO_CMAKE_CONFIGURE_FILE"]


def torch_folder():
    ask = "import importlib.util as u; print(u.find_spec('torch').submodule_search_locations[0])"
    return Path(host.run(host.need_torch(host.OLD_PYTHON), "-c", ask).stdout.strip())


def with_torch(*arguments):
    host.run(
        *shlex.split(os.environ.get("CMAKE_CXX_COMPILER_LAUNCHER", "")),
        host.need_program("c++"),
        *("-std=c++17", "-Wall", "-Wextra", "-Wshadow", "-Werror"),
        f"-isystem{torch_folder()}/include",
        f"-I{host.SOURCE}/bridge",
        f"-I{host.SOURCE}/bridge/include",
        *arguments,
    )

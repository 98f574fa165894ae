"""A light imitation of a host for the search rules: a file tree, a Python and an environment.

Nothing in it computes, and neither its torch nor its ixformer can be imported.
"""

import atexit
import functools
import os
import shutil
import sys
import sysconfig
import tempfile
from pathlib import Path

from support import host
from support.sdk_files import NVCC, name_library, real_names, write, write_ixsmi, write_metadata

SUFFIX = sysconfig.get_config_var("EXT_SUFFIX")
SDK_PACKAGES = "lib64/python3/dist-packages"
ISOLATED = "include-system-site-packages = false\n"
BROKEN_IMPORT = "raise ImportError('libcufft.so.10: cannot open shared object file')\n"
STRINGS = ("Ss", "NSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE")
CHECK_FAIL = [f"_ZN3c106detail14torchCheckFailEPKcS2_jRK{string}" for string in STRINGS]
RULES = (host.SOURCE / "cmake/detail/find/search_rules.txt").read_text().splitlines()
STEERING = [
    *(name for line in RULES if "_variables " in line for name in line.split()[1:]),
    *("PYTHONPATH", "LD_LIBRARY_PATH", "LIBRARY_PATH", "CMAKE_PREFIX_PATH"),
]


@functools.lru_cache(maxsize=None)
def _linked(defines, imports, soname, needs):
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)
    options = [f"-Wl,-soname,{soname}"] * bool(soname)
    options += [_linked((), (), name, ()) for name in needs]
    return name_library(folder / "library.so", defines, *options, imports=imports)


def library(path, defines=(), imports=(), soname=None, needs=()):
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(_linked(tuple(defines), tuple(imports), soname, tuple(needs)), path)
    return path


class Machine:
    def __init__(self, folder):
        self.folder = folder.resolve()
        self.local = self.folder / "usr/local"
        self.link = self.local / "corex"
        self.build = self.folder / "build"
        self.python = self.folder / "venv/bin/python3"
        self.site = self.folder / "venv/lib/python{}.{}/site-packages".format(*sys.version_info)
        self.site.mkdir(parents=True)
        self.local.mkdir(parents=True)
        base = Path(sys.executable).resolve()
        write(self.folder / "venv/pyvenv.cfg", f"home = {base.parent}\n{ISOLATED}")
        self.python.parent.mkdir()
        self.python.symlink_to(base)
        self.env = dict.fromkeys(STEERING)
        self.env.update(HOME=self.folder / "home", PATH=f"{self.python.parent}:{os.defpath}")
        self.options = {}

    def sdk(self, name="corex-3.2.3", release="3.2.3", cards=("BI-V100",), link=False):
        root = self.local / name
        for file in ("include/cuda_runtime.h", "include/ixinfer.h", "lib64/libixml.so"):
            write(root / file)
        for stem, version in (("libcudart.so", ".10.2"), ("libcuinfer.so", ".7")):
            library(root / "lib64" / (stem + version), soname=stem + version)
            (root / "lib64" / stem).symlink_to(stem + version)
        (root / "lib").symlink_to("lib64")
        write(root / "bin/clang++", "#!/bin/sh\necho clang version 16.0.6\n", program=True)
        write(root / "bin/nvcc", NVCC, program=True)
        write_ixsmi(root, release or "3.2.3", cards)
        if release:
            write(root / "release-corex.txt", f"Iluvatar CoreX SDK {release}\n")
        if link:
            self.link.symlink_to(name)
        return root

    def nvidia(self):
        root = self.local / "cuda"
        for file in ("include/cuda_runtime.h", "lib64/libcudart.so", "bin/nvcc", "bin/clang++"):
            write(root / file, program=True)
        return root

    def torch(self, folder=None, version="2.1.0+corex.3.2.3", abi=0, standard=17):
        package = (folder or self.site) / "torch"
        write(package / "__init__.py", BROKEN_IMPORT)
        write(package / "version.py", f"__version__ = '{version.split('+')[0]}'\n")
        write(package / "include/ATen/ATen.h", f"#error C++{standard} or later is required\n")
        write_metadata(package.parent, "torch", version)
        library(package / "lib/libc10.so", [CHECK_FAIL[abi]], soname="libc10.so")
        for name in ("libtorch_cpu.so", "libtorch_python.so"):
            library(package / "lib" / name, soname=name)
        write(package / "include/pybind11/pybind11.h")
        return package

    def old_ixformer(self, folder=None, version="0.4.0+corex.3.2.3"):
        """Every real name of 0.4.0, in a library with no SONAME."""
        package = self._package(folder, version)
        names, needs = real_names("ixformer-0.4.0-torch.txt"), ["libc10.so", "libixformer.so"]
        library(package / f"_ixformer_torch{SUFFIX}", names, ["PyErr_Occurred"], needs=needs)
        near_misses = real_names("ixformer-0.4.0-libixformer.txt")
        library(package / "libixformer.so", near_misses, needs=["libmpi.so.40"])
        return package

    def new_ixformer(self, folder=None, version="0.6.0+corex.4.4.0", abi=0):
        package = self._package(folder, version)
        other_abi = "Ss" if abi else "__cxx11"
        names = [name for name in real_names("ixformer-0.6-computed.txt") if other_abi not in name]
        library(package / "libixformer.so", names, needs=["libc10.so"])
        write(package / "version.py", f'__version__ = "{version.split("+")[0]}"\n')
        return package

    def openmpi(self):
        return library(self.local / "openmpi/lib/libmpi.so.40", soname="libmpi.so.40").parent

    def _package(self, folder, version):
        package = (folder or self.site) / "ixformer"
        write(package / "__init__.py", BROKEN_IMPORT)
        write_metadata(package.parent, "ixformer", version)
        return package

    def configure(self, *requests, check=True, **options):
        """Configures tests/find/project. The result has .values, every variable at the end."""
        settings = {
            "REQUESTS": ";".join(requests or ("CoreX", "Ixformer")),
            "LANGUAGES": "C" if "LINK" in options else "NONE",
            "IXBRIDGE_BRIDGECHECK": host.BRIDGECHECK,
            "CMAKE_FIND_ROOT_PATH": self.folder,
            "CMAKE_FIND_ROOT_PATH_MODE_LIBRARY": "ONLY",
            **self.options,
            **options,
        }
        words = [f"-D{name}={value}" for name, value in settings.items()]
        folders = ["-S", host.SOURCE / "tests/find/project", "-B", self.build]
        done = self.cmake(*folders, "-Werror=dev", "--no-warn-unused-cli", *words, check=check)
        done.values = self.state() if done.returncode == 0 else {}
        done.text = " ".join((done.stdout + done.stderr).split())
        return done

    def cmake(self, *words, check=True):
        return host.run(shutil.which(host.CMAKE), *words, env=self.env, check=check)

    def state(self, file="results.txt"):
        lines = (self.build / file).read_text(encoding="utf-8").splitlines()
        return dict(line.partition("=")[::2] for line in lines)

"""Loads or imports one file, for `bridgecheck verify --load` and `--import`.

    python -c SCRIPT load|import torch|plain FILE MODULE COUNT [PRELOAD]... [ATTRIBUTE]...

COUNT is the number of preloads. The answer is lines on descriptor 3: "step WHAT" before each step,
"shadowed FILE" if `import` would take another file, "has ATTRIBUTE", and last "done" or
"error WHY". Runs on Python 3.6 and newer.
"""

import sys

# The working directory must not supply modules, to this script or to the file.
sys.path[:] = [entry for entry in sys.path if entry]

import _imp  # noqa: E402
import functools  # noqa: E402
import importlib.util  # noqa: E402
import os  # noqa: E402
from importlib.machinery import ExtensionFileLoader, ModuleSpec  # noqa: E402
from types import ModuleType  # noqa: E402
from typing import Optional  # noqa: E402

# The file's own code may well use descriptor 3.
REPLY = os.dup(3)
os.close(3)


def say(text: str) -> None:
    os.write(REPLY, text.replace("\n", "\t").encode("utf-8", "surrogateescape") + b"\n")


def open_library(file: str, scope: int) -> None:
    """dlopen through the import machinery, as ctypes is not always built."""
    flags = sys.getdlopenflags()
    sys.setdlopenflags(os.RTLD_NOW | scope)
    try:
        _imp.create_dynamic(ModuleSpec("no_init", None, origin=file))
    except ImportError as error:
        if "PyInit_no_init" not in str(error):
            raise
    sys.setdlopenflags(flags)


def put_on_path(file: str, name: str) -> str:
    """Puts the file's top package on sys.path, and returns the module's full name."""
    folder = os.path.dirname(file)
    if os.path.basename(file).startswith("__init__."):
        folder = os.path.dirname(folder)
    while os.path.isfile(os.path.join(folder, "__init__.py")) and folder != "/":
        folder, package = os.path.split(folder)
        name = f"{package}.{name}"
    sys.path.insert(0, folder)
    return name


def find(name: str) -> Optional[ModuleSpec]:
    """Asks Python's own finders. importlib.util.find_spec would answer from sys.modules first."""
    package = name.rpartition(".")[0]
    folders = importlib.import_module(package).__path__ if package else None
    specs = (
        finder.find_spec(name, folders) for finder in sys.meta_path if hasattr(finder, "find_spec")
    )
    return next((spec for spec in specs if spec), None)


def is_file(origin: Optional[str], file: str) -> bool:
    return origin is not None and os.path.exists(origin) and os.path.samefile(origin, file)


def import_file(file: str, name: str) -> ModuleType:
    name = put_on_path(file, name)
    spec = find(name)
    if not spec or not spec.origin:
        raise ModuleNotFoundError(f"No module named {name!r}")
    if not is_file(spec.origin, file):
        say(f"shadowed {spec.origin}")
        spec = ModuleSpec(name, ExtensionFileLoader(name, file), origin=file)
    elif is_file(getattr(sys.modules.get(name), "__file__", None), file):
        return sys.modules[name]
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    assert spec.loader
    spec.loader.exec_module(module)
    return module


def has(module: object, attribute: str) -> bool:
    try:
        functools.reduce(getattr, attribute.split("."), module)
    except AttributeError:
        return False
    return True


def main() -> None:
    action, first, file, name, count = sys.argv[1:6]
    preloads, attributes = sys.argv[6 : 6 + int(count)], sys.argv[6 + int(count) :]
    if first == "torch" and importlib.util.find_spec("torch"):
        say("step import torch")
        importlib.import_module("torch")
    for preload in preloads:
        say(f"step preloading {preload}")
        open_library(preload, os.RTLD_GLOBAL)
    say("step")
    if action == "load":
        open_library(file, os.RTLD_LOCAL)
        return
    module = import_file(file, name)
    for attribute in attributes:
        if has(module, attribute):
            say(f"has {attribute}")


# os._exit spares the child the file's exit handlers, which are not under test.
try:
    main()
except Exception as error:
    say(f"error {type(error).__name__}: {error}")
    os._exit(1)
say("done")
os._exit(0)

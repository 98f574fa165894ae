"""Imports torch and ixformer for `bridgecheck doctor`, and lists the functions that match.

    python try_imports.py [torch=FOLDER] [ixformer=FOLDER] [pattern=TEXT]...

Each `name<tab>value` goes to descriptor 3 at once, so that a crash or a hang loses nothing.
Runs on Python 3.6 and newer.
"""

import importlib.util
import os
import re
import sys
from typing import Iterable, Iterator, List
from urllib.parse import quote

REPLY = 3


def say(name: str, value: str) -> None:
    os.write(REPLY, f"\n{name}\t{quote(value, errors='replace')}".encode())


def say_matches(name: str, values: Iterable[str], patterns: List[str]) -> None:
    for value in sorted(set(values)):
        if any(pattern.lower() in value.lower() for pattern in patterns):
            say(name, value)


def definitions(package: str) -> Iterator[str]:
    """The functions that the sources define, for a package that may not import."""
    for folder, _, files in os.walk(package):
        for path in (os.path.join(folder, file) for file in files if file.endswith(".py")):
            parts = ["ixformer", *os.path.relpath(path[:-3], package).split(os.sep)]
            module = ".".join(part for part in parts if part != "__init__")
            if os.path.isfile(path) and os.access(path, os.R_OK):
                with open(path, encoding="utf-8", errors="replace") as source:
                    names = re.findall(r"^def ([^\W_]\w*)", source.read(), re.MULTILINE)
                yield from (f"{module}.{name}" for name in names)


def functions() -> Iterator[str]:
    for module_name, module in list(sys.modules.items()):
        if module and module_name.split(".")[0] == "ixformer":
            for name, value in list(vars(module).items()):
                if callable(value) and not name.startswith("_"):
                    yield f"{module_name}.{name}"


def load(name: str, folder: str) -> bool:
    """Imports the package in that folder, which need not be the one on the search path."""
    say(name + "_begun", "yes")
    sys.path.append(os.path.dirname(folder))
    try:
        spec = importlib.util.spec_from_file_location(name, os.path.join(folder, "__init__.py"))
        if name not in sys.modules and spec and spec.loader:
            sys.modules[name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(sys.modules[name])
    except BaseException as error:  # A broken package may raise anything, or exit.
        sys.modules.pop(name, None)
        say(name + "_error", f"{type(error).__name__}: {' '.join(str(error).split())}")
        return False
    say(name + "_imported", "yes")
    return True


def main(arguments: List[str]) -> None:
    sys.path[:] = [folder for folder in sys.path if folder]
    pairs = [argument.partition("=")[::2] for argument in arguments]
    patterns = [value for name, value in pairs if name == "pattern"]
    torch, ixformer = (dict(pairs).get(name) for name in ("torch", "ixformer"))
    if ixformer:
        say_matches("definition", definitions(ixformer), patterns)
    if not torch or not load("torch", torch):
        return
    if ixformer and load("ixformer", ixformer):
        say_matches("function", functions(), patterns)
    schemas = sys.modules["torch"]._C._jit_get_all_schemas()
    names = ("torch.ops." + schema.name.replace("::", ".") for schema in schemas)
    say_matches("torch_op", names, patterns)


if __name__ == "__main__":
    main(sys.argv[1:])
    # A vendor library may hang in its exit handlers when the card is busy.
    os._exit(0)

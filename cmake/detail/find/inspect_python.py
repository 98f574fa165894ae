"""Reports the running interpreter, its torch and its ixformer, from their files.

    python inspect_python.py [sdk=FOLDER]... [ixformer=FOLDER named_by=VARIABLE]

The Find modules and `bridgecheck doctor` both run this. An import of torch takes seconds and
fails on a node without the SDK's libraries, so it is the last resort, for the string ABI alone.

The interpreter's own search path comes first, then each `sdk` folder. Output is one
`name<tab>value` a line, escaped as bridgecheck's line format; a name may repeat. `file_read` and
`folder_read` list what the answer depends on. Runs on Python 3.6 and newer.
"""

import importlib.machinery
import importlib.util
import os
import re
import site
import sys
import sysconfig
from typing import Dict, List, Optional

TORCH_LIBRARIES = ("c10", "torch_cpu", "torch_python", "c10_cuda", "torch_cuda")
CHECK_FAIL = b"\0_ZN3c106detail14torchCheckFailEPKcS2_jRK"
ABI_SYMBOLS = {
    "0": CHECK_FAIL + b"Ss\0",
    "1": CHECK_FAIL + b"NSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE\0",
}
OLDEST_CXX_STANDARD = 17


def say(name: str, value: str) -> None:
    escaped = re.sub(rb"[\x00-\x1f\x7f%;\[\]\\]", lambda m: b"%%%02X" % m[0][0], os.fsencode(value))
    # The line break comes first, since a sitecustomize may have printed half a line.
    sys.stdout.buffer.write(b"\n" + name.encode() + b"\t" + escaped)


def is_file(*parts: str) -> bool:
    path = os.path.join(*parts)
    say("file_read", path)
    return os.path.isfile(path)


def read(*parts: str) -> bytes:
    if not is_file(*parts):
        return b""
    try:
        with open(os.path.join(*parts), "rb") as file:
            return file.read()
    except OSError:
        return b""


def listing(folder: str) -> List[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def first_group(pattern: bytes, text: bytes) -> str:
    match = re.search(pattern, text, re.MULTILINE)
    return match[1].decode(errors="replace") if match else ""


def config(name: str) -> str:
    return str(sysconfig.get_config_var(name) or "")


def python_headers() -> str:
    folders = [sysconfig.get_path("include"), sysconfig.get_path("platinclude")]
    return next((f for f in [*folders, config("INCLUDEPY")] if is_file(f, "Python.h")), "")


def report_interpreter() -> None:
    is_file(sys.executable)
    is_file(sys.prefix, "pyvenv.cfg")
    say("python_executable", sys.executable)
    say("python_version", ".".join(map(str, sys.version_info[:3])))
    say("python_ext_suffix", config("EXT_SUFFIX"))
    say("python_include_dir", python_headers())
    # Conda's interpreter is static, yet a shared library stands beside it.
    library = "libpython" + config("LDVERSION") + ".so"
    prefix = os.path.join(sys.base_prefix, "lib")
    for folder in (prefix, config("LIBDIR"), os.path.join(prefix, config("MULTIARCH"))):
        for name in (library, library + ".1.0"):
            if is_file(folder, name):
                say("python_library", os.path.join(folder, name))
                return


def find_package(name: str, sdk_folders: List[str]) -> Optional[str]:
    """The folder that an import would use, else the SDK's copy."""
    for folder in sys.path + sdk_folders:
        if is_file(folder, name, "__init__.py"):
            break
    spec = importlib.util.find_spec(name)
    # A bare folder, as an uninstall leaves behind, has no origin.
    if spec and spec.origin and os.path.basename(spec.origin) == "__init__.py":
        return os.path.realpath(os.path.dirname(spec.origin))
    for folder in sdk_folders:
        if os.path.isfile(os.path.join(folder, name, "__init__.py")):
            say(name + "_needs_path", os.path.realpath(folder))
            return os.path.realpath(os.path.join(folder, name))
    return None


def report_version(name: str, package: str) -> None:
    """The +corex tag is only in the metadata, of which an image may hold several versions."""
    own = first_group(rb"^__version__\s*=\s*['\"]([^'\"]+)", read(package, "version.py"))
    parent = os.path.dirname(package)
    recorded = []
    for entry in listing(parent):
        match = re.fullmatch(name + r"-(\d[^-]*)(-py[\d.]+)?\.(dist|egg)-info", entry)
        path = os.path.join(parent, entry)
        if match and os.path.exists(path):
            version = first_group(rb"^Version:\s*(\S+)", read(path, "METADATA")) or match[1]
            agrees = not own or version.split("+")[0] == own.split("+")[0]
            if agrees:
                recorded.append((os.path.getmtime(path), version))
    full = max(recorded)[1] if recorded else own
    say("folder_read", parent)
    say(name + "_full_version", full)
    say(name + "_version", first_group(rb"^(\d+(\.\d+)*)", full.encode()))
    say(name + "_corex", first_group(rb"\+corex\.(\d+\.\d+(\.\d+)?)", full.encode()))


def is_for_another_python(name: str) -> bool:
    suffixes = tuple(s for s in importlib.machinery.EXTENSION_SUFFIXES if ".cpython-" in s)
    return ".cpython-" in name and not name.endswith(suffixes)


def other_python_problem(package: str) -> str:
    modules = [name for name in listing(package) if ".cpython-" in name and name.endswith(".so")]
    if not modules or not all(map(is_for_another_python, modules)):
        return ""
    return (
        f"{package} was built for another Python: it has {modules[0]}, and {sys.executable} "
        f"loads *{config('EXT_SUFFIX')}. Set Python3_EXECUTABLE to the one it was built for."
    )


def torch_abi(package: str, may_import: bool) -> str:
    c10 = read(package, "lib", "libc10.so")
    for abi, symbol in ABI_SYMBOLS.items():
        if symbol in c10:
            return abi
    if not may_import:
        return ""
    sys.path.insert(0, os.path.dirname(package))
    try:
        return str(int(importlib.import_module("torch")._C._GLIBCXX_USE_CXX11_ABI))
    except Exception:  # A broken import may raise anything.
        return ""


def report_bindings(package: str, include: str) -> str:
    """Reports what a Python extension takes besides. Returns what stands in the way."""
    if not is_file(package, "lib/libtorch_python.so"):
        return f"{package} has no lib/libtorch_python.so. Install torch with its development files."
    if not python_headers():
        return f"{sys.executable} has no Python.h. Install its development files (python3-dev)."
    # torch's Python headers include pybind11's. A wheel bundles them; Debian and conda do not.
    real_include = os.path.dirname(os.path.realpath(os.path.join(include, "ATen")))
    packaged = [os.path.join(folder, "pybind11/include") for folder in sys.path]
    for folder in [include, real_include, *packaged]:
        if is_file(folder, "pybind11/pybind11.h"):
            say("torch_pybind11_dir", folder)
            return ""
    return (
        f"{package} needs pybind11's headers, which are not in {real_include}. Install "
        "pybind11-dev for a distribution's torch, or else the Python package pybind11."
    )


def report_torch_build(package: str, may_import: bool) -> str:
    """Reports what compiling against this torch takes. Returns what stands in the way."""
    for name in TORCH_LIBRARIES:
        if is_file(package, "lib", f"lib{name}.so"):
            # A link's own folder is not where the library's $ORIGIN looks.
            say("torch_library_" + name, os.path.realpath(f"{package}/lib/lib{name}.so"))
    include = os.path.join(package, "include")
    if not is_file(include, "ATen/ATen.h"):
        # conda-forge's newer builds keep the headers only beside the real libraries.
        include = os.path.normpath(os.path.realpath(f"{package}/lib/libc10.so") + "/../../include")
    for needed in ("lib/libc10.so", "lib/libtorch_cpu.so", "include/ATen/ATen.h"):
        if not is_file(package, needed) and not is_file(os.path.dirname(include), needed):
            return f"{package} has no {needed}. Install torch with its development files."
    for folder in (include, os.path.join(include, "torch/csrc/api/include")):
        if os.path.isdir(folder):
            say("torch_include_dir", folder)
    say("torch_bindings_problem", report_bindings(package, include))
    standard = first_group(rb"#\s*error.*?C\+\+(\d\d)", read(include, "ATen/ATen.h"))
    say("torch_cxx_standard", str(max(int(standard or 0), OLDEST_CXX_STANDARD)))
    own_optional = first_group(rb"^class (optional)\b", read(include, "c10/util/Optional.h"))
    say("torch_optional", "c10::optional" if own_optional else "std::optional")
    abi = torch_abi(package, may_import)
    say("torch_cxx11_abi", abi)
    if not abi:
        return f"{package}/lib/libc10.so is damaged, and torch cannot be imported. Reinstall it."
    return ""


def report_torch(sdk_folders: List[str], may_import: bool) -> str:
    package = find_package("torch", sdk_folders)
    if package is None:
        return f"{sys.executable} has no torch. Set Python3_EXECUTABLE to a Python that has it."
    say("torch_root", package)
    report_version("torch", package)
    return other_python_problem(package) or report_torch_build(package, may_import)


def shared_objects(package: str) -> List[str]:
    """Each real file once, under its shortest name."""
    files: Dict[str, str] = {}
    for name in sorted(listing(package), key=len):
        wanted = re.search(r"\.so(\.\d+)*$", name) and not is_for_another_python(name)
        if wanted and is_file(package, name):
            path = os.path.join(package, name)
            files.setdefault(os.path.realpath(path), path)
    return sorted(files.values())


def report_ixformer(sdk_folders: List[str], named: str, named_by: str) -> str:
    package: Optional[str]
    if named:
        # These show a repointed link; the folder's own time changes with each __pycache__.
        for name in ("__init__.py", "libixformer.so", "ixformer/__init__.py"):
            is_file(named, name)
        inner = os.path.join(named, "ixformer")
        holds_package = not shared_objects(named) and os.path.isdir(inner)
        package = os.path.realpath(inner if holds_package else named)
        advice = f"{named_by} names it, so no other was tried: correct it, or make it empty."
    else:
        package = find_package("ixformer", sdk_folders)
        advice = "Reinstall it, or set Ixformer_ROOT to another copy."
    if package is None:
        where = " or in the SDK" if sdk_folders else ""
        return (
            f"No ixformer package is on the search path of {sys.executable}{where}. Set "
            "Python3_EXECUTABLE to the Python that has it, or Ixformer_ROOT to its folder."
        )
    say("folder_read", package)
    if not os.path.isdir(package):
        return f"{package} is not a folder. {advice}"
    say("ixformer_root", package)
    report_version("ixformer", package)
    libraries = shared_objects(package)
    for library in libraries:
        say("ixformer_library", library)
    empty = "" if libraries else f"{package} holds no shared library. {advice}"
    return other_python_problem(package) or empty


def main(arguments: List[str]) -> None:
    # Neither this script's folder nor the current one belongs to the interpreter's install.
    if not getattr(sys.flags, "safe_path", False):
        del sys.path[0]
    sys.path[:] = [folder for folder in sys.path if folder != os.getcwd()]
    pairs = [argument.partition("=")[::2] for argument in arguments]
    sdk_folders = [value for name, value in pairs if name == "sdk"]
    options = dict(pairs)
    for folder in sys.path + sdk_folders + [site.getusersitepackages()]:
        say("folder_read", folder)
    report_interpreter()
    named, named_by = options.get("ixformer", ""), options.get("named_by", "")
    say("ixformer_problem", report_ixformer(sdk_folders, named, named_by))
    say("torch_problem", report_torch(sdk_folders, options.get("import") != "no"))
    sys.stdout.buffer.write(b"\n")


if __name__ == "__main__":
    main(sys.argv[1:])

"""bridge_add_torch_extension() and its example, on both stand-ins."""

import json
import os
import re
import shutil

import pytest
from support import host, projects, standins
from support.manual import blocks

from kernels.nvcc_project import commands, needs_nvcc

EXAMPLE = host.SOURCE / "examples/own-kernels"
CLEAN = {"LD_LIBRARY_PATH": None, "PYTHONPATH": None}
INCLUDE = "include(BridgeTorchExtension)\n"

# As a server loads it: by path, before torch.
CHECK_VALUES = """
import importlib.util, sys
spec = importlib.util.spec_from_file_location("gated_norm", sys.argv[1])
module = importlib.util.module_from_spec(spec)
spec.loader.exec_module(module)
import torch
x, gate, weight = (torch.randn(*shape).half() for shape in [(5, 300), (5, 300), (300,)])
normed = x.float() * (x.float().square().mean(1, keepdim=True) + 0.5).rsqrt() * weight.float()
wanted = normed * torch.nn.functional.silu(gate.float())
torch.testing.assert_close(module.forward(x, gate, weight, 0.5), wanted.half())
"""


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """The modules, installed."""
    folder = tmp_path_factory.mktemp("modules")
    build = projects.Build(host.SOURCE, folder / "build")
    build.configure("-DIXBRIDGE_BRIDGE=OFF", "-DIXBRIDGE_TESTS=OFF", "-DCMAKE_BUILD_TYPE=None")
    build.build("--parallel", "2")
    build.install(folder / "prefix")
    return folder / "prefix"


def run_recipe(recipe, standin, python, prefix, folder):
    """Runs commands of the manual in a copy of the example, on a host that is set up as CoreX's."""
    shutil.copytree(EXAMPLE, folder)
    path = [python.parent, host.BRIDGECHECK.parent, os.environ["PATH"]]
    env = {"PATH": ":".join(map(str, path)), "CMAKE_PREFIX_PATH": prefix, "PIP_NO_INDEX": 1}
    env = {**standin.env, **env, "COREX_HOME": standin.link}
    return host.run("bash", "-ec", recipe, cwd=folder, env=env)


def test_the_manual_shows_the_example():
    assert blocks("docs/kernels.md", "cmake")[0] == (EXAMPLE / "CMakeLists.txt").read_text()


def test_the_example_is_built_by_cmake_on_corex3(prefix, tmp_path):
    standin = standins.corex3()
    recipe = blocks("docs/kernels.md", "sh")[0]
    done = run_recipe(recipe, standin, standin.python, prefix, tmp_path / "example")
    assert "rms_norm(input, weight) * silu(gate)" in done.stdout
    assert "has no CUDA" in projects.said(done)  # True of a stand-in's torch.

    copy = shutil.move(tmp_path / "example/build/gated_norm.so", tmp_path)
    host.run(standin.python, "-c", CHECK_VALUES, copy, env=CLEAN)
    other_card = {**CLEAN, "IXBRIDGE_TEST_CARD_ARCH": "ivcore11"}
    wrong = host.run(standin.python, "-c", CHECK_VALUES, copy, env=other_card, check=False)
    assert "invalid device function" in wrong.stderr
    registry = host.run("grep", "-aoE", r"__pybind11_internals_v\w+", copy).stdout.split()[0]
    folder = host.run(standin.python, "-c", "import torch; print(torch.__path__[0])").stdout
    host.run("grep", "-q", registry, f"{folder.strip()}/lib/libtorch_python.so")


@pytest.mark.long
def test_the_example_is_installed_by_pip_on_corex4(prefix, tmp_path):
    standin = standins.corex4()
    env = tmp_path / "env"
    host.run(standin.python, "-m", "venv", "--system-site-packages", "--without-pip", env)
    recipe = blocks("docs/kernels.md", "sh")[1]
    run_recipe(recipe, standin, env / "bin/python3", prefix, tmp_path / "example")
    shutil.rmtree(tmp_path / "example")
    [module] = env.glob("lib/python3.*/site-packages/gated_norm.so")
    host.run(env / "bin/python3", "-c", CHECK_VALUES, module, env=CLEAN)
    assert b"ivcore-1-1-0" in module.read_bytes()


OPERATORS = """\
    #include <ixinfer.h>
    #include <torch/library.h>
    int64_t launch(int64_t value);
    static bool has_cuinfer() {
        cuinferHandle_t handle;
        return cuinferCreate(&handle) == CUINFER_STATUS_SUCCESS;
    }
    TORCH_LIBRARY(mine, library) {
        library.def("add", launch);
        library.def("has_cuinfer", has_cuinfer);
    }
"""
KERNEL = """\
    #include <stdint.h>
    #ifndef __CUDA_NO_HALF_OPERATORS__
    #error torch's builder defines this
    #endif
    __global__ void add(int64_t *value, int64_t step) { *value += step; }
    int64_t launch(int64_t value) {
        add<<<1, 1>>>(&value, STEP);
        return value;
    }
"""


@pytest.mark.long
def test_a_library_of_operators_is_imported_or_loaded(tmp_path):
    standin = standins.corex4()
    body = """\
        bridge_add_torch_extension(ops SOURCES add.cu ops.cpp LIBRARIES CoreX::cuinfer)
        target_compile_definitions(ops PRIVATE STEP=2)
    """
    project = projects.Project(tmp_path, INCLUDE + body, "CXX")
    projects.write(project.source / "add.cu", KERNEL)
    projects.write(project.source / "ops.cpp", OPERATORS)
    project.configure(*standin.cmake_args, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", env=CLEAN)
    project.build("--parallel", "2", env=CLEAN)
    use = "print(torch.ops.mine.add(5), torch.ops.mine.has_cuinfer())"
    for load in ("import ops, torch", "import torch; torch.ops.load_library('ops.so')"):
        done = host.run(standin.python, "-c", f"{load}; {use}", cwd=project.folder, env=CLEAN)
        assert done.stdout == "7 True\n"

    for entry in json.loads((project.folder / "compile_commands.json").read_text()):
        for flag in ("-D_GLIBCXX_USE_CXX11_ABI=1", "-DTORCH_EXTENSION_NAME=ops", "-DPYBIND11_"):
            assert flag in entry["command"]
    again = [host.CMAKE, project.folder]
    started = projects.programs_started(*again, scratch=tmp_path / "log", env=CLEAN)
    assert projects.compilers_and_interpreters(started) == []


MODULE = """\
    #include <Python.h>
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "m", "from the .cu file", -1};
    #define JOIN(a, b) a##b
    #define INIT(name) JOIN(PyInit_, name)
    PyMODINIT_FUNC INIT(TORCH_EXTENSION_NAME)() { return PyModule_Create(&definition); }
"""
LATE_SOURCES = """\
    bridge_add_torch_extension(hidden SOURCES $<$<BOOL:ON>:m.cu> INSTALL_DESTINATION .)
    bridge_add_torch_extension(late SOURCES plain.cpp)
    target_sources(late PRIVATE m.cu)
"""


def test_a_device_source_is_compiled_or_refused_however_it_came(tmp_path):
    standin = standins.corex3()
    project = projects.Project(tmp_path, INCLUDE + LATE_SOURCES, "CXX")
    projects.write(project.source / "m.cu", MODULE)
    projects.write(project.source / "plain.cpp", "")
    project.configure(*standins.corex3(compiler=False).cmake_args)
    for name in ("hidden", "late"):
        done = project.build("--target", name, check=False)
        assert done.returncode != 0
        assert re.search("Nothing compiles .*m.cu.* has no bin/clang", projects.said(done))

    arguments = [*standin.cmake_args, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
    done = project.configure(*arguments, env={"TORCH_CUDA_ARCH_LIST": "7.0+PTX"})
    assert "ivcore10 for CoreX, in place of 70" in done.stdout
    assert "unsafe-rpath" not in projects.said(project.build())
    show = "import torch, hidden, late; print(hidden.__doc__, late.__doc__)"
    assert host.run(standin.python, "-c", show, cwd=project.folder).stdout.count(".cu file") == 2
    assert not re.search(r"PATH.*(::|:\])", projects.dynamic_section(project.folder / "hidden.so"))
    command = " ".join(commands(project)["m.cu"])
    assert "-D__ILUVATAR_WORKAROUND__" in command
    assert "-cl-single-precision-constant -mllvm --bonus-inst-threshold=0" in command


@needs_nvcc
def test_torchs_list_of_architectures_is_obeyed(tmp_path):
    body = "bridge_add_torch_extension(ops SOURCES k.cu)"
    project = projects.Project(tmp_path, INCLUDE + body, "CXX")
    projects.write(project.source / "k.cu", "__global__ void k() {}\n")
    arguments = [f"-DPython3_EXECUTABLE={host.need_torch(host.OLD_PYTHON)}"]
    arguments += ["-DIXBRIDGE_DEVICE_COMPILER=nvcc", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
    ask_torch = "from torch.utils.cpp_extension import _get_cuda_arch_flags as f; print(*f())"
    for spelling in ("8.0 8.6+PTX", "Turing;Ampere"):
        env = {"TORCH_CUDA_ARCH_LIST": spelling}
        project.configure(*arguments, env=env)
        codes = re.findall(r"code=\[?([\w,]+)", " ".join(commands(project)["k.cu"]))
        wanted = re.findall(
            r"code=(\w+)", host.run(host.OLD_PYTHON, "-c", ask_torch, env=env).stdout
        )
        assert set(",".join(codes).split(",")) == set(wanted)
    done = project.configure(env={"TORCH_CUDA_ARCH_LIST": "8,0"}, check=False)
    assert "'8' is no architecture" in projects.said(done)


def test_a_file_that_would_not_serve_fails_the_build(tmp_path):
    standin = standins.corex3()
    body = """\
        bridge_add_torch_extension(undefined SOURCES undefined.cu)
        bridge_add_torch_extension(misnamed SOURCES misnamed.cpp)
        bridge_add_torch_extension(crashing SOURCES crashing.cpp)
        bridge_add_torch_extension(foreign SOURCES foreign.cpp LIBRARIES CoreX::cudart ${OLD})
    """
    project = projects.Project(tmp_path, INCLUDE + body, "CXX")
    sources = {
        "undefined.cu": "void absent(); void (*use)() = absent;",
        "misnamed.cpp": 'extern "C" void PyInit_another() {}',
        "crashing.cpp": "#include <cstdlib>\nint crash = (std::abort(), 0);",
        "foreign.cpp": "void old(); void (*use)() = old;",
        "old.cu": "void old() {}",
    }
    for name, text in sources.items():
        projects.write(project.source / name, text + "\n")
    old = tmp_path / "old.o"
    compile_old = ["-fPIC", "--cuda-gpu-arch=ivcore11", "-c", project.source / "old.cu", "-o", old]
    host.run(standin.root / "bin/clang++", *compile_old)
    project.configure(*standin.cmake_args, f"-DOLD={old}")
    for name, words in {
        "undefined": "absent()",
        "misnamed": "PyInit_another",
        "crashing": "import",
        "foreign": "is for ivcore11, not for ivcore10",
    }.items():
        done = project.build("--target", name, check=False)
        assert done.returncode != 0
        assert words in projects.said(done).partition("Verifying")[2]
        assert [file.name for file in project.folder.glob(f"{name}.so*")] == [f"{name}.so.rejected"]


@pytest.mark.parametrize(
    ("call", "languages", "words"),
    [
        ("my-ops SOURCES a.cpp", "CXX", "Python cannot import 'my-ops'"),
        ("ops a.cpp", "CXX", "Sources follow SOURCES"),
        ("ops SOURCES", "CXX", "at least one file"),
        ("ops SOURCES a.cpp INSTALL_DESTINATION", "CXX", "give a folder"),
        ("ops SOURCES a.cpp", "C", "add CXX"),
        ("ops SOURCES a.cpp", "CXX", "which is no program"),
    ],
)
def test_a_wrong_call_says_so(tmp_path, call, languages, words):
    project = projects.Project(tmp_path, f"{INCLUDE}bridge_add_torch_extension({call})", languages)
    done = project.configure(f"-DPython3_EXECUTABLE={tmp_path}/absent", check=False)
    assert done.returncode != 0
    assert words in projects.said(done)

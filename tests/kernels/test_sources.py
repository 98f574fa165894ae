"""bridge_device_sources(), on stand-in SDKs of both generations and with nvcc."""

import ctypes
import json
import os
import re
import shlex

import pytest
from device import toolkits
from support import host, projects
from support.manual import blocks

from kernels.nvcc_project import TOOLCHAIN, needs_nvcc

SCALE = """\
    #include <cuda_runtime.h>
    template <class T> __global__ void kernel(T *values, int count) {
        if ((int)threadIdx.x < count)
            values[threadIdx.x] = values[threadIdx.x] * FACTOR + OFFSET;
    }
    extern "C" int scale(int value) {
        int *on_card;
        cudaMalloc((void **)&on_card, sizeof value);
        cudaMemcpy(on_card, &value, sizeof value, cudaMemcpyHostToDevice);
        kernel<<<1, 64>>>(on_card, 1);
        cudaMemcpy(&value, on_card, sizeof value, cudaMemcpyDeviceToHost);
        return cudaGetLastError() == cudaSuccess ? value : -1;
    }
"""
MAIN = """\
    #include <stdio.h>
    int scale(int value);
    int main(void) { return printf("%d", scale(10)) < 0; }
"""
INCLUDE = "include(BridgeDeviceSources)\n"


@pytest.fixture(scope="module")
def sdks(tmp_path_factory):
    roots = {n: tmp_path_factory.mktemp("sdk") / "核 corex" for n in (3, 4)}
    return {n: toolkits.sdk(root, n, gemm=["cublas"]) for n, root in roots.items()}


def on(sdk, arch="ivcore11"):
    return [f"-DCoreX_ROOT={sdk}", f"-DIXBRIDGE_ARCH={arch}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]


def command_of(project, name):
    entries = json.loads((project.folder / "compile_commands.json").read_text())
    [command] = [entry["command"] for entry in entries if entry["file"].endswith(name)]
    return shlex.split(command)


def manuals_project(folder):
    [body] = [x for x in blocks("docs/kernels.md", "cmake") if "bridge_device_sources(" in x]
    project = projects.Project(folder, body, "CXX")
    projects.write(project.source / "scale.cu", SCALE)
    return project


@pytest.mark.parametrize(("generation", "language"), [(3, "cuda"), (4, "ivcore")])
def test_the_manuals_example_computes(sdks, tmp_path, generation, language):
    project = manuals_project(tmp_path / "a project")
    project.configure(*on(sdks[generation]))
    project.build()
    call = f"import ctypes; print(ctypes.CDLL('{project.folder}/libscale.so').scale(10))"
    assert host.run(host.OLD_PYTHON, "-c", call).stdout == "31\n"

    command = command_of(project, "scale.cu")
    assert command[1] == f"--corex-compiler={sdks[generation]}/bin/clang++"
    printer = projects.script(tmp_path / "print", 'printf "%s\\n" "$@"')
    command = host.run(*command, f"--corex-compiler={printer}").stdout.splitlines()
    assert [command[at + 1] for at, word in enumerate(command) if word == "-x"] == [language]
    assert "--cuda-gpu-arch=ivcore11" in command


@needs_nvcc
def test_the_manuals_example_builds_with_nvcc(tmp_path):
    project = manuals_project(tmp_path)
    project.configure("-DIXBRIDGE_DEVICE_COMPILER=nvcc", "-DIXBRIDGE_ARCH=sm_80")
    assert "warning" not in projects.said(project.build())
    library = project.folder / "libscale.so"
    host.run(host.BRIDGECHECK, "verify", "--arch=sm_80", "--error=device-arch", library)
    assert ctypes.CDLL(str(library)).scale(10) in (31, -1)  # The second without a card.


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja"])
def test_requirements_reach_the_sources_and_only_a_change_compiles(sdks, tmp_path, generator):
    """A C project, whose static library has two sources of one name and a generated header."""
    host.need_program("ninja")
    body = """\
        if(CMAKE_C_COMPILER_ID STREQUAL GNU)
          set(gcc_only -fno-gnu-unique)
        endif()
        add_compile_options(${gcc_only} -Wshadow)
        add_custom_command(OUTPUT offset.h DEPENDS offset.in
                           COMMAND cp "${CMAKE_SOURCE_DIR}/offset.in" offset.h)
        add_custom_command(OUTPUT made.cu COMMAND cp "${CMAKE_SOURCE_DIR}/b/scale.cu" made.cu)
        add_library(kernels STATIC "${CMAKE_BINARY_DIR}/offset.h")
        bridge_device_sources(kernels a/scale.cu b/scale.cu
                              OPTIONS -Xarch_host -DONE -Xarch_host "-DTWO=a b" $<$<BOOL:0>:-bad>)
        bridge_device_sources(kernels made.cu OPTIONS -DONE -DTWO -Dtext=more_text)

        add_library(settings INTERFACE)
        target_include_directories(settings INTERFACE "head ers" "${CMAKE_BINARY_DIR}")
        target_compile_definitions(settings INTERFACE [[WORDS="a b"]])
        target_compile_options(settings INTERFACE -DAS_OPTION ${gcc_only})
        target_link_libraries(kernels settings)
        add_executable(main main.c)
        target_link_libraries(main kernels)
        target_link_options(main PRIVATE LINKER:-u,text LINKER:-u,more_text)
    """
    project = projects.Project(tmp_path, INCLUDE + body)
    projects.write(project.source / "a/scale.cu", '#include "factor.h"\n' + SCALE)
    projects.write(project.source / "head ers/factor.h", '#include "offset.h"\n#define FACTOR 2\n')
    projects.write(project.source / "offset.in", "#define OFFSET 5\n")
    projects.write(project.source / "main.c", MAIN)
    needs_cxx_runtime = """\
        #include <string>
        #if !defined ONE || !defined TWO || !defined AS_OPTION || !FROM_FLAGS || !defined NDEBUG
        #error a definition is missing
        #endif
        extern "C" void *text(int count) { return new std::string(WORDS, count); }
    """
    projects.write(project.source / "b/scale.cu", needs_cxx_runtime)
    counter = projects.CountingCompiler(tmp_path, shlex.quote(str(sdks[4] / "bin/clang++")))
    flags = ["-DCMAKE_C_FLAGS=-DFROM_FLAGS=1 -Wstrict-prototypes", "-DCMAKE_BUILD_TYPE=Release"]
    chosen = f"-DIXBRIDGE_DEVICE_COMPILER={counter.path}"
    project.configure("-G", generator, *on(sdks[4]), chosen, *flags)

    def runs():
        return [run for run in counter.take_runs() if run != "--version"]

    def result_and_compiled():
        project.build("--parallel", "2")
        compiled = sorted(re.search(r"((\w+/)?\w+\.cu) ", run)[1] for run in runs())
        return host.run(project.folder / "main").stdout, compiled

    project.build()
    given = {*counter.log.read_text().split()}
    assert "-DAS_OPTION" in given
    assert not {"-fno-gnu-unique", "-Wstrict-prototypes", "-Wshadow"} & given
    assert result_and_compiled()[0] == "25"
    project.configure()
    assert result_and_compiled() == ("25", [])
    projects.write(project.source / "head ers/factor.h", '#include "offset.h"\n#define FACTOR 4\n')
    assert result_and_compiled() == ("45", ["a/scale.cu"])
    projects.write(project.source / "offset.in", "#define OFFSET 7\n")
    assert result_and_compiled() == ("47", ["a/scale.cu"])


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja"])
def test_sources_compile_side_by_side(sdks, tmp_path, generator):
    """Each compile waits until the other has begun."""
    meet = f"""\
        case "$*" in *meet_*)
            touch "{tmp_path}/met.$$"
            timeout 60 sh -c 'until [ $(ls "{tmp_path}"/met.* | wc -l) = 2 ]; do sleep 0.1; done' ||
                exit 1
        esac
        exec "{sdks[3]}/bin/clang++" "$@"
    """
    body = "add_library(both MODULE)\nbridge_device_sources(both meet_a.cu meet_b.cu)\n"
    project = projects.Project(tmp_path, INCLUDE + body)
    for name in ("meet_a.cu", "meet_b.cu"):
        projects.write(project.source / name, "")
    chosen = f"-DIXBRIDGE_DEVICE_COMPILER={projects.script(tmp_path / 'meeting', meet)}"
    project.configure("-G", generator, *on(sdks[3]), chosen)
    project.build("--parallel", "2")
    assert b"ivcore-1-1-0" in (project.folder / "libboth.so").read_bytes()


def test_an_older_sdk_in_the_same_place_compiles_again(tmp_path):
    sdk = toolkits.sdk(tmp_path / "sdk", 3)
    project = manuals_project(tmp_path)
    project.configure(*on(sdk))
    project.build()
    os.utime(sdk / "include/cuda_runtime.h", (1e9, 1e9))
    assert "scale.cu" in project.build_after_the_guard("include/cuda_runtime.h").stdout


def test_the_standard_follows_the_target(sdks, tmp_path):
    body = """\
        foreach(name plain feature property option)
          add_library(${name} MODULE)
          file(WRITE "${CMAKE_BINARY_DIR}/${name}.cu" "")
        endforeach()
        get_cmake_property(before VARIABLES)
        bridge_device_sources(plain plain.cu)
        get_cmake_property(R_leaked VARIABLES)
        list(REMOVE_ITEM R_leaked ${before} before)
        list(FILTER R_leaked EXCLUDE REGEX "^_IXBRIDGE|^FIND_PACKAGE_MESSAGE|^_?CMAKE_.*CUDA")
        bridge_device_sources(feature feature.cu)
        bridge_device_sources(property property.cu)
        bridge_device_sources(option option.cu OPTIONS -std=c++14)
        file(WRITE "${CMAKE_BINARY_DIR}/later.cu" "")
        bridge_device_sources(option later.cu)
        target_compile_features(feature PRIVATE cxx_std_20)
        set_target_properties(property option PROPERTIES CXX_STANDARD 20)
    """
    project = projects.Project(tmp_path, INCLUDE + body, "CXX")
    assert project.answer(*on(sdks[4]), "-DCMAKE_CXX_STANDARD=11") == {"leaked": ""}
    standards = {"plain": 17, "feature": 20, "property": 20, "option": 14, "later": 20}
    for name, standard in standards.items():
        flags = [word for word in command_of(project, f"{name}.cu") if word.startswith("-std")]
        assert flags == [f"-std=c++{standard}"]


@pytest.mark.parametrize("languages", ["CXX", "CXX CUDA"])
def test_what_cmake_knows_reaches_the_sources(sdks, tmp_path, languages):
    body = """\
        set(CMAKE_CUDA_FLAGS -DBY_CUDA_FLAGS)
        set(CMAKE_CXX_FLAGS "-D BY_CXX_FLAGS")
        set_source_files_properties(k.cu PROPERTIES COMPILE_DEFINITIONS BY_FILE)
        foreach(name one two)
          add_library(${name} SHARED)
          target_compile_definitions(${name} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:BY_LANGUAGE>)
          target_compile_options(${name} PRIVATE "SHELL:-D BY_SHELL"
                                                 -include "${CMAKE_SOURCE_DIR}/forced.h")
          bridge_device_sources(${name} k.cu OPTIONS -DNAME=${name} "-DTEST=(2>1)")
          target_link_libraries(${name} CUDA::cublas)
        endforeach()
        set_target_properties(two PROPERTIES CUDA_VISIBILITY_PRESET hidden
                                             CUDA_ARCHITECTURES ivcore20)
    """
    project = projects.Project(tmp_path, INCLUDE + body, languages)
    projects.write(project.source / "forced.h", "#define BY_INCLUDE 1\n")
    code = """\
        #include <cublas_v2.h>
        static_assert(BY_CUDA_FLAGS + BY_CXX_FLAGS + BY_FILE + BY_LANGUAGE + BY_SHELL + BY_INCLUDE);
        static_assert(TEST);
        extern "C" int NAME(cublasHandle_t *handle) { return cublasCreate(handle); }
    """
    projects.write(project.source / "k.cu", code)
    toolchain = [TOOLCHAIN] * ("CUDA" in languages)
    project.configure(*on(sdks[4], ""), "-DCMAKE_CUDA_ARCHITECTURES=ivcore10", *toolchain)
    project.build()
    one, two = (project.folder / f"lib{name}.so" for name in ("one", "two"))
    assert re.findall(r" T (\w+)", host.run("nm", "-D", one, two).stdout) == ["one"]
    assert re.search(r" t two$", host.run("nm", two).stdout, re.MULTILINE)
    assert "[libcublas.so.10]" in projects.dynamic_section(one)
    assert b"ivcore-1-0-0" in one.read_bytes()
    assert b"ivcore-2-0-0" in two.read_bytes()


def test_a_static_library_serves_other_directories_and_projects(sdks, tmp_path):
    """Neither user enables CUDA, and the call is inside a function."""
    program = "add_executable(main main.c)\ntarget_link_libraries(main scale)\n"
    project = projects.Project(tmp_path, f"{INCLUDE}add_subdirectory(inner)\n{program}")
    inner = """\
        function(add_kernels name)
          add_library(${name} STATIC)
          bridge_device_sources(${name} scale.cu OPTIONS -DFACTOR=2 -DOFFSET=3)
        endfunction()
        add_kernels(scale)
        install(TARGETS scale EXPORT scale DESTINATION lib)
        install(EXPORT scale FILE scale-config.cmake DESTINATION lib/cmake/scale)
    """
    projects.write(project.source / "inner/CMakeLists.txt", inner)
    projects.write(project.source / "inner/scale.cu", SCALE)
    user = projects.Project(tmp_path / "user", f"find_package(scale REQUIRED)\n{program}")
    for build, arguments in (project, on(sdks[3])), (user, [f"-Dscale_ROOT={tmp_path}/prefix"]):
        projects.write(build.source / "main.c", MAIN)
        build.configure(*arguments)
        build.build()
        assert host.run(build.folder / "main").stdout == "23"
        project.install(tmp_path / "prefix")


@needs_nvcc
def test_nvcc_hears_the_usual_settings_and_links_device_code(sdks, tmp_path):
    body = """\
        add_library(k SHARED)
        target_compile_options(k PRIVATE -Wall -Werror)
        bridge_device_sources(k k.cu act.cu OPTIONS ${RELOCATABLE})
        target_link_libraries(k CUDA::cublas)
        bridge_verify(k LOAD)
    """
    project = projects.Project(tmp_path, INCLUDE + body, "CXX")
    projects.write(project.source / "act.cu", "__device__ int act(int x) { return x + 1; }\n")
    code = "__device__ int act(int);\n__global__ void k(int *x) { *x = act(*x); }\n"
    projects.write(project.source / "k.cu", code)
    host_compiler = projects.CountingCompiler(tmp_path, "g++")
    env = {"CUDAHOSTCXX": host_compiler.path, "CUDAARCHS": "86-real"}
    project.configure("-DIXBRIDGE_DEVICE_COMPILER=nvcc", "-DRELOCATABLE=-rdc=true", env=env)
    host_compiler.take_runs()
    assert not re.search(r"\bwarning\b", projects.said(project.build()))
    assert any("act.cu" in run for run in host_compiler.take_runs())
    library = project.folder / "libk.so"
    assert set(re.findall(rb"-arch (sm_\d+)", library.read_bytes())) == {b"sm_86"}
    assert "[libcudart.so." in projects.dynamic_section(library)

    # The same folder then serves CoreX.
    project.configure("-DIXBRIDGE_DEVICE_COMPILER=", *on(sdks[4]), env=env)
    project.build()
    assert b"ivcore-1-1-0" in library.read_bytes()


@needs_nvcc
def test_a_project_that_enabled_nvcc_is_not_taken_for_corex(sdks, tmp_path):
    body = "add_library(k SHARED)\nbridge_device_sources(k k.cu)\n"
    project = projects.Project(tmp_path, INCLUDE + body, "CXX CUDA")
    projects.write(project.source / "k.cu", "__global__ void k() {}\n")
    done = project.configure(f"-DCoreX_ROOT={sdks[3]}", check=False)
    assert "has enabled CUDA with nvcc" in projects.said(done)
    project.configure("-DCoreX_ROOT=", "-DCMAKE_CUDA_ARCHITECTURES=80")
    project.build()
    assert b"-arch sm_80" in (project.folder / "libk.so").read_bytes()


def test_select_compiles_a_device_source_or_passes_it_over(sdks, tmp_path):
    body = """\
        include(BridgeSelect)
        add_library(ops SHARED)
        bridge_select(ops TABLE table.txt)
        target_sources(ops PRIVATE "$<$<BOOL:${MORE}>:${CMAKE_SOURCE_DIR}/more.cu>")
    """
    project = projects.Project(tmp_path, body, "CXX")
    projects.write(project.source / "table.txt", "act:\n  act.cu\n  portable.cpp\n")
    for name, value in ("act.cu", 1), ("portable.cpp", 2):
        projects.write(project.source / name, f'extern "C" int act() {{ return {value}; }}\n')
    projects.write(project.source / "more.cu", "")
    call = f"import ctypes; print(ctypes.CDLL('{project.folder}/libops.so').act())"

    said = projects.said(project.configure(*on(tmp_path / "absent")))
    assert "Device code cannot be compiled" in said
    project.build()
    assert host.run(host.OLD_PYTHON, "-c", call).stdout == "2\n"
    project.configure("-DMORE=ON")
    done = project.build(check=False)
    assert done.returncode != 0
    assert f"Nothing compiles {project.source}/more.cu, a source of ops" in projects.said(done)
    project.configure(*on(sdks[3]))
    assert "more.cu.o" in project.build().stdout
    assert host.run(host.OLD_PYTHON, "-c", call).stdout == "1\n"


@pytest.mark.parametrize(
    "setting",
    [
        'target_compile_definitions(ops PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${MACRO}>")',
        'target_compile_options(ops PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;-D${MACRO}>")',
        'set(CMAKE_CUDA_FLAGS "-Xcompiler=-Wall,-D${MACRO}")',
    ],
    ids=["definition", "option", "variable"],
)
def test_select_refuses_a_macro_for_cuda_that_changes_the_symbol(sdks, tmp_path, setting):
    code = "#include <string>\nint open(const std::string&) { return 1; }"
    projects.library(tmp_path / "libv.so", code, language="c++")
    body = f"""\
        include(BridgeSelect)
        add_library(ops SHARED)
        target_link_options(ops PRIVATE LINKER:-z,defs)
        {setting}
        bridge_select(ops TABLE table.txt LIBRARIES "{tmp_path}/libv.so" HEADERS string)
    """
    project = projects.Project(tmp_path, body, "CXX")
    projects.write(project.source / "table.txt", "a:\n  a.cu | int | open(const std::string&)\n")
    call = '#include "ops_prototypes.h"\nint run() { return open(std::string()); }\n'
    projects.write(project.source / "a.cu", call)
    project.configure(*on(sdks[4]), "-DMACRO=HARMLESS")
    project.build()
    done = project.configure("-DMACRO=_GLIBCXX_USE_CXX11_ABI=0", check=False)
    assert done.returncode != 0
    assert "a.cu would no longer call _Z4open" in projects.said(done)


def test_what_is_missing_is_named(sdks, tmp_path):
    project = manuals_project(tmp_path)
    without_compiler = toolkits.sdk(tmp_path / "sdk", 3)
    (without_compiler / "bin/clang++").unlink()
    for arguments, words in [
        (on(without_compiler), "has no bin/clang++, CoreX's device compiler"),
        (on(sdks[3], ""), "No device architecture: there is no ixsmi"),
        (on(sdks[3], "ivcore30"), "unsupported CUDA gpu architecture: ivcore30"),
        (on(tmp_path / "absent"), "absent"),
    ]:
        done = project.configure(*arguments, check=False)
        assert done.returncode != 0
        assert "The device code of scale cannot be compiled." in projects.said(done)
        assert words in projects.said(done)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("bridge_device_sources(none k.cu)", "'none' is not a target"),
        ("add_library(t INTERFACE)\nbridge_device_sources(t k.cu)", "is not a static or shared"),
        ("add_library(t MODULE)\nbridge_device_sources(t OPTIONS -g)", "at least one source"),
        ("add_library(t MODULE)\nbridge_device_sources(t k.cu)", "k.cu of t does not exist"),
    ],
)
def test_a_wrong_call_says_so(sdks, tmp_path, body, words):
    done = projects.Project(tmp_path, INCLUDE + body).configure(*on(sdks[3]), check=False)
    assert done.returncode != 0
    assert words in projects.said(done)

"""A project that was written for nvcc and names nothing of ours, and the means to configure one."""

import json
import re
import shlex
import shutil

import pytest
from support import host, projects

TOOLCHAIN = f"-DCMAKE_TOOLCHAIN_FILE={host.SOURCE}/cmake/CoreXToolchain.cmake"
CMAKE_VERSION = tuple(map(int, re.findall(r"\d+", host.run(host.CMAKE, "--version").stdout)[:2]))
needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed")

FILES = {
    "CMakeLists.txt": """\
        cmake_minimum_required(VERSION 3.16...4.0)
        project(port LANGUAGES CXX)
        set(CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
        include(CheckLanguage)
        check_language(CUDA)
        if(NOT CMAKE_CUDA_COMPILER)
          message(FATAL_ERROR "no CUDA")
        endif()
        set(CMAKE_CUDA_ARCHITECTURES 80 86-real)
        enable_language(CUDA)
        set(CMAKE_CUDA_STANDARD 14)
        string(APPEND CMAKE_CUDA_FLAGS " --expt-relaxed-constexpr -Xcompiler -Wall,-Wextra"
                                       " -DBY_FLAGS")

        foreach(name good bad)
          try_compile(${name} "${PROJECT_BINARY_DIR}/try" "${PROJECT_SOURCE_DIR}/${name}.cu")
          add_compile_definitions(TRIED_${name}=$<BOOL:${${name}}>)
        endforeach()

        add_library(settings INTERFACE)
        target_include_directories(settings INTERFACE
                                   "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/in c>")
        target_compile_definitions(settings INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:BY_LANGUAGE>
                                                      [[WORDS="a, b"]])
        target_compile_options(settings INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:--use_fast_math>")
        add_subdirectory(kernels)

        add_library(wrapped SHARED wrapped.cu)
        set_target_properties(wrapped PROPERTIES CUDA_VISIBILITY_PRESET hidden)
        add_executable(mixed main.cpp)
        target_link_libraries(mixed PRIVATE kernels wrapped)
        add_executable(pure good.cu)

        install(TARGETS pure DESTINATION bin)
        install(TARGETS kernels settings EXPORT port DESTINATION lib)
        install(EXPORT port FILE port-config.cmake DESTINATION lib/cmake/port)
    """,
    "kernels/CMakeLists.txt": """\
        add_library(objects OBJECT scale.cu)
        target_link_libraries(objects PRIVATE settings)
        target_compile_options(objects PRIVATE -lineinfo "SHELL:-gencode arch=compute_90,code=sm_90"
                                               "SHELL:-D BY_SHELL")
        set_source_files_properties(scale.cu PROPERTIES COMPILE_DEFINITIONS FACTOR=3
                                                        COMPILE_OPTIONS "-Xptxas;-O2")
        add_library(kernels STATIC $<TARGET_OBJECTS:objects> other.cpp)
        target_include_directories(kernels SYSTEM PRIVATE system)
        set_source_files_properties(other.cpp PROPERTIES LANGUAGE CUDA
                                                         COMPILE_FLAGS --extended-lambda)
    """,
    "kernels/scale.cu": """\
        #include "offset.h"
        #if !BY_FLAGS || !BY_LANGUAGE || !BY_SHELL || !TRIED_good || TRIED_bad
        #error a definition is wrong
        #endif
        static_assert(sizeof WORDS == 5 && __cplusplus == 201402, "");
        __global__ void kernel(int *value) { *value = *value * FACTOR + OFFSET; }
        int scale(int value) {
            int *on_card;
            cudaMalloc((void **)&on_card, sizeof value);
            cudaMemcpy(on_card, &value, sizeof value, cudaMemcpyHostToDevice);
            kernel<<<1, 1>>>(on_card);
            cudaMemcpy(&value, on_card, sizeof value, cudaMemcpyDeviceToHost);
            return cudaGetLastError() == cudaSuccess ? value : -1;
        }
    """,
    "kernels/other.cpp": "#include <seen.h>\n__device__ int other() { return SEEN; }\n",
    "kernels/system/seen.h": "#define SEEN 1\n",
    "in c/offset.h": "#define OFFSET 1\n",
    "wrapped.cu": """\
        int helper() { return 7; }
        __attribute__((visibility("default"))) int wrapped() { return helper(); }
    """,
    "main.cpp": """\
        #include <cstdio>
        int scale(int), wrapped();
        int main() { std::printf("%d %d", scale(10), wrapped()); }
    """,
    "good.cu": """\
        __global__ void nothing() {}
        int main() {
            nothing<<<1, 1>>>();
            return cudaGetLastError();
        }
    """,
    "bad.cu": "int main() { return absent; }\n",
}


def project(folder, files):
    for name, text in files.items():
        projects.write(folder / "source" / name, text)
    return projects.Build(folder / "source", folder / "build", checker=None)


def small(folder, body, languages="CUDA", before=""):
    """A project whose sources may be good.cu, and a.cu, b.cu and c.cu, which are empty."""
    head = f"cmake_minimum_required(VERSION 3.16...4.0)\n{before}\nproject(p {languages})\n"
    files = {"CMakeLists.txt": head + body, "good.cu": FILES["good.cu"]}
    return project(folder, {**files, "a.cu": "", "b.cu": "", "c.cu": ""})


def commands(build):
    """Each source's words, by its file's name."""
    entries = json.loads((build.folder / "compile_commands.json").read_text())
    return {entry["file"].rpartition("/")[2]: shlex.split(entry["command"]) for entry in entries}

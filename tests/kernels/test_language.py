"""CoreXToolchain.cmake: projects that were written for nvcc, on stand-in SDKs."""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
from device import toolkits
from support import host, projects, sdk_files
from support.manual import blocks

from kernels import nvcc_project
from kernels.nvcc_project import CMAKE_VERSION, TOOLCHAIN, commands, needs_nvcc, small

EXPORT = "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"
DRIVER = host.SOURCE / "cmake/detail/cuda/corex-clang"
CARDS = {3: "BI-V100", 4: "BI-V150"}


def sdk_with_card(root, generation):
    toolkits.sdk(root, generation, gemm=["cublas"])
    sdk_files.write_ixsmi(root, "4.4.0", [CARDS[generation]])
    sdk_files.name_library(root / "lib64/libixml.so")
    return root


@pytest.fixture(scope="module")
def sdks(tmp_path_factory):
    return {n: sdk_with_card(tmp_path_factory.mktemp("sdk") / "核 corex", n) for n in (3, 4)}


@pytest.fixture(scope="module")
def ported(sdks, tmp_path_factory):
    """The project, built for each generation, and what configure said."""
    builds = {}
    for generation, sdk in sdks.items():
        build = nvcc_project.project(tmp_path_factory.mktemp("a port"), nvcc_project.FILES)
        env = {"COREX_HOME": sdk, "CMAKE_EXPORT_COMPILE_COMMANDS": "ON"}
        old = [EXPORT] * (CMAKE_VERSION < (3, 17))
        build.output = build.configure(TOOLCHAIN, *old, env=env).stdout
        build.build()
        builds[generation] = build
    return builds


def architectures(path):
    found = re.findall(rb"ivcore-(\d)-(\d)-0", path.read_bytes())
    return {f"ivcore{int(major)}{int(minor)}" for major, minor in found}


@pytest.mark.parametrize(("generation", "card"), [(3, "ivcore10"), (4, "ivcore11")])
def test_a_project_for_nvcc_builds_and_runs(ported, generation, card):
    build = ported[generation]
    env = {"IXBRIDGE_TEST_CARD_ARCH": card, "LD_LIBRARY_PATH": None}
    assert host.run(build.folder / "mixed", env=env).stdout == "31 7"
    host.run(build.folder / "pure", env=env)
    assert architectures(build.folder / "mixed") == {card}
    assert re.findall("CUDA architectures: (.*)", build.output) == [
        f"{card} for CoreX, in place of 80, 86, 90"
    ]
    exported = host.run("nm", "-DC", "--defined-only", build.folder / "libwrapped.so").stdout
    assert "wrapped()" in exported
    assert "helper()" not in exported


def test_only_a_changed_header_compiles_again(ported):
    build = ported[3]
    build.configure()
    assert "Building" not in build.build().stdout
    projects.write(build.source / "in c/offset.h", "#define OFFSET 2\n")
    assert re.findall(r"Building .*/(.*)", build.build().stdout) == ["scale.cu.o"]
    assert host.run(build.folder / "mixed").stdout == "32 7"
    projects.write(build.source / "in c/offset.h", "#define OFFSET 1\n")
    build.build()


def test_an_exported_static_library_serves_another_project(ported, sdks, tmp_path):
    ported[4].install(tmp_path / "prefix")
    host.run(tmp_path / "prefix/bin/pure", env={"LD_LIBRARY_PATH": None})
    body = "find_package(port REQUIRED)\nadd_executable(user user.cpp)\n"
    user = small(tmp_path, body + "target_link_libraries(user kernels)", "CXX CUDA")
    projects.write(user.source / "user.cpp", "int scale(int); int main() { return scale(1) - 4; }")
    user.configure(TOOLCHAIN, f"-DCoreX_ROOT={sdks[4]}", f"-DCMAKE_PREFIX_PATH={tmp_path}/prefix")
    user.build()
    host.run(user.folder / "user")


def preprocessor_settings(build, words):
    text = "\n".join(words).replace(str(build.source), "")
    text = re.sub(r"^(-D|-isystem)[=\n]", r"\1", text, flags=re.MULTILINE)
    for name in re.findall(r"^--options-file\n(.*)", text, re.MULTILINE):
        [file] = build.folder.glob(f"**/{name}")
        text += "\n" + preprocessor_settings(build, shlex.split(file.read_text()))
    return "\n".join(sorted({*re.findall(r"^-(?:D|U|I|isystem).*", text, re.MULTILINE)}))


@needs_nvcc
def test_each_source_gets_the_definitions_and_folders_that_nvcc_would(ported, tmp_path):
    oracle = nvcc_project.project(tmp_path, nvcc_project.FILES)
    oracle.configure(EXPORT)
    assert Path(commands(oracle)["scale.cu"][0]).name == "nvcc"
    wanted = {file: preprocessor_settings(oracle, x) for file, x in commands(oracle).items()}
    assert "-DFACTOR=3" in wanted["scale.cu"]
    assert "-isystem/kernels/system" in wanted["other.cpp"]
    for build in ported.values():
        assert {f: preprocessor_settings(build, x) for f, x in commands(build).items()} == wanted


@pytest.fixture(scope="module")
def upstream(tmp_path_factory):
    """Upstream clang 16 in the SDK's place. Only the card's name and the headers are exchanged."""
    headers = [host.SOURCE / "tests/device/front_end", host.SOURCE / "tests/emulation/include"]
    path = tmp_path_factory.mktemp("upstream") / "clang++"
    text = f"""#!/bin/bash
        exec {host.need_program("clang++-16")} "${{@/=ivcore1?/=sm_70}}" -fsyntax-only \\
            -nocudainc -nocudalib -Werror=unknown-argument -Werror=ignored-optimization-argument \\
            -isystem {headers[0]} -isystem {headers[1]} -include cuda_runtime.h
    """
    return sdk_files.write(path, text, program=True)


def test_upstream_clang_takes_the_generated_commands(ported, upstream):
    for name in ("scale.cu", "other.cpp", "wrapped.cu", "good.cu"):
        host.run(*commands(ported[3])[name], f"--corex-compiler={upstream}")


HOST_FLAGS = (
    "-Wall,-fPIC,-g,-O1,-pthread,-m64,-mtune=native,-fno-strict-aliasing,-ffast-math,"
    "-fno-math-errno,-fvisibility=hidden,-fstack-protector-strong,-fsanitize=address,-flto"
)


def table_of_flags():
    """One use of each row of the driver's table."""
    values = {"std": "c++14", "optimize": "2", "x": "cu", "Werror": "all-warnings"}
    values.update(dict.fromkeys(["Xcompiler", "compiler-options"], HOST_FLAGS))
    values.update(dict.fromkeys(["optf", "options-file", "pre-include", "include"], "/dev/null"))
    values.update({"ccbin": "g++", "compiler-bindir": "/usr/bin", "fvisibility": "hidden"})
    values.update({"ftz": "true", "fmad": "false", "default-stream": "per-thread"})
    rows = re.findall(r"\[-([\w-]+)(=?)([\w-]*)\]=", DRIVER.read_text())
    return [
        f"-{name}={value or values.get(name, 'X')}" if sign else f"-{name}"
        for name, sign, value in rows
    ]


def test_upstream_clang_takes_every_form_of_the_table(upstream, tmp_path):
    flags = [flag for flag in table_of_flags() if not flag.startswith(("-Werror", "-ptx"))]
    assert len(flags) > 60
    source = projects.write(tmp_path / "k.cu", "__global__ void kernel() {}\n")
    start = [DRIVER, f"--corex-compiler={upstream}", "--corex-language=cuda", "-arch=ivcore10"]
    host.run(*start, *flags, source)
    host.run(*start, "-ptx", "-Werror=all-warnings", "-Qunused-arguments", "-w", source)
    assert "unknown argument" in host.run(*start, "-no-such-flag", source, check=False).stderr


@pytest.mark.parametrize(
    ("given", "passed"),
    [
        ("-Xcompiler=-Wall,-mavx2", "-Wall -Xarch_host -mavx2"),
        ("--compiler-options '-fPIC -DA=\"b c\"'", "-fPIC '-DA=b c'"),
        ("-gencode arch=compute_80,code=sm_80 -arch=native --cuda-gpu-arch=sm_70", ""),
        ("-arch ivcore20 --cuda-gpu-arch=ivcore20", "--cuda-gpu-arch=ivcore20"),
        ("--offload-arch=ivcore10,ivcore11", "--cuda-gpu-arch=ivcore10 --cuda-gpu-arch=ivcore11"),
        (
            "--prec-div=true -ftz=false --use_fast_math",
            "-Xarch_device -fcuda-approx-transcendentals",
        ),
        ("-ftz=true -ftz=false -fmad=false -fmad=true", ""),
        ("--default-stream per-thread --default-stream legacy", ""),
        ("-fvisibility=hidden", "-Xarch_host -fvisibility=hidden"),
        ("-DPAIR=1,2 '-DF(a,b)=a' '-DP=p<a,b,c>'", "-DPAIR=1,2 '-DF(a,b)=a' '-DP=p<a,b,c>'"),
        ("-ftz=false --ftz true", "-fgpu-flush-denormals-to-zero"),
        ("--default-stream per-thread", "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1"),
        ("-Xptxas -v -Xcudafe --diag_suppress=1 --threads 4 -x cu", ""),
        ("-Werror all-warnings -Werror cross-execution-space-call", "-Werror"),
        ("-Werror -Werror=return-type", "-Werror -Werror=return-type"),
        ("'-isystem=/a & b*' -mllvm -t", "-isystem '/a & b*' -mllvm -t"),
        ("'-DTEXT=$(false) -G' -fno-rtti", "'-DTEXT=$(false) -G' -fno-rtti"),
    ],
)
def test_a_flag_gets_its_clang_form(tmp_path, given, passed):
    printer = projects.script(tmp_path / "print", 'printf "%s\\n" "$@"')
    start = [DRIVER, f"--corex-compiler={printer}", "--corex-language=ivcore", "-O2", "-std=c++14"]
    words = host.run(*start, "k.cu", *shlex.split(given)).stdout.splitlines()
    assert words[words.index("-std=c++14") + 1 :] == ["k.cu", *shlex.split(passed)]


@needs_nvcc
def test_commas_mean_what_they_mean_to_nvcc(sdks, tmp_path):
    flags = ["-DA=1,B", "-D", r"C=2\,3,D=4,E", '-DF="a, b",G', "-UE,G", f"-I/absent,{tmp_path}"]
    flags.append(r'-Xcompiler=-DH=5\,6,"-DI=7,8"')
    projects.write(tmp_path / "seen.h", "")
    source = projects.write(tmp_path / "k.cu", "#include <seen.h>\nA B C D E F G H I\n")
    ours = [DRIVER, f"--corex-compiler={sdks[3]}/bin/clang++", "--corex-language=cuda"]
    for compiler in (["nvcc"], ours):
        text = host.run(*compiler, *flags, "-E", source).stdout
        assert text.splitlines()[-1] == '1 1 2,3 4 E "a, b" G 5,6 7,8'


def test_a_comma_is_text_in_a_project_that_has_not_enabled_cuda(sdks, tmp_path):
    body = f'include("{host.SOURCE}/cmake/BridgeDeviceSources.cmake")\nadd_library(k STATIC)\n'
    body += "target_compile_definitions(k PRIVATE TYPES=int,long)\nbridge_device_sources(k a.cu)"
    build = small(tmp_path, body, "C")
    projects.write(build.source / "a.cu", "template <class, class> struct S {};\nS<TYPES> two;\n")
    build.configure(f"-DCoreX_ROOT={sdks[4]}")
    build.build()


@pytest.mark.parametrize("flag", ["--use_fast_math", "-ffast-math", "-Ofast", "-Xcompiler=-Ofast"])
def test_fast_math_leaves_device_code_its_nan_and_its_order_of_sums(tmp_path, flag):
    code = """\
        __attribute__((device)) bool is_nan(float x) { return __builtin_isnan(x); }
        __attribute__((device)) float lost(float sum, float x) { return (sum + x) - sum - x; }
    """
    start = [DRIVER, f"--corex-compiler={host.need_program('clang++-16')}", "--corex-language=cuda"]
    source = projects.write(tmp_path / "k.cu", code)
    ptx = host.run(*start, flag, "-nocudainc", "-nocudalib", "-ptx", source, "-o", "-").stdout
    assert re.findall(r"\t(setp\.nan|add|sub)\.", ptx) == ["setp.nan", "add", "sub", "sub"]


def other_gcc(folder):
    """A g++ that claims to keep its C++ library in the folder."""
    answer = f'[ "$1" = -print-libgcc-file-name ] && exec echo "{folder}/libgcc.a"'
    return projects.script(folder / "g++", f'{answer}\nexec g++ "$@"')


def test_a_host_compiler_in_a_flag_gives_its_library(tmp_path):
    printer = projects.script(tmp_path / "print", 'printf "%s\\n" "$@"')
    start = [DRIVER, f"--corex-compiler={printer}", "-ccbin"]
    assert f"--gcc-install-dir={tmp_path}\n" in host.run(*start, other_gcc(tmp_path)).stdout
    assert "absent++" in host.run(*start, tmp_path / "absent++", check=False).stderr


def test_make_compiles_again_for_another_host_compiler(sdks, tmp_path):
    build = small(tmp_path, "add_library(k STATIC a.cu)")
    for host_compiler in ("g++", other_gcc(tmp_path)):
        settings = [TOOLCHAIN, f"-DCoreX_ROOT={sdks[4]}", "-GUnix Makefiles"]
        settings.append(f"-DCMAKE_CUDA_HOST_COMPILER={host_compiler}")
        host.run(host.CMAKE, *settings, "-B", build.folder, build.source)
        assert "a.cu" in host.run(host.CMAKE, "--build", build.folder).stdout


@pytest.mark.parametrize("way", ["environment", "variable", "name"])
def test_a_named_compiler_outlasts_the_first_configure(sdks, tmp_path, way):
    other = projects.script(tmp_path / "other++", f'exec "{sdks[4]}/bin/clang++" "$@"')
    before = f'set(CMAKE_CUDA_COMPILER "{other}")' * (way == "variable")
    build = small(tmp_path, "", before=before)
    settings = [TOOLCHAIN, f"-DCoreX_ROOT={sdks[4]}"]
    settings += ["-DCMAKE_CUDA_COMPILER=other++"] * (way == "name")
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    env["CUDACXX"] = other if way == "environment" else None
    for done in (build.configure(*settings, env=env), build.configure()):
        assert f"of CoreX 4.4.0: {other}" in done.stdout


@pytest.mark.parametrize(
    ("given", "level"), [("-g", "3"), ("-Xcompiler=-O2", "3"), ("-G", "0"), ("-G -O2", "0")]
)
def test_device_code_is_optimised_unless_it_is_to_be_debugged(given, level):
    start = [DRIVER, f"--corex-compiler={host.need_program('clang++-16')}", "--corex-language=cuda"]
    start += given.split()
    plan = host.run(*start, "-nocudainc", "-nocudalib", "-###", "-c", "/dev/null").stderr
    [device_pass] = [line for line in plan.splitlines() if "-fcuda-is-device" in line]
    assert re.findall(r'"-O(\d)"', device_pass) == [level]


THREE = """\
    add_library(plain STATIC a.cu)
    add_library(numbered STATIC b.cu)
    add_library(named STATIC c.cu)
    set_target_properties(numbered PROPERTIES CUDA_ARCHITECTURES native)
    set_target_properties(named PROPERTIES CUDA_ARCHITECTURES "ivcore20;75")
"""


@pytest.mark.parametrize(
    ("arguments", "env", "wanted"),
    [
        ([], {}, "11 11 20"),
        ([], {"CUDAARCHS": "ivcore30"}, "30 30 20"),
        (["-DCMAKE_CUDA_ARCHITECTURES=ivcore10"], {"COREX_ARCH": "ivcore30"}, "10 10 20"),
        (["-DCMAKE_CUDA_FLAGS=-arch=ivcore20"], {}, "20 20 20"),
        (["-DCMAKE_CUDA_ARCHITECTURES=ivcore10", "-DIXBRIDGE_ARCH=ivcore30"], {}, "30 30 30"),
    ],
)
def test_the_order_of_architectures(sdks, tmp_path, arguments, env, wanted):
    build = small(tmp_path, THREE)
    done = build.configure(TOOLCHAIN, f"-DCoreX_ROOT={sdks[4]}", *arguments, env=env)
    assert len(re.findall("CUDA architectures: .* in place of .*native", done.stdout)) == 1
    build.build()
    found = [architectures(build.folder / f"lib{x}.a") for x in ("plain", "numbered", "named")]
    assert found == [{f"ivcore{number}"} for number in wanted.split()]


@pytest.mark.parametrize(("kind", "wanted"), [("Release", "11"), ("Debug", "11 20")])
def test_an_architecture_behind_a_condition_displaces_no_other(sdks, tmp_path, kind, wanted):
    body = """\
        add_library(sometimes STATIC a.cu)
        add_library(always STATIC b.cu)
        set(flag "$<$<COMPILE_LANGUAGE:CUDA>:-arch=ivcore20>")
        target_compile_options(sometimes PRIVATE "$<$<CONFIG:Debug>:${flag}>")
        target_compile_options(always PRIVATE "${flag}")
    """
    build = small(tmp_path, body)
    build.configure(TOOLCHAIN, f"-DCoreX_ROOT={sdks[4]}", f"-DCMAKE_BUILD_TYPE={kind}")
    build.build()
    assert architectures(build.folder / "libsometimes.a") == {f"ivcore{n}" for n in wanted.split()}
    assert architectures(build.folder / "libalways.a") == {"ivcore20"}


def test_an_architecture_may_be_named_late_and_is_never_guessed(tmp_path):
    sdk = toolkits.sdk(tmp_path / "sdk", 3)
    body = "add_library(k STATIC a.cu)\nset(CMAKE_CUDA_ARCHITECTURES ${LATE})"
    build = small(tmp_path, body)
    done = build.configure(TOOLCHAIN, f"-DCoreX_ROOT={sdk}", "-DLATE=80", check=False)
    assert "The device code of k cannot be compiled. No device architecture" in projects.said(done)
    for name in ("ivcore20", "ivcore11"):
        build.configure(f"-DLATE={name}")
        build.build()
        assert architectures(build.folder / "libk.a") == {name}
    os.utime(sdk / "include/cuda_runtime.h", (1e9, 1e9))
    assert "a.cu" in build.build_after_the_guard("include/cuda_runtime.h").stdout


def test_a_source_that_is_cuda_by_a_property_needs_an_architecture_too(tmp_path):
    body = "add_library(k STATIC k.cpp)\nset_property(SOURCE k.cpp PROPERTY LANGUAGE CUDA)"
    build = small(tmp_path, body, before=f'include("{host.SOURCE}/cmake/CoreXToolchain.cmake")')
    projects.write(build.source / "k.cpp", "")
    build.configure(f"-DCoreX_ROOT={toolkits.sdk(tmp_path / 'sdk', 4)}")
    assert "Set IXBRIDGE_ARCH (ivcore10 for BI-V100," in projects.said(build.build(check=False))


def test_the_toolkit_has_the_sdks_libraries_and_names_the_others(sdks, tmp_path):
    body = """\
        find_package(CUDAToolkit 11 QUIET)
        message(STATUS "11: ${CUDAToolkit_FOUND}")
        find_package(CUDAToolkit 10.2 REQUIRED ${PARTS})
        if(TARGET CUDA::cufft OR NOT CUDAToolkit_VERSION_MAJOR EQUAL 10)
          message(FATAL_ERROR "wrong toolkit")
        endif()
        get_filename_component(root "${CUDAToolkit_NVCC_EXECUTABLE}/../.." ABSOLUTE)
        find_library(runtime cudart PATHS "${root}/lib64" NO_DEFAULT_PATH)
        add_executable(user user.cpp)
        target_link_libraries(user "${runtime}" CUDA::cublas CUDA::cudart_static CUDA::cuda_driver)
    """
    build = small(tmp_path, body, "CXX")
    code = "#include <cublas_v2.h>\nint main() { cublasHandle_t h; return cublasCreate(&h); }\n"
    projects.write(build.source / "user.cpp", code)
    said = projects.said(build.configure(TOOLCHAIN, f"-DCoreX_ROOT={sdks[3]}"))
    assert "11: FALSE" in said
    assert "has no CUDA:: target for cublasLt, cufft," in said
    build.build()
    host.run(build.folder / "user", env={"LD_LIBRARY_PATH": None})
    done = build.configure("-DPARTS=cufft", check=False)
    assert "lacks the component cufft" in projects.said(done)


@pytest.mark.parametrize(
    "request_",
    [
        "set_property(TARGET parts PROPERTY CUDA_SEPARABLE_COMPILATION ON)",
        "target_compile_options(parts PRIVATE -rdc=true)",
        "set_property(SOURCE parts.cu PROPERTY COMPILE_OPTIONS -rdc=true)",
        'set(CMAKE_BUILD_TYPE Debug)\nset(CMAKE_CUDA_FLAGS_DEBUG "-rdc=true")',
    ],
)
@pytest.mark.parametrize("generation", [3, 4])
def test_separable_compilation_works_or_configure_says_so(sdks, tmp_path, generation, request_):
    body = "add_library(parts STATIC parts.cu)\nadd_executable(main main.cpp)\n"
    build = small(tmp_path, f"{body}target_link_libraries(main parts)\n{request_}", "CXX CUDA")
    projects.write(build.source / "parts.cu", "int part() { return 0; }\n")
    projects.write(build.source / "main.cpp", "int part();\nint main() { return part(); }\n")
    said = projects.said(build.configure(TOOLCHAIN, f"-DCoreX_ROOT={sdks[generation]}"))
    assert ("cannot do separable compilation" in said) == (generation == 3)
    build.build()
    host.run(build.folder / "main")
    linked = b"__cudaRegisterLinkedBinary" in (build.folder / "main").read_bytes()
    assert linked == (generation == 4)


def test_ccache_serves_a_second_build(sdks, tmp_path):
    env = {"CCACHE_DIR": tmp_path / "cache", "CCACHE_DISABLE": None}
    build = small(tmp_path, "add_executable(good good.cu)")
    launcher = f"-DCMAKE_CUDA_COMPILER_LAUNCHER={host.need_program('ccache')}"
    flags = "-DCMAKE_CUDA_FLAGS=-Xcompiler -Wall -gencode arch=compute_80,code=sm_80 -lineinfo"
    optimised = "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON"
    build.configure(TOOLCHAIN, f"-DCoreX_ROOT={sdks[4]}", launcher, flags, optimised, env=env)
    for _ in range(2):
        build.build("--clean-first", env=env)
        host.run(build.folder / "good")
    counts = host.run("ccache", "--print-stats", env=env).stdout
    assert re.search(r"(direct|preprocessed)_cache_hit\t1", counts)


def test_the_file_can_be_included_instead(sdks, tmp_path):
    [lines] = blocks("docs/cuda-projects.md", "cmake")
    found = f'set(CMAKE_MODULE_PATH "{host.SOURCE}/cmake")\n'
    body = lines.replace("find_package(ixbridge CONFIG REQUIRED)\n", found)
    build = small(tmp_path, body + "add_executable(good good.cu)", "CXX")
    build.configure(f"-DCoreX_ROOT={sdks[3]}", "-DCMAKE_CUDA_COMPILER=/usr/local/cuda/bin/nvcc")
    build.build()
    assert architectures(build.folder / "good") == {"ivcore10"}


def test_without_an_sdk_the_reason_is_given(tmp_path):
    body = "include(CheckLanguage)\ncheck_language(CUDA)\n"
    body += 'message(STATUS "got ${CMAKE_CUDA_COMPILER}")\nenable_language(CUDA)'
    build = small(tmp_path, body, "NONE")
    said = projects.said(build.configure(TOOLCHAIN, f"-DCoreX_ROOT={tmp_path}/no", check=False))
    assert "got NOTFOUND" in said
    assert f"CUDA cannot be compiled for CoreX. {tmp_path}/no is not a folder" in said


def test_the_vendors_cmake_stays_in_charge(sdks, tmp_path):
    """A fixture for that CMake: a copy of this one, whose own module reports and stops."""
    real = Path(shutil.which(host.CMAKE)).resolve()
    [root] = real.parents[1].glob("share/cmake-[0-9]*")
    copy = tmp_path / "vendor"
    shutil.copytree(root / "Modules", copy / "share" / root.name / "Modules")
    (copy / "bin").mkdir()
    (copy / "lib").symlink_to(real.parents[1] / "lib")
    shutil.copy(real, copy / "bin")
    report = 'message(FATAL_ERROR "ILUVATAR ${CMAKE_CUDA_ARCHITECTURES} ${CMAKE_CUDA_COMPILER}")'
    (copy / "share" / root.name / "Modules/CMakeDetermineCUDACompiler.cmake").write_text(report)
    build = small(tmp_path, "")
    settings = [TOOLCHAIN, f"-DCoreX_ROOT={sdks[4]}", "-DIXBRIDGE_ARCH=ivcore20"]
    done = host.run(copy / "bin/cmake", *settings, "-B", build.folder, build.source, check=False)
    assert f"ILUVATAR ivcore20 {sdks[4]}/bin/clang++" in projects.said(done)

    body = f'include("{host.SOURCE}/cmake/BridgeDeviceSources.cmake")\nadd_library(k SHARED)\n'
    build = small(tmp_path / "commands", body + "bridge_device_sources(k a.cu)", "C")
    done = host.run(
        copy / "bin/cmake", *settings[1:], "-B", build.folder, build.source, check=False
    )
    assert f"ILUVATAR ivcore20 {sdks[4]}/bin/clang++" in projects.said(done)

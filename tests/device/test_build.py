"""The CoreX path, from configure to values, on stand-in SDKs."""

import re
from pathlib import Path

import pytest
from support import bridges, emulation, host, projects, sdk_files, standins
from trial import trials

from device import toolkits

MOE = ("topk_softmax", "moe_gen_idx", "moe_expand_input", "group_gemm", "moe_combine_result")


def test_corex3_has_its_moe_operators_on_the_device(tmp_path):
    standin = standins.corex3()
    required = [*standin.cmake_args, "-DIXBRIDGE_REQUIRE_DEVICE=ON"]
    build = bridges.configure(tmp_path, *required, env=standin.env)
    assert {build.providers[op] for op in MOE} == {"device"}
    assert build.providers["rms_norm"] == "ixformer"
    assert build.report["host"]["architectures"] == ["ivcore10"]


@pytest.mark.long
def test_values_on_corex3_with_no_fallback():
    standin = standins.corex3()
    toolkits.run_values(standin.python, bridges.built(standin).library, env=standin.env)


@pytest.mark.parametrize("generation", ["corex3", "corex4"])
def test_launches_around_the_vendor(generation):
    standin = getattr(standins, generation)()
    env = {**standin.env, "PYTHONPATH": bridges.built(standin).folder / "python"}
    suite = host.SOURCE / "tests/device/around_the_vendor.py"
    done = host.run(standin.python, "-m", "pytest", "--tb=short", "-v", "-v", suite, env=env)
    assert re.search(r"surround_the_call\[reshape_and_cache-\S+ PASSED", done.stdout)


def test_without_its_compiler_they_go_to_aten_and_say_so(tmp_path):
    standin = standins.corex3(compiler=False)
    build = bridges.configure(tmp_path, *standin.cmake_args, env=standin.env)
    for op in MOE:
        assert build.providers[op] == "aten"
        assert "has no bin/clang++" in toolkits.why_not(build, op)
    assert "has no bin/clang++" in build.output
    required = "-DIXBRIDGE_REQUIRE_DEVICE=ON"
    done = bridges.run_configure(tmp_path, required, env=standin.env, check=False)
    assert done.returncode != 0
    assert "group_gemm (aten)" in projects.said(done)


@pytest.fixture(scope="module")
def corex4(tmp_path_factory):
    """Has cuBLAS and no cuinfer, and code for two architectures."""
    folder = tmp_path_factory.mktemp("corex4")
    root = toolkits.sdk(folder / "an sdk", 4, gemm=["cublas"])
    arguments = toolkits.arguments(root, "ivcore11;ivcore20")
    build = bridges.configure(folder / "build", *arguments, *bridges.UNOPTIMISED)
    bridges.build(build.folder)
    return build


@pytest.mark.long
def test_values_with_cublas_and_warps_of_32(corex4):
    python = host.need_torch(host.NEW_PYTHON)
    # Iluvatar's matrix instruction is for 64 lanes. The unit tests have NVIDIA's, for 32.
    toolkits.run_values(python, corex4.library, env={"IXBRIDGE_TEST_WARP_SIZE": 32}, but="matrix")


def test_the_library_has_its_device_code_and_needs_no_cxx_runtime(corex4):
    needed = projects.dynamic_section(corex4.library)
    assert "[libcudart.so.10.2]" in needed
    assert "[libcublas.so.10]" in needed
    assert "libstdc++" not in needed
    for target in (b"ivcore-1-1-0", b"ivcore-2-0-0"):
        assert b"bi-iluvatar-ilurt--" + target in corex4.library.read_bytes()


def test_a_driver_mounted_after_the_build_wins_over_the_sdks_copy(corex4):
    listed = host.run(host.need_program("patchelf"), "--print-rpath", corex4.library).stdout
    folders = listed.strip().split(":")
    sdk = corex4.report["host"]["corex"]["root"]
    assert folders.index("/usr/local/iluvatar/lib64") < folders.index(f"{sdk}/lib64")


def test_one_row_goes_to_the_library_only_if_a_trial_finds_that_faster(corex4, tmp_path):
    def route(profile):
        env = {"IXBRIDGE_PROFILE": profile}
        return trials.routes(corex4.library, {"linear": "cpu/fp16"}, env=env)["linear"]

    ours, library, profile = "device/linear", "device/linear_library", tmp_path / "profile.txt"
    assert route("none")[:2] == [ours, library]
    chosen = ["--op=linear", "--provider=device", "--type=fp16"]
    shapes = ["--shape=tokens=1,hidden=64,intermediate=32", "--shape=tokens=2"]
    found = trials.run(corex4, *chosen, *shapes, output=profile).candidate("linear", library)
    assert found["verdict"] == "right"
    assert len(found["times"]) == 1  # It declines the second shape.
    assert route(profile)[0] == (library if found["standing"] == "fastest" else ours)


def benchmark(build, *operators, card):
    script = host.SOURCE / "tests/benchmarks/device.py"
    command = [host.need_torch(host.NEW_PYTHON), script, build.library, *operators]
    command += ["--emulated", "--repeats=1", "--turns=1", "--tokens=1", "--provider=device"]
    return host.run(*command, env={"IXBRIDGE_TEST_CARD_ARCH": card}, check=False)


def test_the_benchmark_times_every_operator(corex4):
    done = benchmark(corex4, card="ivcore20")
    timed = re.findall(r"^(\w+) .* us +[\d.]+x \w+ +\d+% \w+ +\S+$", done.stdout, re.MULTILINE)
    assert set(timed) == set(corex4.providers), done.stderr
    assert timed.count("linear") == timed.count("gated_delta_rule") == 2, done.stderr
    assert timed.count("prefill_attention") == 4, done.stdout
    assert "attention has no fused peer" not in done.stdout


def test_code_for_another_card_fails_with_the_fix(corex4):
    wrong = benchmark(corex4, "rms_norm", card="ivcore10")
    assert "compiled for ivcore11 ivcore20, so configure again" in wrong.stderr


def test_the_architecture_is_never_guessed(tmp_path):
    root = toolkits.sdk(tmp_path / "sdk", 3)
    for arch, words in [("", "Set IXBRIDGE_ARCH"), ("ivcore30", "gpu architecture: ivcore30")]:
        build = bridges.configure(tmp_path / "build", *toolkits.arguments(root, arch))
        assert build.providers["linear"] == "host"
        assert words in toolkits.why_not(build, "linear")


def test_a_gemm_library_that_cannot_serve_is_left_out(tmp_path):
    root = toolkits.sdk(tmp_path / "sdk", 3, gemm=["cuinfer", "cublas"])
    projects.library(root / "lib64/libcuinfer.so.7", "int cuinferCreate(void) { return 0; }")
    (root / "include/cublas_v2.h").write_text("#error too old\n")
    source = toolkits.source_with_only(tmp_path / "source", "linear")
    build = bridges.configure(tmp_path / "build", *toolkits.arguments(root), source=source)
    assert build.providers["linear"] == "device"
    said = " ".join(build.output.split())
    assert "without cuinfer" in said
    assert "too old" in said.partition("without cublas")[2]
    assert set(re.findall(r"-DIXB_DEVICE_(\w+)", toolkits.build_kernels(build))) == {"IVCORE11"}


def test_a_rejected_kernel_goes_to_the_next_provider_with_the_error(tmp_path):
    root = toolkits.sdk(tmp_path / "sdk", 3)
    header = root / "include/cuda_runtime.h"
    header.write_text(header.read_text().replace("inline float rsqrtf", "inline float other"))
    unoptimised = projects.script(tmp_path / "quick", f'exec "{root}/bin/clang++" "$@" -O0\n')
    counter = projects.CountingCompiler(tmp_path, unoptimised)
    arguments = [*toolkits.arguments(root), f"-DIXBRIDGE_DEVICE_COMPILER={counter.path}"]
    build = bridges.configure(tmp_path / "build", *arguments, *bridges.UNOPTIMISED)
    on_host = {op for op, provider in build.providers.items() if provider == "host"}
    assert on_host == {op for op in build.providers if "rms_norm" in op} | {"gated_delta_rule"}
    assert re.search(r"bridge/device/norm.cu:.*error.*rsqrtf", toolkits.why_not(build, "rms_norm"))
    assert "rsqrtf" in build.output

    counter.take_runs()
    assert bridges.configure(build.folder).providers == build.providers
    assert counter.take_runs() == []
    bridges.build(build.folder, "--target", "ixbridge")
    assert b"device_queue_linear" in toolkits.kernel_objects(build)


def test_a_runtime_that_lacks_a_function_is_named(tmp_path):
    root = toolkits.sdk(tmp_path / "sdk", 3, gemm=[])
    runtime = root / "lib64" / emulation.RUNTIME
    names = re.findall(r"\bcuda\w+", host.run("nm", "-D", runtime).stdout)
    assert "cudaStreamIsCapturing" not in names
    sdk_files.name_library(runtime, set(names) - {"cudaEventQuery"})
    build = bridges.configure(tmp_path / "build", *toolkits.arguments(root))
    assert "cudaEventQuery does not link" in toolkits.why_not(build, "linear")


def test_the_provider_can_be_turned_off(tmp_path):
    root = toolkits.sdk(tmp_path / "sdk", 3)
    counter = projects.CountingCompiler(tmp_path, root / "bin/clang++")
    off = ["-DIXBRIDGE_DEVICE=OFF", f"-DIXBRIDGE_DEVICE_COMPILER={counter.path}"]
    build = bridges.configure(tmp_path / "build", *toolkits.arguments(root), *off)
    assert "device" not in build.providers.values()
    assert toolkits.why_not(build, "linear") == "IXBRIDGE_DEVICE is off."
    assert counter.take_runs() == []


@pytest.mark.parametrize(
    ("compiler", "words"),
    [("bin/nvcc", "CoreX's nvcc is such a dummy"), ("bin/absent", "no such program")],
)
def test_a_chosen_compiler_that_cannot_serve_is_an_error(tmp_path, compiler, words):
    projects.script(tmp_path / "bin/nvcc", "echo 'Cuda compilation tools, release 10.2, V10.2.89'")
    chosen = f"-DIXBRIDGE_DEVICE_COMPILER={tmp_path / compiler}"
    done = bridges.run_configure(tmp_path / "build", *bridges.BARE, chosen, check=False)
    assert done.returncode != 0
    assert words in projects.said(done)


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja"])
def test_only_a_change_runs_the_compiler_again(tmp_path, generator):
    host.need_program("ninja")
    source = toolkits.source_with_only(tmp_path / "source", "silu_and_mul")
    root = toolkits.sdk(tmp_path / "sdk", 3, gemm=[])
    counter = projects.CountingCompiler(tmp_path, root / "bin/clang++")
    chosen = f"-DIXBRIDGE_DEVICE_COMPILER={counter.path}"
    arguments = ["-G", generator, *toolkits.arguments(root), chosen]

    def runs_after_building():
        toolkits.build_kernels(build)
        return counter.take_runs()

    def compiled():
        return [re.search(r"(\w+\.cu) ", run)[1] for run in runs_after_building()]

    build = bridges.configure(tmp_path / "build", *arguments, source=source)
    assert "-x cuda" in runs_after_building()[-1]
    assert b"device_queue_linear" not in toolkits.kernel_objects(build)
    bridges.configure(build.folder, *arguments, source=source)
    assert runs_after_building() == []
    (source / "bridge/device/cells.cuh").touch()
    assert compiled() == ["variant.cu", "silu_and_mul.cu"]  # Its probe, and itself.
    (source / "bridge/device/silu_and_mul.cu").touch()
    probe, *others = runs_after_building()
    assert len(others) == 1
    unit = Path(re.search(r"\S+/variant\.cu", probe)[0])
    assert unit.read_text().split() == ["#include", '"device/silu_and_mul.cu"']
    bridges.configure(build.folder, "-DIXBRIDGE_ARCH=ivcore10", source=source)
    toolkits.build_kernels(build)
    assert b"ivcore-1-0-0" in toolkits.kernel_objects(build)


def test_the_object_is_hardened_and_the_same_in_any_folder(tmp_path):
    root = toolkits.sdk(tmp_path / "sdk", 4)
    picky = f'case "$*" in *clash*) exit 1 ;; esac\nexec "{root}/bin/clang++" "$@"\n'
    chosen = f"-DIXBRIDGE_DEVICE_COMPILER={projects.script(tmp_path / 'picky', picky)}"
    source = toolkits.source_with_only(tmp_path / "source", "rms_norm")
    objects = []
    for folder in (tmp_path / "one", tmp_path / "another one"):
        flags = f'-g -fstack-protector-all -fstack-clash-protection "-ffile-prefix-map={folder}=."'
        flags += " -flto -Wp,-U_FORTIFY_SOURCE,-D_FORTIFY_SOURCE=2"
        options = [*toolkits.arguments(root), chosen, f"-DCMAKE_C_FLAGS={flags}"]
        build = bridges.configure(folder, *options, source=source)
        assert "does not take -fstack-clash-protection" in build.output
        command = next(x for x in toolkits.build_kernels(build).splitlines() if "-language=" in x)
        assert "-Xarch_host -D_FORTIFY_SOURCE=2" in command
        assert "-flto" not in command
        assert " ".join(toolkits.WHOLE_LOADS) in command
        objects.append(toolkits.kernel_objects(build))
    assert b"__stack_chk_fail" in objects[0]
    assert b".debug_line" in objects[0]
    assert objects[0] == objects[1]

"""A bridge to the 3.2.3 stand-in, whose library needs Python, torch and OpenMPI, in other hands."""

import re
import shutil

import pytest
from support import bridges, standins
from support.host import BRIDGECHECK, CMAKE, SOURCE, run
from support.projects import (
    CONSUMER,
    CXX,
    Build,
    CountingCompiler,
    Project,
    compilers_and_interpreters,
    computes_right_values,
    dynamic_section,
    make_with_pkg_config,
    programs_started,
)

CLEAN = {"LD_LIBRARY_PATH": None, "PYTHONPATH": None}
USES_THE_MODULE = "import torch, ixbridge; print(ixbridge.silu_and_mul(torch.zeros(1, 4)).shape)"


@pytest.fixture(scope="module")
def standin():
    return standins.corex3()


@pytest.fixture(scope="module")
def prefix(standin, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("vendor")
    Build(SOURCE, bridges.built(standin).folder).install(scratch / "first", "--strip", env=CLEAN)
    return (scratch / "first").rename(scratch / "corex-3.2.3-ivcore10")


def imports(standin, package):
    done = run(standin.python, "-c", USES_THE_MODULE, env={**CLEAN, "PYTHONPATH": package.parent})
    return "[1, 2]" in done.stdout


def reuse(folder, standin, prebuilt, *arguments):
    given = f"-DIXBRIDGE_PREBUILT={prebuilt}"
    return bridges.configure(folder, *standin.cmake_args, given, *arguments, env=standin.env)


def test_the_library_has_an_inherited_run_path_and_no_libpython(standin, prefix):
    section = dynamic_section(next(prefix.glob("lib*/**/libixbridge.so.0")))
    assert "(RPATH)" in section and "(RUNPATH)" not in section
    assert "libpython" not in section and "stubs" not in section
    assert f"[{standin.library.name}]" in section
    assert imports(standin, next(prefix.glob("**/*-packages/ixbridge")))


def test_a_program_gets_libpython_by_find_package_and_a_module_does_not(prefix, tmp_path):
    consumer = Build(CONSUMER, tmp_path)
    consumer.configure(f"-DCMAKE_PREFIX_PATH={prefix}", env=CLEAN)
    consumer.build("--target", "moe_layer", env=CLEAN)
    assert computes_right_values(tmp_path / "moe_layer", env=CLEAN)
    consumer.build("--target", "plugin", env=CLEAN)
    assert "libpython" not in dynamic_section(tmp_path / "libplugin.so")


def test_a_program_gets_libpython_by_pkg_config(prefix, tmp_path):
    program = make_with_pkg_config(prefix, tmp_path / "make")
    folder = next(prefix.glob("lib*/**/libixbridge.so")).parent
    assert computes_right_values(program, env={**CLEAN, "LD_LIBRARY_PATH": folder})


@pytest.mark.long
def test_an_install_is_reused_with_its_module(standin, prefix, tmp_path):
    compiler = CountingCompiler(tmp_path, CXX)
    folder = tmp_path / "build"
    build = reuse(folder, standin, prefix.parent, f"-DCMAKE_CXX_COMPILER={compiler.path}")
    assert build.report["prebuilt"]["module"].startswith(str(prefix))
    assert build.providers == bridges.built(standin).providers
    compiler.take_runs()
    bridges.build(folder, env=standin.env)
    assert not [line for line in compiler.take_runs() if " -c " in line]
    assert imports(standin, folder / "python/ixbridge")
    Build(SOURCE, folder).install(tmp_path / "prefix")
    assert imports(standin, next(tmp_path.glob("prefix/**/*-packages/ixbridge")))

    assert "needs ivcore11" in reuse(folder, standin, prefix, "-DIXBRIDGE_ARCH=ivcore11").output
    alone = shutil.copy(build.library, tmp_path)
    assert "incomplete" in reuse(folder, standin, alone, "-DIXBRIDGE_ARCH=").output


@pytest.mark.long
def test_a_prebuilt_for_another_host_is_not_reused(standin, prefix, tmp_path):
    other_sdk = standins.corex3(remove=["silu_and_mul"])
    assert "its run path leads to" in reuse(tmp_path / "other", other_sdk, prefix).output
    newer = reuse(tmp_path / "newer", standins.corex4(), prefix, "-DIXBRIDGE_ARCH=ivcore10")
    assert "is not reused: it was made with" in newer.output


def test_kernels_that_this_host_cannot_compile_are_kept(standin, prefix, tmp_path):
    sdk = tmp_path / standin.root.name
    run("cp", "--archive", "--symbolic-link", standin.root, sdk)
    (sdk / "bin/clang++").unlink()
    build = reuse(tmp_path / "build", standin, prefix, f"-DCoreX_ROOT={sdk}")
    assert "is reused" in build.output
    assert build.providers["topk_softmax"] == "device"


def test_a_second_configure_starts_no_compiler_and_no_python(standin, prefix, tmp_path):
    folder = tmp_path / "build"
    arguments = [*standin.cmake_args, f"-DIXBRIDGE_PREBUILT={prefix}", "-DIXBRIDGE_TESTS=OFF"]
    command = [
        CMAKE,
        "-S",
        SOURCE,
        "-B",
        folder,
        f"-DIXBRIDGE_BRIDGECHECK={BRIDGECHECK}",
        *arguments,
    ]
    first = programs_started(*command, scratch=tmp_path / "first", env=standin.env)
    second = programs_started(*command, scratch=tmp_path / "second", env=standin.env)
    assert any("python" in name for name in compilers_and_interpreters(first))
    assert compilers_and_interpreters(second) == []


@pytest.mark.parametrize(("make", "found"), [(standins.corex3, "FALSE"), (standins.corex4, "TRUE")])
def test_the_manual_s_probe_needs_only_the_target(make, found, tmp_path):
    manual = (SOURCE / "docs/cmake.md").read_text(encoding="utf-8")
    example = re.search(r"include\(CheckBridgeSymbols\)[^`]*", manual).group()
    older = 'SYMBOL R_old ixformer_torch_ext::silu_and_mul_forward "void(at::Tensor&, at::Tensor&)"'
    example = example.replace("HAVE_", "R_").rstrip(")\n") + f" {older})"
    project = Project(tmp_path, f"find_package(Ixformer REQUIRED)\n{example}\n", "CXX")
    results = project.answer(*make().cmake_args, env=make().env)
    assert (results["SILU"], results["LIMIT"]) == (found, "FALSE")
    assert results["old"] != found

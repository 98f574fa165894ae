"""The installed package, after it has been moved."""

import os
import shutil

import pytest
from support import bridges
from support.host import (
    BRIDGECHECK,
    NEW_PYTHON,
    OLD_PYTHON,
    SOURCE,
    need,
    need_torch,
    run,
    shared_folder,
)
from support.projects import (
    CONSUMER,
    Build,
    computes_right_values,
    dynamic_section,
    library,
    make_with_pkg_config,
    said,
)

EXPORT_COMMANDS = "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"


def install_and_move(folder, scratch, *arguments):
    Build(SOURCE, folder).install(scratch / "first", *arguments)
    return (scratch / "first").rename(scratch / "移 动")


@pytest.fixture(scope="module")
def prefix(bare, tmp_path_factory):
    return install_and_move(bare.folder, tmp_path_factory.mktemp("prefix"), "--strip")


@pytest.fixture(scope="module")
def modules_only(tmp_path_factory):
    """The modules and the checker, from a build that is gone and that never looked for torch."""
    scratch = tmp_path_factory.mktemp("modules")
    build = Build(SOURCE, scratch / "build", checker=None)
    done = build.configure(
        "-DIXBRIDGE_BRIDGE=OFF", "-DIXBRIDGE_TESTS=OFF", "-DCMAKE_BUILD_TYPE=None"
    )
    assert "torch" not in said(done)
    bridges.build(build.folder)
    prefix = install_and_move(build.folder, scratch)
    shutil.rmtree(build.folder)
    return prefix


def test_find_package(prefix, tmp_path):
    consumer = Build(CONSUMER, tmp_path)
    consumer.configure(f"-DCMAKE_PREFIX_PATH={prefix}", "-DWANTED_VERSION=0.1")
    assert "bridgecheck " in said(consumer.build())
    assert computes_right_values(tmp_path / "moe_layer")
    assert "version" in said(consumer.configure("-DWANTED_VERSION=99", check=False))


def test_pkg_config_and_make(prefix, tmp_path):
    program = make_with_pkg_config(prefix, tmp_path / "make")
    assert computes_right_values(program, env={"LD_LIBRARY_PATH": prefix / "lib"})


def test_no_installed_file_names_the_source_or_build_folder(bare, prefix):
    for path in filter(lambda path: path.is_file(), prefix.rglob("*")):
        content = path.read_bytes()
        assert bytes(SOURCE) not in content and bytes(bare.folder) not in content, path


def test_the_components_share_no_file_and_leave_none_out(bare, prefix, tmp_path):
    def names(folder):
        return [str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()]

    parts = {}
    for component in ("runtime", "development", "tools", "python"):
        Build(SOURCE, bare.folder).install(tmp_path / component, "--component", component)
        parts[component] = names(tmp_path / component)
    assert sorted(name for part in parts.values() for name in part) == sorted(names(prefix))
    assert "lib/libixbridge.so.0" in parts["runtime"]
    assert {"lib/libixbridge.so", "include/ixbridge.h"} <= set(parts["development"])


def test_a_damaged_build_does_not_replace_the_installed_bridge(bare, prefix, tmp_path):
    build = bridges.configure(tmp_path, *bridges.QUICK_BARE, f"-DIXBRIDGE_PREBUILT={bare.folder}")
    bridges.build(build.folder)
    built = build.library.resolve()
    built.write_bytes(built.read_bytes().replace(b"\0ixb_linear\0", b"\0ixb_lineaX\0"))
    before = (prefix / "lib/libixbridge.so").read_bytes()
    done = Build(SOURCE, tmp_path).install(prefix, check=False)
    assert done.returncode != 0
    assert "ixb_linear" in said(done)
    assert (prefix / "lib/libixbridge.so").read_bytes() == before


def test_an_install_without_a_checker_takes_the_one_on_path(prefix, tmp_path):
    consumer = Build(CONSUMER, tmp_path, checker=None)
    arguments = [f"-DCMAKE_PREFIX_PATH={prefix}"]
    if not shutil.which("bridgecheck"):
        assert "Set IXBRIDGE_BRIDGECHECK" in said(consumer.configure(*arguments, check=False))
    consumer.configure(*arguments, env={"PATH": f"{BRIDGECHECK.parent}:{os.environ['PATH']}"})


def test_the_modules_and_checker_serve_without_the_bridge(modules_only, tmp_path):
    assert not list(modules_only.rglob("libixbridge*"))
    consumer = Build(CONSUMER, tmp_path, checker=None)
    consumer.configure(f"-DCMAKE_PREFIX_PATH={modules_only}")
    consumer.build()
    done = consumer.configure("-DWANTED_COMPONENTS=bridge", check=False)
    assert "installed without 'bridge'" in said(done)


@pytest.fixture
def example_folder(request):
    """A fresh build folder that outlives the test, for clang-tidy to take its flags from."""
    with shared_folder(f"bridge-{request.node.name}".replace("[", "-").strip("]")) as folder:
        shutil.rmtree(folder)
        yield folder


def test_the_example_of_another_vendor(modules_only, example_folder, tmp_path):
    need("libopenblas" in run("/sbin/ldconfig", "-p").stdout, "OpenBLAS")
    example = Build(SOURCE / "examples/other-vendor", example_folder, checker=None)

    def imports_after(*arguments):
        example.configure(f"-DCMAKE_PREFIX_PATH={modules_only}", EXPORT_COMMANDS, *arguments)
        example.build()
        assert run(example.folder / "demo").stdout == "dot 32, sum 6\n"
        listing = run("nm", "-D", "--undefined-only", example.folder / "libtinymath.so").stdout
        return [word for word in listing.split() if word.startswith("cblas_")]

    smaller = library(tmp_path / "libsmall.so", "float cblas_sdot() { return 32; }")
    assert imports_after(f"-DBLAS_LIBRARY={smaller}") == ["cblas_sdot"]
    assert imports_after(f"-DBLAS_LIBRARY={tmp_path}/libnone.so") == []
    assert imports_after("-UBLAS_LIBRARY") == ["cblas_sdot", "cblas_ssum"]
    example.install(tmp_path / "prefix")
    assert "openblas" in dynamic_section(tmp_path / "prefix/lib/libtinymath.so")


@pytest.mark.parametrize("source", ["with_weights", "scaled"])
def test_the_example_of_two_torches(modules_only, example_folder, source):
    python = need_torch(NEW_PYTHON if source == "scaled" else OLD_PYTHON)
    example = Build(SOURCE / "examples/two-torches", example_folder, checker=None)
    settings = f"-DCMAKE_PREFIX_PATH={modules_only}", f"-DPython3_EXECUTABLE={python}"
    assert f"attention {source}.cpp" in said(example.configure(*settings, EXPORT_COMMANDS))
    assert not list(example_folder.rglob("ixbridge-plan")), "the installed planner serves"
    bridges.build(example_folder)
    assert run(example_folder / "demo").stdout == "0 1 2\n"

"""ixbridge inside another project's build."""

import re

from support import bridges
from support.host import SOURCE, need_program, run
from support.manual import blocks
from support.projects import (
    CC,
    CONSUMER,
    Build,
    CountingCompiler,
    computes_right_values,
    copy_of_source,
    said,
    write,
)


def test_add_subdirectory(tmp_path):
    consumer = Build(CONSUMER, tmp_path)
    consumer.configure(
        "-DROUTE=subdirectory",
        "-DIXBRIDGE_INSTALL=OFF",
        f"-DIXBRIDGE_SOURCE={SOURCE}",
        "-DCMAKE_C_FLAGS=-O0",
        *bridges.BARE,
    )
    bridges.build(tmp_path, "--target", "moe_layer", "plugin", "checker_version")
    assert computes_right_values(tmp_path / "moe_layer")
    cache = (tmp_path / "CMakeCache.txt").read_text().splitlines()
    assert {"CMAKE_BUILD_TYPE:STRING=", "IXBRIDGE_TESTS:BOOL=OFF"} <= set(cache)
    consumer.install(tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()


def test_fetch_content_from_a_git_url_with_its_own_checker(tmp_path):
    git = [need_program("git"), "-c", "user.name=test", "-c", "user.email=test@example.org"]
    repository = copy_of_source(tmp_path / "repository")
    for words in (["init"], ["add", "."], ["commit", "-m", "All"], ["tag", "v0"]):
        run(*git, *words, cwd=repository)

    consumer = Build(CONSUMER, tmp_path / "build", checker=None)
    url = repository.as_uri()
    consumer.configure("-DROUTE=fetch", f"-DIXBRIDGE_SOURCE={url}", *bridges.QUICK_BARE)
    done = bridges.build(consumer.folder, "--target", "plugin", "moe_layer", "checker_version")
    assert "bridgecheck 0." in said(done)
    assert computes_right_values(consumer.folder / "moe_layer")


def test_the_modules_alone_compile_the_checker_once_and_install_nothing(tmp_path):
    [recipe] = [block for block in blocks("docs/cmake.md", "cmake") if "IXBRIDGE_INSTALL" in block]
    lists = f"""\
        cmake_minimum_required(VERSION 3.16...4.0)
        project(guest_room C)
        include(FetchContent)
        FetchContent_Declare(ixbridge SOURCE_DIR "{SOURCE}")
        {recipe}
        include(BridgeVerify)
        include(CheckBridgeSymbols)
        check_bridge_symbols(LANGUAGE C LIBRARIES m SYMBOL HAVE_COS cos "double(double)")
        add_library(plugin MODULE "{CONSUMER}/plugin.c")
        bridge_verify(plugin MANIFEST "{CONSUMER}/exports.txt" OPTIONS --strict)
        install(TARGETS plugin DESTINATION lib)
    """
    consumer = Build(
        write(tmp_path / "source/CMakeLists.txt", lists).parent, tmp_path / "build", None
    )
    compiler = CountingCompiler(tmp_path, CC)
    no_cache = {"CMAKE_C_COMPILER_LAUNCHER": None}
    consumer.configure(f"-DCMAKE_C_COMPILER={compiler.path}", env=no_cache)
    assert [line for line in compiler.take_runs() if "bridgecheck" in line]
    assert re.search(r"ok: \S+/libplugin.so: .* 0 errors", said(consumer.build()))
    assert [line.split("/")[-1] for line in compiler.take_runs() if " -c " in line] == ["plugin.c"]
    consumer.install(tmp_path / "prefix")
    assert [path.name for path in (tmp_path / "prefix").rglob("*")] == ["lib", "libplugin.so"]

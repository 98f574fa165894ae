"""The tools that configure needs are compiled once, as the build would compile them."""

import json
import re
import shutil
from collections import Counter

from support import bridges
from support.host import BRIDGECHECK, SOURCE, run
from support.projects import CC, Build, CountingCompiler, copy_of_source, library, said, write

TOOLS = ["--target", "bridgecheck", "ixbridge-plan"]
NO_CACHE = {"CMAKE_C_COMPILER_LAUNCHER": None}


def compiles(compiler):
    """The commands since the last call, of the tools' sources only."""
    lines = [line for line in compiler.take_runs() if " -c " in line]
    return [line for line in lines if "bridgecheck_" in line or "_objects.dir" in line]


def test_each_source_is_compiled_once_with_the_users_flags(tmp_path):
    source = copy_of_source(tmp_path / "有 空格")
    # A probe, as a host with a vendor library would make.
    vendor = library(tmp_path / "libv.so", "void f(void) {}")
    probe = f'check_bridge_symbols(LANGUAGE C LIBRARIES {vendor} SYMBOL HAVE_F f "void(void)")\n'
    with (source / "cmake/detail/flow/probe.cmake").open("a") as file:
        file.write(probe)
    compiler = CountingCompiler(tmp_path, CC)
    build = Build(source, tmp_path / "build", checker=None)
    settings = [
        *bridges.BARE,
        f"-DCMAKE_C_COMPILER={compiler.path}",
        "-DCMAKE_BUILD_TYPE=Mine",
        "-DCMAKE_C_FLAGS=-fstack-protector-all",
        "-DCMAKE_C_FLAGS_MINE=-g1",
        "-DCMAKE_EXE_LINKER_FLAGS=-Wl,-z,now",
        "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
        "-DIXBRIDGE_TESTS=OFF",
        "-DIXBRIDGE_WERROR=ON",
    ]
    build.configure(*settings, env=NO_CACHE)
    commands = compiles(compiler)
    assert set(Counter(line.split(" -c ")[1] for line in commands).values()) == {1}
    for line in commands:
        assert {"-fstack-protector-all", "-g1", "-Werror"} <= set(line.split())
        assert f"-prefix-map={source}=." in line

    build.build(*TOOLS)
    build.configure(env=NO_CACHE)
    assert compiles(compiler) == []
    database = json.loads((build.folder / "compile_commands.json").read_text())
    listed = [e for e in database if "bridgecheck_" in e["file"] or "_objects.dir" in e["file"]]
    assert 10 < len(listed) <= len(commands)
    for name in TOOLS[1:]:
        program = build.folder / "bin" / name
        assert "BIND_NOW" in run("readelf", "-d", program).stdout
        assert "__stack_chk_fail" in run("nm", "-D", program).stdout

    edited = source / "tools/bridgecheck/render/junit.c"
    text = edited.read_text()
    edited.write_text(text + 'const char mark_of_the_edit[] = "edited";\n')
    build.build(*TOOLS, env=NO_CACHE)
    assert len(compiles(compiler)) == 1
    assert "mark_of_the_edit" in run("nm", build.folder / "bin/bridgecheck").stdout

    top = source / "CMakeLists.txt"
    top.write_text(re.sub(r"(?m)^(  VERSION \d+\.\d+)\.\d+", r"\1.99", top.read_text()))
    build.build(*TOOLS, env=NO_CACHE)
    assert ".99" in run(build.folder / "bin/bridgecheck", "--version").stdout

    write(source / "tools/plan/mistake.c", "static int never_used;\n")
    done = build.configure(env=NO_CACHE, check=False)
    assert done.returncode != 0 and "never_used" in said(done)


def test_flags_of_a_toolchain_file_reach_the_tools(tmp_path):
    # No property shows what add_definitions() was given, so configure cannot pass it on.
    toolchain = write(tmp_path / "toolchain.cmake", "add_definitions(-fstack-protector-all)\n")
    # With no planner beside this checker, configure builds one.
    build = Build(SOURCE, tmp_path / "build", shutil.copy(BRIDGECHECK, tmp_path))
    settings = [*bridges.BARE, "-DIXBRIDGE_TESTS=OFF", "-DCMAKE_BUILD_TYPE=None"]
    build.configure(*settings, f"-DCMAKE_TOOLCHAIN_FILE={toolchain}")
    build.build("--target", "ixbridge-plan")
    assert "__stack_chk_fail" in run("nm", "-D", build.folder / "bin/ixbridge-plan").stdout

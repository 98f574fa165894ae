"""check_bridge_symbols(): every kind of library, linker and flag."""

import pytest
from support.host import need_program, run
from support.projects import CC, Project, library, script, write

DEFINES = "int data = 1; int f(void) { return 1; }"
ASK = 'SYMBOL R_{0}_f f "int(void)" SYMBOL R_{0}_data data int SYMBOL R_{0}_g g "int(void)"'


def probe(case, libraries, *more):
    return f"check_bridge_symbols(LANGUAGE C LIBRARIES {libraries} {' '.join(more)})\n"


def answers(results, case):
    return [results[f"{case}_{name}"] for name in ("f", "data", "g")]


def linker_flags(linker, folder):
    """-B finds any linker, also for a gcc that is older than -fuse-ld=lld."""
    script(folder / "linker/ld", f'exec {need_program(linker)} "$@"\n')
    return f"-B{folder}/linker"


@pytest.mark.parametrize("linker", ["ld.bfd", "ld.lld", "mold"])
def test_each_linker_with_flags_that_fool_other_checks(tmp_path, linker):
    shared = library(tmp_path / "libshared.so", DEFINES)
    archive = library(tmp_path / "libarchive.a", DEFINES)
    broken = library(tmp_path / "libbroken.a", "int f(void) { return 1; }")
    library(tmp_path / "member.a", "int gone(void); int g(void) { return gone(); }")
    run("ar", "rs", broken, tmp_path / "member.o")
    library(tmp_path / "libreal.so.1", DEFINES, "-Wl,-soname,libreal.so.1")
    write(tmp_path / "libscript.so", f"/* GROUP ( x ) */\nGROUP ( {tmp_path}/libreal.so.1 -lm )\n")
    kinds = {"shared": shared, "archive": archive, "script": tmp_path / "libscript.so"}
    body = "".join(probe(case, path, ASK.format(case)) for case, path in kinds.items())
    body += probe("m", "m", 'SYMBOL R_cos cos "double(double)"')
    body += probe("broken", broken, ASK.format("broken"))
    body += probe("excused", broken, "ALLOW_UNDEFINED go?e*", ASK.format("excused"))
    link = f"{linker_flags(linker, tmp_path)} -Wl,--as-needed -Wl,--gc-sections"
    results = Project(tmp_path, f'set(CMAKE_SHARED_LINKER_FLAGS "{link}")\n{body}').answer(
        "-DCMAKE_C_FLAGS=-O2 -Wall -Wextra -Wpedantic -Werror -fvisibility=hidden",
        "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY",
    )
    for case in kinds:
        assert answers(results, case) == ["TRUE", "TRUE", "FALSE"], results
    assert results["cos"] == "TRUE"
    assert results["archive_f_LIBRARY"] == str(archive)
    assert results["script_f_LIBRARY"] == str(tmp_path / "libreal.so.1")
    assert answers(results, "broken") == ["TRUE", "FALSE", "FALSE"]
    assert results["broken_g_CAUSE"] == "link"
    assert "gone" in results["broken_g_REASON"]
    assert results["excused_g"] == "TRUE"


def test_link_time_optimisation_drops_no_reference(tmp_path):
    shared = library(tmp_path / "libshared.so", DEFINES)
    body = f"""
        set(CMAKE_C_FLAGS "-O2 -flto -Werror")
        if(CMAKE_C_COMPILER_ID STREQUAL "Clang")
          add_link_options(-fuse-ld=lld)
        endif()
        {probe("lto", shared, ASK.format("lto"))}
    """
    assert answers(Project(tmp_path, body).answer(), "lto") == ["TRUE", "TRUE", "FALSE"]


@pytest.fixture(scope="module")
def targets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("targets")
    below = library(folder / "below/libbelow.so", "int g(void) { return 2; }")
    vendor = library(folder / "libv.so", DEFINES + " int renamed(void) { return 3; }")
    debug = library(folder / "libdebug.so", "int g(void) { return 4; }")
    library(folder / "ext.cpython-310.so", DEFINES)
    write(folder / "include/v.h", "#if WANTED\n#define old_name renamed\n#endif\n")
    write(folder / "libtext.so", "version https://git-lfs.github.com/spec/v1\n")
    body = f"""
        add_library(V::below SHARED IMPORTED)
        set_target_properties(V::below PROPERTIES IMPORTED_LOCATION {below})
        add_library(V::v SHARED IMPORTED GLOBAL)
        set_target_properties(V::v PROPERTIES
          IMPORTED_CONFIGURATIONS "DEBUG;RELEASE"
          IMPORTED_LOCATION_DEBUG {debug} IMPORTED_LOCATION_RELEASE {vendor}
          INTERFACE_INCLUDE_DIRECTORIES {folder}/include INTERFACE_LINK_LIBRARIES V::below
          INTERFACE_COMPILE_DEFINITIONS "WANTED=$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:C>>")
        add_library(V::alias ALIAS V::v)
        add_library(dependencies INTERFACE)
        target_link_libraries(dependencies INTERFACE V::below)
        add_library(by_name INTERFACE)
        target_link_directories(by_name INTERFACE {folder})
        target_link_libraries(by_name INTERFACE
          $<$<CONFIG:Release>:-l:ext.cpython-310.so> $<$<CONFIG:Debug>:{debug}> dependencies)
        add_library(wrapper INTERFACE)
        target_link_libraries(wrapper INTERFACE by_name dl)
        {probe("v", "V::v", "HEADERS v.h", ASK.format("v"), 'SYMBOL R_old old_name "int(void)"')}
        {probe("alias", "V::alias", ASK.format("alias"))}
        {probe("by_name", "by_name", ASK.format("by_name"))}
        {probe("wrapper", "wrapper", ASK.format("wrapper"))}
        {probe("two", f"../libv.so {below}", ASK.format("two"))}
        {probe("m", "m", 'SYMBOL R_cos cos "double(double)" SYMBOL R_puts puts "int(const char*)"')}
        {probe("gone", folder / "libgone.so", ASK.format("gone"))}
        {probe("unknown", "no_such_library", ASK.format("unknown"))}
        {probe("text", folder / "libtext.so", ASK.format("text"))}
    """
    return folder, Project(folder, body).answer("-DCMAKE_BUILD_TYPE=Release")


@pytest.mark.parametrize("case", ["v", "alias", "by_name", "wrapper"])
def test_a_target_s_own_symbols_count_and_its_dependencies_do_not(targets, case):
    assert answers(targets[1], case) == ["TRUE", "TRUE", "FALSE"]


def test_usage_requirements_reach_the_compiler(targets):
    assert (targets[1]["old"], targets[1]["old_SYMBOL"]) == ("TRUE", "renamed")


def test_each_symbol_names_its_own_library(targets):
    folder, results = targets
    assert results["two_f_LIBRARY"] == str(folder / "libv.so")
    assert results["two_g_LIBRARY"] == str(folder / "below/libbelow.so")


def test_the_c_library_counts_only_when_named(targets):
    assert (targets[1]["cos"], targets[1]["puts"]) == ("TRUE", "FALSE")


def test_an_absent_or_damaged_library_is_named(targets):
    _, results = targets
    assert results["gone_f_CAUSE"] == results["unknown_f_CAUSE"] == "missing-library"
    assert "libgone.so" in results["gone_f_REASON"]
    assert "no_such_library" in results["unknown_f_REASON"]
    assert results["text_f"] == "FALSE"
    assert "libtext.so" in results["text_f_REASON"]


def test_present_but_its_library_would_not_load(tmp_path):
    mpi = library(tmp_path / "mpi/libmpi.so.40", "void mpi(void) {}", "-Wl,-soname,libmpi.so.40")
    needy = library(tmp_path / "libneedy.so", "void mpi(void); void f(void) { mpi(); }", mpi)
    loose = library(tmp_path / "libloose.so", "void host_x(void); void f(void) { host_x(); }")
    host = library(tmp_path / "libhost.so", "void host_x(void) {}")
    cases = {
        "missing": needy,
        "folder": f"{needy} RUNTIME_DIRECTORIES {mpi.parent}",
        "provided": f"{needy} PROVIDED libmpi.so*",
        "loose": loose,
        "allowed": f"{loose} ALLOW_UNDEFINED host_*",
        "completed": f"{loose} {host}",
    }
    body = "".join(probe(c, words, f'SYMBOL R_{c} f "void(void)"') for c, words in cases.items())
    project = Project(tmp_path, body)
    results = project.answer()
    assert [case for case in cases if results[case] == "FALSE"] == ["missing", "loose"]
    assert results["missing_CAUSE"] == "missing-library"
    assert "needs libmpi.so.40, which is missing" in results["missing_REASON"]
    assert "host_x" in results["loose_REASON"]
    assert project.answer(env={"LD_LIBRARY_PATH": mpi.parent})["missing"] == "TRUE"


def test_an_archive_gets_near_misses_and_its_order_matters(tmp_path):
    first = library(tmp_path / "libfirst.a", "int f(void) { return 1; }")
    second = library(tmp_path / "libsecond.a", "int f(void); int g(void) { return f(); }")
    cxx = library(tmp_path / "libcxx.a", "int f() { return 1; }", language="c++")
    body = probe("order", f"{first} {second}", ASK.format("order"))
    body += probe("cxx", cxx, ASK.format("cxx"))
    results = Project(tmp_path, body).answer()
    alone = [CC, "-shared", "-fPIC", "-x", "c", "-", "-x", "none", first, second, "-Wl,-z,defs"]
    done = run(*alone, "-o", tmp_path / "g.so", input="int g(void); void *p = g;", check=False)
    assert (results["order_g"] == "TRUE") == (done.returncode == 0)
    assert results["cxx_f_CAUSE"] == "linkage"
    assert "libcxx.a" in results["cxx_f_REASON"]

"""bridge_verify() after the link."""

import os
from pathlib import Path

import pytest
from support.host import CMAKE, run
from support.projects import Project, library, said, script, write


def plugin(folder, arguments="", more=""):
    body = f"""
        add_library(plugin SHARED plugin.c)
        set_target_properties(plugin PROPERTIES VERSION 1.0 SOVERSION 1)
        {more}
        bridge_verify(plugin MANIFEST exports.txt {arguments})
        install(TARGETS plugin DESTINATION lib)
    """
    project = Project(folder, body)
    write(project.source / "plugin.c", "void first(void) {}\n")
    write(project.source / "exports.txt", "first\n")
    return project


def test_a_failure_fails_every_build_and_the_install_until_it_is_mended(tmp_path):
    project = plugin(tmp_path / "有 空格")
    project.configure()
    project.build()
    assert "Linking" not in said(project.build())

    write(project.source / "exports.txt", "first\nsecond\n")
    for _ in range(2):
        done = project.build(check=False)
        assert done.returncode != 0
        assert "second" in said(done)
    assert project.install(tmp_path / "prefix", check=False).returncode != 0
    assert not list(tmp_path.glob("prefix/lib/*.so.1.0"))
    assert (project.folder / "libplugin.so.1.0.rejected").exists()

    write(project.source / "plugin.c", "void first(void) {} void second(void) {}\n")
    project.build()
    project.install(tmp_path / "prefix")
    assert not list(project.folder.glob("*.rejected"))

    # An older manifest, as an unpacked archive would bring.
    os.utime(write(project.source / "exports.txt", "third\n"), (10**9, 10**9))
    assert project.build(check=False).returncode != 0


def test_changed_arguments_verify_again(tmp_path):
    project = plugin(tmp_path, "TIER ${TIER}")
    write(project.source / "exports.txt", "[v1]\nfirst\n[v2]\nsecond\n")
    project.configure("-DTIER=v1")
    project.build()
    project.configure("-DTIER=v2")
    assert "second" in said(project.build(check=False))


def test_a_downgrade_of_an_indirect_library_verifies_again(tmp_path):
    below = library(tmp_path / "libbelow.so", "void deep(void) {}")
    vendor = library(tmp_path / "libv.so", "void deep(void); void f(void) { deep(); }", below)
    project = plugin(tmp_path, more=f"target_link_libraries(plugin {vendor})")
    write(project.source / "plugin.c", "void f(void); void first(void) { f(); }\n")
    project.configure()
    project.build()
    os.utime(library(below, "void other(void) {}"), (10**9, 10**9))
    done = project.build(check=False)
    assert done.returncode != 0
    assert "deep" in said(done)


def test_load_runs_the_constructors_and_provided_excuses_the_driver(tmp_path):
    driver = library(
        tmp_path / "stub/libdriver.so", "void go(void) {}", "-Wl,-soname,libdriver.so.1"
    )
    link = f"target_link_libraries(plugin -L{driver.parent} driver)"
    project = plugin(tmp_path, "${EXTRA}", link)
    crash = "__attribute__((constructor)) static void start(void) { __builtin_trap(); }"
    write(project.source / "plugin.c", f"void go(void); void first(void) {{ go(); }} {crash}\n")
    project.configure()
    assert "libdriver.so.1" in said(project.build(check=False))
    project.configure("-DEXTRA=PROVIDED;libdriver.so*")
    project.build()
    project.configure(f"-DEXTRA=PRELOAD;{driver}")
    project.build()
    project.configure(f"-DEXTRA=PRELOAD;{driver};LOAD")
    assert project.build(check=False).returncode != 0


def test_device_code_must_have_each_architecture(tmp_path):
    project = plugin(tmp_path, "LOAD ARCH ${WANTED}")
    code = """\
        void first(void) {}
        __attribute__((section(".nv_fatbin")))
        const char image[] = "\\x29\\x03\\x16\\x20\\0 bi-iluvatar-ilurt--ivcore-1-0-0";
    """
    write(project.source / "plugin.c", code)
    project.configure("-DWANTED=ivcore10")
    assert "skipped" not in said(project.build())
    for wanted in ("ivcore11", "ivcore10;ivcore11", "sm_80"):
        project.configure(f"-DWANTED={wanted}")
        done = project.build(check=False)
        assert done.returncode != 0 and "device-arch" in said(done)
        assert (project.folder / "libplugin.so.1.0.rejected").exists()


def test_a_wrong_call_names_its_mistake(tmp_path):
    project = Project(
        tmp_path, "add_library(a STATIC a.c)\nadd_library(s SHARED a.c)\nbridge_verify(${CALL})"
    )
    write(project.source / "a.c", "")
    for call, mistake in {
        "nothing": "is not a target",
        "a": "not a shared library",
        "s;MANIFEST": "MANIFEST needs a value",
        "s;MANIFESTO;x": "unknown arguments",
        "s;COMPONENT;x": "needs INSTALL_DESTINATION",
    }.items():
        assert mistake in said(project.configure(f"-DCALL={call}", check=False))


def test_a_build_killed_while_it_verifies_has_not_passed(tmp_path):
    project = plugin(tmp_path, "LOAD", "bridge_verify(plugin INSTALL_DESTINATION lib)")
    code = """\
        #include <signal.h>
        #include <stdlib.h>
        void first(void) {}
        __attribute__((constructor)) static void start(void) {
            if (getenv("KILL_THE_BUILD"))
                system(getenv("KILL_THE_BUILD"));
        }
    """
    write(project.source / "plugin.c", code)
    write(project.source / "exports.txt", "first\nsecond\n")
    project.configure()
    # The shell leads a session, so its number is the session's.
    build = f'KILL_THE_BUILD="pkill -KILL -s $$" exec "{CMAKE}" --build "{project.folder}"'
    assert run("sh", "-c", build, start_new_session=True, check=False).returncode == -9
    assert (project.folder / "libplugin.so.1.0").exists()
    assert "has not been verified" in said(project.install(tmp_path / "prefix", check=False))
    assert not (tmp_path / "prefix").exists()
    assert "second" in said(project.build(check=False))


@pytest.mark.parametrize(
    ("run_path", "passes"),
    [("/usr/lib", True), ("", True), (":/usr/lib", False), ("/usr/lib::/lib", False)],
)
def test_strict_passes_over_cmakes_padding_and_no_other_empty_entry(tmp_path, run_path, passes):
    more = 'set_target_properties(plugin PROPERTIES INSTALL_RPATH "/opt/a/long/run/path")\n'
    more += f"target_link_options(plugin PRIVATE -Wl,-rpath,{run_path})" * bool(run_path)
    project = plugin(tmp_path, "OPTIONS --strict", more)
    project.configure()
    done = project.build(check=False)
    assert (done.returncode == 0) == passes, said(done)
    assert passes or "unsafe-rpath" in said(done)


def test_cmakes_padding_draws_no_warning(tmp_path):
    more = 'set_target_properties(plugin PROPERTIES INSTALL_RPATH "/opt/a/long/run/path")\n'
    project = plugin(tmp_path, "", more)
    project.configure()
    assert "0 errors, 0 warnings" in said(project.build())


def test_strict_refuses_a_last_colon_that_cmake_did_not_add(tmp_path):
    body = """
        add_library(plugin SHARED plugin.c)
        target_link_options(plugin PRIVATE -Wl,-rpath,/usr/lib:)
        bridge_verify(plugin OPTIONS --strict)
    """
    project = Project(tmp_path, body)
    write(project.source / "plugin.c", "void first(void) {}\n")
    project.configure()
    assert "unsafe-rpath" in said(project.build(check=False))


def test_a_plugin_is_verified_against_its_host(tmp_path):
    more = "add_executable(app app.c)\nset_target_properties(app PROPERTIES ENABLE_EXPORTS ON)"
    project = plugin(tmp_path, "HOST app", more)
    write(project.source / "plugin.c", "void offer(void); void first(void) { offer(); }\n")
    write(project.source / "app.c", "void offer(void) {} int main(void) { return 0; }\n")
    project.configure()
    project.build()
    write(project.source / "app.c", "int main(void) { return 0; }\n")
    done = project.build(check=False)
    assert done.returncode != 0 and "undefined-symbol" in said(done)


def test_without_the_load_check_nothing_runs_and_the_static_checks_stay(tmp_path):
    code = "#include <stdlib.h>\n__attribute__((constructor)) void f(void) { abort(); }"
    vendor = library(tmp_path / "libwantscard.so", code)
    linked = f"""
        target_link_libraries(plugin PRIVATE {vendor})
        set_target_properties(plugin PROPERTIES INSTALL_RPATH {tmp_path})
        bridge_verify(plugin LOAD INSTALL_DESTINATION lib)
    """
    project = plugin(tmp_path, "LOAD", linked)
    write(project.source / "plugin.c", "void f(void); void first(void) { f(); }\n")
    project.configure()
    done = project.build(check=False)
    has_card = any(Path("/dev").glob("iluvatar[0-9]*")) or any(Path("/dev").glob("nvidia[0-9]*"))
    assert done.returncode != 0
    assert ("-DIXBRIDGE_LOAD_CHECK=OFF" in said(done)) != has_card

    project.configure("-DIXBRIDGE_LOAD_CHECK=OFF")
    verdict = "the load check was skipped, since IXBRIDGE_LOAD_CHECK is off"
    assert verdict in said(project.build())
    assert verdict in said(project.install(tmp_path / "prefix"))
    write(project.source / "exports.txt", "second\n")
    assert project.build(check=False).returncode != 0

    # The option is no way out of a fault that shows without a load.
    project.configure("-DIXBRIDGE_LOAD_CHECK=ON")
    assert "IXBRIDGE_LOAD_CHECK" not in said(project.build(check=False))


@pytest.mark.parametrize("release", ["0.2.0", "0.4.0", "0.30.0", "1.3.0"])
def test_a_checker_of_another_release_is_refused(tmp_path, release):
    other = script(tmp_path / "bridgecheck", f"echo bridgecheck {release}")
    done = plugin(tmp_path).configure(f"-DIXBRIDGE_BRIDGECHECK={other}", check=False)
    assert done.returncode != 0
    assert f"it is of release {release}, and these modules need 0.3" in said(done)


def test_an_option_cannot_load_where_the_load_check_is_off(tmp_path):
    done = plugin(tmp_path, "OPTIONS --load").configure("-DIXBRIDGE_LOAD_CHECK=OFF", check=False)
    assert "Use the keywords LOAD and IMPORT" in said(done)

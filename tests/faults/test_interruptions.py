"""Kills configure, build and install at seeded points, and cuts each kept file short.

IXBRIDGE_TEST_KILLS=N kills each step N times, and IXBRIDGE_TEST_SEED=N picks other points.
"""

import os
import random
import shutil
import subprocess
import time

import pytest
from support import bridges, host
from support.projects import Build, Project, computes_right_values, library, said, write

KILLS = int(os.environ.get("IXBRIDGE_TEST_KILLS", 3))
SEED = int(os.environ.get("IXBRIDGE_TEST_SEED", 1))
GENERATORS = MAKE, NINJA = ["Unix Makefiles", "Ninja"]
BODY = """
    check_bridge_symbols(LANGUAGE C LIBRARIES ${VENDOR} SYMBOL R_there there "void(void)"
                         SYMBOL R_absent absent "void(void)" SYMBOL R_broken broken "no type(")
    check_bridge_variants(R_variants LANGUAGE C SOURCE variant.c RUN
                          VARIANT sound VARIANT unsound OPTIONS -DBAD)
    add_library(plugin SHARED plugin.c)
    bridge_verify(plugin MANIFEST exports.txt LOAD)
    bridge_verify(plugin MANIFEST exports.txt INSTALL_DESTINATION lib)
    install(TARGETS plugin DESTINATION lib)
"""


def kill_after(seconds, command):
    """Kills all that the command has started, as the out-of-memory killer or a CI runner does."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(list(map(str, command)), start_new_session=True, **quiet)
    try:
        process.wait(seconds)
    except subprocess.TimeoutExpired:
        # Ninja gives each job a process group, but leaves it in the session.
        while host.run("pkill", "-KILL", "-s", process.pid, check=False).returncode == 0:
            if process.poll() is not None and not alive_in(process.pid):
                break
    process.wait()


def alive_in(session):
    states = host.run("ps", "-o", "stat=", "-s", session, check=False).stdout.split()
    return [state for state in states if not state.startswith("Z")]


def steps_of(build, prefix, settings):
    ready = f"-DIXBRIDGE_BRIDGECHECK={build.checker}"
    return [
        [host.CMAKE, "-S", build.source, "-B", build.folder, ready, *settings],
        [host.CMAKE, "--build", build.folder, "--parallel", "2"],
        [host.CMAKE, "--install", build.folder, "--prefix", prefix],
    ]


def timed(command):
    start = time.monotonic()
    host.run(*command)
    return time.monotonic() - start


def installed(prefix):
    files = (path for path in prefix.rglob("*") if path.is_file())
    return {path.relative_to(prefix): path.read_bytes() for path in files}


def assert_kills_change_nothing(build, prefix, settings, answers):
    steps = steps_of(build, prefix, settings)
    durations = [timed(step) for step in steps]
    clean = answers(), installed(prefix)
    shutil.rmtree(build.folder)
    # CMake's own search for the compilers does not survive a kill, and is not ours to mend.
    stop = write(prefix.with_name("stop.cmake"), "message(FATAL_ERROR stop)")
    host.run(*steps[0], f"-DCMAKE_PROJECT_INCLUDE={stop}", check=False)
    steps[0].append("-UCMAKE_PROJECT_INCLUDE")

    points = random.Random(SEED)
    for step, duration in zip(steps, durations):
        for _ in range(KILLS):
            kill_after(points.uniform(0, duration) / (KILLS if step is steps[1] else 1), step)
            if build.source == host.SOURCE:
                assert clean[1].items() <= installed(prefix).items()
        host.run(*step)
    assert (answers(), installed(prefix)) == clean


def plugin(folder):
    project = Project(folder, BODY)
    write(project.source / "plugin.c", "void first(void) {}\n")
    write(project.source / "exports.txt", "first\n")
    write(project.source / "variant.c", "#ifndef BAD\nint main(void) { return 0; }\n#endif\n")
    return project, f"-DVENDOR={library(folder / 'libv.so', 'void there(void) {}')}"


def answers_of(project):
    names = ("there", "absent", "broken", "variants")
    return tuple(project.results()[name] for name in names)


@pytest.mark.parametrize("generator", GENERATORS)
def test_kills_in_another_project(generator, tmp_path):
    project, vendor = plugin(tmp_path)
    settings = ["-G", generator, vendor]
    assert_kills_change_nothing(project, tmp_path / "prefix", settings, lambda: answers_of(project))
    assert answers_of(project) == ("TRUE", "FALSE", "FALSE", "sound")


@pytest.mark.parametrize("generator", [MAKE, pytest.param(NINJA, marks=pytest.mark.long)])
def test_kills_in_the_bridges_own_build(generator, tmp_path):
    build = Build(host.SOURCE, tmp_path / "build")
    settings = ["-G", generator, *bridges.QUICK_BARE, "-DIXBRIDGE_TESTS=OFF"]
    report = bridges.Build(build.folder, "")
    assert_kills_change_nothing(build, tmp_path / "prefix", settings, lambda: report.report)
    assert computes_right_values(build.folder / "bin/moe_layer")


def test_make_does_not_take_a_half_written_file_for_done(tmp_path):
    build = bridges.configure(tmp_path, "-G", MAKE, *bridges.QUICK_BARE)
    bridges.build(build.folder, "--target", "moe_layer", "ixbridge-trial")
    next(tmp_path.rglob("moe_layer.c.o")).write_bytes(b"")
    next(tmp_path.rglob("libixbridge_common.a")).write_bytes(b"!<arch>\n")
    (tmp_path / "bin/moe_layer").write_bytes(b"\0" * 100)
    (tmp_path / "bin/moe_layer").chmod(0o644)
    bridges.build(build.folder, "--target", "moe_layer", "ixbridge-trial")
    assert computes_right_values(tmp_path / "bin/moe_layer")


@pytest.mark.parametrize("generator", GENERATORS)
def test_each_kept_file_cut_short(generator, tmp_path):
    project, vendor = plugin(tmp_path)
    project.configure("-G", generator, vendor)
    project.build()
    clean, points = answers_of(project), random.Random(SEED)
    kept = [path for path in (project.folder / "CMakeFiles/ixbridge").rglob("*") if path.is_file()]
    kept = sorted(path for path in kept if path.stat().st_size)
    assert len(kept) > 5
    for path in kept:
        if not path.exists():
            continue
        os.truncate(path, points.randrange(path.stat().st_size))
        # A build may stop, if it names the file. A configure then mends all.
        done = project.build(check=False)
        assert done.returncode == 0 or path.name in said(done), path
        project.configure()
        project.build()
        assert answers_of(project) == clean, path
    project.install(tmp_path / "prefix")
    write(project.source / "exports.txt", "second\n")
    assert project.build(check=False).returncode != 0

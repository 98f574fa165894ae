"""What the release offered keeps working: C, Python, CMake, flags, exit codes and JSON fields."""

import json
import re

import pytest
from support import bridges, host
from support.projects import Build, computes_right_values, library, write


def test_the_released_example_runs_on_todays_library(old, new):
    program = old.build / "bin/moe_layer"
    env = {"LD_PRELOAD": new.library}
    assert str(old.build / "lib") not in host.run("ldd", program, env=env).stdout
    assert computes_right_values(program, env=env)


def test_every_function_keeps_its_symbol_version(old, new):
    before, now = (
        set(re.findall(r" T (\S+)", host.run("nm", "-D", release.library).stdout))
        for release in (old, new)
    )
    assert len(before) > 13
    assert before <= now


def test_the_released_python_suite_passes(old, new, standin):
    # CHANGELOG.md lists the first two: a key-major state is taken, and a wrong chain raises. The
    # third reads the manual's wording.
    changed = ["gated_delta_rule-state-value32", "a_wrong_chain_warns", "examples_of_the_manual"]
    outdated = f"not ({' or '.join(changed)})"
    suite = sorted((old.source / "tests/python/inside").glob("test_*.py"))
    env = {"PYTHONPATH": new.site, "LD_LIBRARY_PATH": None}
    host.run(standin.python, "-m", "pytest", "--tb=short", "-k", outdated, *suite, env=env)


def test_a_released_project_builds_with_todays_package(old, new, tmp_path):
    consumer = Build(old.source / "tests/downstream/consumer", tmp_path, checker=None)
    consumer.configure(f"-DCMAKE_PREFIX_PATH={new.prefix}", "-DWANTED_VERSION=0.2")
    consumer.build()
    assert computes_right_values(tmp_path / "moe_layer")


def test_the_released_cmake_scenarios_pass_on_todays_modules(old, new, tmp_path):
    host.run(
        "cp", "-R", old.source / "tests", old.source / "examples", new.source / "cmake", tmp_path
    )
    for name in ("bridge", "tools"):
        (tmp_path / name).symlink_to(new.source / name)
    scenarios = ["test_symbols.py", "test_variants.py", "test_verify.py", "test_install_gate.py"]
    env = {"IXBRIDGE_TEST_BRIDGECHECK": new.checker, "IXBRIDGE_TEST_BUILD": tmp_path / "build"}
    # CHANGELOG.md lists this: a header that is replaced by an older one stops one build.
    outdated = "not a_build_is_kept_until_a_header_changes"
    command = [host.OLD_PYTHON, "-m", "pytest", "--tb=short", "-k", outdated, *scenarios]
    host.run(*command, cwd=tmp_path / "tests/cmake", env=env)


def test_cache_variables_keep_their_defaults(old, new):
    before, now = (
        set(re.findall(r"^IXBRIDGE_\w+:(?!INTERNAL).*", cache.read_text(), re.MULTILINE))
        for cache in (old.build / "CMakeCache.txt", new.build / "CMakeCache.txt")
    )
    assert len(before) > 13
    assert before <= now


@pytest.mark.parametrize(
    "command",
    [
        *(
            f"bridgecheck {name}"
            for name in ("verify", "probe", "symbols", "deps", "diff", "doctor")
        ),
        "ixbridge-trial",
    ],
)
def test_flags(old, new, command):
    program, *words = command.split()
    before, now = (
        set(re.findall(r"(?<!\w)--?[a-zA-Z][\w-]*", host.run(program, *words, "--help").stdout))
        for program in (old.prefix / "bin" / program, new.prefix / "bin" / program)
    )
    assert "--json" in before
    assert before <= now


def fields(value, path=""):
    """Each path into a JSON value, with the type found there. Null fits any type."""
    if isinstance(value, dict):
        inner = [fields(each, f"{path}.{key}") for key, each in value.items()]
    else:
        inner = [fields(each, f"{path}[]") for each in value] if isinstance(value, list) else []
    kind = "number" if type(value) in (int, float) else type(value).__name__
    return {path, *([f"{path}:{kind}"] * (value is not None))}.union(*inner)


def test_the_report_keeps_its_fields(old, new):
    before, now = (bridges.Build(release.build, "").report for release in (old, new))
    assert fields(before) <= fields(now)
    assert before["schema"] == now["schema"]


@pytest.mark.parametrize(
    "command",
    [
        "bridgecheck verify --load --manifest exports.txt sound.so",
        "bridgecheck verify --require absent broken.so",
        "bridgecheck verify gone.so",
        "bridgecheck probe -s first -s frist sound.so",
        "bridgecheck symbols sound.so",
        "bridgecheck deps broken.so",
        "bridgecheck diff sound.so broken.so",
        "bridgecheck doctor --corex {corex} --python {python}",
        "ixbridge-trial --op silu_and_mul --no-profile",
        "ixbridge-trial clocks",
    ],
)
def test_exit_codes_and_json_fields(old, new, standin, command, tmp_path):
    write(tmp_path / "exports.txt", "[v1]\nfirst\n")
    library(tmp_path / "sound.so", "void first(void) {}")
    needed = library(tmp_path / "libgone.so", "void g(void) {}", "-Wl,-soname,libgone.so")
    library(tmp_path / "broken.so", "void g(void), h(void); void f(void) { g(); h(); }", needed)
    program, *words = command.format(corex=standin.link, python=standin.python).split()
    options = {"cwd": tmp_path, "env": standin.env, "check": False}
    before, now = (
        host.run(release.prefix / "bin" / program, *words, "--json", **options)
        for release in (old, new)
    )
    assert now.returncode == before.returncode
    assert fields(json.loads(before.stdout)) <= fields(json.loads(now.stdout))

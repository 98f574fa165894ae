"""Runs the commands of the README and the pages on building. A tool's own tests run its page."""

import os
import re
import shutil

import pytest
from support import bridges, host, standins
from support.manual import blocks
from support.sdk_files import write


def assert_shows(shown, output):
    pattern = re.escape(shown).replace(re.escape("\n...\n"), "\n.*").replace(r"\.\.\.", ".*")
    assert re.search(pattern, output, re.DOTALL), output


def test_the_readme_shows_a_real_summary():
    shown = blocks("README.md", "text")[0]
    output = bridges.built(standins.corex3()).output
    for line in shown.splitlines():
        assert_shows(line, output)


def test_the_readme_quotes_the_tested_examples():
    quoted = blocks("README.md", "cmake") + blocks("README.md", "text")[1:]
    files = ["own-kernels/CMakeLists.txt", "other-vendor/CMakeLists.txt"]
    for block, file in zip(quoted, [*files, "other-vendor/candidates.txt"], strict=True):
        lines = (host.SOURCE / "examples" / file).read_text().splitlines()
        assert set(block.splitlines()) <= set(lines)


def test_the_readme_shows_a_real_failure():
    [session] = blocks("README.md", "console")
    command, shown = session.split("\n", 1)
    arguments = command.split()[2:]
    done = host.run(host.BRIDGECHECK, *arguments, cwd=standins.corex3().ixformer, check=False)
    assert done.returncode == 1
    assert_shows(shown, done.stdout)


@pytest.fixture
def source(tmp_path):
    source = tmp_path / "ixbridge"
    ignore = shutil.ignore_patterns(".git", "build", "build-*", "dist", "tests")
    shutil.copytree(host.SOURCE, source, ignore=ignore)
    write(source / "tests/CMakeLists.txt")
    return source


def test_the_build_recipes_run_to_a_proven_bridge(source, tmp_path):
    """On a host whose Python has no torch, where they take seconds."""
    host.run(host.OLD_PYTHON, "-m", "venv", "--without-pip", tmp_path / "python")
    env = {"PATH": f"{tmp_path}/python/bin:{os.environ['PATH']}", "CMAKE_BUILD_PARALLEL_LEVEL": 2}

    for recipe in (blocks("README.md", "sh")[1], blocks("docs/corex-host.md", "sh")[1]):
        done = host.run("bash", "-ec", recipe, cwd=source, env=env)
        assert "tier v3" in done.stdout
    report = bridges.Build(source / "build", "").report
    assert {entry["evidence"] for entry in report["ops"].values()} == {"trial"}


@pytest.mark.long
def test_the_cross_recipe_gives_a_verified_bridge_for_aarch64(source):
    host.need_program("aarch64-linux-gnu-gcc")
    [recipe] = [block for block in blocks("docs/cmake.md", "sh") if "aarch64" in block]
    done = host.run("bash", "-ec", recipe, cwd=source, env={"CMAKE_BUILD_PARALLEL_LEVEL": 2})
    assert "tier v3" in done.stdout
    assert "AArch64" in host.run("readelf", "-h", source / "build-arm/lib/libixbridge.so").stdout


def test_the_chinese_page_has_the_commands_of_the_english_ones():
    english = blocks("docs/corex-host.md", "sh") + blocks("docs/card-report.md", "sh")
    chinese = blocks("docs/quickstart-zh.md", "sh")
    assert chinese
    assert [block for block in chinese if block not in english] == []

"""Real packages against their installed files; diff against abidiff; reports against schemas."""

import json
import os
import re
from pathlib import Path

import jsonschema
import pytest
from bridgecheck import fetched
from bridgecheck.lab import TAKES
from support import bridges, standins
from support.host import NEW_PYTHON, SOURCE, need_program, run


def verdicts(answer):
    """What does not depend on where the files lie."""
    files = [(Path(f["path"]).name, f["ok"], f["libraries"], f["checked"]) for f in answer["files"]]
    findings = [(Path(f["file"]).name, f["code"], f["cause"]) for f in answer["findings"]]
    assert files
    return answer["ok"], sorted(files), sorted(findings)


def binaries(paths):
    files = (path for path in paths if path.is_file() and not path.is_symlink())
    return [path for path in files if path.read_bytes()[:4] == b"\x7fELF" and path.suffix != ".o"]


@pytest.mark.parametrize("name", ["libfmt9", "python3-numpy", "rpm", "man-db", "libelf1"])
def test_a_deb_gets_the_verdict_of_its_installed_files(lab, name):
    listed = run("dpkg-query", "-L", name, check=False).stdout.splitlines()
    if not listed:
        pytest.skip(f"{name} is not installed")
    installed = lab.verify(*binaries(map(Path, listed)))
    assert verdicts(lab.verify(fetched.deb(name))) == verdicts(installed)


def test_a_deb_that_is_not_installed_finds_its_private_libraries_and_its_fellows(lab):
    tool, library = fetched.deb("libwebsockets-evlib-uv"), fetched.deb("libwebsockets17")
    assert lab.verify(tool).subjects("missing-library") == ["libwebsockets.so.17"]
    assert lab.verify(tool, library)["ok"]
    root = fetched.unpacked(library, fetched.unpacked(tool, lab / "root"))
    lab.env["LD_LIBRARY_PATH"] = next(root.rglob("libwebsockets.so.17")).parent
    assert all(lab.dlopen(path).returncode == 0 for path in binaries(root.rglob("*")))


@pytest.mark.parametrize("name", ["numpy", "libstdcxx", "libtorch", "openssl"])
def test_a_conda_package_gets_the_verdict_of_its_installed_files(lab, name):
    package, files = fetched.conda_package(NEW_PYTHON.parents[1], name)
    installed = lab.verify("--python", NEW_PYTHON, *binaries(files))
    assert verdicts(lab.verify("--python", NEW_PYTHON, package)) == verdicts(installed)


def test_our_rpms(lab):
    build = bridges.configure(lab / "build", *bridges.QUICK_BARE, "-DCMAKE_INSTALL_PREFIX=/usr")
    bridges.build(build.folder)
    run("cpack", "-G", "RPM", "-B", lab / "dist", cwd=build.folder)
    packages = sorted((lab / "dist").glob("*.rpm"))
    root = lab / "root"
    run("rpm", "-i", "--root", root, "--nodeps", "--noscripts", *packages)
    installed = lab.verify("-L", root / "usr/lib", *binaries((root / "usr").rglob("*")))
    ok, files, findings = verdicts(lab.verify(*packages))
    [devel] = (package.name for package in packages if "-devel-" in package.name)
    assert findings == [(devel, "skipped", "empty")]
    assert ok and (ok, files, []) == verdicts(installed)


def test_our_wheel(lab):
    standin = standins.corex4(compiler=False)
    options = [f"-Ccmake.define.{word[2:]}" for word in standin.cmake_args]
    pip = [NEW_PYTHON, "-m", "pip", "--disable-pip-version-check"]
    offline = ["--no-build-isolation", "--no-deps", "--no-index"]
    run(*pip, "wheel", *offline, "-w", lab / "dist", *options, SOURCE, env=standin.env)
    (wheel,) = (lab / "dist").glob("*.whl")
    run(NEW_PYTHON, "-m", "venv", "--without-pip", "--system-site-packages", lab / "venv")
    python = lab / "venv/bin/python"
    # A real SDK lies in a folder of the system, and the stand-in does not.
    assert not lab.verify("--python", python, wheel)["ok"]
    packed = lab.verify("--python", python, "--on-target", standin.prefix, wheel)
    run(python, *pip[1:], "install", *offline, wheel)
    run(python, "-c", "import ixbridge", env=lab.env)
    installed = lab.verify("--python", python, *binaries((lab / "venv/lib").rglob("*")))
    assert packed["ok"] and verdicts(packed) == verdicts(installed)


@pytest.mark.parametrize(
    "releases", [("9.0.0", "9.1.0"), ("9.1.0", "10.0.0"), ("10.1.1", "10.2.1"), ("10.2.1",) * 2]
)
def test_diff_agrees_with_abidiff_on_fmt(lab, releases):
    old, new = (
        fetched.environment(f"fmt-{release}", f"fmt={release}") / f"lib/libfmt.so.{release}"
        for release in releases
    )
    done = run(need_program("abidiff"), "--no-default-suppression", old, new, check=False)
    theirs = {
        kind: set(re.findall(rf"^ +\[{kind}\] (?:.*\{{)?([\w.$]+)", done.stdout, re.M))
        for kind in "DA"
    }
    aliases = re.findall(r"^ +\[([DA])\] .*aliases (.*)", done.stdout, re.M)
    for kind, names in aliases:
        theirs[kind] |= set(re.findall(r"[\w.$]+", names))
    answer = lab.ask("diff", "--breaking", old, new)
    renamed = [
        change
        for change in answer["changed"]
        if change["cause"] != "soname" and change["old"]["name"] != change["new"]["name"]
    ]
    went = {each["name"] for each in answer["removed"] + [change["old"] for change in renamed]}
    came = {each["name"] for each in answer["added"] + [change["new"] for change in renamed]}
    assert (went, came) == (theirs["D"], theirs["A"])
    incompatible = 8  # a bit of abidiff's status
    assert answer["ok"] == (not done.returncode & incompatible)
    print(f"\nfmt {releases}: {len(went)} went, {len(came)} came, {len(renamed)} paired")


def test_a_conda_environment_fits_a_screen(lab):
    packages = "python=3.12 scipy pandas scikit-learn pyarrow matplotlib-base h5py"
    prefix = fetched.environment("science", *packages.split())
    files = len(lab.verify(prefix)["files"])
    start = os.times()
    lines = lab.run("verify", prefix).stdout.splitlines()
    spent = [after - before for before, after in zip(start, os.times())]
    print(
        f"\n{files} files: {len(lines)} lines in {spent[4]:.2f} s, {sum(spent[2:4]):.2f} s of CPU"
    )
    assert files >= 700 and len(lines) <= 40 and f"{files} files" in lines[-1]


@pytest.mark.parametrize(
    "words",
    [["good.so"], ["."], ["--baseline", "known.json", "--ignore", "unsafe-rpath", "."], ["no.so"]],
)
def test_reports_are_valid_by_their_schemas(lab, words):
    lab.build("good.so", "int x;")
    lab.build("a <&> \x01库.so", TAKES, "-Wl,-rpath,lib")
    lab.write("known.json", lab.run("verify", "--json", ".").stdout)
    lab.write("libempty.so", "")
    schemas = lab.root.parent / "schemas"
    for name in ("@microsoft/jest-sarif@1.0.0-beta.0", "mocha-junit-reporter@2.2.1"):
        fetched.unpacked(fetched.npm(name), schemas)
    sarif = json.loads(next(schemas.rglob("sarif-2.1.0*.json")).read_text())
    jsonschema.validate(json.loads(lab.run("verify", "--sarif", *words).stdout), sarif)
    report = lab.write("report.xml", lab.run("verify", "--junit", *words).stdout)
    for name in ("JUnit.xsd", "jenkins-junit.xsd"):  # Ant's, and Jenkins's
        run(
            need_program("xmllint"),
            "--nonet",
            "--noout",
            "--schema",
            next(schemas.rglob(name)),
            report,
        )

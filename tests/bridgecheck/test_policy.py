"""Which findings fail a run, and how a run is reported to people and to CI."""

import json
import shutil
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from bridgecheck.lab import TAKES
from support import elf_writer


@pytest.fixture
def flawed(lab):
    """A file with one error and one warning."""
    return lab.build("user.so", TAKES, "-Wl,-rpath,lib")


def test_an_ignored_error_is_counted_and_passes(lab, flawed):
    answer = lab.verify("--ignore", "undefined-symbol", flawed)
    assert answer["ok"] and answer["files"][0]["ok"]
    assert answer.only("undefined-symbol/absent", "note")["ignored"]
    text = lab.run("verify", "--ignore", "undefined-symbol", flawed).stdout
    assert "1 finding ignored" in text and "undefined-symbol" not in text
    assert not lab.verify("--ignore", "undefined-symbol/signature", flawed)["ok"]


def test_an_ignored_library_says_how_many_symbols_went_unchecked(lab):
    for name in "ab":
        elf_writer.write(lab / f"lib{name}.so", imports=["shared", name], needed=["libgone.so"])
    words = ["--ignore", "missing-library", "."]
    answer = lab.verify(*words)
    assert answer["ok"] and answer["unchecked"] == 3 and "skipped/ignored" in answer.kinds("note")
    assert "3 symbols unchecked" in lab.run("verify", "--quiet", *words).stdout


def test_a_warning_is_made_an_error_or_spared_from_strict(lab, flawed):
    words = ["--ignore", "undefined-symbol", flawed]
    lab.verify("--error", "unsafe-rpath", *words).only("unsafe-rpath/relative")
    assert lab.verify("--error", "unsafe-rpath/empty", *words)["ok"]
    assert lab.verify("--strict", "--ignore", "unsafe-rpath", *words)["ok"]


def test_a_cause_outranks_its_code(lab, flawed):
    code, cause = "undefined-symbol", "undefined-symbol/absent"
    assert lab.verify("--error", code, "--ignore", cause, flawed)["ok"]
    assert not lab.verify("--error", cause, "--ignore", code, flawed)["ok"]


@pytest.mark.parametrize(
    ("words", "says"),
    [
        ("--error device_arch", "device-arch"),
        ("--ignore device-arch/wrong", "other unknown"),
        ("--ignore device-arch/", "other unknown"),
        ("--error skipped --ignore skipped", "both"),
    ],
)
def test_a_mistyped_kind_is_refused(lab, flawed, words, says):
    assert says in lab.verify(*words.split(), flawed).only("usage/arguments")["message"]


def test_only_findings_outside_the_baseline_fail_even_after_a_move(lab):
    elf_writer.write(lab / "old/lib/libone.so", imports=["kept", "mended"])
    lab.write("known.json", lab.run("verify", "--json", "old").stdout.encode("utf-16"))
    shutil.move(lab / "old", lab / "new")
    words = ["--strict", "--baseline", "known.json", lab / "new"]
    elf_writer.write(lab / "new/lib/libone.so", imports=["kept"])
    answer = lab.verify(*words)
    assert answer["ok"] and answer.only("undefined-symbol/absent", "note")["known"]
    assert [gone["subject"] for gone in answer["gone"]] == ["mended"]
    assert "mended" in lab.run("verify", *words).stdout
    elf_writer.write(lab / "new/other/libone.so", imports=["kept"])
    assert lab.verify(*words).only("undefined-symbol/absent")["file"].endswith("other/libone.so")


def test_a_known_finding_is_new_when_it_reaches_further_or_is_graver(lab):
    def tree(needed=(), imports=()):
        elf_writer.write(lab / "t/libbad.so", imports=["other"])
        (lab / "t/libbad.so").rename(lab / "t/libbad\udcff.so")
        elf_writer.write(lab / "t/libbroken.so", imports=["lost"])
        elf_writer.write(lab / "t/liblacks.so", needed=["libgone.so"], imports=["old", *imports])
        elf_writer.write(lab / "t/libgood.so", needed=needed, rpath="$ORIGIN")
        return lab.verify("--baseline", "known.json", lab / "t")

    tree()
    lab.write("known.json", json.dumps(lab.verify(lab / "t")))
    lab.write("known.json", json.dumps(tree()))  # a report that had a baseline is one too
    assert tree()["ok"]
    failed = [file["path"] for file in tree(needed=["libbroken.so"])["files"] if not file["ok"]]
    assert failed == [str(lab / "t/libgood.so")]
    assert "typo" in tree(imports=["typo"]).only("missing-library/absent")["symbols"]
    lab.write("known.json", (lab / "known.json").read_text().replace('"error"', '"warning"'))
    assert len(tree().kinds()) == 3


def test_what_was_not_checked_is_never_a_silent_pass(lab):
    elf_writer.write(lab / "lib/libx.so")
    lab.write("dist/p.whl", "PK")
    lab.write("known.json", lab.run("verify", "--json", "dist").stdout)
    lab.verify("--baseline", "known.json", "--ignore", "bad-file", "dist").only("bad-file/empty")
    assert lab.verify("lib", "dist", "lib").kinds("warning") == ["skipped/empty", "skipped/package"]


def test_a_star_in_exclude_matches_no_slash(lab):
    for name in ("testing/libcore.so", "test1.so", "tests/libx.so"):
        elf_writer.write(lab / f"up/tests/tree/{name}")
    answer = lab.verify("--exclude", "test*.so", "--exclude", "*/tests/*", "up/tests/tree")
    assert [file["path"] for file in answer["files"]] == ["up/tests/tree/testing/libcore.so"]


def test_a_report_without_ids_is_a_baseline_too(lab, flawed):
    report = lab.verify(flawed)
    for finding in report["findings"]:
        del finding["id"]
    lab.write("known.json", json.dumps(report))
    assert lab.verify("--strict", "--baseline", "known.json", flawed)["ok"]


@pytest.mark.parametrize("text", ["", "ok: x", "[]", '{"schema":1,"files":[],"findings":[1]}'])
def test_a_baseline_that_is_no_report_is_refused(lab, flawed, text):
    lab.verify("--baseline", lab.write("known.json", text), flawed).only("usage/path")


def test_excluded_paths_are_counted_and_no_folder_above_matches(lab):
    elf_writer.write(lab / "tests/tree/libgood.so")
    for name in ("a/tests/libbad.so", "a/libbad-debug.so"):
        elf_writer.write(lab / f"tests/tree/{name}", imports=["lost"])
    answer = lab.verify("--exclude", "tests/", "--exclude", "*-debug.so", "tests/tree")
    assert (answer["ok"], len(answer["files"]), answer["excluded"]) == (True, 1, 2)
    assert not lab.verify("--exclude", "tests", "tests/tree")["ok"]
    lab.verify("--exclude", "*", "tests/tree").only("bad-file/empty")


@pytest.fixture
def crowd(lab):
    """Many sound files, many with one fault, many with their own, and one rare warning."""
    for n in range(30):
        elf_writer.write(lab / f"tree/libgood{n}.so")
        elf_writer.write(lab / f"tree/liblacks{n}.so", needed=["libgone.so"])
        elf_writer.write(lab / f"tree/libown{n}.so", imports=[f"lost_{n}"])
    elf_writer.write(lab / "tree/libzz.so", rpath="relative")
    return "tree"


def test_a_large_tree_fits_a_screen_and_hides_no_kind(lab, crowd):
    text = lab.run("verify", crowd).stdout
    assert len(text.splitlines()) <= 40
    assert text.count("libgone.so is not found") == 1 and "and in 29 more files" in text
    assert "unsafe-rpath (relative)" in text and "libgood" not in text
    assert text.splitlines()[-1] == "failed: 60 of 91 files; 60 errors, 1 warning"
    quiet = lab.run("verify", "--quiet", crowd).stdout
    assert "unsafe-rpath" not in quiet and quiet.splitlines()[-1] == text.splitlines()[-1]
    assert lab.run("verify", "--all", crowd).stdout.count("ok: tree/libgood") == 30


def test_sarif_and_junit_hold_what_json_does_whatever_the_names(lab):
    name = 'a <b> & "c"\x01 库.so'
    elf_writer.write(lab / "tree/libuser.so", needed=["libdep.so"], rpath="$ORIGIN/../deps:lib")
    elf_writer.write(lab / "deps/libdep.so", imports=["lost"])
    elf_writer.write(lab / f"tree/{name}", imports=["]]>"])
    elf_writer.write(lab / "tree/libgood.so")
    lab.write("tree/libempty.so", "")
    findings = lab.verify("tree")["findings"]

    done = lab.run("verify", "--sarif", "tree")
    results = json.loads(done.stdout)["runs"][0]["results"]
    uris = [r["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for r in results]
    assert [lab / unquote(uri) for uri in uris] == [(lab / f["file"]).resolve() for f in findings]
    assert [(r["ruleId"], r["level"]) for r in results] == [
        (f"{f['code']}/{f['cause']}", f["severity"]) for f in findings
    ]
    assert done.returncode == 1 and " " not in "".join(uris)

    (suite,) = ElementTree.fromstring(lab.run("verify", "--junit", "tree").stdout)
    failed = {case.get("name"): case.findtext("failure") for case in suite.iter("testcase")}
    assert (suite.get("tests"), suite.get("failures")) == ("4", "3")
    assert "lost" in failed["tree/libuser.so"] and failed["tree/libgood.so"] is None
    assert "]]>" in failed[f"tree/{name}".replace("\x01", "\\x01")]
    assert "unsafe-rpath" in suite.findtext("system-out")


def test_a_wrong_call_is_answered_in_the_format_of_ci(lab):
    (run,) = json.loads(lab.run("verify", "--sarif", "absent.so").stdout)["runs"]
    assert not run["invocations"][0]["executionSuccessful"]
    (suite,) = ElementTree.fromstring(lab.run("verify", "--junit", "absent.so").stdout)
    assert suite.get("failures") == "1"
    assert "give one" in lab.run("verify", "--json", "--junit", ".").stderr


def test_a_manifest_says_which_libraries_are_needed(lab):
    user = lab.pair()
    assert lab.verify("-r", "needs:libdep.so", "-r", "!needs:libpython*", user)["ok"]
    lab.verify("-r", "needs:libdep.so.1", user).only("needed-library/absent")
    assert (
        lab.verify("-r", "!needs:libd*", user).only("needed-library/forbidden")["subject"]
        == "libdep.so"
    )
    lab.verify("-r", "!needs:liba.so, libdep.so", user).only("usage/manifest")
    lab.verify("-r", "needs::f", user).only("missing-export/absent")

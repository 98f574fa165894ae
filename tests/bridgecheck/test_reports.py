"""SARIF against what GitHub's page "SARIF support for code scanning" requires, and a job's log."""

import json
import subprocess
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from bridgecheck.packing import pack
from support import elf_writer
from support.host import BRIDGECHECK, run


def sarif(lab, *words, cwd="repo"):
    done = run(BRIDGECHECK, "verify", "--sarif", *words, cwd=lab / cwd, env=lab.env, check=False)
    (report,) = json.loads(done.stdout)["runs"]
    return report


def place(result):
    (location,) = result["locations"]
    return location["physicalLocation"]


@pytest.fixture
def repository(lab):
    lab.write("repo/.git/HEAD", "")
    elf_writer.write(lab / "outside/libdep.so", imports=["lost"])
    elf_writer.write(lab / "repo/out/tree/libuser.so", needed=["libdep.so"], rpath="relative")
    elf_writer.write(lab / "packed/libx.so", imports=["gone"])
    pack(lab, "packed", "repo/out/p-1.tar")
    return ["-L", lab / "outside", "--max-version", "NOTHING_1.0", lab / "repo/out/tree"]


def test_every_result_has_what_github_requires(lab, repository):
    report = sarif(lab, *repository, "p-1.tar", cwd="repo/out")
    rules = {rule["id"]: rule for rule in report["tool"]["driver"]["rules"]}
    uris = {}
    for result in report["results"]:
        rule = rules[result["ruleId"]]
        assert all(rule[key]["text"] for key in ("shortDescription", "fullDescription", "help"))
        assert set(place(result)["region"]) == {"startLine", "startColumn", "endLine", "endColumn"}
        uri = unquote(place(result)["artifactLocation"]["uri"])
        uris[result["partialFingerprints"]["primaryLocationLineHash"]] = uri
    assert sorted(uris.values()) == ["out/p-1.tar"] + ["out/tree/libuser.so"] * 3
    messages = " ".join(result["message"]["text"] for result in report["results"])
    assert "outside/libdep.so" in messages and "p-1.tar!/libx.so" in messages


def test_what_is_ignored_or_known_opens_no_alert(lab, repository):
    known = lab.write("known.json", lab.run("verify", "--json", *repository).stdout)
    assert sarif(lab, "--baseline", known, *repository)["results"] == []
    results = sarif(lab, "--ignore", "skipped", "--ignore", "unsafe-rpath", *repository)["results"]
    assert [result["ruleId"] for result in results] == ["undefined-symbol/absent"]


def test_a_wrong_call_is_a_notification_and_no_result(lab, repository):
    report = sarif(lab, "absent.so")
    (notification,) = report["invocations"][0]["toolExecutionNotifications"]
    assert report["results"] == [] and "absent.so" in notification["message"]["text"]


@pytest.mark.parametrize(
    ("option", "parse"), [("--junit", ElementTree.fromstring), ("--sarif", json.loads)]
)
def test_the_log_of_a_red_job_says_why(lab, repository, option, parse):
    done = lab.run("verify", option, *repository)
    assert "undefined-symbol" in done.stderr and "unsafe-rpath" not in done.stderr
    assert done.stderr.splitlines()[-1].startswith("failed: ")
    assert lab.run("verify", option, "--ignore", "undefined-symbol", "outside").stderr == ""
    command = [BRIDGECHECK, "verify", option, *repository]
    merged = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert len(parse(merged.stdout)) == len(parse(done.stdout))

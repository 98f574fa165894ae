"""Which findings fail a run."""

import pytest
from bridgecheck.lab import TAKES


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

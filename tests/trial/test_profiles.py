"""The profile as a file: adding to it, and refusing one that is stale or damaged."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import bridges, host, projects

from trial import trials

UNTIMED = [*trials.QUICK, "--no-timing"]
OTHER_CARD = {"IXBRIDGE_TEST_CARD_ARCH": "ivcore20"}


@pytest.fixture
def profile(card, tmp_path):
    """Says that device/rms_norm is wrong, so a call on the card shows whether it is in force."""
    path = tmp_path / "a $(profile).txt"
    trials.run(card, *UNTIMED, "--op=rms_norm", output=path, env=OTHER_CARD)
    return path


def call(card, profile):
    return trials.call_rms_norm(card.library, "cuda", env={"IXBRIDGE_PROFILE": profile})


def refusal(card, profile, *arguments):
    given = f"-DIXBRIDGE_PROFILE={profile}"
    done = card.configure(given, *arguments, runner=bridges.run_configure, check=False)
    assert done.returncode != 0
    return projects.said(done)


def assert_refused_everywhere(card, profile, words):
    assert words in refusal(card, profile)
    for device, choice in [("cuda", ""), ("cuda", "device"), ("cpu", "")]:
        env = {"IXBRIDGE_PROFILE": profile}
        result = trials.call_rms_norm(card.library, device, choice, env=env)
        (line,) = result.log
        assert (result.status, result.candidate) == (4, None)
        for message in (line, result.error):
            assert all(part in message for part in (words, str(profile), "ixbridge-trial"))


def results(profile):
    lines = profile.read_text().splitlines()
    return {" ".join(line.split()[1:5]) for line in lines if line.startswith("result")}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_a_profile_may_be_saved_by_any_editor(card, profile, encoding):
    text = profile.read_text().replace("\n", " \t# a note\r\n") + "# 上周不对。\r\n"
    profile.write_bytes(text.encode(encoding))
    result = call(card, profile)
    assert (result.candidate, result.log) == (None, [])
    if encoding == "utf-16":
        assert card.configure(f"-DIXBRIDGE_PROFILE={profile}").providers["rms_norm"] == "host"


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda text: text.replace(" wrong ", " right "), "does not match its checksum"),
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: text.replace("profile 3", "profile 4"), "from a later ixbridge"),
    ],
)
def test_a_damaged_profile_is_refused_with_the_reason(card, profile, spoil, words):
    profile.write_text(spoil(profile.read_text()))
    assert_refused_everywhere(card, profile, words)


def test_a_named_profile_that_is_absent_stops_every_call(card, tmp_path):
    assert_refused_everywhere(card, tmp_path / "misspelt.txt", "No such file")
    assert call(card, "none").candidate == call(card, "").candidate == "device/rms_norm"


def test_a_trial_may_make_the_profile_that_the_environment_names(card, tmp_path):
    path = tmp_path / "profile.txt"
    env = {**OTHER_CARD, "IXBRIDGE_PROFILE": path}
    assert trials.run(card, *UNTIMED, "--op=rms_norm", output=path, env=env).status == 1
    assert "the trial found it wrong" in call(card, path).error


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: text[: text.rindex("checksum")],
        lambda text: text[: text.index(" wrong ") + 6],
        lambda text: text.replace("ixbridge-trial-profile", "ixbridge-triel-profile"),
        lambda text: text.replace(" wrong ", " wrang "),
        lambda text: text.replace("\nresult ", "\nresalt "),
    ],
)
def test_a_trial_keeps_the_faults_of_a_damaged_profile_and_the_file(card, profile, spoil):
    damaged = []
    for op in ("linear", "silu_and_mul"):
        damaged.append(spoil(profile.read_text()))
        profile.write_text(damaged[-1])
        trial = trials.run(card, *UNTIMED, "--op", op, output=profile)
        assert "1 readable verdict of wrong" in trial.errors
        assert results(profile) == {
            "rms_norm cuda/fp16 device/rms_norm wrong",
            f"{op} cpu/fp16 host/{op} right",
        }
    copies = [profile.with_name(profile.name + end) for end in (".damaged", ".damaged.2")]
    assert [copy.read_text() for copy in copies] == damaged
    assert "the trial found it wrong" in call(card, profile).error


def test_a_library_that_was_loaded_through_a_link_is_still_recognised(card, profile):
    env = {"IXBRIDGE_PROFILE": profile.name, "LD_PRELOAD": "./libcudart.so"}
    (profile.parent / "libcudart.so").symlink_to(card.sdk / "lib64/libcudart.so")
    result = trials.call_rms_norm(card.library, "cuda", env=env, cwd=profile.parent)
    assert (result.candidate, result.log) == (None, [])


def test_configure_takes_a_path_from_the_working_folder(card, profile):
    build = card.configure(f"-DIXBRIDGE_PROFILE={profile.name}", cwd=profile.parent)
    assert build.report["ops"]["rms_norm"]["found_wrong"]


def test_a_changed_library_is_refused_by_configure_and_clears_no_fault(card, profile):
    words = "libcudart.so.10.2 has changed since the trial"
    with trials.appended(card.sdk / "lib64/libcudart.so.10.2", b"\0"):
        assert words in refusal(card, profile)
        result = call(card, profile)
        again = trials.run(card, *UNTIMED, "--op=linear", output=profile)
    (line,) = result.log
    assert result.candidate is None
    assert re.search(f"device/rms_norm needs trying again, because .*{words}", line)
    assert words in again.errors
    assert results(profile) == {
        "rms_norm cuda/fp16 device/rms_norm wrong",
        "rms_norm cpu/fp16 host/rms_norm right",
        "linear cpu/fp16 host/linear right",
    }


def test_another_architecture_is_refused_by_configure(card, profile):
    said = refusal(card, profile, "-DIXBRIDGE_ARCH=ivcore10")
    assert "measured device architecture 'ivcore11', but this bridge has 'ivcore10'" in said


def test_filtered_trials_add_up_even_at_the_same_time(card, profile):
    before = results(profile)
    ops = ["linear", "silu_and_mul", "topk_softmax", "group_gemm"]
    with ThreadPoolExecutor(len(ops)) as pool:
        list(pool.map(lambda op: trials.run(card, *UNTIMED, "--op", op, output=profile), ops))
    assert results(profile) == before | {f"{op} cpu/fp16 host/{op} right" for op in ops}
    assert [path.name for path in profile.parent.iterdir()] == [profile.name]


def test_a_fault_is_cleared_only_by_the_inputs_that_showed_it(card, profile):
    other = trials.run(card, *UNTIMED, "--op=rms_norm", "--seed=2", output=profile)
    assert (other.status, other.verdicts("rms_norm", "cuda/fp16")["device/rms_norm"]) == (
        1,
        "wrong",
    )
    same = trials.run_text(card, *UNTIMED, "--op=rms_norm", "--output", profile)
    assert (same.returncode, "clears an earlier trial's fault" in same.stdout) == (0, True)
    assert call(card, profile).candidate == "device/rms_norm"


def test_a_failed_write_leaves_the_old_profile(card, profile):
    old = profile.read_bytes()
    limited = 'trap "" XFSZ; ulimit -f 0; exec "$@"'
    program = [card.folder / "bin/ixbridge-trial", *UNTIMED, "--op=linear", "-o", profile]
    done = host.run("sh", "-c", limited, "sh", *program, "--json", check=False)
    report = json.loads(done.stdout)
    assert (done.returncode, report["ok"], report["profile"]) == (2, False, None)
    assert "was not written: File too large" in report["error"]
    assert report["error"] in done.stderr
    assert [path.read_bytes() for path in profile.parent.iterdir()] == [old]


def test_another_file_is_never_overwritten(card, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("my notes\n")
    done = trials.run_text(card, "--output", notes)
    assert (done.returncode, notes.read_text()) == (2, "my notes\n")
    assert "it is no profile" in done.stderr

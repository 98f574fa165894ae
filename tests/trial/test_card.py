"""Tensors in the emulated card's memory, and a profile on its way into an install."""

import json

import pytest
from support import bridges, host, projects

from trial import trials

NORM = [*trials.QUICK, "--op=rms_norm"]
OTHER_CARD = {"IXBRIDGE_TEST_CARD_ARCH": "ivcore20"}


def test_the_card_is_checked_and_timed_with_its_own_events(card):
    trial = trials.run(card, *NORM)
    assert trial.report["card"] == "7.0 Stand-in card (CPU emulation)"
    assert trial.report["card_clock"] == "device-events"
    assert trial.verdicts("rms_norm", "cuda/fp16") == {"device/rms_norm": "right"}
    assert trial.verdicts("rms_norm", "cpu/fp16") == {"host/rms_norm": "right"}
    (times,) = trial.candidate("rms_norm", "device/rms_norm", "cuda/fp16")["times"]
    assert 0 < times["least"] <= times["median"] <= times["most"]
    (shape,) = trial.case("rms_norm", "cuda/fp16")["shapes"]
    assert shape["bytes"] == 2 * (2 * 2 * 64 + 64)
    assert times["bytes_per_second"] == pytest.approx(shape["bytes"] / times["median"], rel=1e-3)
    assert shape["copy_bytes_per_second"] > 0
    assert shape["empty_interval"] > 0


@pytest.mark.parametrize(
    ("state", "words"),
    [("absent", "no CUDA-capable device"), ("busy", "busy"), ("full", "out of memory")],
)
def test_a_card_that_cannot_be_used_is_not_wrong(card, tmp_path, state, words):
    env = {"IXBRIDGE_TEST_CARD": state}
    profile = tmp_path / "profile.txt"
    trial = trials.run(card, *NORM, "--no-timing", output=profile, env=env)
    result = trial.candidate("rms_norm", "device/rms_norm", "cuda/fp16")
    assert (trial.status, trial.report["not_run"], result["verdict"]) == (1, 1, "not-run")
    assert words in result["detail"]
    call = trials.call_rms_norm(card.library, "cuda", env={"IXBRIDGE_PROFILE": profile})
    assert call.candidate == "device/rms_norm"


def test_strict_also_covers_a_candidate_that_serves_no_calls(card, tmp_path):
    profile = tmp_path / "profile.txt"
    trials.run(card, *NORM, "--no-timing", output=profile, env=OTHER_CARD)
    for trouble in (OTHER_CARD, {"IXBRIDGE_TEST_CARD": "busy"}, {}):
        env = {"IXBRIDGE_PROFILE": profile, **trouble}
        statuses = [trials.run(card, *NORM, *x, env=env).status for x in ([], ["--strict"])]
        assert statuses == [0, 1 if trouble else 0]


def test_a_default_trial_on_a_card_times_a_chunk_for_the_prefill_order(card, tmp_path):
    profile = tmp_path / "profile.txt"
    trial = trials.run(card, "--op=rms_norm,linear", "--type=fp16", output=profile)
    assert trial.report["shapes"][3].startswith("tokens=512,")
    timed = trial.candidate("rms_norm", "device/rms_norm", "cuda/fp16")["times"]
    assert [each["shape"] for each in timed] == [1, 2, 3, 4]
    assert len(trial.candidate("linear", "host/linear")["times"]) == 3
    assert trial.case("rms_norm", "cuda/fp16")["prefill_order"] == ["device/rms_norm"]
    assert "order rms_norm cuda/fp16 prefill device/rms_norm\n" in profile.read_text()


def test_with_no_trial_code_for_another_card_fails_the_call_and_says_why(card):
    call = trials.call_rms_norm(card.library, "cuda", env=OTHER_CARD)
    assert (call.status, call.candidate, len(call.log)) == (4, None, 1)
    assert "configure again with this card's IXBRIDGE_ARCH" in call.error


def test_not_run_is_no_proof_and_erases_none(card, tmp_path):
    profile = tmp_path / "profile.txt"
    evidence = []
    for state in ("busy", None, "busy"):
        trials.run(card, *NORM, "--no-timing", output=profile, env={"IXBRIDGE_TEST_CARD": state})
        build = card.configure(f"-DIXBRIDGE_PROFILE={profile}")
        evidence.append(build.report["ops"]["rms_norm"]["evidence"])
    assert evidence == ["linked", "trial", "trial"]


def test_another_kind_of_card_needs_a_new_trial_and_keeps_the_faults(card, tmp_path):
    profile = tmp_path / "profile.txt"
    trials.run(card, *NORM, "--no-timing", output=profile, env=OTHER_CARD)
    env = {"IXBRIDGE_PROFILE": profile, "IXBRIDGE_TEST_CARD_ARCH": "ivcore11"}
    call = trials.call_rms_norm(card.library, "cuda", env=env)
    assert call.candidate is None
    (line,) = call.log
    assert "device/rms_norm needs trying again" in line
    assert "it measured capability 7.0" in line
    assert "this card has 7.1" in line


def test_the_target_finds_code_for_another_card_and_the_next_build_drops_it(card):
    profile = card.folder / "trial-profile.txt"
    card.configure("-DIXBRIDGE_TRIAL_OPTIONS=" + ";".join(NORM))
    bridges.build(card.folder)
    assert not profile.exists()
    done = bridges.build(card.folder, "--target", "trial", env=OTHER_CARD, check=False)
    assert done.returncode != 0
    assert "invalid device function" in done.stdout
    assert "NO RIGHT CANDIDATE IS LEFT" in done.stdout

    given = f"-DIXBRIDGE_PROFILE={profile}"
    required = "-DIXBRIDGE_REQUIRE_DEVICE=ON"
    done = card.configure(given, required, runner=bridges.run_configure, check=False)
    assert "rms_norm (host)" in projects.said(done)
    done = card.configure(given, runner=bridges.run_configure)
    assert "left rms_norm no right candidate for cuda/fp16" in projects.said(done)
    try:
        bridges.build(card.folder)
        profile.rename(card.folder / "moved.txt")
        call = trials.call_rms_norm(card.library, "cuda")
        assert (call.status, call.candidate) == (4, None)
        assert "device/rms_norm: the trial found it wrong" in call.error
        unprofiled = trials.call_rms_norm(card.library, "cuda", env={"IXBRIDGE_PROFILE": "none"})
        assert unprofiled.candidate == "device/rms_norm"

        card.configure("-DIXBRIDGE_PROVIDER_RMS_NORM=device")
        bridges.build(card.folder)
        env = {"IXBRIDGE_PROFILE": card.folder / "moved.txt"}
        assert (
            "was forced at configure" in trials.call_rms_norm(card.library, "cuda", env=env).error
        )
    finally:
        card.configure()
        bridges.build(card.folder)


def test_an_installed_bridge_goes_by_the_profile_in_its_configuration_folder(card, tmp_path):
    card.configure()
    host.run(host.CMAKE, "--install", card.folder, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved here")
    (library,) = prefix.glob("lib*/libixbridge.so")
    assert trials.call_rms_norm(library, "cuda").candidate == "device/rms_norm"

    command = [prefix / "bin/ixbridge-trial", *NORM, "--install", "--json"]
    done = host.run(*command, env=OTHER_CARD, check=False, cwd=tmp_path, umask=0o077)
    installed = prefix / "etc/ixbridge/trial-profile.txt"
    assert (done.returncode, json.loads(done.stdout)["profile"]) == (1, str(installed))
    assert [path.stat().st_mode & 0o777 for path in (installed, installed.parent)] == [0o644, 0o755]
    call = trials.call_rms_norm(library, "cuda")
    assert (call.candidate, call.log) == (None, [])

    sound = tmp_path / "sound.txt"
    trials.run(card, *NORM, "--no-timing", output=sound)
    named = trials.call_rms_norm(library, "cuda", env={"IXBRIDGE_PROFILE": sound})
    assert named.candidate == "device/rms_norm"
    # It clears their faults only by repeating their inputs.
    other = tmp_path / "other.txt"
    trials.run(card, *NORM, "--no-timing", "--seed=2", output=other)
    for prefix_of_path, served in [("", None), ("only:", "device/rms_norm")]:
        env = {"IXBRIDGE_PROFILE": f"{prefix_of_path}{other}"}
        assert trials.call_rms_norm(library, "cuda", env=env).candidate == served
    # One that needs a new trial does not hide the faults of those below it.
    other_sdk = {"IXBRIDGE_PROFILE": sound, "LD_PRELOAD": tmp_path / "libcudart.so.10.2"}
    other_sdk["LD_PRELOAD"].write_bytes((card.sdk / "lib64/libcudart.so").read_bytes() + b"\0")
    assert trials.call_rms_norm(library, "cuda", env=other_sdk).candidate is None
    missing = trials.call_rms_norm(library, "cuda", env={"IXBRIDGE_PROFILE": tmp_path / "no"})
    assert (missing.candidate, len(missing.log)) == (None, 1)
    installed.write_text(installed.read_text()[:-9])
    assert f"{installed} cannot be used" in trials.call_rms_norm(library, "cuda").error
    below = trials.call_rms_norm(library, "cuda", env={"IXBRIDGE_PROFILE": other})
    assert "the trial found it wrong" in below.error
    installed.unlink()
    installed.symlink_to("gone")
    assert "link whose target is not there" in host.run(*command, check=False).stderr
    assert f"{installed} cannot be used" in trials.call_rms_norm(library, "cuda").error

    for name in ("man/man1/ixbridge-trial.1", "bash-completion/completions/ixbridge-trial"):
        assert (prefix / "share" / name).is_file()
    assert (library.parent / "ixbridge/trial-worker.so").is_file()

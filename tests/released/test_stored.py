"""What users stored with the release opens whole: manifests, profiles and build records."""

import json
import re

import pytest
from support import bridges, host, standins

MANIFEST = "share/ixbridge/ixbridge.exports"
SERVED = """
import ixbridge, torch
rows = torch.ones(2, 64, dtype=torch.float16)
ixbridge.rms_norm(torch.empty_like(rows), rows, rows[0])
print(ixbridge.last_candidate())
"""


def test_todays_checker_reads_the_released_manifests(old, new, standin):
    checks = [
        (old.library, old.prefix / MANIFEST),
        (old.library, old.build / "generated/ixbridge.map"),
        (new.site / "ix_moe_bridge.so", old.prefix / "share/ixbridge/legacy-bridge.exports"),
    ]
    for file, manifest in checks:
        host.run(new.checker, "verify", "--python", standin.python, "--manifest", manifest, file)


def test_the_released_manifest_objects_only_to_what_was_added(old, new, standin):
    """It ends in `!*`, which forbids any other export."""
    options = ["--json", "--python", standin.python, "-m", old.prefix / MANIFEST]
    done = host.run(new.checker, "verify", *options, new.library, check=False)
    findings = json.loads(done.stdout)["findings"]
    before, now = (
        set(re.findall(r"^ixb_\w+", (release.prefix / MANIFEST).read_text(), re.M))
        for release in (old, new)
    )
    assert {(each["code"], each["subject"]) for each in findings} == {
        ("unexpected-export", name) for name in now - before
    }


@pytest.fixture(scope="module")
def profile(old, tmp_path_factory):
    """One in which the released trial found the vendor's norm wrong."""
    path = tmp_path_factory.mktemp("profile") / "trial-profile.txt"
    trial = [old.prefix / "bin/ixbridge-trial", "--op", "rms_norm", "--no-timing", "-o", path]
    faulty = standins.behaviour(rms_norm="swapped_tensors")
    assert host.run(*trial, env=faulty, check=False).returncode == 1
    return path


def test_a_released_profile_holds_at_run_time(new, standin, profile):
    def served(setting):
        env = {"PYTHONPATH": new.site, "IXBRIDGE_PROFILE": setting}
        return host.run(standin.python, "-c", SERVED, env=env).stdout

    assert served("none").startswith("ixformer/")
    assert not served(profile).startswith("ixformer/")


def test_a_released_profile_holds_at_configure_time(standin, profile, tmp_path):
    settings = [*standin.cmake_args, f"-DIXBRIDGE_PROFILE={profile}"]
    providers = bridges.configure(tmp_path, *settings, env=standin.env).providers
    assert providers["silu_and_mul"] == "ixformer"
    assert providers["rms_norm"] != "ixformer"


def test_a_released_build_record_is_read(old, standin, tmp_path):
    settings = [*standin.cmake_args, f"-DIXBRIDGE_PREBUILT={old.prefix}"]
    notes = bridges.configure(tmp_path, *settings, env=standin.env).report["prebuilt"]["notes"]
    assert "is not reused: it was made" in notes[0]

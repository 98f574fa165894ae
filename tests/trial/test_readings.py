"""The two integers of the 3.2.3 API whose meaning nobody knows."""

import pytest
from support import bridges, projects

from trial import trials

SEVEN = {
    "silu_and_mul": "cpu/fp16",
    "rms_norm": "cpu/fp16",
    "fused_add_rms_norm": "cpu/fp16",
    "rotary_embedding": "cpu/fp16",
    "reshape_and_cache": "cpu/fp16/std",
    "paged_attention": "cpu/fp16/std",
    "linear": "cpu/fp16",
}
# The stand-in is slower than the host's own loops, so only its values are tried.
VENDOR = ["--provider=ixformer", "--no-timing"]


def right_readings(trial, op):
    verdicts = trial.verdicts(op, SEVEN[op])
    return [name.split(":")[1] for name, verdict in verdicts.items() if verdict == "right"]


@pytest.mark.parametrize(
    ("rotary", "attention"),
    [("cache_width", "query_stride"), ("cache_rows", "kv_heads"), ("neox_flag", "kv_heads")],
)
def test_the_right_reading_is_found_and_all_seven_serve(corex3, tmp_path, rotary, attention):
    profile = tmp_path / "profile.txt"
    waiting = ["rotary_embedding", "reshape_and_cache", "paged_attention"]
    assert "ixformer" not in {corex3.build.providers[op] for op in waiting}
    only = f"--op={','.join(waiting)}"
    trial = corex3.trial(*VENDOR, only, output=profile, readings=[rotary, attention])
    assert trial.status == 0  # The readings that are wrong serve no call.
    assert right_readings(trial, "rotary_embedding") == [rotary]
    assert right_readings(trial, "paged_attention") == [attention]

    routes = corex3.routes(profile, SEVEN)
    assert all(route[0].startswith("ixformer/") for route in routes.values())
    assert [x for x in routes["rotary_embedding"] if ":" in x] == [f"ixformer/ext_rotary:{rotary}"]
    assert routes["paged_attention"][0] == f"ixformer/ext_attention:{attention}"

    ops = corex3.configure(profile).report["ops"]
    assert {ops[op]["provider"] for op in SEVEN} == {"ixformer"}
    assert [op for op in ops if ops[op]["evidence"] == "trial"] == waiting
    assert ops["rotary_embedding"]["reading"] == rotary
    assert ops["rotary_embedding"]["found_wrong"] == []


def test_one_token_is_enough_to_tell_the_readings_apart(corex3):
    arguments = [*VENDOR, "--op=paged_attention", "--type=fp16", "--shape=tokens=1,kv_heads=1"]
    trial = trials.run(corex3.build, *arguments, env=corex3.standin.env)
    assert right_readings(trial, "paged_attention") == ["query_stride"]


def test_what_was_not_run_stays_unproven(corex3, tmp_path):
    profile = tmp_path / "profile.txt"
    corex3.trial(*VENDOR, "--op=reshape_and_cache", output=profile)
    corex3.trial("--provider=host", "--op=rotary_embedding", "--no-timing", output=profile)
    routes = corex3.routes(profile, SEVEN)
    for op in ("rotary_embedding", "reshape_and_cache", "paged_attention"):
        assert routes[op][0] == f"device/{op}"


def test_a_forced_reading_that_was_wrong_is_an_error(corex3, tmp_path):
    profile = tmp_path / "profile.txt"
    corex3.trial(*VENDOR, "--op=rotary_embedding", output=profile, readings=["cache_rows"])
    force = "-DIXBRIDGE_PROVIDER_ROTARY_EMBEDDING=ixformer"
    entry = corex3.configure(profile, force).report["ops"]["rotary_embedding"]
    assert entry["reading"] == "cache_rows"
    done = corex3.configure(
        profile, f"{force}:neox_flag", runner=bridges.run_configure, check=False
    )
    assert "ixformer/ext_rotary:neox_flag is wrong" in projects.said(done)
    assert done.returncode != 0


def test_workers_can_run_inside_the_interpreter(corex3, tmp_path):
    marker = tmp_path / "used"
    python = tmp_path / "a python"
    python.write_text(f'#!/bin/sh\necho >>"{marker}"\nexec "{corex3.standin.python}" "$@"\n')
    python.chmod(0o755)
    chosen = ["--op=rms_norm,silu_and_mul", "--python", python]
    trial = corex3.trial(*VENDOR, *chosen, silu_and_mul="crash")
    assert trial.verdicts("rms_norm") == {"ixformer/ext_rms_norm": "right"}
    assert trial.candidate("silu_and_mul", "ixformer/ext_silu_and_mul")["cause"] == "crash"
    assert len(marker.read_text()) == 4  # To describe, for the clocks, and one for each candidate.

"""An emulated card that refuses all, runs a kernel on another stream, or lacks a function."""

import pytest
from support import host

from trial import trials


def test_refusing_every_input_is_wrong(card):
    env = {"IXBRIDGE_TEST_CARD_ARCH": "ivcore20"}
    trial = trials.run(card, *trials.QUICK, "--op=rms_norm", "--provider=device", env=env)
    result = trial.candidate("rms_norm", "device/rms_norm")
    assert (trial.status, result["cause"], result["refuses"]) == (1, "error", [])


@pytest.mark.parametrize("stream", ["default", "own"])
def test_a_kernel_on_another_stream_of_the_card_is_wrong(card, stream):
    env = {"IXBRIDGE_TEST_STRAY_STREAM": stream}
    trial = trials.run(card, *trials.QUICK, "--op=rms_norm", "--provider=device", env=env)
    assert trial.report["non_blocking_stream"]
    assert (trial.status, trial.candidate("rms_norm", "device/rms_norm")["cause"]) == (1, "stream")


def without_functions(folder, *names):
    """The environment for an emulated runtime that does not export them."""
    script, library = folder / "exports.map", folder / "libcudart.so.10.2"
    script.write_text(f"CUDART {{ global: *; local: {'; '.join(names)}; }};")
    emulation = host.SOURCE / "tests/emulation"
    sources = [emulation / f"{x}.c" for x in ("card", "event", "fibre", "grid", "memory", "stream")]
    link = [f"-Wl,--version-script={script},-soname,{library.name}", "-o", library]
    host.run("cc", "-shared", "-fPIC", "-pthread", f"-I{emulation}/include", *sources, *link)
    return {"LD_PRELOAD": library}


def test_a_runtime_without_the_optional_functions_still_serves(card, tmp_path):
    env = without_functions(tmp_path, "cudaStreamCreateWithFlags", "cudaEventElapsedTime")
    trial = trials.run(card, *trials.QUICK, "--op=rms_norm", "--provider=device", env=env)
    assert not trial.report["non_blocking_stream"]
    assert trial.report["card_clock"] != "device-events"
    assert trial.candidate("rms_norm", "device/rms_norm")["times"]


def test_a_missing_runtime_function_is_named(card, tmp_path):
    env = without_functions(tmp_path, "cudaDeviceSynchronize")
    trial = trials.run(card, *trials.QUICK, "--op=rms_norm", "--provider=device", env=env)
    result = trial.candidate("rms_norm", "device/rms_norm")
    assert result["verdict"] == "not-run"
    assert "has no cudaDeviceSynchronize" in result["detail"]

"""tools/card_report.py, on a stand-in SDK and on hosts where its steps fail."""

import json
import os
import signal
import subprocess
import tarfile
import time

import pytest
from support import bridges, host, standins
from support.manual import blocks
from support.projects import script, write

PROGRAM = host.SOURCE / "tools/card_report.py"
ARCHIVE = "ixbridge-card-report.tar.gz"


def unpacked(folder):
    with tarfile.open(folder / ARCHIVE) as tar:
        top = (each for each in tar if each.isfile() and each.name.count("/") == 1)
        files = {each.name.split("/")[1]: tar.extractfile(each) for each in top}
        texts = {name: file.read().decode() for name, file in files.items()}
    steps = {line[:32].strip(): line[32:] for line in texts["summary.txt"].splitlines()}
    return texts, steps


@pytest.mark.long
def test_it_goes_on_past_a_crash_with_no_pytest_and_no_libelf(tmp_path):
    standin = standins.corex3()
    [command] = blocks("docs/card-report.md", "sh")
    assert command.split() == ["python3", str(PROGRAM.relative_to(host.SOURCE))]
    write(tmp_path / "blocked/pytest.py", "raise ImportError('this host has no pytest')")
    (tmp_path / "scratch").mkdir()
    env = {
        **standin.env,
        **standins.behaviour(rms_norm="crash"),
        "PYTHONPATH": f"{tmp_path}/blocked:{standin.env['PYTHONPATH']}",
        "PKG_CONFIG_LIBDIR": tmp_path / "blocked",
        "TMPDIR": tmp_path / "scratch",
    }
    ready = [
        f"--checker={host.BRIDGECHECK}",
        f"-DIXBRIDGE_PREBUILT={bridges.built(standin).folder}",
    ]
    arguments = [PROGRAM, *ready, *standin.cmake_args, "--op=silu_and_mul,rms_norm"]
    done = host.run(standin.python, *arguments, cwd=tmp_path, env=env, check=False)
    assert done.returncode == 1, done.stderr
    texts, steps = unpacked(tmp_path)
    outcomes = {step: outcome.split()[0].rstrip(";") for step, outcome in steps.items()}
    expected = {"doctor": "passed", "snapshot": "passed", "build": "passed", "module": "passed"}
    expected.update(trial="failed", values="failed")
    assert {step: outcomes[step] for step in expected} == expected, texts
    assert "benchmark" in outcomes
    for name in ("doctor", "trial", "bridge-report"):
        assert "rms_norm" in json.loads(texts[f"{name}.json"])["ops"]
    assert "test_values[rms_norm-ixformer/ext_rms_norm] FAILED" in texts["values.log"]
    assert "test_values[rms_norm-device/rms_norm] PASSED" in texts["values.log"]
    assert not list((tmp_path / "scratch").iterdir())
    host.run("tar", "-xf", ARCHIVE, cwd=tmp_path)
    skeleton = f"{tmp_path}/ixbridge-card-report/snapshot{standin.library}"
    host.run(host.BRIDGECHECK, "diff", standin.library, skeleton)


def with_cmake(folder, body):
    script(folder / "bin/cmake", body)
    return {**os.environ, "PATH": f"{folder}/bin:{os.environ['PATH']}"}


def test_a_build_that_fails_is_tried_with_less(tmp_path):
    env = with_cmake(tmp_path, "echo broken; exit 1\n")
    arguments = [PROGRAM, f"--checker={host.BRIDGECHECK}", "--no-snapshot"]
    assert host.run(host.OLD_PYTHON, *arguments, cwd=tmp_path, env=env, check=False).returncode == 1
    texts, steps = unpacked(tmp_path)
    assert "-DIXBRIDGE_DEVICE=OFF" in texts["build-without-kernels-configure.log"]
    assert "broken" in texts["build-without-torch-configure.log"]
    assert steps["trial, values, benchmark"] == "not run: no bridge was built"
    assert json.loads(texts["doctor.json"])["schema"] == 1 and "snapshot" not in steps


@pytest.mark.parametrize("end", ["time", "signal"])
def test_a_step_that_hangs_is_ended_and_the_archive_is_left(end, tmp_path):
    mark = tmp_path / "pid"
    env = with_cmake(
        tmp_path, f'echo $$ > "{mark}.new"; mv "{mark}.new" "{mark}"; exec sleep 300\n'
    )
    limit = ["--minutes=0.2"] if end == "time" else []
    process = subprocess.Popen([host.OLD_PYTHON, PROGRAM, *limit], cwd=tmp_path, env=env)
    while not mark.exists() and process.poll() is None:
        time.sleep(0.05)
    if end == "signal":
        process.send_signal(signal.SIGTERM)
    assert process.wait() == 1
    assert {"time": "stopped after", "signal": "interrupted"}[end] in unpacked(tmp_path)[0][
        "summary.txt"
    ]
    with pytest.raises(ProcessLookupError):
        os.kill(int(mark.read_text()), 0)

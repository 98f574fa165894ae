"""The command line, the text report and `clocks`."""

import json
import re
import shlex
import signal
import subprocess

import pytest
from device import toolkits
from support import bridges, host, sdk_files

from trial import trials

TOOL = host.SOURCE / "tools/trial"


def test_a_default_trial_covers_every_operator_type_and_layout(card, tmp_path):
    done = trials.run_text(card, "--json", "--no-timing", "--provider=host", cwd=tmp_path)
    report = json.loads(done.stdout)
    assert (done.returncode, report["profile"]) == (0, str(tmp_path / "trial-profile.txt"))
    assert (len(report["ops"]), len(report["shapes"])) == (17, 4)
    assert len(report["ops"]["paged_attention"]) == 6
    for cases in report["ops"].values():
        for case in cases.values():
            (result,) = case["candidates"].values()
            assert result["verdict"] == "right"
            assert int(result["detail"].removesuffix(" inputs")) > 3 * 8  # The edges add some.


def test_the_same_provider_twice_is_a_tie(card, tmp_path):
    profile = tmp_path / "profile.txt"
    twice = ["--op=rms_norm", "--type=fp16", "--provider=host,host"]
    trial = trials.run(card, *twice, output=profile)
    standings = {name: x["standing"] for name, x in trial.case("rms_norm")["candidates"].items()}
    assert standings == {"host/rms_norm": "tie", "host/rms_norm (2)": "tie"}
    assert "order rms_norm cpu/fp16 decode host/rms_norm\n" in profile.read_text()


def test_the_text_has_verdicts_bars_a_timeline_and_progress(card):
    chosen = ["--op=rms_norm,fused_moe_forward", "--no-profile"]
    done = trials.run_text(card, *trials.QUICK, *chosen, check=True)
    assert re.search(r"^clock +\S+ for host memory, device-events for", done.stdout, re.MULTILINE)
    assert re.search(r"host/rms_norm +right\n", done.stdout)
    assert re.search(r"host/rms_norm +\S+ \w+ +\S+ \w+ to \S+ \w+ +\S+ GB/s #{16}", done.stdout)
    assert "plain copy" in done.stdout
    assert done.stdout.count("up to the end of") == 7
    assert "\033" not in done.stdout + done.stderr
    assert done.stderr.splitlines()[0] == "[1/5] checking device/rms_norm"


def test_shapes_that_do_not_fit_in_memory_are_not_run(card):
    huge = "--shape=experts=4096,hidden=131072,intermediate=131072"
    trial = trials.run(card, huge, "--op=group_gemm", "--type=fp16")
    result = trial.candidate("group_gemm", "host/group_gemm")
    assert (trial.status, result["verdict"]) == (1, "not-run")
    assert "too little memory" in result["detail"]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_trial_leaves_no_file(card, tmp_path, ending):
    slow = ["--op=fused_moe_forward", "--shape=tokens=128,hidden=2048,intermediate=512"]
    command = [card.folder / "bin/ixbridge-trial", *slow]
    options = {"cwd": tmp_path, "env": {"TMPDIR": str(tmp_path)}, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, **options) as trial:
        assert b"checking composed" in trial.stderr.readline()
        trial.send_signal(ending)
    assert (trial.returncode, list(tmp_path.iterdir())) == (-ending, [])


def test_a_multi_config_build_finds_its_own_bridge_and_worker(tmp_path):
    host.need_program("ninja")
    build = bridges.configure(tmp_path, "-GNinja Multi-Config", *bridges.BARE)
    targets = ["ixbridge", "ixbridge-trial", "ixbridge_trial_worker"]
    bridges.build(build.folder, "--config", "Debug", "--target", *targets)
    chosen = [*trials.QUICK, "--op=rms_norm", "--no-profile", "--python", host.OLD_PYTHON]
    report = json.loads(host.run(tmp_path / "bin/Debug/ixbridge-trial", *chosen, "--json").stdout)
    assert report["library"].startswith(str(tmp_path / "lib/Debug"))


def test_a_provider_that_is_added_keeps_serving_after_a_trial(tmp_path):
    bridge = toolkits.source_with_only(tmp_path / "source", "rms_norm") / "bridge"
    table = (bridge / "candidates.txt").read_text()
    table = table.replace("provider host", "provider extra cpu\nprovider host")
    table = table.replace("  host/rms_norm.c", "  extra/rms_norm.c\n  host/rms_norm.c")
    (bridge / "candidates.txt").write_text(table)
    kernel = (bridge / "host/rms_norm.c").read_text().replace("host_rms_norm", "extra_rms_norm")
    sdk_files.write(bridge / "extra/rms_norm.c", kernel)
    build = bridges.configure(tmp_path / "build", *bridges.QUICK_BARE, source=bridge.parent)
    bridges.build(build.folder, "--target", "ixbridge", "ixbridge-trial")

    profile = tmp_path / "profile.txt"
    trial = trials.run(build, *trials.QUICK, "--op=rms_norm", "--no-timing", output=profile)
    assert trial.verdicts("rms_norm") == {"extra/rms_norm": "right", "host/rms_norm": "right"}
    call = trials.call_rms_norm(build.library, env={"IXBRIDGE_PROFILE": profile})
    assert (call.candidate, call.log) == ("extra/rms_norm", [])


def test_clocks_measures_each_clock_or_names_it_as_absent(card):
    report = json.loads(trials.run_text(card, "clocks", "--json", check=True).stdout)
    clocks = report["clocks"]
    assert list(clocks) == ["monotonic", "cpu-counter", "perf-cycles", "device-events"]
    assert clocks[report["host_clock"]]["present"]
    assert clocks["device-events"]["present"]
    for clock in clocks.values():
        if not clock["present"]:
            assert clock["reason"]
            continue
        assert len(clock["samples"]) == 48
        assert min(clock["step"], clock["cost"]) > 0
        assert clock["agreement"] == pytest.approx(1, rel=0.5)  # A wrong unit would show.


@pytest.mark.parametrize(
    ("arguments", "env", "words"),
    [
        ([], {"IXBRIDGE_TEST_CARD": "absent"}, "no CUDA-capable device"),
        (["--library=/dev/null"], {}, "the bridge does not load"),
    ],
)
def test_clocks_prints_histograms_without_a_card(card, arguments, env, words):
    text = trials.run_text(card, "clocks", *arguments, env=env, check=True).stdout
    assert f"device-events: not there: {words}" in text
    assert text.split("monotonic: step")[1].split("\n\n")[0].count("#") == 48
    assert re.search(r"The trial uses \S+ for host memory\.", text)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--frobnicate", "no option like '--frobnicate'"),
        ("--op", "--op needs a value"),
        ("rms_norm", "use --op"),
        ("--op 'rms\033norm'", "'rms\\x1bnorm' is no operator. Choose among: silu_and_mul"),
        ("--provider aten", "Its providers: host device composed"),
        ("--provider host,", "no provider or candidate named ''"),
        ("--provider device --op linear", "nothing to try"),
        ("--type fp8", "no type"),
        ("--shape width=3", "one of these names: tokens"),
        ("--shape tokens=0", "tokens must be a whole number from 1"),
        ("--shape tokens=4k", "tokens must be a whole number"),
        ("--shape heads=3", "multiple of kv_heads"),
        ("--shape topk=9", "topk must not exceed experts"),
        ("--shape tokens=1 " * 9, "at most 8 times"),
        ("--model nothing.json", "No such file"),
        ("--tensor-parallel 2", "none is given"),
        ("--timeout nan", "from 0.01 to 86400"),
        ("--seed -1", "a whole number"),
        ("--install --no-profile", "only one of"),
        ("--output no/such/folder", "cannot be written to"),
        ("--output .", "not a regular file"),
        ("--library nothing.so", "no such file"),
        ("--library /dev/null", "does not load"),
        ("--python no-such-python", "could not be started"),
    ],
)
def test_a_wrong_command_exits_2_and_says_why(card, tmp_path, arguments, words):
    done = trials.run_text(card, *shlex.split(arguments), cwd=tmp_path)
    assert (done.returncode, done.stdout, list(tmp_path.iterdir())) == (2, "", [])
    assert words in done.stderr


@pytest.mark.parametrize("arguments", [['--op=rms"norm'], ["--library=/dev/null"]])
def test_a_wrong_command_answers_in_json_when_asked(card, tmp_path, arguments):
    done = trials.run_text(card, *arguments, "--json", cwd=tmp_path)
    message = done.stderr.removeprefix("ixbridge-trial: ").rstrip()
    assert done.returncode == 2
    assert json.loads(done.stdout) == {"schema": 1, "ok": False, "error": message}


def test_help_manual_completion_and_docs_name_every_option(card):
    options = set(re.findall(r'\{"([a-z-]+)", \w+_argument', (TOOL / "options.c").read_text()))
    assert "output" in options
    script = 'source "$0"; COMP_WORDS=(x --); COMP_CWORD=1; _ixbridge_trial; echo "${COMPREPLY[@]}"'
    texts = [
        trials.run_text(card, "--help", check=True).stdout,
        (TOOL / "ixbridge-trial.1").read_text().replace("\\-", "-"),
        host.run("bash", "-c", script, TOOL / "ixbridge-trial.bash").stdout,
        (host.SOURCE / "docs/trial.md").read_text(),
    ]
    for text in texts:
        assert options <= set(re.findall(r"--([a-z-]+)", text))

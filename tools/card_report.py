#!/usr/bin/env python3
"""Builds ixbridge, tries it on this machine's card, and leaves one archive to send back.

Run it with the Python that has the card's torch. It needs no network, and goes on past failures.
Arguments that start with -D go to CMake.
"""

from __future__ import annotations

import argparse
import contextlib
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1]
SKIPPED = 77
# A build that fails is tried again with less, so that the later steps have something to run.
BUILDS: dict[str, list[str]] = {
    "build": [],
    "build-without-kernels": ["-DIXBRIDGE_DEVICE=OFF"],
    "build-without-torch": [
        f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("BridgeTorch", "Ixformer")
    ],
}
MODULE_CHECK = """
import ix_moe_bridge, ixbridge, torch
device = "cuda" if torch.cuda.is_available() else "cpu"
rows = torch.randn(4, 256, device=device).half()
gate, up = rows.float().chunk(2, -1)
expected = (gate * gate.sigmoid() * up).half()
torch.testing.assert_close(ix_moe_bridge.silu_and_mul(rows), expected, atol=4e-3, rtol=4e-3)
print(device, ixbridge.last_candidate(), ixbridge.providers())
"""


class Report:
    """The folder that becomes the archive, and what became of each step."""

    def __init__(self, folder: Path, seconds: float) -> None:
        self.folder, self.seconds = folder, seconds
        self.start = time.monotonic()
        self.lines: list[str] = []
        self.all_passed = True
        folder.mkdir()

    def note(self, step: str, outcome: str) -> bool:
        self.lines.append(f"{step:32}{outcome}")
        print(self.lines[-1], flush=True)
        passed = outcome.startswith("passed")
        self.all_passed &= passed
        return passed

    def run(
        self,
        step: str,
        command: list[str | Path],
        until: float,
        *,
        answer: str | None = None,
        env: dict[str, str] | None = None,
    ) -> bool:
        """Stops the step when the share `until` of the time is used, so later ones get theirs.

        Its output goes to <step>.log, or with `answer`, its standard output to that file.
        """
        begun = time.monotonic()
        limit = self.start + until * self.seconds - begun
        if limit <= 0:
            return self.note(step, "not run: no time was left. Give more with --minutes")
        words = list(map(str, command))
        with contextlib.ExitStack() as files:
            log = files.enter_context(open(self.folder / f"{step}.log", "w", encoding="utf-8"))
            print("$", shlex.join(words), file=log, flush=True)
            output = (
                files.enter_context(open(self.folder / answer, "w", encoding="utf-8"))
                if answer
                else log
            )
            try:
                process = subprocess.Popen(
                    words,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=log,
                    cwd=self.folder,
                    env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1", **(env or {})},
                    start_new_session=True,
                )
            except OSError as error:
                return self.note(step, f"not run: {words[0]}: {error.strerror}")
        try:
            status = process.wait(limit)
        except subprocess.TimeoutExpired:
            return self.note(step, f"stopped after {limit:.0f} s. Give more with --minutes")
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        outcome = {0: "passed", SKIPPED: f"skipped; see {step}.log"}.get(status)
        outcome = outcome or f"failed with status {status}; see {answer or step + '.log'}"
        return self.note(step, f"{outcome} ({time.monotonic() - begun:.0f} s)")

    def pack(self, archive: Path) -> None:
        (self.folder / "summary.txt").write_text("\n".join(self.lines) + "\n", encoding="utf-8")
        partial = archive.with_name(archive.name + ".part")
        with tarfile.open(partial, "w:gz", compresslevel=3) as tar:
            tar.add(self.folder, arcname=self.folder.name)
        partial.replace(archive)


def has_card(vendor: str) -> bool:
    return any(Path("/dev").glob(f"{vendor}[0-9]*"))


def nvidia_settings() -> list[str]:
    if has_card("iluvatar") or not has_card("nvidia"):
        return []
    toolkit = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda")) / "bin"
    nvcc = shutil.which("nvcc") or shutil.which("nvcc", path=toolkit) or "nvcc"
    return [f"-DIXBRIDGE_DEVICE_COMPILER={nvcc}"]


def configure_and_build(
    report: Report, step: str, folder: Path, settings: list[str], until: float
) -> None:
    jobs = str(len(os.sched_getaffinity(0)))
    fixed = ["-G", "Unix Makefiles", "-DIXBRIDGE_TESTS=OFF"]
    configure: list[str | Path] = ["cmake", "-S", SOURCE, "-B", folder, *fixed, *settings]
    if report.run(f"{step}-configure", configure, until):
        # With -k, a Python module that fails leaves the library and the trial.
        report.run(step, ["cmake", "--build", folder, "--parallel", jobs, "--", "-k"], until)


def build_checker(report: Report, work: Path) -> Path | None:
    configure_and_build(report, "checker", work / "checker", ["-DIXBRIDGE_BRIDGE=OFF"], 0.2)
    checker = work / "checker/bin/bridgecheck"
    if checker.exists():
        return checker
    report.note("all else", "not run: it needs a checker. Without libelf, give one with --checker")
    return None


def build_bridge(report: Report, work: Path, settings: list[str]) -> Path | None:
    for step, less in BUILDS.items():
        folder = work / step
        configure_and_build(report, step, folder, [*settings, *less], 0.55)
        with contextlib.suppress(FileNotFoundError):
            shutil.copy(folder / "bridge-report.json", report.folder)
        if (folder / "lib/libixbridge.so").exists():
            return folder
    report.note("trial, values, benchmark", "not run: no bridge was built")
    return None


def try_bridge(report: Report, build: Path, options: argparse.Namespace) -> None:
    library = build / "lib/libixbridge.so"
    operators: list[str] = options.op.split(",") if options.op else []
    trial: list[str | Path] = [build / "bin/ixbridge-trial", "--json"]
    trial += ["--op", options.op] if options.op else []
    report.run("trial", trial, 0.75, answer="trial.json")

    def first_on_path(folder: Path) -> dict[str, str]:
        others = os.environ.get("PYTHONPATH")
        return {"PYTHONPATH": f"{folder}{os.pathsep}{others}" if others else str(folder)}

    module = first_on_path(build / "python")
    report.run("module", [sys.executable, "-c", MODULE_CHECK], 0.8, env=module)
    values = {**first_on_path(SOURCE / "tests"), "IXBRIDGE_TEST_LIBRARY": str(library)}
    if has_card("iluvatar") or has_card("nvidia"):
        values["IXBRIDGE_TEST_DEVICE"] = "cuda"
    report.run("values", [sys.executable, "-m", "values", *operators], 0.88, env=values)
    benchmark = SOURCE / "tests/benchmarks/device.py"
    report.run("benchmark", [sys.executable, benchmark, library, *operators], 0.97)


def run_steps(report: Report, work: Path, options: argparse.Namespace, settings: list[str]) -> None:
    if not has_card("iluvatar") and not has_card("nvidia"):
        report.note("card", "none is in /dev, so nothing below shows what a card does")
    checker = options.checker or build_checker(report, work)
    if not checker:
        return
    host = ["--python", sys.executable]
    for setting in settings:
        if setting.startswith("-DCoreX_ROOT="):
            host += ["--corex", setting.partition("=")[2]]
    report.run("doctor", [checker, "doctor", "--all", "--json", *host], 0.3, answer="doctor.json")
    if not options.no_snapshot:
        report.run("snapshot", [checker, "snapshot", "-o", "snapshot", *host], 0.35)
    fixed = [f"-DIXBRIDGE_BRIDGECHECK={checker}", f"-DPython3_EXECUTABLE={sys.executable}"]
    build = build_bridge(report, work, [*fixed, *nvidia_settings(), *settings])
    if build:
        try_bridge(report, build, options)


def parse_arguments() -> tuple[argparse.Namespace, list[str]]:
    def absolute(name: str) -> Path:
        return Path(name).absolute()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "-o", "--output", type=absolute, default="ixbridge-card-report.tar.gz", help="the archive"
    )
    parser.add_argument("--checker", type=absolute, help="a ready bridgecheck; spares libelf")
    parser.add_argument("--minutes", type=float, default=10, help="the time for all (default 10)")
    parser.add_argument("--op", help="only these operators; commas separate names")
    parser.add_argument("--no-snapshot", action="store_true", help="leave out the symbol tables")
    parser.add_argument("-D", action="append", default=[], metavar="NAME=VALUE", dest="settings")
    options = parser.parse_args()
    if not 0 < options.minutes <= 24 * 60:
        parser.error("--minutes must be above 0, and at most a day")
    if options.checker and not shutil.which(options.checker):
        parser.error(f"--checker {options.checker} is not a program")
    if options.output.is_dir() or not os.access(options.output.parent, os.W_OK):
        parser.error(f"{options.output} cannot be written. Name another file with --output")
    return options, [f"-D{setting}" for setting in options.settings]


def main() -> int:
    options, settings = parse_arguments()
    # A queue's time limit or a lost terminal ends the run as Ctrl-C does.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="ixbridge-card-report.") as work:
        report = Report(Path(work, "ixbridge-card-report"), 60 * options.minutes)
        try:
            run_steps(report, Path(work), options, settings)
        except KeyboardInterrupt:
            report.note("all else", "not run: interrupted")
        finally:
            report.pack(options.output)
    print(f"Please send this file, whatever the steps' outcome: {options.output}")
    return 0 if report.all_passed else 1


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/python3 -B
"""Times bridgecheck beside ldd -r, nm and scanelf with hyperfine, and checks how it scales.

Exits 1 if a target is missed. Needs Debian's python3-torch, hyperfine and pax-utils.
"""

import argparse
import json
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support import elf_writer

PATTERNS = ("moe", "topk", "softmax", "expert", "gemm", "silu", "rms_norm", "rotary")
HEAP_LIMIT = 64 << 20
SNAPSHOT_BYTES, SNAPSHOT_MS = 50e6, 3000
TURNS = 5


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def medians(scratch, runs, *commands, options=()):
    """Each command's median time in ms. They take turns, so that noise falls on all alike."""
    times = [[] for _ in commands]
    report = scratch / "times.json"
    lines = [shlex.join(map(str, command)) for command in commands]
    for _ in range(TURNS):
        output(
            "hyperfine", "-N", "-i", "-w1", f"-r{runs}", *options, "--export-json", report, *lines
        )
        for mine, result in zip(times, json.loads(report.read_text())["results"]):
            mine += result["times"]
    return [1000 * statistics.median(mine) for mine in times]


def peak_bytes(command):
    """Peak resident memory, mapped files included."""
    done = subprocess.run(["/usr/bin/time", "-f%M", *command], capture_output=True, text=True)
    return 1024 * int(done.stderr.split()[-1])


def least_heap(command):
    """The smallest data limit, to a MiB, under which the command passes."""
    low, high = 0, 256
    while high - low > 1:
        middle = (low + high) // 2
        done = subprocess.run(["prlimit", f"--data={middle << 20}", *command], capture_output=True)
        low, high = (low, middle) if done.returncode == 0 else (middle, high)
    return high << 20


def compare(scratch, work, ours, peer, target, runs):
    mine, theirs = medians(scratch, runs, ours, peer)
    met = theirs >= target * mine
    verdict = f"target {target}x {'met' if met else 'MISSED'}"
    print(f"{work:34}{mine:8.2f} ms  peer {theirs:8.2f} ms  {theirs / mine:5.1f}x  {verdict}")
    return met


def time_verify(tool, scratch, torch):
    extension = next(torch.glob("_C.*.so"))
    ours = [tool, "verify", extension]
    (file,) = json.loads(output(*ours, "--json"))["files"]
    heap = least_heap(ours)
    print(
        f"closure: {file['libraries']} libraries, {file['checked']} imports, {heap >> 20} MiB heap"
    )
    return compare(scratch, "verify", ours, ["ldd", "-r", extension], 10, 2) and heap < HEAP_LIMIT


def instructions(scratch, command):
    """A count that other work on the machine does not change."""
    counts = scratch / "callgrind.out"
    counting = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={counts}"]
    subprocess.run([*counting, *command], capture_output=True)
    return int(re.search(r"^summary: (\d+)", counts.read_text(), re.M)[1])


def count_against_release(tool, released, scratch, torch):
    met = True
    for work, path in ("one file", next(torch.glob("_C.*.so"))), ("a folder", torch):
        mine, theirs = (instructions(scratch, [each, "verify", path]) for each in (tool, released))
        met &= mine <= theirs
        print(f"verify, {work}: {mine / theirs:.3f} times the instructions of {released}")
    return met


def time_symbols(tool, scratch, library):
    options = [word for pattern in PATTERNS for word in ("-e", pattern)]
    ours = [tool, "symbols", *options, library]
    peer = f"nm -DC --defined-only {shlex.quote(str(library))} | grep -i {' '.join(options)}"
    (file,) = json.loads(output(*ours, "--json"))["files"]
    if len(file["symbols"]) != len(output("sh", "-c", peer).splitlines()):
        sys.exit("symbols and nm give different answers")
    return compare(scratch, "symbols, 8 patterns", ours, ["sh", "-c", peer], 10, 4)


def time_probe(tool, scratch, library):
    """scanelf stops at its first match, so the names come from the middle of the table."""
    table = output("nm", "-D", "-p", "--defined-only", "-j", library).split()
    later = table[len(table) // 2 :]
    cases = (
        ("probe, C name", next(name for name in later if not name.startswith("_")), 3),
        ("probe, mangled name", next(name for name in later if name.startswith("_Z")), 3),
        ("probe, absent (with near miss)", "cuinferCustomGemm", 1),
    )
    results = [
        compare(
            scratch,
            work,
            [tool, "probe", "-s", name, library],
            ["scanelf", "-s", name, library],
            target,
            20,
        )
        for work, name, target in cases
    ]
    return all(results)


def time_snapshot(tool, scratch, torch):
    """The peer copies the same libraries whole."""
    extension, folder = next(torch.glob("_C.*.so")), scratch / "snapshot"
    ours = [tool, "snapshot", "-o", folder, "--python", sys.executable, extension]
    totals = json.loads(output(*ours, "--json"))
    needs = json.loads(output(tool, "deps", "--json", extension))["libraries"]
    peer = ["cp", "--reflink=never", "-t", folder, *(need["path"] for need in needs)]
    empty = shlex.join(["sh", "-c", 'rm -r "$0" && mkdir "$0"', str(folder)])
    mine, theirs = medians(scratch, 1, ours, peer, options=["--prepare", empty])
    met = totals["bytes"] <= SNAPSHOT_BYTES and mine <= SNAPSHOT_MS
    print(
        f"snapshot: {totals['original_bytes'] / 1e6:.0f} MB in {totals['bytes'] / 1e6:.1f} MB, "
        f"{mine:.0f} ms  peer {theirs:.0f} ms  {theirs / mine:.1f}x  {'met' if met else 'MISSED'}"
    )
    return met


def write_graph(folder, libraries, symbols):
    """A root that needs every library, each of which imports all that the next one exports."""
    folder.mkdir()

    def exports(index):
        return [f"lib{index}_function{n}" for n in range(symbols)] if index < libraries else []

    names = [f"lib{index}.so" for index in range(libraries)]
    for index, name in enumerate(names):
        elf_writer.write(folder / name, exports=exports(index), imports=exports(index + 1))
    elf_writer.write(folder / "root.so", imports=exports(0), needed=names, rpath="$ORIGIN")
    return folder / "root.so"


def time_scaling(tool, scratch):
    shapes = {"base": (100, 200), "symbols": (100, 2000), "libraries": (1000, 200)}
    commands = [
        [tool, "verify", write_graph(scratch / name, *shape)] for name, shape in shapes.items()
    ]
    for command in commands:
        output(*command)
    times, peaks = medians(scratch, 2, *commands), [peak_bytes(command) for command in commands]
    met = True
    for name, time, peak in list(zip(shapes, times, peaks))[1:]:
        met &= max(time / times[0], peak / peaks[0]) <= 12
        print(f"10x the {name}: {time / times[0]:.1f}x the time, {peak / peaks[0]:.1f}x the memory")
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bridgecheck", type=Path)
    parser.add_argument(
        "--released", type=Path, help="an earlier bridgecheck to be no slower than; needs valgrind"
    )
    arguments = parser.parse_args()
    tool = arguments.bridgecheck.resolve()
    find = "import importlib.util as u; print(u.find_spec('torch').origin)"
    torch = Path(output(sys.executable, "-c", find).strip()).parent
    library = (torch / "lib/libtorch_cpu.so").resolve()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        results = [
            time_verify(tool, scratch, torch),
            time_symbols(tool, scratch, library),
            time_probe(tool, scratch, library),
            time_snapshot(tool, scratch, torch),
            time_scaling(tool, scratch),
        ]
        if arguments.released:
            results.append(count_against_release(tool, arguments.released, scratch, torch))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

"""symbols, probe, deps and diff; the three output forms; the command line."""

import os
import pty
import subprocess
from urllib.parse import unquote

import pytest
from bridgecheck.lab import NOTHING
from support import elf_writer
from support.host import BRIDGECHECK, run

SILU = "_ZN2ix4siluERN2at6TensorE"


def records(done):
    return [[unquote(field) for field in line.split("\t")] for line in done.stdout.splitlines()]


def sdk(lab):
    library = elf_writer.write(
        lab / "sdk/lib64/libix.so.1.0", exports=[SILU, "ix_Version"], imports=["cuInit"]
    )
    (lab / "sdk/lib64/libix.so").symlink_to(library.name)
    os.link(library, lab / "sdk/lib64/python/same.so")
    (lab / "sdk/lib").symlink_to("lib64")
    (lab / "sdk/lib64/up").symlink_to("..")
    (lab / "sdk/dangling.so").symlink_to("nowhere")
    os.mkfifo(lab / "sdk/fifo.so")
    lab.write("sdk/README", "text")
    lab.write("sdk/libc.so", "GROUP ( libc.so.6 )")
    lab.build("sdk/bin/tool", "int main(void) { return 0; }")
    (lab / "corex").symlink_to("sdk")
    return "corex/lib64/libix.so.1.0"


def test_a_folder_gives_each_real_library_once(lab):
    path = sdk(lab)
    answer = lab.ask("symbols", "corex", "sdk/lib/libix.so")
    assert ([file["path"] for file in answer["files"]], answer["findings"]) == ([path], [])
    assert [file["path"] for file in lab.verify("corex")["files"]] == [path, "corex/bin/tool"]


def test_a_broken_library_in_a_folder_is_mentioned(lab):
    lab.write("cut.so", lab.pair().read_bytes()[:999])
    lab.ask("symbols", ".").only("bad-file/truncated", "warning")
    lab.verify(".").only("bad-file/truncated")


def test_a_folder_without_libraries_does_not_verify(lab):
    assert lab.verify((lab / "empty/x").parent).status == 1


def test_symbols_patterns_and_imports(lab):
    path = sdk(lab)
    assert records(lab.run("symbols", "--lines", "-e", "IX::SILU(at", "corex")) == [
        ["symbol", path, SILU, "ix::silu(at::Tensor&)", "", "function"]
    ]
    assert [row[2] for row in records(lab.run("symbols", "--lines", "--imports", path))] == [
        "cuInit"
    ]
    assert lab.ask("symbols", "-e", "cuInit", "corex").status == 1


def test_probe_takes_every_form_and_answers_in_order(lab):
    path = sdk(lab)
    found = [
        SILU, SILU, "ix::silu", "ix::silu(at::Tensor &)", "ix::s*",
        f"ImportError: /x/ext.so: undefined symbol: {SILU}",
        "main.cpp:(.text+0x5): undefined reference to `ix::silu(at::Tensor&)'",
    ]  # fmt: skip
    missing = {
        "ix::silu(int)": "signature",
        "iy::silu": "namespace",
        "cuInit": "imported",
        "ix_version": "absent",
    }
    done = lab.run("probe", "--lines", *(f"-s{entry}" for entry in [*found, *missing]), "corex")
    rows = records(done)
    assert [[row[0], *row[2:]] for row in rows[: len(found)]] == [["found", SILU, path]] * len(
        found
    )
    assert [row[:3] for row in rows[len(found) :]] == [
        ["missing", *pair] for pair in missing.items()
    ]
    assert done.returncode == 1 and "ix_Version" in rows[-1][3]


def test_deps_and_verify_as_lines(lab):
    lab.pair()
    assert records(lab.run("deps", "--lines", "user.so"))[0] == [
        "library",
        "libdep.so",
        str(lab / "libdep.so"),
        "runpath",
        "user.so",
    ]
    lab.write("exports", "[a;b]\nuse\n[c]\nix::op(int (&) [3])")
    done = lab.run("verify", "--lines", "-m", "exports", "user.so")
    file, finding = records(done)
    assert file == ["file", "user.so", "a;b"] and not set(done.stdout) & set(";[]\\")
    assert finding[:6] == [
        "finding",
        "error",
        "missing-export",
        "absent",
        "user.so",
        "ix::op(int (&) [3])",
    ]


def test_diff_of_two_trees(lab):
    changes = {
        "signature": ("_Z3topi", "_Z3topl"),
        "string-abi": ("_Z4gemmSs", "_Z4gemmNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"),
        "optional-type": ("_Z3linN3c108optionalIiEE", "_Z3linSt8optionalIiE"),
        "linkage": ("start", "_Z5startv"),
    }
    old, new = zip(*changes.values())
    elf_writer.write(lab / "old/libix.so.1", exports=["kept", "went", "moves", "_Z3topb", *old])
    elf_writer.write(lab / "new/libix.so.2", exports=["kept", "came", "_Z3topb", *new])
    elf_writer.write(lab / "new/libkernels.so", exports=["moves"])
    answer = lab.ask("diff", "old", "new")
    changes["soname"] = ("libix.so.1", "libix.so.2")
    assert {c["cause"]: (c["old"]["name"], c["new"]["name"]) for c in answer["changed"]} == changes
    assert [answer[key][0]["name"] for key in ("removed", "added")] == ["went", "came"]
    assert (answer["moved"][0]["new"]["library"], answer["unchanged"]) == ("new/libkernels.so", 2)
    assert lab.run("diff", "old", "new").stdout.endswith(
        "1 removed, 5 changed, 1 moved, 1 added, 2 unchanged; 7 breaking\n"
    )
    assert records(lab.run("diff", "--lines", "-e", "CAME", "old", "new")) == [
        [
            "changed",
            "old/libix.so.1",
            "libix.so.1",
            "new/libix.so.2",
            "libix.so.2",
            "soname",
            "breaking",
        ],
        ["added", "", "", "new/libix.so.2", "came", "", ""],
    ]
    assert lab.ask("diff", "old", "old/libix.so.1")["ok"]


def test_the_differing_part_is_marked(lab):
    elf_writer.write(lab / "lib.so", exports=["_Z2opilb"])
    assert (
        "  wanted   op(int, int, bool)\n  offered  op(int, long, bool)\n                   ^^^^\n"
        in lab.run("probe", "-s", "_Z2opiib", "lib.so").stdout
    )


def test_the_differing_part_of_long_names_is_quoted(lab):
    elf_writer.write(lab / "lib.so", exports=["_Z2op" + "m" * 9 + "lb"])
    text = lab.run("probe", "-s", "_Z2op" + "m" * 9 + "ib", "lib.so").stdout
    assert "  differs  'int' against 'long'\n" in text


def test_hundreds_of_misses_fit_a_screen(lab):
    elf_writer.write(lab / "libdep.so", exports=[f"_Z5op{n}l" for n in range(100, 400)])
    imports = [f"_Z5op{n}i" for n in range(100, 700)]
    elf_writer.write(lab / "user.so", imports=imports, needed=["libdep.so"], rpath="$ORIGIN")
    text = lab.run("verify", "user.so").stdout
    assert len(text.splitlines()) <= 24
    assert "(signature), 300 times" in text and "(absent), 300 times" in text
    assert lab.run("verify", "--all", "user.so").stdout.count("wanted") == 600


def on_terminal(lab, *words, **variables):
    reader, writer = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
    subprocess.run(
        [BRIDGECHECK, *words], stdout=writer, stderr=writer, cwd=lab.root, env=environment
    )
    text = os.read(reader, 1 << 16)
    os.close(reader)
    os.close(writer)
    return text


def test_colour_only_on_a_terminal(lab):
    lab.pair()
    assert b"\x1b[" in on_terminal(lab, "verify", "user.so")
    assert b"\x1b" not in on_terminal(lab, "verify", "user.so", NO_COLOR="1")
    assert "\x1b" not in lab.run("verify", "user.so").stdout


def test_progress_only_on_a_terminal(lab):
    slow = "int usleep(int); __attribute__((constructor)) void start(void) { usleep(600000); }"
    words = ["verify", "--load", lab.build("a.so", slow), lab.build("b.so", NOTHING)]
    assert b"1 libraries: " in on_terminal(lab, *words)
    assert lab.run(*words).stderr == ""


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ([], "name a command"),
        (["check"], "no command 'check'"),
        (["verify"], "name a file"),
        (["verify", "--fast", "."], "no option --fast"),
        (["verify", ".", "--tier"], "--tier needs a value"),
        (["verify", "gone.so"], "gone.so: No such file"),
        (["verify", "--manifest", "gone", "."], "gone: No such file"),
        (["verify", "--require", "", "."], "empty"),
        (["verify", "--timeout", "soon", "."], "'soon'"),
        (["verify", "--sysroot", "gone", "."], "--sysroot gone"),
        (["verify", "--preload", "./gone.so", "."], "--preload ./gone.so"),
        (["probe", "."], "-s ENTRY"),
        (["probe", "-s", "f(", "."], "brackets"),
        (["deps", "."], "one file"),
        (["diff", "."], "two files"),
    ],
)
def test_a_wrong_call_is_answered_in_every_form(lab, words, complaint):
    done = lab.run(*words)
    assert (done.returncode, done.stdout) == (2, "") and complaint in done.stderr
    first, *rest = ["--json", *words] if len(words) < 2 else words
    answer = lab.ask(first, *rest)
    assert answer.status == 2 and complaint in answer["findings"][0]["message"]
    assert records(lab.run("--lines", *words))[0][:3] == ["finding", "error", "usage"]


def test_an_answer_that_cannot_be_written_is_no_pass(lab):
    done = run("sh", "-c", '"$@" > /dev/full', "sh", BRIDGECHECK, "verify", lab.pair(), check=False)
    assert done.returncode == 2


def test_deps_as_a_tree_spells_out_each_library_once(lab):
    for name, needed in {"a": "bc", "b": "cd", "c": "a"}.items():
        names = [f"lib{letter}.so" for letter in needed]
        elf_writer.write(lab / f"lib{name}.so", needed=names, rpath="$ORIGIN")
    lines = lab.run("deps", "--tree", "liba.so").stdout.splitlines()[1:6]
    assert [line.partition(" =>")[0] for line in lines] == [
        "  libb.so",
        "    libc.so (loaded already)",
        "    libd.so",
        "  libc.so",
        "    liba.so (loaded already)",
    ]

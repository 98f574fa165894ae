"""Damaged and special files, limits, hostile names, and a lack of memory."""

import json
import os
import random
from pathlib import Path

import pytest
from bridgecheck.lab import BESIDE, Answer
from support import elf_writer
from support.host import BRIDGECHECK, SANITIZED, run


def at(offset, data):
    return lambda good: good[:offset] + data + good[offset + len(data) :]


DAMAGE = {
    "empty": ("empty", lambda good: b""),
    "half a header": ("truncated", lambda good: good[:30]),
    "half the segments": ("truncated", lambda good: good[:200]),
    "half the code": ("truncated", lambda good: good[:5000]),
    "lfs": (
        "lfs-pointer",
        lambda good: b"version https://git-lfs.github.com/spec/v1\r\nsize 3\r\n",
    ),
    "script": ("linker-script", lambda good: b"/* GNU ld script */\nGROUP ( libdep.so.1 )\n"),
    "archive": ("not-elf", lambda good: b"!<arch>\n" + good),
    "flattened link": ("not-elf", lambda good: b"libdep.so.1.2"),
    "object file": ("not-elf", at(16, b"\1")),
    "another OS": ("not-elf", at(7, b"\x09")),
    "version": ("corrupt", at(6, b"\2")),
    "segment size": ("corrupt", at(54, b"\x20")),
    "no segments": ("corrupt", at(56, b"\0\0")),
    "segment offset": ("misaligned", at(64 + 8, b"\x10")),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_library(lab, kind):
    cause, damage = DAMAGE[kind]
    lab.pair()
    library = lab.write("libdep.so", damage((lab / "libdep.so").read_bytes()))
    assert lab.judge().only(f"bad-file/{cause}")["file"] == str(library)
    for words in ["verify"], ["symbols"], ["deps"], ["probe", "-s", "value"], ["diff", "user.so"]:
        lab.ask(*words, library).only(f"bad-file/{cause}")


@pytest.mark.parametrize("tag", ["RELAENT", "PLTREL", "INIT", "INIT_ARRAY"])
def test_a_damaged_dynamic_tag(lab, tag):
    table = run("readelf", "-d", lab.pair(), env=lab.env).stdout
    start = int(table.split("at offset ")[1].split()[0], 16)
    tags = [line.split()[1] for line in table.splitlines() if line.startswith(" 0x")]
    lab.patch("user.so", start + 16 * tags.index(f"({tag})") + 8, (1 << 60).to_bytes(8, "little"))
    lab.judge().only("bad-file/corrupt")


def test_a_program_in_a_librarys_place(lab):
    lab.pair()
    lab.build(
        "program", "int value(void) { return 0; } int main(void) { return 0; }", "-rdynamic"
    ).rename(lab / "libdep.so")
    assert "program" in lab.judge().only("bad-file/not-elf")["message"]
    assert "program" in lab.judge("libdep.so").only("bad-file/not-elf")["message"]


def test_a_program_whose_loader_is_missing(lab):
    main, loader = "int main(void) { return 0; }", lab / "ld-other.so"
    assert lab.verify(lab.build("program", main))["findings"] == []
    program = lab.build("program", main, f"-Wl,--dynamic-linker={loader}")
    with pytest.raises(FileNotFoundError):
        run(program)
    assert lab.verify(program).only("missing-library/absent")["subject"] == str(loader)
    assert lab.verify("--provided", "ld-other*", program)["ok"]
    elf_writer.write(loader, machine=elf_writer.PPC)
    lab.verify(program).only("missing-library/wrong-arch")


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: path.symlink_to("/dev/zero")])
def test_special_files_are_refused_unread(lab, make):
    lab.pair()
    (lab / "libdep.so").unlink()
    make(lab / "libdep.so")
    lab.verify("--load", "user.so").only("bad-file/not-elf")
    assert lab.verify("libdep.so").status == 1
    assert lab.verify("--manifest", "libdep.so", "user.so").status == 2


def test_a_link_loop(lab):
    (lab / "loop.so").symlink_to("loop.so")
    for words in [], ["--sysroot", "."]:
        assert "symbolic links" in lab.verify(*words, "loop.so").only("usage/path")["message"]


@pytest.mark.parametrize(
    "tables",
    [
        {"exports": ["x" * 70000]},
        {"exports": [f"f{n}" for n in range(17000)], "buckets": 1},
        {"exports": [f"f{n}" for n in range(17000)], "buckets": 1, "style": "sysv"},
        {"needed": ["libx.so"] * 17000},
    ],
)
def test_past_a_limit(lab, tables):
    finding = lab.verify(elf_writer.write(lab / "big.so", **tables)).only("bad-file/corrupt")
    assert "limit" in finding["message"]


def test_a_manifest_past_its_limit(lab):
    os.truncate(lab.write("exports", "a\n"), 1 << 36)
    assert "limit" in lab.verify("-m", "exports", lab.pair()).only("usage/manifest")["message"]


def doubling_name(levels):
    """f(p<int, int>, p<that, that>, ...): each parameter is twice the last."""
    digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    return "_Z1f1pIiiE" + "".join(f"S_IS{digits[n]}_S{digits[n]}_E" for n in range(levels))


def test_names_that_would_swamp_the_demangler_stay_mangled(lab):
    hostile = [doubling_name(36), doubling_name(16), "_Z1f" + "P" * 15000 + "i"]
    library = elf_writer.write(
        lab / "lib.so", exports=[*hostile, doubling_name(1)], imports=[doubling_name(35)]
    )
    shown = {s["name"]: s["demangled"] for s in lab.ask("symbols", library)["files"][0]["symbols"]}
    assert shown.pop(doubling_name(1)) == "f(p<int, int>, p<p<int, int>, p<int, int> >)"
    assert shown == {name: name for name in hostile}
    assert lab.verify(library).subjects("undefined-symbol") == [doubling_name(35)]


@pytest.mark.parametrize("command", ["symbols", "verify", "deps"])
def test_any_bytes_in_names_come_out_as_text(lab, command):
    name = b'a\x1b[2J\n\t"\\;[%\xff\xc2\x9b\xe2\x80\xae\xe7\xae\x97'
    library = elf_writer.write(
        lab / "l\x1b[1m.so", exports=[name], imports=[name + b"2"], needed=[name]
    )
    for form in [], ["--lines"], ["--json"]:
        raw = run(
            "sh",
            "-c",
            '"$@" > out',
            "sh",
            BRIDGECHECK,
            command,
            *form,
            library,
            check=False,
            cwd=lab.root,
        )
        text = (lab / "out").read_bytes().decode()
        assert raw.returncode in (0, 1) and "算" in text
        assert not set(text) & set("\x1b\x9b\u202e")
    assert json.dumps(name.decode(errors="replace"))[:-1] in json.dumps(json.loads(text))


def test_random_damage_gives_an_answer(lab):
    lab.write("map", "V1 { value; };")
    good = lab.build(
        "libdep.so",
        'int puts(const char *); int value(void) { return puts(""); }',
        "-Wl,--version-script=map",
        "-Wl,-z,noseparate-code",
    ).read_bytes()
    lab.build(
        "user.so",
        "int value(void), lost(void); int use(void) { return value() + lost(); }",
        "-ldep",
        BESIDE,
    )
    generator, causes = random.Random(1), set()
    for _ in range(150):
        damaged = bytearray(good)
        for _ in range(generator.randint(1, 12)):
            damaged[generator.randrange(1500)] = generator.randrange(256)
        lab.write("libdep.so", bytes(damaged))
        answer = lab.verify("user.so")
        assert answer.status == 1
        causes.update(answer.kinds())
    assert {"bad-file/corrupt", "bad-file/truncated", "undefined-symbol/absent"} <= causes


@pytest.mark.skipif(SANITIZED, reason="the sanitizer has an allocator of its own")
def test_each_allocation_fails_in_turn(lab):
    run("gcc", "-shared", "-fPIC", "-o", lab / "scarce.so", Path(__file__).with_name("scarce.c"))
    lab.env["LD_PRELOAD"] = lab / "scarce.so"
    words = [
        "verify",
        "--json",
        "--ignore-environment",
        "-r",
        "lost",
        elf_writer.write(lab / "user.so", imports=["gone"]),
    ]
    for number in range(1, 1000):
        lab.env["FAIL_AT"] = number
        done = lab.run(*words)
        if "starved" not in done.stderr:
            break
        assert Answer(done).kinds() == ["usage/memory"]
    assert number > 5 and done.returncode == 1

"""IXBRIDGE_PREBUILT on a bare host. test_vendor.py has the cases that need an SDK."""

import os
import shutil

import pytest
from support import bridges, projects
from support.host import SOURCE
from support.projects import Build, computes_right_values, said, write
from support.sdk_files import name_library, real_names


@pytest.fixture(scope="module")
def notes(tmp_path_factory):
    """Configures one folder again and again, and returns what it says of a prebuilt."""
    folder = tmp_path_factory.mktemp("judge")

    def configure(prebuilt, *arguments):
        clear = ["-DIXBRIDGE_ARCH=", "-DIXBRIDGE_PROVIDER_LINEAR="]
        given = f"-DIXBRIDGE_PREBUILT={prebuilt}"
        build = bridges.configure(folder, *bridges.QUICK_BARE, *clear, given, *arguments)
        found = build.report["prebuilt"]
        assert all(note in build.output for note in found["notes"])
        assert bool(found["library"]) != ("built from source" in build.output)
        return " ".join(found["notes"])

    return configure


def altered(bare, path, old=b"", new=b""):
    content = bare.library.read_bytes()
    assert old in content and len(old) == len(new)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.replace(old, new))
    return path


def test_a_reused_file_is_verified_and_installed_and_never_changed(bare, tmp_path):
    given = altered(bare, tmp_path / "旧 的/libixbridge.so")
    before = (given.read_bytes(), given.stat().st_mtime_ns)
    folder = tmp_path / "build"
    build = bridges.configure(folder, *bridges.QUICK_BARE, f"-DIXBRIDGE_PREBUILT={given}")
    assert "dispatch.c" not in said(bridges.build(folder))
    assert build.library.read_bytes() == before[0]
    assert computes_right_values(folder / "bin/moe_layer")
    assert "Verifying" in said(Build(SOURCE, folder).install(tmp_path / "prefix", "--strip"))
    assert (given.read_bytes(), given.stat().st_mtime_ns) == before

    # The next build notices that the file has gone bad, though it is older.
    os.utime(altered(bare, given, b"\0ixb_linear\0", b"\0ixb_lineaX\0"), (10**9, 10**9))
    output = said(Build(SOURCE, folder).build_after_the_guard(given, "--parallel", "2"))
    assert "is not reused" in output and "ixb_linear" in output and "dispatch.c" in output
    assert computes_right_values(folder / "bin/moe_layer")

    own = bridges.run_configure(folder, f"-DIXBRIDGE_PREBUILT={folder}", check=False)
    assert "would overwrite" in said(own)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        (b"\nversion 0.", b"\nversion 9.", "made with version 9."),
        (b"\nserves linear host", b"\nserves linear none", "lacks what this host would pick: host"),
        (b"\nsources ", b"\nsourceZ ", "made from other sources"),
        (b"\0libc.so.6\0", b"\0libz.so.9\0", "libz.so.9"),
        (b"ixbridge-build-record", b"some-unrelated-string", "no build record"),
        (b"\x7fELF", b"text", "ELF"),
    ],
)
def test_a_file_that_does_not_serve_gets_its_reason(bare, notes, tmp_path, old, new, reason):
    assert reason in notes(altered(bare, tmp_path / "libixbridge.so", old, new))


def test_an_edit_since_the_prebuilt_was_made_is_not_lost(bare, tmp_path):
    source = projects.copy_of_source(tmp_path / "source")
    arguments = [*bridges.QUICK_BARE, f"-DIXBRIDGE_PREBUILT={bare.folder}"]
    assert "is reused" in bridges.configure(tmp_path / "build", *arguments, source=source).output
    with open(source / "bridge/host/vector_maps.c", "a") as file:
        file.write("/* a fix */\n")
    assert "made from other sources" in said(
        bridges.build(tmp_path / "build", "--target", "ixbridge")
    )


def test_a_forced_provider_is_never_ignored(bare, notes):
    assert "is reused" in notes(bare.folder)
    assert "linear=host" in notes(bare.folder, "-DIXBRIDGE_PROVIDER_LINEAR=host")


def test_nothing_there(notes, tmp_path):
    assert "does not exist" in notes(tmp_path / "gone.so")
    assert "holds no bridge" in notes(tmp_path)
    os.mkfifo(tmp_path / "pipe.so")
    assert "is not reused" in notes(tmp_path / "pipe.so")


def test_a_folder_of_builds_gives_the_one_for_this_card(bare, notes, tmp_path):
    altered(bare, tmp_path / "corex-3.2.3-ivcore10/libixbridge.so")
    altered(bare, tmp_path / "corex-4.4.0-ivcore11/lib/libixbridge.so.0")
    write(tmp_path / "corex-4.5.0-ivcore11/libixbridge.so", "")
    assert "ivcore10/libixbridge.so is reused" in notes(tmp_path, "-DIXBRIDGE_ARCH=ivcore10")
    assert "ivcore11/lib/libixbridge.so.0 is reused" in notes(tmp_path, "-DIXBRIDGE_ARCH=ivcore11")
    shutil.rmtree(tmp_path / "corex-4.4.0-ivcore11")
    assert "made for ivcore10, and this host needs ivcore11" in notes(
        tmp_path, "-DIXBRIDGE_ARCH=ivcore11"
    )


def test_a_pybind11_bridge_gets_its_tier_and_missing_operators(notes, tmp_path):
    folder = tmp_path / "corex-3.2.3-ivcore10"
    folder.mkdir()
    for name, listing in {
        "ix_full_bridge": "bridge-5-ops",
        "ix_moe_bridge": "bridge-13-ops",
    }.items():
        symbols = [line.split() for line in real_names(f"{listing}.txt")]
        name_library(folder / f"{name}.so", [symbol for kind, symbol in symbols if kind == "T"])
    five = notes(folder / "ix_full_bridge.so")
    assert "tier: v1. Missing operators: paged_attention, topk_softmax," in five
    assert "rms_norm" not in five and "linear" in five
    assert "tier: v2. Missing operators: none" in notes(tmp_path)
    name_library(tmp_path / "libother.so", ["other"])
    assert "none of the operators" in notes(tmp_path / "libother.so")

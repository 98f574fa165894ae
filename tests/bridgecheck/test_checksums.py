"""A damaged package never passes while its format's own tool refuses it.

BRIDGECHECK_DAMAGES=N tries N damaged copies of each kind.
"""

import bz2
import gzip
import lzma
import os
import random
import struct
import zipfile

import pytest
from bridgecheck.packing import pack
from support import elf_writer
from support.host import OLD_PYTHON, run

DAMAGES = int(os.environ.get("BRIDGECHECK_DAMAGES", "12"))


def zip_is_whole(path):
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is None
    except Exception:  # each kind of damage has an exception of its own
        return False


def passes(*command):
    return lambda path: run(*command, path, check=False, env={"HOME": path.parent}).returncode == 0


def deb_is_whole(path):
    return passes("dpkg-deb", "-c")(path) and passes("dpkg-deb", "--ctrl-tarfile")(path)


KINDS = {
    "gzip": ("p.tar.gz", {}, passes("tar", "-tf")),
    "xz": ("p.tar.xz", {}, passes("tar", "-tf")),
    "zstd": ("p.tar.zst", {}, passes("tar", "-tf")),
    "old conda": ("p-1-0.tar.bz2", {}, passes("tar", "-tf")),
    "conda": ("p-1-0.conda", {}, zip_is_whole),
    "wheel": ("p-1-py3-none-any.whl", {}, zip_is_whole),
    "deb": ("p.deb", {"options": ["-Zgzip"]}, deb_is_whole),
    "rpm": ("p.rpm", {"options": ["-D_binary_payload w3.zstdio"]}, passes("rpm", "-K")),
}


@pytest.fixture
def noise(lab):
    """A tree with a library, and with a file that no check reads and no compressor changes."""
    elf_writer.write(lab / "tree/opt/p/libx.so")
    return lab.write("tree/opt/p/table.bin", random.Random(0).randbytes(3000))


@pytest.mark.parametrize("kind", KINDS)
def test_one_flipped_bit(lab, noise, kind):
    name, options, is_whole = KINDS[kind]
    path = lab / pack(lab, "tree", name, **options)
    whole, dice, refused = path.read_bytes(), random.Random(kind), 0
    assert is_whole(path) and lab.verify(name)["ok"]
    for _ in range(DAMAGES):
        damaged, at = bytearray(whole), dice.randrange(len(whole))
        damaged[at] ^= 1 << dice.randrange(8)
        path.write_bytes(damaged)
        answer = lab.verify(name)
        if not is_whole(path):
            refused += 1
            assert answer.kinds() == ["usage/package"], f"byte {at} of {len(whole)}"
    assert refused


def ar_archive(members):
    archive = b"!<arch>\n"
    for name, content in members:
        header = f"{name:16}{0:<12}{0:<6}{0:<6}{644:<8}{len(content):<10}`\n"
        archive += header.encode() + content + b"\n" * (len(content) % 2)
    return archive


def test_the_members_of_a_deb_are_read_as_by_dpkg(lab, noise):
    path = lab / pack(lab, "tree", "p.deb", options=["-Znone"])
    run("ar", "x", path, cwd=path.parent)
    control, data = ((lab / name).read_bytes() for name in ("control.tar", "data.tar"))
    version, plain = ("debian-binary", b"2.0\n"), ("control.tar", control)
    zipped = gzip.compress(data)
    two_streams = gzip.compress(data[:700]) + gzip.compress(data[700:])
    tarballs = [
        (True, "data.tar.gz/", zipped),
        (True, "data.tar.gz", two_streams),
        (True, "data.tar.bz2", bz2.compress(data)),
        (True, "data.tar.lzma", lzma.compress(data, lzma.FORMAT_ALONE)),
        (False, "data.tar.gz \0", zipped),
        (False, "data.tar.xz", zipped),
        (False, "data.tar.xz", data),
        (False, "data.tar.gz", lzma.compress(data)),
    ]
    cases = [(whole, ar_archive([version, plain, member])) for whole, *member in tarballs]
    last, extra = ("data.tar", data), ("_extra", b"x")
    cases += [
        (True, ar_archive([version, extra, plain, extra, last, ("more", b"x")])),
        (False, ar_archive([extra, version, plain, last])),
        (False, ar_archive([version, ("control.tar.bz2", bz2.compress(control)), last])),
        (False, ar_archive([version, plain, last]).replace(b"4         `", b"+4        `", 1)),
        # The stream is whole, and its header gives too small a size.
        (False, ar_archive([version, plain, ("data.tar.gz", zipped[:3000])]) + zipped[3000:]),
    ]
    for number, (whole, content) in enumerate(cases):
        path.write_bytes(content)
        assert deb_is_whole(path) == whole, number
        assert lab.verify(path).kinds() == ([] if whole else ["usage/package"]), number


def test_an_rpms_header_of_checksums_is_read_as_by_rpm(lab, noise):
    path = lab / pack(lab, "tree", "p.rpm")
    whole = path.read_bytes()
    (entries,) = struct.unpack_from(">I", whole, 104)
    index = {struct.unpack_from(">I", whole, 112 + 16 * i)[0]: 112 + 16 * i for i in range(entries)}
    region, sha1, size, md5, reserved = (index[tag] for tag in (62, 269, 1000, 1004, 1008))
    trailer = 112 + 16 * entries + struct.unpack_from(">I", whole, region + 8)[0]
    flips = {
        "a negative tag": (sha1, 0x80),
        "a tag of the regions": (sha1 + 2, 1),
        "a checksum of another type": (sha1 + 7, 1),
        "a checksum that is tagged as a signature": (md5 + 3, 1),
        "no type": (size + 7, 4),
        "a value that runs into the trailer": (reserved + 15, 1),
        "a region of half an entry": (trailer + 11, 8),
        "a region that is larger than the header": (trailer + 9, 1),
    }
    for name, (at, bit) in flips.items():
        path.write_bytes(whole[:at] + bytes([whole[at] ^ bit]) + whole[at + 1 :])
        assert not passes("rpm", "-K")(path), name
        assert lab.verify(path).kinds() == ["usage/package"], name


def rezip(path, changes):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in {**members, **changes}.items():
            if content is not None:
                archive.writestr(name, content)


def test_a_member_that_was_changed_after_its_checksum_was_listed(lab, noise):
    wheel = lab / pack(lab, "tree", "p-1-py3-none-any.whl")
    rezip(wheel, {"opt/p/table.bin": b""})
    conda = lab / pack(lab, "tree", "p-1-0.conda")
    deb = lab / pack(lab, "tree", "p.deb", options=["-Znone"])
    lab.patch(deb, deb.read_bytes().index(noise.read_bytes()), b"changed")
    noise.write_text("changed")
    pack(lab, "tree", "q-1-0.conda")
    rezip(conda, {"pkg-p-1-0.tar.zst": (lab / "conda-parts/pkg-q-1-0.tar.zst").read_bytes()})
    for path, listing in (wheel, "RECORD"), (conda, "paths.json"), (deb, "md5sums"):
        message = lab.verify(path).only("usage/package")["message"]
        assert "table.bin" in message and listing in message


def test_a_library_that_is_listed_and_is_not_there(lab, noise):
    lost = elf_writer.write(lab / "tree/opt/p/plugin.so")
    wheel, conda = (lab / pack(lab, "tree", n) for n in ("p-1-py3-none-any.whl", "p-1-0.conda"))
    rezip(wheel, {"opt/p/plugin.so": None})
    sums = run("md5sum", "opt/p/plugin.so", cwd=lab / "tree").stdout
    lost.unlink()
    deb = pack(lab, "tree", "p.deb", control={"md5sums": sums})
    pack(lab, "tree", "q-1-0.conda")
    rezip(conda, {"pkg-p-1-0.tar.zst": (lab / "conda-parts/pkg-q-1-0.tar.zst").read_bytes()})
    for path, listing in (wheel, "RECORD"), (conda, "paths.json"), (deb, "md5sums"):
        message = lab.verify(path).only("usage/package")["message"]
        assert "plugin.so" in message and listing in message
    lost.symlink_to("libx.so")  # conda lists a checksum for a link too
    pack(lab, "tree", "q-1-0.conda")
    rezip(conda, {"pkg-p-1-0.tar.zst": (lab / "conda-parts/pkg-q-1-0.tar.zst").read_bytes()})
    assert lab.verify(conda)["ok"]


def test_a_wheel_with_no_record_is_refused_as_by_pip(lab, noise):
    wheel = lab / pack(lab, "tree", "p-1-py3-none-any.whl")
    rezip(wheel, {"p-1.dist-info/RECORD": None})
    words = ["-m", "pip", "install", "--no-index", "--target", "site", wheel]
    assert "RECORD" in lab.run(*words, tool=OLD_PYTHON).stderr
    assert "RECORD" in lab.verify(wheel).only("usage/package")["message"]


def test_the_format_of_rpm_6_is_named(lab):
    """The headers are written here, with the two tags that mark that format."""

    def header(*tags):
        index = b"".join(struct.pack(">4I", tag, 4, 0, 1) for tag in tags)
        return b"\x8e\xad\xe8\x01" + struct.pack(">3I", 0, len(tags), 8) + index + bytes(8)

    lead = b"\xed\xab\xee\xdb\x04".ljust(78, b"\0") + b"\0\5".ljust(18, b"\0")
    lab.write("p.rpm", lead + header() + header(5008, 5114) + b"07070X00000000")
    assert "format of rpm 6" in lab.verify("p.rpm").only("usage/package")["message"]

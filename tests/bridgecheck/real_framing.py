"""Flips each bit of the headers that no checksum covers, and asks the format's own tool."""

import pytest
from bridgecheck.packing import pack
from bridgecheck.test_checksums import KINDS
from support import elf_writer


def deb_headers(whole):
    control, data = whole.index(b"control.tar"), whole.index(b"data.tar")
    return [*range(control + 72), *range(data - 10, data + 72)]


def rpm_headers(whole):
    """All before the main header, but for the zeros that are reserved for signatures."""
    end = whole.index(b"\x8e\xad\xe8\x01", 100)
    return [at for at in range(end) if at < 96 or any(whole[at - 16 : at + 16])]


@pytest.mark.parametrize(("kind", "headers"), [("deb", deb_headers), ("rpm", rpm_headers)])
def test_each_bit_of_the_headers(lab, kind, headers):
    name, options, is_whole = KINDS[kind]
    elf_writer.write(lab / "tree/opt/p/libx.so")
    path = lab / pack(lab, "tree", name, **options)
    whole, wrong = path.read_bytes(), []
    assert is_whole(path) and lab.verify(name)["ok"]
    for at in headers(whole):
        for bit in range(8):
            path.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << bit]) + whole[at + 1 :])
            if lab.verify(name)["ok"] and not is_whole(path):
                wrong.append((at, bit))
    assert not wrong

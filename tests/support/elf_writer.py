"""Writes small shared objects without a compiler: for other machines, and by the thousand.

They hold tables only, and no section headers. Each import is named by one relocation.
"""

import struct
from collections import namedtuple
from pathlib import Path

Machine = namedtuple("Machine", "number wide order relocation")
X86_64 = Machine(62, True, "<", 6)
I386 = Machine(3, False, "<", 6)
AARCH64 = Machine(183, True, "<", 1025)
PPC = Machine(20, False, ">", 20)
PPC64 = Machine(21, True, ">", 20)
S390X = Machine(22, True, ">", 10)
UNHEARD_OF = Machine(0x4242, False, ">", 1)

PT_LOAD, PT_DYNAMIC, PT_GNU_STACK = 1, 2, 0x6474E551
DT_NEEDED, DT_HASH, DT_STRTAB, DT_SYMTAB, DT_RELA, DT_RELASZ, DT_RELAENT = 1, 4, 5, 6, 7, 8, 9
DT_STRSZ, DT_SYMENT, DT_SONAME, DT_RPATH, DT_GNU_HASH = 10, 11, 14, 15, 0x6FFFFEF5
DT_RUNPATH = 29
GLOBAL_FUNCTION = 0x12


def gnu_hash(name):
    value = 5381
    for byte in name:
        value = (value * 33 + byte) & 0xFFFFFFFF
    return value


def sysv_hash(name):
    value = 0
    for byte in name:
        value = (value << 4) + byte
        value = (value ^ (value & 0xF0000000) >> 24) & 0x0FFFFFFF
    return value


class Image:
    """The file so far. Addresses equal offsets."""

    def __init__(self, machine):
        self.machine = machine
        self.bytes = bytearray(256)
        self.strings = bytearray(1)

    def pack(self, layout, *values):
        """As struct.pack, with W for a word of the file's class."""
        word = "Q" if self.machine.wide else "I"
        return struct.pack(self.machine.order + layout.replace("W", word), *values)

    def add(self, data):
        self.bytes += bytes(-len(self.bytes) % 8)
        self.bytes += data
        return len(self.bytes) - len(data)

    def string(self, text):
        self.strings += text + b"\0"
        return len(self.strings) - len(text) - 1

    def symbol(self, name, defined):
        offset, section, value = self.string(name), int(defined), 8 * defined
        if self.machine.wide:
            return self.pack("IBBHQQ", offset, GLOBAL_FUNCTION, 0, section, value, 0)
        return self.pack("IIIBBH", offset, value, 0, GLOBAL_FUNCTION, 0, section)

    def segment(self, kind, start, size):
        if self.machine.wide:
            return self.pack("II6Q", kind, 6, start, start, start, size, size, 4096)
        return self.pack("8I", kind, start, start, start, size, size, 6, 4096)

    def finish(self, tags):
        table = b"".join(self.pack("WW", *tag) for tag in [*tags, (0, 0)])
        dynamic = self.segment(PT_DYNAMIC, self.add(table), len(table))
        segments = [
            self.segment(PT_LOAD, 0, len(self.bytes)),
            dynamic,
            self.segment(PT_GNU_STACK, 0, 0),
        ]
        ident = b"\x7fELF" + bytes([1 + self.machine.wide, 1 + (self.machine.order == ">"), 1])
        size = 64 if self.machine.wide else 52
        fields = (3, self.machine.number, 1, 0, size, 0, 0, size, len(dynamic), 3, 0, 0, 0)
        header = self.pack("16sHHIWWWI6H", ident, *fields) + b"".join(segments)
        self.bytes[: len(header)] = header
        return self.bytes


def gnu_table(image, first, hashes, bucket_count):
    bits = 64 if image.machine.wide else 32
    bloom, buckets, chain = 0, [0] * bucket_count, []
    for index, value in enumerate(hashes):
        bloom |= 1 << value % bits | 1 << (value >> 6) % bits
        bucket = value % bucket_count
        buckets[bucket] = buckets[bucket] or first + index
        last = index + 1 == len(hashes) or hashes[index + 1] % bucket_count != bucket
        chain.append(value & ~1 | last)
    words = buckets + chain
    return image.pack(f"4IW{len(words)}I", bucket_count, first, 1, 6, bloom, *words)


def sysv_table(image, names, bucket_count):
    buckets, chain = [0] * bucket_count, [0] * len(names)
    for index, name in list(enumerate(names))[1:]:
        bucket = sysv_hash(name) % bucket_count
        chain[index], buckets[bucket] = buckets[bucket], index
    words = [bucket_count, len(names), *buckets, *chain]
    return image.pack(f"{len(words)}{'Q' if image.machine == S390X else 'I'}", *words)


def encoded(names):
    return [name if isinstance(name, bytes) else name.encode() for name in names]


def write(
    path,
    exports=(),
    imports=(),
    needed=(),
    rpath=None,
    machine=X86_64,
    style="gnu",
    buckets=None,
    runpath=None,
):
    path, image, imports = Path(path), Image(machine), encoded(imports)
    buckets = buckets or len(exports) // 2 + 1
    hashed = sorted(
        ((gnu_hash(n), n) for n in encoded(exports)), key=lambda pair: pair[0] % buckets
    )
    names = [b"", *imports, *(name for _, name in hashed)]
    first = 1 + len(imports)
    symbols = [image.symbol(name, index >= first) for index, name in enumerate(names)]
    symbols[0] = bytes(len(symbols[0]))
    shift = 32 if machine.wide else 8
    relocations = [
        image.pack("WWW", 248, n << shift | machine.relocation, 0) for n in range(1, first)
    ]
    tags = [(DT_NEEDED, image.string(name)) for name in encoded(needed)]
    tags.append((DT_SONAME, image.string(path.name.encode())))
    if rpath:
        tags.append((DT_RPATH, image.string(rpath.encode())))
    if runpath:
        tags.append((DT_RUNPATH, image.string(runpath.encode())))
    if style == "gnu":
        table = gnu_table(image, first, [value for value, _ in hashed], buckets)
    else:
        table = sysv_table(image, names, buckets)
    tags += [
        (DT_GNU_HASH if style == "gnu" else DT_HASH, image.add(table)),
        (DT_SYMTAB, image.add(b"".join(symbols))),
        (DT_SYMENT, len(symbols[0])),
        (DT_STRTAB, image.add(image.strings)),
        (DT_STRSZ, len(image.strings)),
        (DT_RELA, image.add(b"".join(relocations))),
        (DT_RELASZ, sum(map(len, relocations))),
        (DT_RELAENT, 24 if machine.wide else 12),
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(image.finish(tags))
    return path

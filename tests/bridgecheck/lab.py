"""A scratch folder in which a test builds libraries, and asks both bridgecheck and the loader."""

import functools
import json
import os
import shutil
import struct
import subprocess
import tempfile
from pathlib import Path

from bridgecheck.snapshots import as_on_host
from support.host import BRIDGECHECK, run

CLEAN = {"LD_LIBRARY_PATH": None, "LD_PRELOAD": None, "PYTHONPATH": None, "LC_ALL": "C"}
BESIDE = "-Wl,-rpath,$ORIGIN"
OLD_TAGS, NEW_TAGS = "-Wl,--disable-new-dtags", "-Wl,--enable-new-dtags"
GIVES = "int value(void) { return 7; }"
TAKES = "int value(void); int use(void) { return value(); }"
NOTHING = "int unrelated;"
SANITIZER_REPORT = 99  # see sanitizer_options.c


@functools.lru_cache(maxsize=None)
def is_known(kind):
    """Whether --ignore takes this kind of finding."""
    return "name a file" in run(BRIDGECHECK, "verify", "--ignore", kind, check=False).stderr


class Answer(dict):
    """A command's JSON. Its status always agrees with its "ok"."""

    def __init__(self, done):
        super().__init__(json.loads(done.stdout))
        self.status = done.returncode
        assert self["schema"] == 1
        assert self.status in (0, 1, 2), done.stderr
        assert self["ok"] == (self.status == 0)
        for finding in self["findings"]:
            assert finding["code"] == "usage" or is_known(f"{finding['code']}/{finding['cause']}")

    def kinds(self, severity="error"):
        return [f"{f['code']}/{f['cause']}" for f in self["findings"] if f["severity"] == severity]

    def only(self, kind, severity="error"):
        assert self.kinds(severity) == [kind], self["findings"]
        (finding,) = (f for f in self["findings"] if f["severity"] == severity)
        assert finding["message"] and finding["hint"]
        return finding

    def subjects(self, code):
        return sorted(f["subject"] for f in self["findings"] if f["code"] == code)


class Lab:
    def __init__(self, root, opener):
        self.root, self.opener = root.resolve(), opener
        self.env = dict(CLEAN)

    def __truediv__(self, name):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def write(self, name, content):
        (self / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return self / name

    def build(self, name, source, *flags, cxx=False, soname=True, compiler=None):
        kind = ["-shared", "-fPIC"] if ".so" in name else []
        naming = [f"-Wl,-soname,{Path(name).name}"] if soname and kind else []
        language = ["c++", "-std=c++17"] if cxx else ["c"]
        command = [compiler or ("g++" if cxx else "gcc"), *kind, *naming, "-o", self / name]
        command += ["-x", *language, "-", "-x", "none", "-L.", "-Wl,--no-as-needed", *flags]
        run(*command, input=source, cwd=self.root)
        return self / name

    def pair(self, *flags):
        """user.so, which needs libdep.so beside it."""
        self.build("libdep.so", GIVES)
        return self.build("user.so", TAKES, "-ldep", BESIDE, *flags)

    def patch(self, name, offset, data):
        content = bytearray((self / name).read_bytes())
        content[offset : offset + len(data)] = data
        self.write(name, bytes(content))

    def segment(self, name, kind):
        """The offset of a 64-bit file's first program header of that type."""
        content = (self / name).read_bytes()
        (start,), (count,) = (
            struct.unpack_from("Q", content, 32),
            struct.unpack_from("H", content, 56),
        )
        places = range(start, start + 56 * count, 56)
        return next(at for at in places if struct.unpack_from("I", content, at) == (kind,))

    def run(self, *words, tool=BRIDGECHECK):
        done = run(
            tool,
            *words,
            check=False,
            cwd=self.root,
            env=self.env,
            timeout=240,
            stdin=subprocess.DEVNULL,
        )
        assert done.returncode != SANITIZER_REPORT, done.stderr
        return done

    def ask(self, command, *words):
        return Answer(self.run(command, "--json", *words))

    def verify(self, *words):
        return self.ask("verify", *words)

    def dlopen(self, *names):
        """The real loader's answer. All but the last file are opened globally."""
        return self.run(*(self / name for name in names), tool=self.opener)

    def judge(self, name="user.so", preload=()):
        """verify's answer, which must agree with dlopen on the verdict and on the files loaded."""
        words = [word for path in preload for word in ("--preload", self / path)]
        answer, real = self.verify(*words, self / name), self.dlopen(*preload, name)
        assert answer["ok"] == (real.returncode == 0), (answer["findings"], real.stderr)
        if answer["ok"] and not preload:
            ours = [need["path"] for need in self.ask("deps", self / name)["libraries"]]
            assert self.within(ours) == self.within(real.stdout.splitlines())[1:]
        if os.environ.get("IXBRIDGE_TEST_SNAPSHOTS"):
            self.verify_through_snapshot(name, *words)
        return answer

    def verify_through_snapshot(self, name, *words):
        """verify's answer on a snapshot, which must be the one that it gives here."""
        root = Path(tempfile.mkdtemp(dir=self.root.parent))
        assert self.ask("snapshot", "-o", root, *words, self / name)["ok"]
        here, env = self.verify(*words, self / name), self.env
        self.env = dict(CLEAN)
        there = self.verify("--sysroot", root, *words, f"{root}{self / name}")
        self.env = env
        assert as_on_host(there, root) == as_on_host(here, root)
        shutil.rmtree(root)
        return there

    def within(self, paths):
        resolved = ((self.root / path).resolve() for path in paths if "/" in path)
        return [path for path in resolved if self.root in path.parents]

    def found(self, needed, *words):
        """Where deps finds one library of user.so's, relative to the lab, and by which rule."""
        needs = self.ask("deps", *words, self / "user.so")["libraries"]
        (need,) = (need for need in needs if need["name"] == needed)
        return str(self.within([need["path"]])[0].relative_to(self.root)), need["rule"]

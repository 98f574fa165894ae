"""Small systems in a folder, into which the real dpkg, rpm and pip install. Needs root."""

import os
import re
import shutil
from pathlib import Path

import pytest
from bridgecheck.lab import Answer, Lab
from bridgecheck.packing import pack
from support.host import BRIDGECHECK, BUILD, OLD_PYTHON, SANITIZED, need_program, run

SITE = "/srv/site"  # where pip installs
# The sanitizers need /proc.
CHECKER = BUILD / "bin/bridgecheck" if SANITIZED else BRIDGECHECK
CLEAN = {"LD_LIBRARY_PATH": None, "LD_PRELOAD": None, "HOME": "/root", "TMPDIR": "/tmp"}


def bring(root, source, to=None):
    """Copies a binary of this host, and the libraries that it needs."""
    needed = re.findall(r"(/\S+) \(0x", run("ldd", source, check=False).stdout)
    for file, place in [(source, to or source), *zip(needed, needed)]:
        copy = root / str(place).lstrip("/")
        if not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)


def make_template(folder, opener):
    """A system with a loader, ldconfig and its dpkg trigger, the checker, and rpm."""
    if os.geteuid() != 0:
        pytest.skip("needs root, for chroot")
    lab, root = Lab(folder, opener), folder / "root"
    bring(root, opener, "/bin/opener")
    bring(root, CHECKER, "/bin/bridgecheck")
    bring(root, "/bin/sh")
    for loader in list(root.glob("lib*/ld-*")):  # libc also needs it as a library
        bring(root, os.path.realpath(f"/{loader.relative_to(root)}"))
    bring(root, "/sbin/ldconfig")
    bring(root, need_program("rpm"), "/bin/rpm")
    for name in "libarchive.so.13", "libstdc++.so.6":
        bring(root, os.path.normpath(run("gcc", f"-print-file-name={name}").stdout.strip()))
    settings = Path(run("rpm", "--eval", "%_rpmconfigdir").stdout.strip())
    for file in [settings / "rpmrc", settings / "macros", *settings.glob("rpmpopt*")]:
        lab.write(f"root{file}", file.read_bytes())
    lab.write("root/etc/ld.so.conf", "include /etc/ld.so.conf.d/*.conf\n")
    lab.write("root/etc/ld.so.conf.d/libc.conf", "/usr/local/lib\n")
    for name in "tmp/x", "var/lib/dpkg/x":
        lab.write(f"root/{name}", "")
    lab.write("trigger/etc/trigger", "")
    scripts = {"triggers": "interest ldconfig\n", "postinst": "#!/bin/sh\n/sbin/ldconfig\n"}
    Machine(root).install(lab / pack(lab, "trigger", "trigger.deb", control=scripts))
    return root


class Machine:
    def __init__(self, root):
        self.root = root

    @classmethod
    def like(cls, template, root):
        """The binaries are linked, and what an installer changes in place is copied."""
        run("cp", "-al", template, root)
        for name in "etc", "var":
            shutil.rmtree(root / name)
            shutil.copytree(template / name, root / name)
        return cls(root)

    def __truediv__(self, path):
        return self.root / str(path).lstrip("/")

    def run(self, *command):
        chroot = shutil.which("chroot", path="/usr/sbin:/usr/bin:/sbin")
        return run(chroot, self.root, *command, check=False, env={**CLEAN, "PATH": "/bin"})

    def install(self, *paths):
        """Packages of one kind, or stages."""
        if paths[0].suffix == ".deb":
            options = ["--log=/dev/null", "--force-unsafe-io,bad-path"]
            run(need_program("dpkg"), f"--root={self.root}", *options, "-i", *paths)
        elif paths[0].suffix == ".rpm":
            options = ["--dbpath", "/var/lib/rpm", "--nodeps", "--noplugins"]
            run("rpm", "--root", self.root, *options, "-U", *paths)
        elif paths[0].suffix == ".whl":
            options = ["--no-index", "--no-deps", "--no-compile", "--disable-pip-version-check"]
            run(OLD_PYTHON, "-m", "pip", "install", *options, "--target", self / SITE, *paths)
        else:
            for path in paths:
                if path.is_dir():
                    run("cp", "-a", "--remove-destination", f"{path}/.", self.root)
                else:
                    run("tar", "-xf", path, "-C", self.root)

    def loads(self, path):
        return self.run("/bin/opener", path).returncode == 0

    def verify(self, *words):
        """Runs the checker inside. Each Path among the words is copied in first."""
        inside = []
        for word in words:
            if isinstance(word, Path):
                (self / "/home/ci").mkdir(parents=True, exist_ok=True)
                run("cp", "-a", word, self / "/home/ci")
            inside.append(f"/home/ci/{word.name}" if isinstance(word, Path) else word)
        return Answer(self.run("/bin/bridgecheck", "verify", "--json", *inside))

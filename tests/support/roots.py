"""Clean Debian systems in a folder, for installing packages as their users do. Needs root."""

import os
import re
import shutil
from pathlib import Path

from support import host

# Each kind of root is the one before it and these packages.
KINDS = {
    "minimal": ["libelf1"],
    "compiler": ["gcc", "libc6-dev", "cmake", "make"],
    "torch": ["python3-torch", "libpython3-dev", "pkgconf"],
}
ENVIRONMENT = ["PATH=/usr/sbin:/usr/bin", "LC_ALL=C.UTF-8", "DEBIAN_FRONTEND=noninteractive"]
BOOKKEEPING = re.compile(r"/(tmp|var/(log|cache|lib/(dpkg|apt|rpm)))(/|$)")


class Root:
    def __init__(self, folder):
        self.folder = Path(folder)

    def __truediv__(self, path):
        return self.folder / str(path).lstrip("/")

    def run(self, *command, **options):
        """Runs a command inside, with none of this host's environment."""
        own_proc = ["unshare", "--pid", "--fork", f"--mount-proc={self / 'proc'}"]
        enter = [*own_proc, "chroot", self.folder]
        return host.run(*enter, "env", "-i", *ENVIRONMENT, *command, **options)

    def bring(self, source, to="/tmp"):
        """Copies a file or folder in, and gives its path there."""
        (self / to).mkdir(parents=True, exist_ok=True)
        host.run("cp", "-a", source, self / to)
        return Path(to) / Path(source).name

    def files(self):
        """Every file and folder but the package managers' own."""
        names = host.run("find", self.folder, "-mindepth", "1", "-printf", "/%P\\n").stdout
        return {name for name in names.splitlines() if not BOOKKEEPING.match(name)}


def _debootstrap(folder):
    release = re.search(r"VERSION_CODENAME=(\w+)", Path("/etc/os-release").read_text()).group(1)
    query = ["--format", "$(REPO_URI)", f"Release: {release}", "Component: main"]
    mirrors = host.run("apt-get", "indextargets", *query).stdout.split()
    host.need(mirrors, "apt's package lists (apt-get update)")
    host.run(host.need_program("debootstrap"), "--variant=minbase", release, folder, mirrors[0])


def _add_packages(root, packages):
    """This host's apt fetches them, so the root needs no network."""
    archives = root / "/tmp/archives"
    (archives / "partial").mkdir(parents=True)
    state = [f"Dir::State::status={root / '/var/lib/dpkg/status'}", f"Dir::Cache={archives}"]
    options = [f"-o{option}" for option in (*state, f"Dir::Cache::archives={archives}")]
    install = ["install", "-y", "--no-install-recommends"]
    host.run("apt-get", *options, *install, "--download-only", *packages)
    files = [f"/tmp/archives/{path.name}" for path in archives.glob("*.deb")]
    root.run("apt-get", "-oDPkg::Options::=--force-unsafe-io", *install, *files)
    shutil.rmtree(archives)


def _kept(kind):
    with host.shared_folder(f"root-{kind}") as folder:
        stamp, system = folder / "stamp", folder / "system"
        if not stamp.exists() or stamp.read_text() != repr(KINDS):
            shutil.rmtree(system, ignore_errors=True)
            position = list(KINDS).index(kind)
            if position == 0:
                _debootstrap(system)
            else:
                host.run("cp", "-a", _kept(list(KINDS)[position - 1]), system)
            _add_packages(Root(system), KINDS[kind])
            stamp.write_text(repr(KINDS))
    return system


def tiny(folder, programs):
    """A root with a shell, a few commands, and the libraries that those and `programs` load."""
    commands = ["/bin/sh", "/sbin/ldconfig", "/usr/bin/env", "/usr/bin/rm", "/usr/bin/rmdir"]
    loaded = host.run("ldd", *commands, *programs, check=False).stdout
    root = Root(folder)
    for path in {*commands, *re.findall(r"(/\S+) \(0x", loaded)}:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, root / path)
    for name in ("dev", "etc", "proc", "tmp"):
        (root / name).mkdir()
    (root / "/dev/null").touch()
    return root


def can_enter():
    enter = ["unshare", "--pid", "--fork", "--mount-proc", "chroot", "/", "true"]
    return host.run(*enter, check=False).returncode == 0


def fresh(kind, folder):
    """A root of its own. /usr is linked, not copied: package managers replace files by renaming."""
    host.need(os.geteuid() == 0, "root, for chroot")
    system = _kept(kind)
    folder.mkdir()
    host.run("cp", "-a", *(path for path in system.iterdir() if path.name != "usr"), folder)
    if host.run("cp", "-al", system / "usr", folder, check=False).returncode != 0:
        host.run("cp", "-a", system / "usr", folder)
    return Root(folder)

"""Builds packages as their users do, and looks into them."""

import hashlib
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from support import host, projects

VERSION = re.search(r"^  VERSION (\S+)", (host.SOURCE / "CMakeLists.txt").read_text(), re.M)[1]
LIBRARY = f"libixbridge.so.{VERSION}"
ROUTES = ["rpm", "deb", "cpack-rpm", "cpack-deb"]
PLAIN = ["-DIXBRIDGE_TESTS=OFF", "-DIXBRIDGE_CBLAS=OFF", "-DCMAKE_BUILD_TYPE=None"]
TOOLS = {"rpm": ["rpmbuild"], "deb": ["dpkg-buildpackage", "dh"]}
UNOPTIMISED = {"CFLAGS": "-O0", "DEB_BUILD_OPTIONS": "noopt", "DEB_CFLAGS_STRIP": "-g"}
HARDENING = {"DEB_BUILD_MAINT_OPTIONS": "hardening=+all reproducible=-all"}

# Shell commands that damage the library "$file", each with what the gate must then name.
DAMAGES = {
    "export": (r'''sed -i 's/\x00ixb_linear\x00/\x00ixb_lineax\x00/' "$file"''', "ixb_linear"),
    "import": (r'''sed -i 's/pthread_once\x00/pthread_onca\x00/' "$file"''', "pthread_onca"),
    "build-tree": ('patchelf --force-rpath --set-rpath "$build/lib" "$file"', "is forbidden"),
    "stubs": ('patchelf --force-rpath --set-rpath /opt/sdk/stubs "$file"', "link-time stubs"),
}


def run_build(kind, output, *arguments, source=host.SOURCE, **options):
    for tool in TOOLS.get(kind, []):
        host.need_program(tool)
    return host.run(source / "packaging/build", kind, "-o", output, *arguments, **options)


def unpacked_source(folder):
    """The source tarball, unpacked: a tree to change or to delete."""
    run_build("source", folder)
    tarball = folder / f"ixbridge-{VERSION}.tar.gz"
    host.run("tar", "-xf", tarball, "-C", folder)
    tarball.unlink()
    return folder / f"ixbridge-{VERSION}"


def hardening_flags():
    """Debian's, but quicker to compile, and without a cache that could hide a difference."""
    host.need_program("dpkg-buildflags")

    def get(name):
        return host.run("dpkg-buildflags", "--get", name, env=HARDENING).stdout.strip()

    compiling = {name: f"{get(name)} {get('CPPFLAGS')} -O1" for name in ("CFLAGS", "CXXFLAGS")}
    launchers = {f"CMAKE_{language}_COMPILER_LAUNCHER": None for language in ("C", "CXX")}
    return {**compiling, **launchers, "LDFLAGS": get("LDFLAGS")}


def assert_hardened(path):
    facts = host.run("readelf", "-W", "-d", "-l", "--dyn-syms", path).stdout
    for sign in ("GNU_RELRO", "BIND_NOW", "__stack_chk_fail"):
        assert sign in facts, f"{path} lacks {sign}"
    if path.name.startswith("ix_"):  # The old-name modules have no printf to fortify.
        assert "printf" not in facts, f"{path} calls printf"
    else:
        assert "printf_chk" in facts, f"{path} lacks printf_chk"
    assert re.search(r"GNU_STACK.* RW ", facts), f"{path} has an executable stack"


def damaging_strip(folder, damage):
    """A strip that damages the bridge, and the environment that makes rpm and debhelper use it."""
    host.need_program("patchelf")
    strip = projects.script(
        folder / "strip",
        f"""\
        {shutil.which("strip")} "$@" || exit
        for file; do :; done
        case $file in *.debug | */debug/*) ;; *{LIBRARY})
            build=${{DAMAGED_BUILD:-$PWD/build}}
            {DAMAGES[damage][0]}
        esac
        """,
    )
    projects.write(folder / ".rpmmacros", f"%__strip {strip}\n")
    return strip, {"HOME": folder, "PATH": f"{folder}:/usr/bin:/bin"}


@dataclass(frozen=True)
class Package:
    path: Path

    def ask(self, rpm_option, deb_field=None):
        if self.path.suffix == ".rpm":
            database = ["--dbpath", self.path.parent / "no-database"]
            return host.run("rpm", *database, "-qp", rpm_option, self.path).stdout.splitlines()
        text = host.run("dpkg-deb", "--field", self.path, deb_field).stdout
        return [entry.strip() for entry in text.split(",") if entry.strip()]

    @property
    def name(self):
        return self.ask("--queryformat=%{NAME}", "Package")[0]

    @property
    def version(self):
        return self.ask("--queryformat=%{EVR}", "Version")[0]

    @property
    def requires(self):
        return self.ask("--requires", "Depends")

    @property
    def provides(self):
        return self.ask("--provides", "Provides")

    def unpack(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        if self.path.suffix == ".rpm":
            with self.path.open("rb") as package:
                tar = subprocess.check_output(["rpm2archive", "-"], stdin=package)
            subprocess.run(["tar", "-xz", "-C", folder], input=tar, check=True)
        else:
            host.run("dpkg-deb", "--extract", self.path, folder)
        return folder


ROLES = {
    "ixbridge": "runtime",
    "libixbridge0": "runtime",
    "ixbridge-trial": "trial",
    "ixbridge-devel": "development",
    "libixbridge-dev": "development",
    "ixbridge-tools": "tools",
    "python3-ixbridge": "python",
}


def find(folder, kind):
    """The binary packages in a folder by role, without those of debug information."""
    paths = [
        path for path in folder.glob(f"*.{kind}") if not re.search(r"src\.|debug|dbg", path.name)
    ]
    return {ROLES[Package(path).name]: Package(path) for path in paths}


def sorts_above(kind, one, other):
    """By the package manager's own comparison of versions."""
    if kind == "deb":
        return host.run("dpkg", "--compare-versions", one, "gt", other, check=False).returncode == 0
    return host.run("rpm", "--eval", f'%[v"{one}" > v"{other}"]').stdout == "1\n"


def file_names(folder):
    return {path.name for path in folder.rglob("*") if not path.is_dir()}


def _is_elf(path):
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def elf_files(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and not path.is_symlink()]
    return {str(path.relative_to(folder)): path for path in files if _is_elf(path)}


def digest(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def binary_digests(folder):
    return {name: digest(path) for name, path in elf_files(folder).items()}


def lint_errors(kind, folder):
    """The lines in which the format's linter reports an error."""
    if kind == "rpm":
        exceptions = host.SOURCE / "packaging/rpm/ixbridge.rpmlintrc"
        done = host.run(
            host.need_program("rpmlint"),
            "--ignore-unused-rpmlintrc",
            "-r",
            exceptions,
            *folder.glob("*.rpm"),
            check=False,
        )
        assert "packages and" in done.stdout, done.stdout + done.stderr
        return re.findall(r"^.*: E: .*$", done.stdout, re.M)
    done = host.run(host.need_program("lintian"), *folder.glob("*.changes"), check=False)
    errors = re.findall(r"^E: .*$", done.stdout, re.M)
    assert errors or done.returncode == 0, done.stderr
    return errors

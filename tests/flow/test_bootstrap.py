"""tools/install-packages, against package managers that only note what they are asked."""

import pytest
from support import host
from support.sdk_files import write

NOTE = '#!/bin/sh\necho "${0##*/} $*" >> "$NOTES"\n'
MANAGERS = {
    "apt": {
        "apt-get": NOTE,
        "apt-cache": '#!/bin/sh\necho "  Candidate: 1.0"\n',
        "dpkg-query": '#!/bin/sh\n[ "$3" != "$ABSENT" ] && echo installed\n',
    },
    "dnf": {"dnf": NOTE, "rpm": '#!/bin/sh\n[ "$3" != "$ABSENT" ]\n'},
}


def install(folder, manager, absent, user=0, sudo=True):
    programs = {**MANAGERS[manager], "id": f"#!/bin/sh\necho {user}\n"}
    if sudo:
        programs["sudo"] = NOTE
    for name, text in programs.items():
        write(folder / name, text, program=True)
    for name in ("bash", "awk", "dirname", "env"):
        (folder / name).symlink_to(host.need_program(name))
    notes = write(folder / "notes")
    env = {"PATH": folder, "NOTES": notes, "ABSENT": absent}
    done = host.run(host.SOURCE / "tools/install-packages", "build", env=env, check=False)
    return done, notes.read_text().splitlines()


@pytest.mark.parametrize(
    ("manager", "package"), [("apt", "libelf-dev"), ("dnf", "elfutils-libelf-devel")]
)
@pytest.mark.parametrize("user", [0, 1000])
def test_it_installs_what_is_missing_and_says_so(tmp_path, manager, package, user):
    done, notes = install(tmp_path, manager, package, user)
    assert done.returncode == 0
    assert done.stdout == f"Installing with {manager}: {package}\n"
    assert notes[-1].endswith(f" {package}")
    assert all(note.startswith("sudo") == (user != 0) for note in notes)


def test_it_asks_for_nothing_when_nothing_is_missing(tmp_path):
    done, notes = install(tmp_path, "apt", "", user=1000)
    assert (done.returncode, done.stdout, notes) == (0, "", [])


def test_without_sudo_it_names_the_command_for_root(tmp_path):
    done, notes = install(tmp_path, "dnf", "cmake", user=1000, sudo=False)
    assert (done.returncode, notes) == (1, [])
    assert "Run as root: dnf install" in done.stderr

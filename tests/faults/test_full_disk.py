"""An install on a disk that fills leaves every older file as it was."""

import json
import sys

import pytest
from support import host
from support.projects import Project, write

# Runs in a mount namespace of its own, with a small file system on the prefix.
UPGRADES = """
import json, os, pathlib, subprocess, sys
prefix, install = pathlib.Path(sys.argv[1]), sys.argv[2:]
subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "none", prefix], check=True)

def contents():
    return {path: path.read_bytes() for path in prefix.rglob("*") if path.is_file()}

subprocess.run(install, check=True, capture_output=True)
new, outcomes = contents(), []
for path in new:
    if not path.is_symlink():
        path.write_text("an earlier release")
        os.utime(path, (10**9, 10**9))
old = contents()
for share in (0, 0.2, 0.6, 10):
    room = int(share * sum(map(len, new.values())))
    disk = os.statvfs(prefix)
    (prefix / "fill").write_bytes(bytes(max(disk.f_bavail * disk.f_bsize - room, 0)))
    done = subprocess.run(install, capture_output=True, text=True)
    (prefix / "fill").unlink()
    state = "old" if contents() == old else "new" if contents() == new else "mixed"
    outcomes.append([state, done.returncode, "No space left" in " ".join(done.stderr.split())])
print(json.dumps(outcomes))
"""


def upgrades(build, folder, *arguments):
    private = ["unshare", "--map-root-user", "--mount"]
    if host.run(*private, "true", check=False).returncode != 0:
        pytest.skip("this user may not make a mount namespace")
    prefix, scratch = folder / "prefix", folder / "scratch"
    prefix.mkdir()
    scratch.mkdir()
    install = [host.CMAKE, "--install", build, "--prefix", prefix, *arguments]
    env = {"TMPDIR": scratch, "LC_ALL": "C"}
    done = host.run(*private, sys.executable, "-c", UPGRADES, prefix, *install, env=env)
    assert not list(scratch.iterdir())
    return json.loads(done.stdout)


def test_ixbridge_is_replaced_whole_or_not_at_all(tmp_path):
    outcomes = upgrades(host.BUILD, tmp_path, "--component", "runtime")
    assert outcomes[0] == outcomes[1] == ["old", 1, True]
    assert outcomes[2][0] != "mixed"
    assert outcomes[3] == ["new", 0, False]


def test_another_projects_gated_file_is_kept(tmp_path):
    body = """
        add_library(plugin MODULE plugin.c)
        bridge_verify(plugin INSTALL_DESTINATION lib)
        install(TARGETS plugin DESTINATION lib)
    """
    project = Project(tmp_path, body)
    write(project.source / "plugin.c", "char table[100000] = {1};\n")
    project.configure()
    project.build()
    assert upgrades(project.folder, tmp_path) == [["old", 1, True]] * 3 + [["new", 0, False]]

"""Real packages from Debian, npm and conda-forge, kept in the user's cache. None is installed."""

import json
from pathlib import Path

from support.host import ENVIRONMENTS, SOURCE, need_program, run


def _once(name, pattern, *command):
    folder = ENVIRONMENTS / "fetched" / name.replace("/", "-")
    folder.mkdir(parents=True, exist_ok=True)
    if not any(folder.glob(pattern)):
        run(*command, cwd=folder)
    return next(folder.glob(pattern))


def deb(name):
    return _once(name, "*.deb", need_program("apt-get"), "download", name)


def npm(name):
    return _once(name, "*.tgz", need_program("npm"), "pack", "--ignore-scripts", name)


def unpacked(package, folder):
    folder.mkdir(parents=True, exist_ok=True)
    if package.suffix == ".deb":
        run("dpkg-deb", "-x", package, folder)
    else:
        run(need_program("bsdtar"), "-xf", package, "-C", folder)
    return folder


def environment(name, *packages):
    return Path(run(SOURCE / "tools/conda-env", name, *packages).stdout.strip())


def conda_package(prefix, name):
    """The .conda file that an environment's package came from, and the files that it installed."""
    (path,) = prefix.glob(f"conda-meta/{name}-[0-9]*.json")
    record = json.loads(path.read_text())
    source = Path(record["link"]["source"])
    return source.with_name(record["fn"]), [prefix / file for file in record["files"]]

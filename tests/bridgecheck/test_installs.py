"""Random releases: the gate's verdict on a dirty machine is the real loader's on a clean one.

The dirty machine has the build tree, the last release, and that release's entries in its loader
cache. BRIDGECHECK_INSTALLS=N tries N seeds of each kind.
"""

import os
import platform
import random
from collections import namedtuple

import pytest
from bridgecheck.machines import SITE
from bridgecheck.packing import pack
from support import elf_writer

SEEDS = int(os.environ.get("BRIDGECHECK_INSTALLS", "3"))
KINDS = ["deb", "rpm", "stage", "tar", "whl"]
BUILD_TREE = "/home/ci/build"
MACHINE = {"x86_64": elf_writer.X86_64, "aarch64": elf_writer.AARCH64}[platform.machine()]
SYSTEM_FOLDERS = ["/usr/lib", "/usr/local/lib", "/opt/demo/lib", "/opt/demo/more"]
WHEEL_FOLDERS = [f"{SITE}/demo", f"{SITE}/demo/lib", f"{SITE}/demo.libs"]
# What the new release does with a library, and how often.
FATES = {"shipped": 8, "forgotten": 2, "hollow": 1, "second package": 2, "foreign": 2, "link": 1}

Library = namedtuple("Library", "name folder fate needs run_path")


def random_run_path(dice, folder, needs):
    entries = [BUILD_TREE] * (dice.random() < 0.3)
    for need in needs:
        relative = f"$ORIGIN/{os.path.relpath(need.folder, folder)}"
        entries += dice.choice([[], [relative], [relative], [need.folder]])
    dice.shuffle(entries)
    return {dice.choice(["rpath", "runpath"]): ":".join(entries)}


def random_libraries(dice, kind):
    """The last one is always shipped."""
    libraries = []
    for n in range(4):
        folder = dice.choice(WHEEL_FOLDERS if kind == "whl" else SYSTEM_FOLDERS)
        (fate,) = dice.choices(list(FATES), FATES.values()) if n < 3 else ["shipped"]
        if kind == "whl" and fate in ("foreign", "second package"):
            folder = "/usr/lib" if fate == "foreign" else f"{SITE}/other"
        if kind == "whl" and fate == "link":  # a wheel holds no links
            fate = "forgotten"
        needs = dice.sample(libraries, min(n, dice.choice([1, 1, 2])))
        run_path = random_run_path(dice, folder, needs)
        libraries.append(Library(f"libdemo{n}.so.1", folder, fate, needs, run_path))
    return libraries


def write(library, folder, hollow=False):
    names = [need.name for need in library.needs]
    exports = [] if hollow else [f"in_{library.name}"]
    imports = [f"in_{name}" for name in names]
    elf_writer.write(
        folder / library.name, exports, imports, names, machine=MACHINE, **library.run_path
    )


class Release:
    def __init__(self, lab, kind):
        self.lab, self.kind, self.trees = lab, kind, {}

    def folder(self, package, path):
        tree = self.trees.setdefault(package, self.lab / package)
        folder = tree / os.path.relpath(path, SITE if self.kind == "whl" else "/")
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def packed(self, ldconfig):
        if self.kind == "stage":
            return list(self.trees.values())
        tags = f"-py3-none-manylinux_2_17_{platform.machine()}" * (self.kind == "whl")
        options = {"ldconfig": ldconfig} if self.kind in ("deb", "rpm") else {}
        return [
            self.lab / pack(self.lab, name, f"{name}{tags}.{self.kind}", **options)
            for name in self.trees
        ]


def add_to_new_release(dice, release, library):
    if library.fate == "link":
        target = f"{BUILD_TREE}/{library.name}"
        target = dice.choice([target, os.path.relpath(target, library.folder)])
        (release.folder("demo-2", library.folder) / library.name).symlink_to(target)
    elif library.fate not in ("forgotten", "foreign"):
        package = "other-2" if library.fate == "second package" else "demo-2"
        write(library, release.folder(package, library.folder), library.fate == "hollow")


def list_private_folder(release, package):
    if release.kind != "whl":
        (release.folder(package, "/etc/ld.so.conf.d") / "demo.conf").write_text("/opt/demo/lib\n")


# In seed 59, the run path of a library that the target already has leads into the build tree.
@pytest.mark.parametrize("seed", sorted({*range(SEEDS), 59}))
@pytest.mark.parametrize("kind", KINDS)
def test_the_verdict_on_a_dirty_machine_is_the_loaders_on_a_clean_one(lab, machine, kind, seed):
    dice = random.Random(f"{kind} {seed}")
    libraries, ldconfig = random_libraries(dice, kind), dice.random() < 0.6
    nameless = kind in ("stage", "tar")
    old, new = Release(lab, dice.choice(["deb", "rpm"]) if nameless else kind), Release(lab, kind)
    dirty, clean = machine("dirty"), machine("clean")
    for library in libraries:
        write(library, dirty / BUILD_TREE)
        add_to_new_release(dice, new, library)
        if library.fate == "foreign":  # a manylinux tag does not promise it to the clean machine
            for system in [dirty] if kind == "whl" else [dirty, clean]:
                write(library, system / library.folder)
        elif library.fate != "second package":
            write(library, old.folder("demo-1", library.folder))
    for system in dirty, clean:
        system.run("/sbin/ldconfig")
    list_private_folder(old, "demo-1")
    if dice.random() < 0.5:
        list_private_folder(new, "demo-2")
    dirty.install(*old.packed(ldconfig=True))

    packages = new.packed(ldconfig)
    options = ["--prefix", SITE] if kind == "whl" else ["--ldconfig"] * (nameless and ldconfig)
    answer = dirty.verify(*options, *packages)
    clean.install(*packages)
    if "--ldconfig" in options:
        clean.run("/sbin/ldconfig")

    files = [each for each in libraries if each.fate not in ("forgotten", "foreign", "link")]
    loads = {each.name: clean.loads(f"{each.folder}/{each.name}") for each in files}
    verdicts = {os.path.basename(file["path"]): file["ok"] for file in answer["files"]}
    assert verdicts == loads, (libraries, answer["findings"])
    has_link = any(each.fate == "link" for each in libraries)
    assert answer["ok"] == (all(loads.values()) and not has_link)

"""Packages, made by their own tools, against the loader's word on the installed files."""

import gzip
import io
import platform
import shutil
import tarfile
import zipfile

import pytest
from bridgecheck.extensions import imports, module
from bridgecheck.lab import BESIDE, GIVES, NOTHING, TAKES
from bridgecheck.packing import pack
from support import elf_writer
from support.host import OLD_PYTHON, run


@pytest.mark.parametrize("name", ["p.deb", "p.rpm", "p.conda", "p.whl", "p.tar.gz", "p.tar.xz"])
def test_a_package_gets_the_verdict_of_its_files(lab, name):
    lab.env["TMPDIR"] = (lab / "scratch/x").parent
    dep = lab.build("tree/usr/lib/库/libdep.so.1.0", GIVES, "-Wl,-soname,libdep.so.1", soname=False)
    dep.with_name("libdep.so.1").symlink_to(dep.name)
    good = lab.build("tree/usr/lib/good.so", TAKES, dep, "-Wl,-rpath,$ORIGIN/库")
    good.with_name("twin.so").hardlink_to(good)
    lab.build("tree/usr/lib/bad.so", TAKES.replace("value", "lost"))
    lab.write("tree/usr/share/notes.txt", "words " * 1000)
    assert lab.judge("tree/usr/lib/good.so")["ok"] and not lab.judge("tree/usr/lib/bad.so")["ok"]
    answer = lab.verify(pack(lab, "tree", name))
    assert answer.only("undefined-symbol/absent")["file"] == f"{name}!/usr/lib/bad.so"
    assert f"{name}!/usr/lib/good.so" in [file["path"] for file in answer["files"] if file["ok"]]
    assert lab.verify("--exclude", "bad.so", name)["ok"]
    assert lab.ask("requires", name)["libraries"] == ["libc.so.6"]
    assert not list(lab.env["TMPDIR"].iterdir())


def test_packages_lie_over_the_system_and_find_one_another(lab):
    for tree, folder in (("a", "usr/lib"), ("b", "opt/listed"), ("c", "opt/private")):
        elf_writer.write(lab / f"{tree}/{folder}/lib{tree}.so.1", exports=[tree])
    lab.write("b/etc/ld.so.conf.d/b.conf", "# vendor\n/opt/listed\n")
    lab.write("root/etc/ld.so.conf", "include ld.so.conf.d/*.conf\n")
    elf_writer.write(lab / "root/usr/lib/liba.so.1")  # an older release
    (lab / "root/lib").symlink_to("usr/lib")
    needed = ["liba.so.1", "libb.so.1", "libc.so.1"]
    elf_writer.write(lab / "u/lib/libu.so", imports=[*"abc"], needed=needed, rpath="/opt/private")
    names = [pack(lab, tree, f"{tree}.deb", ldconfig=tree == "b") for tree in "uabc"]
    assert lab.verify("--sysroot", "root", *names)["findings"] == []
    assert lab.verify("--sysroot", "root", *names[:2]).subjects("missing-library") == needed[1:]
    shutil.copy(lab / "a.deb", lab / "again.deb")
    assert "one at a time" in lab.verify("a.deb", "again.deb").only("usage/package")["message"]
    assert lab.ask("diff", "a.deb", "again.deb")["ok"]
    assert not lab.ask("diff", "a.deb", "b.deb")["ok"]


def test_a_wheel_lies_among_the_interpreters_packages_in_place_of_its_old_release(lab):
    run(OLD_PYTHON, "-Bm", "venv", "--without-pip", lab / "venv")
    python, site = lab / "venv/bin/python", next(lab.root.glob("venv/lib/*/site-packages"))
    dep = lab.build(f"{site}/other/libdep.so", GIVES)
    own = lab.build("wheel/p.libs/libown.so", NOTHING)
    lab.build("wheel/p.libs/libkept.so", NOTHING)
    lab.write("wheel/p/__init__.py", "")
    paths = "-Wl,-rpath,$ORIGIN/../other:$ORIGIN/../p.libs"
    module(lab, "ext", dep, own, paths, extra=TAKES, file="wheel/p-1.data/platlib/p/ext.so")
    wheel = pack(lab, "wheel", "p-1-py3-none-any.whl")
    answer = lab.verify("--python", python, "--load", wheel)
    assert answer.kinds() == [] and set(answer.kinds("warning")) == {"skipped/package"}
    assert lab.verify(wheel).subjects("missing-library") == ["libdep.so"]
    for folder in ("wheel", "wheel/p-1.data/platlib"):
        shutil.copytree(lab / folder, site, dirs_exist_ok=True)
    assert imports(lab, "p.ext", python).returncode == 0
    own.unlink()
    answer = lab.verify("--python", python, pack(lab, "wheel", wheel))
    assert answer.subjects("missing-library") == ["libown.so"]


def test_a_conda_package_in_an_environment_and_a_baseline_across_releases(lab):
    lab.build("tree/lib/libuser.so", TAKES, lab.build("env/lib/libdep.so", GIVES), BESIDE)
    assert lab.verify("--prefix", "env", pack(lab, "tree", "p-1.conda"))["ok"]
    lab.verify("p-1.conda").only("missing-library/absent")
    lab.write("known.json", lab.run("verify", "--json", "p-1.conda").stdout)
    assert lab.verify("--baseline", "known.json", pack(lab, "tree", "p-2.conda"))["ok"]
    assert [path.name for path in (lab / "env/lib").iterdir()] == ["libdep.so"]


def test_a_baseline_of_one_package_does_not_excuse_another(lab):
    lab.build("tree/libx.so", TAKES)
    lab.write("known.json", lab.run("verify", "--json", pack(lab, "tree", "cpu.tar")).stdout)
    answer = lab.verify("--baseline", "known.json", "cpu.tar", pack(lab, "tree", "gpu.tar"))
    assert answer.only("undefined-symbol/absent")["file"] == "gpu.tar!/libx.so"


@pytest.mark.parametrize(
    ("name", "record", "text"),
    [
        ("Ns-2-py3-none-any.whl", "ns-1.dist-info/RECORD", "ns/libdep.so,sha256=x,1"),
        ("ns-2-0.conda", "conda-meta/ns-1-0.json", '{"files": ["ns/libdep.so"]}'),
    ],
)
def test_the_installed_release_makes_up_for_nothing(lab, name, record, text):
    lab.build("tree/ns/libuser.so", TAKES, lab.build("env/ns/libdep.so", GIVES), BESIDE)
    assert lab.verify("--prefix", "env", pack(lab, "tree", name))["ok"]
    lab.write(f"env/{record}", text)
    lab.verify("--prefix", "env", name).only("missing-library/absent")


def test_what_an_installer_would_refuse_or_spoil_fails(lab):
    lab.build("tree/libx.so.1", NOTHING)
    for tags, cause in [
        ("cp32-cp32-any", "python-version"),
        ("py3-none-linux_s390x", "wrong-arch"),
    ]:
        wheel = pack(lab, "tree", f"p-1-{tags}.whl")
        lab.verify("--python", OLD_PYTHON, wheel).only(f"module-init/{cause}")
    wheel = pack(lab, "tree", f"p-1-cp32-abi3-linux_{platform.machine()}.whl")
    assert lab.verify("--python", OLD_PYTHON, wheel)["ok"]
    with zipfile.ZipFile(lab / wheel, "a") as archive:
        link = zipfile.ZipInfo("libx.so")
        link.external_attr = 0o120777 << 16
        archive.writestr(link, "libx.so.1")
    assert "text file" in lab.verify(wheel).only("bad-file/not-elf")["message"]
    (lab / "tree/liby.so").symlink_to(lab.build("build/liby.so", NOTHING))
    lab.verify(pack(lab, "tree", "p.tar")).only("bad-file/broken-link")


def header(name, **fields):
    member = tarfile.TarInfo(name)
    for field, value in fields.items():
        setattr(member, field, value)
    return member


def test_no_member_is_written_anywhere(lab):
    library = lab.build("libx.so", NOTHING).read_bytes()
    outside = (lab / "outside/x").parent
    for name, expected in [("out/libx.so", []), ("../outside/libx.so", ["usage/package"])]:
        with tarfile.open(lab / "p.tar", "w") as tar:
            tar.addfile(header("out", type=tarfile.SYMTYPE, linkname=str(outside)))
            tar.addfile(header(name, size=len(library)), io.BytesIO(library))
        assert lab.verify("p.tar").kinds() == expected
        assert not list(outside.iterdir())


def test_a_package_past_a_limit_or_cut_short_is_refused(lab):
    lab.write("large.tar", header("libx.so", size=17 << 30).tobuf(tarfile.GNU_FORMAT))
    lab.write("many.tgz", gzip.compress(header("x").tobuf() * 1000, 1) * 201)
    lab.build("tree/libx.so", NOTHING)
    expected = {"large.tar": "16 GiB", "many.tgz": "200000 members"}
    for name in ("p.deb", "p.whl", "p.tar.gz"):
        lab.write(name, (lab / pack(lab, "tree", name)).read_bytes()[:-200])
        expected[name] = "damaged"
    for name, says in expected.items():
        assert says in lab.verify(name).only("usage/package")["message"]


def test_without_libarchive_it_says_what_to_install(lab):
    lab.build("tree/libx.so", NOTHING)
    lab.env["LD_LIBRARY_PATH"] = lab.write("broken/libarchive.so.13", "").parent
    assert lab.verify("tree")["ok"]
    assert "libarchive13" in lab.verify(pack(lab, "tree", "p.tar")).only("usage/package")["message"]

"""The parts of "as installed" that the random releases of test_installs.py do not reach."""

import json
import platform
import shutil

import pytest
from bridgecheck.extensions import PYTHON, module
from bridgecheck.lab import BESIDE, GIVES, NOTHING, OLD_TAGS, TAKES
from bridgecheck.packing import pack
from support import elf_writer
from support.host import OLD_PYTHON, run

ARCH = platform.machine()
TOP = "/usr/local/lib/libtop.so"


def cached_pair(lab, tree="tree"):
    """Two libraries, of which only ld.so.cache leads from one to the other."""
    dep = lab.build(f"{tree}/usr/local/lib/libdep.so.1.2", GIVES, "-Wl,-soname,libdep.so.1")
    lab.build(tree + TOP, TAKES, dep)
    return dep


@pytest.mark.parametrize(
    ("script", "runs"),
    [
        ('case "$1" in configure) LC_ALL=C /sbin/ldconfig;; esac', True),
        ("# then; ldconfig", False),
        ("echo please run ldconfig", False),
        ("/sbin/ldconfig -n /tmp", False),
        ("/sbin/ldconfig -v -n /tmp", False),
        ("/sbin/ldconfig -vN", False),
        ("/sbin/ldconfig --version", False),
        ('echo "now run: sudo -s && ldconfig"', False),
        ('echo "one moment" && /sbin/ldconfig -v >/tmp/log', True),
    ],
)
def test_a_script_that_runs_ldconfig_also_makes_the_sonames_link(lab, machine, script, runs):
    cached_pair(lab)
    deb = lab / pack(lab, "tree", "p.deb", control={"postinst": f"#!/bin/sh\n{script}\n"})
    system = machine("system")
    answer = system.verify(deb)
    system.install(deb)
    assert system.loads(TOP) == runs
    assert answer.kinds() == ["missing-library/ldconfig"] * (not runs)


@pytest.mark.parametrize("watched", ["/usr/local/lib", "/opt"])
def test_a_glibc_that_runs_ldconfig_for_other_rpms(lab, machine, watched):
    lab.write("glibc/etc/stand-in", "")
    trigger = f"%transfiletriggerin -- /lib64 {watched}\n/sbin/ldconfig\n"
    system = machine("system")
    system.install(lab / pack(lab, "glibc", "glibc.rpm", scripts=trigger))
    cached_pair(lab)
    answer = system.verify(lab / pack(lab, "tree", "p.rpm"))
    system.install(lab / "p.rpm")
    assert answer["ok"] == system.loads(TOP) == (watched != "/opt")


@pytest.mark.parametrize(
    ("kind", "fields", "stays"),
    [
        ("deb", "Conflicts: x,\n former\nReplaces: former\n", False),
        ("deb", "Conflicts: former (<< 2)\nReplaces: former(<<2)\n", False),
        ("deb", "Conflicts: former (<< 1)\nReplaces: former (<< 1)\nDepends: former\n", True),
        ("deb", "Replaces: former\n", True),
        ("rpm", "Obsoletes: former < 2", False),
        ("rpm", "", True),
    ],
)
def test_a_package_that_takes_the_place_of_another(lab, machine, kind, fields, stays):
    lab.build("new/usr/lib/libtop.so", TAKES, lab.build("old/usr/lib/libdep.so", GIVES))
    system = machine("system")
    system.install(lab / pack(lab, "old", f"former.{kind}"))
    new = lab / pack(lab, "new", f"latter.{kind}", fields=fields)
    answer = system.verify(new)
    assert system.verify("--on-target", "/usr/lib", new)["ok"]
    system.install(new)
    assert answer["ok"] == system.loads("/usr/lib/libtop.so") == stays


def test_an_rpm_database_that_cannot_be_asked_is_said(lab, machine):
    elf_writer.write(lab / "tree/usr/lib/libx.so")
    system, rpm = machine("system"), lab / pack(lab, "tree", "p.rpm")
    system.install(rpm)
    (system / "/bin/rpm").unlink()
    system.verify(rpm).only("skipped/old-release", "warning")


@pytest.mark.parametrize("folder", [".", "private"])
def test_a_stage_over_an_install_that_kept_no_record(lab, machine, folder):
    dep = lab.build(f"stage/opt/demo/lib/{folder}/libdep.so", GIVES)
    lab.build("stage/opt/demo/lib/libtop.so", TAKES, dep, f"{BESIDE}/{folder}")
    system = machine("system")
    system.install(lab / "stage")
    dep.unlink()
    system.verify(lab / "stage").only("assumed/old-release", "warning")
    assert system.verify("--strict", "--provided", "libdep.so", lab / "stage")["ok"]


def test_a_build_tree_in_a_folder_of_the_system(lab, machine):
    system = machine("system")
    dep = lab.build("system/opt/work/build/lib/libdep.so", GIVES)
    lab.build("stage/usr/lib/libtop.so", TAKES, dep, "-Wl,-rpath,/opt/work/build/lib")
    assert system.verify(lab / "stage")["ok"]
    lab.write("system/opt/work/build/CMakeCache.txt", "")
    system.verify(lab / "stage").only("missing-library/build-tree")


def test_a_build_tree_under_the_prefix(lab):
    dep = lab.build("home/work/build/libdep.so", GIVES)
    lab.build("stage/lib/libtop.so", TAKES, dep, f"-Wl,-rpath,{dep.parent}")
    assert lab.verify("--prefix", "home", "stage")["ok"]
    lab.write("home/work/build/CMakeCache.txt", "")
    lab.verify("--prefix", "home", "stage").only("missing-library/build-tree")
    assert lab.verify("--prefix", "home", "--on-target", "/", "stage")["ok"]


@pytest.mark.parametrize("settings_of", ["the package", "the machine"])
def test_a_build_tree_that_the_loaders_settings_name(lab, machine, settings_of):
    dirty, clean = machine("dirty"), machine("clean")
    lab.build("tree" + TOP, TAKES, lab.build("dirty/work/build/libdep.so", GIVES))
    holder = "tree" if settings_of == "the package" else "dirty"
    lab.write(f"{holder}/etc/ld.so.conf.d/p.conf", "/work/build\n")
    deb = lab / pack(lab, "tree", "p.deb", ldconfig=True)
    if holder == "dirty":
        assert dirty.verify(deb)["ok"]  # it may be an SDK's folder
        lab.write("dirty/work/build/CMakeCache.txt", "")
    clean.install(deb)
    assert not clean.loads(TOP) and dirty.verify(deb).subjects("missing-library") == ["libdep.so"]
    assert dirty.verify("--on-target", "/work/build", deb)["ok"]


def test_an_sdk_that_the_system_links_to_another_disk(lab, machine):
    system = machine("system")
    dep = lab.build("system/data/sdk/lib/libdep.so", GIVES)
    (lab / "system/usr/local/sdk").symlink_to("/data/sdk")
    lab.build("stage/usr/lib/libtop.so", TAKES, dep, "-Wl,-rpath,/usr/local/sdk/lib")
    assert system.verify(lab / "stage")["findings"] == []


@pytest.mark.parametrize("by_path", [False, True])
def test_a_folder_of_this_machine_counts_once_it_is_declared(lab, by_path):
    dep = lab.build("sdk/libdep.so", GIVES, soname=not by_path)
    lab.build("stage/usr/lib/libtop.so", TAKES, dep, f"-Wl,-rpath,{dep.parent}")
    assert str(dep) in lab.verify("stage").only("missing-library/build-tree")["message"]
    for words in ["--on-target", "sdk"], ["--on-target", "/"], ["--provided", "libdep.so"]:
        answer = lab.verify(*words, "stage")
        assert answer["ok"] and answer["files"][0]["assumed"] == 0


def test_a_run_path_into_the_stage_itself_leads_nowhere(lab):
    dep = lab.build("stage/opt/demo/libdep.so", GIVES)
    lab.build("stage/opt/demo/libtop.so", TAKES, dep, f"-Wl,-rpath,{dep.parent}")
    answer = lab.verify("--on-target", "/", "stage")
    assert "'$ORIGIN'" in answer.only("missing-library/runpath")["hint"]


def test_a_stage_for_any_prefix_is_checked_and_loaded_where_it_lies(lab):
    prefix = lab / "prefix"
    dep = lab.build(f"one{prefix}/lib/libdep.so", GIVES)
    top = lab.build(f"two{prefix}/plugins/libtop.so", TAKES, dep, f"-Wl,-rpath,{prefix}/lib")
    lab.build("prefix/lib/libdep.so", NOTHING)  # an older release
    for checked in top, top.parent:
        answer = lab.verify("--destdir", "one", "--destdir", "two", "--load", checked)
        assert (answer["findings"], answer["files"][0]["load"]) == ([], "passed")
    assert lab.verify("--prefix", prefix, f"one{prefix}", f"two{prefix}")["ok"]
    assert not lab.verify(top)["ok"]
    lab.build(str(top), TAKES, dep, f"-Wl,-rpath,{prefix}/lib", OLD_TAGS)
    answer = lab.verify("--destdir", "one", "--destdir", "two", "--load", top)
    assert "not the staged copy" in answer.only("skipped/package", "warning")["message"]


def test_a_staged_module_is_imported(lab):
    dep = lab.build("stage/opt/demo/lib/libdep.so", GIVES)
    flags = [dep, "-Wl,-rpath,/opt/demo/lib"]
    file = module(lab, "ext", *flags, extra=TAKES, file="stage/opt/demo/ext.so")
    answer = lab.verify(*PYTHON, "--import", "--destdir", "stage", file)
    assert (answer["findings"], answer["files"][0]["import"]) == ([], "passed")


def test_a_stage_that_dpkg_deb_is_to_pack_brings_its_trigger(lab):
    cached_pair(lab, "stage")
    lab.write("root/etc/ld.so.conf", "/usr/local/lib")
    words = ["--sysroot", "root", "--provided", "libc.so.6", "stage"]
    lab.verify(*words).only("missing-library/ldconfig")
    lab.write("stage/DEBIAN/triggers", "activate-noawait ldconfig\n")
    assert lab.verify(*words)["ok"]


@pytest.mark.parametrize("ending", ["0.conda", "0.tar.bz2", "py3-none-any.whl", "x.tar.gz"])
def test_each_build_of_a_package_is_installed_with_the_others_that_are_named(lab, ending):
    dep = lab.build("dep/lib/libdep.so", GIVES)
    lab.build("user/lib/libuser.so", TAKES, dep, BESIDE)
    lab.build(
        "thin/lib/libthin.so",
        "int use(void); int f(void) { return use(); }",
        lab / "user/lib/libuser.so",
        BESIDE,
    )
    names = [
        pack(lab, tree, f"{name}-{ending}")
        for tree, name in [("user", "user-1"), ("user", "user-2"), ("dep", "dep-1")]
    ]
    answer = lab.verify(*names)
    assert answer["ok"] and len(answer["files"]) == 3
    answer = lab.verify(*names, pack(lab, "thin", f"user-3-{ending}"))
    assert answer.subjects("missing-library") == ["libuser.so"]


def test_an_older_conda_package_goes_into_the_interpreters_environment(lab):
    run(OLD_PYTHON, "-Bm", "venv", "--without-pip", lab / "env")
    lab.build("tree/lib/libuser.so", TAKES, lab.build("env/lib/libdep.so", GIVES), BESIDE)
    assert lab.verify("--python", "env/bin/python", pack(lab, "tree", "p-1-0.tar.bz2"))["ok"]


def test_a_manylinux_wheel_leans_only_on_what_its_tag_promises(lab):
    def verify(tag, *words):
        return lab.verify(*words, pack(lab, "tree", f"p-1-py3-none-{tag}_{ARCH}.whl"))

    lab.build("tree/p/libx.so", NOTHING, "-lm", "-lz", "-lelf")
    assert verify("linux")["ok"] and verify("manylinux2014", "--provided", "libelf.so.1")["ok"]
    assert verify("manylinux2014").only("missing-library/manylinux")["subject"] == "libelf.so.1"
    lab.build("tree/p/libx.so", "int gettid(void); int f(void) { return gettid(); }")
    finding = verify(f"manylinux_2_31_{ARCH}.manylinux_2_28").only("version-ceiling/manylinux")
    assert finding["subject"] == "GLIBC_2.30" and verify("manylinux_2_31")["ok"]
    source = "namespace std { void __throw_bad_array_new_length(); }"
    lab.build(
        "tree/p/libx.so", source + "void f() { std::__throw_bad_array_new_length(); }", cxx=True
    )
    assert verify("manylinux_2_31").subjects("version-ceiling") == ["GLIBCXX_3.4.29"]


@pytest.mark.skipif(ARCH != "x86_64", reason="libgcc's versions differ by machine")
def test_a_manylinux_tag_also_bounds_libgcc(lab):
    source = "float __extendhfsf2(void); float f(void) { return __extendhfsf2(); }"
    if (
        "__extendhfsf2@@"
        not in run("sh", "-c", "nm -D $(gcc -print-file-name=libgcc_s.so.1)").stdout
    ):
        pytest.skip("this libgcc is older than that of gcc 12")
    lab.build("tree/p/libx.so", source, "-lgcc_s")
    old, new = (pack(lab, "tree", f"p-1-py3-none-manylinux_2_{n}_{ARCH}.whl") for n in (28, 35))
    assert lab.verify(old).only("version-ceiling/manylinux")["subject"] == "GCC_12.0.0"
    assert lab.verify(new)["ok"]


def test_wheel_tags_are_taken_as_pip_takes_them(lab):
    tags = [f"py3-none-{name}_{ARCH}" for name in ("manylinux_2_99", "musllinux_1_2", "linux")]
    tags += ["py399-none-any", "py2.py3-none-any", "cp32-abi3-any"]
    elf_writer.write(lab / "tree/libx.so")
    wheels = [pack(lab, "tree", f"{name}-1-{tag}.whl") for name, tag in zip("abcdef", tags)]
    code = """import sys; from pip._internal.models.wheel import Wheel
from pip._internal.utils.compatibility_tags import get_supported
print(*(name for name in sys.argv[1:] if not Wheel(name).supported(get_supported())))"""
    refused = lab.run("-c", code, *wheels, tool=OLD_PYTHON).stdout.split()
    assert len(refused) == 4
    for wheel in wheels:
        assert lab.verify("--python", OLD_PYTHON, wheel)["ok"] == (wheel not in refused)
    lab.verify("--python", OLD_PYTHON, pack(lab, "tree", "p.whl")).only("module-init/name")
    lab.write("mute", "#!/bin/sh\nexit 1\n").chmod(0o755)
    lab.verify("--python", "./mute", wheels[0]).only("skipped/tags", "warning")


@pytest.mark.parametrize("newer_copy", [False, True])
def test_an_old_library_of_a_conda_environment_is_to_be_updated(lab, newer_copy):
    def build(folder, script):
        option = f"-Wl,--version-script={lab.write('map', script)}"
        return lab.build(f"{folder}/libdep.so", GIVES, option)

    old, new = build("env/lib", "V1 { *; };"), build("new", "V2 { *; };")
    record = {"name": "dep-runtime", "files": ["lib/libdep.so"]}
    lab.write("env/conda-meta/dep-runtime-1-0.json", json.dumps(record))
    run_path = "-Wl,-rpath,$ORIGIN/env/lib" + ":$ORIGIN/new" * newer_copy
    lab.build("user.so", TAKES, new, run_path)
    (finding,) = lab.verify("user.so")["findings"]
    assert lab.dlopen("user.so").returncode and finding["code"] == "missing-version"
    assert f"conda update -p {lab / 'env'} dep-runtime" in finding["hint"]
    shutil.copy(new, old)
    assert lab.judge()["ok"]

"""Other glibcs and Pythons from conda-forge, each as its own judge.

tests/matrix/bridgecheck runs these.
"""

import platform
import random
from pathlib import Path

import pytest
from bridgecheck.extensions import imports, module
from bridgecheck.fetched import environment
from bridgecheck.lab import BESIDE, GIVES, NOTHING, TAKES
from support.host import run

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")


class Glibc:
    def __init__(self, lab, minor):
        prefix = environment(f"glibc-2.{minor}", f"sysroot_linux-64=2.{minor}")
        self.lab, self.minor, self.root = lab, minor, prefix / "x86_64-conda-linux-gnu/sysroot"
        self.flags = [f"--sysroot={self.root}", f"-B{self.root}/usr/lib64"]
        self.flags += [f"-L{self.root}/lib64", f"-L{self.root}/usr/lib64"]
        source = Path(__file__).with_name("opener.c").read_text()
        self.opener = self.build("opener", source, "-D_GNU_SOURCE", "-ldl")

    def build(self, name, source, *flags):
        return self.lab.build(name, source, *self.flags, *flags)

    def dlopen(self):
        words = ["--library-path", self.root / "lib64", self.opener, "./user.so"]
        return self.lab.run(*words, tool=self.root / "lib64/ld-linux-x86-64.so.2")

    def judge(self):
        answer, real = self.lab.verify("--sysroot", self.root, "user.so"), self.dlopen()
        assert answer["ok"] == (real.returncode == 0), (answer["findings"], real.stderr)
        return answer


@pytest.fixture(params=[17, 28, 34])
def glibc(lab, request):
    return Glibc(lab, request.param)


@pytest.mark.parametrize("alignment", [16, 1 << 21])
def test_a_segments_alignment(lab, glibc, alignment):
    glibc.build("user.so", GIVES)
    assert glibc.judge()["ok"]
    last_load = lab.segment("user.so", 2) - 56
    lab.patch("user.so", last_load + 48, alignment.to_bytes(8, "little"))
    glibc.judge().only("bad-file/misaligned")


def test_a_build_for_a_newer_glibc(lab, glibc):
    lab.build("user.so", "unsigned arc4random(void); int use(void) { return arc4random(); }")
    glibc.judge().only("missing-version/newer-libc")


def test_the_order_of_relocation(lab, glibc):
    """The loader's own trace shows whether the IFUNC's library had been relocated."""
    picks = (
        'static void *pick(void) { return pick; } int value(void) __attribute__((ifunc("pick")));'
    )
    lab.env["LD_DEBUG"] = "reloc"
    outcomes = set()
    for seed in range(12):
        generator, built = random.Random(seed), []
        for n, source in enumerate(generator.sample([picks, TAKES, NOTHING, NOTHING], 4)):
            links = [file for file in built if generator.random() < 0.3]
            built.append(glibc.build(f"lib{n}.so", source, *links, BESIDE))
            lab.write({picks: "picks", TAKES: "takes"}.get(source, "other"), built[-1].name)
        glibc.build("user.so", NOTHING, *generator.sample(built, 4), BESIDE)
        trace = glibc.dlopen().stderr
        early = trace.index((lab / "takes").read_text()) < trace.index((lab / "picks").read_text())
        assert glibc.judge().kinds("warning") == ["load-failed/ifunc"] * early, seed
        outcomes.add(early)
    assert outcomes == {True, False}


@pytest.mark.parametrize("size", [1000, 1500])
def test_descriptors_take_the_whole_reserve_in_an_old_glibc(glibc, size):
    """conda-forge's 2.28 is Red Hat's, which has 2.32's limit on them."""
    block = "static __thread char t[%d]; char *get(void) { return t; }"
    glibc.build("libdep.so", block % size, "-mtls-dialect=gnu2")
    glibc.build("user.so", block % 400, "-ftls-model=initial-exec", "-ldep", BESIDE)
    assert glibc.judge()["ok"] == (size == 1000 or glibc.minor >= 28)


@pytest.fixture
def free_threaded():
    return environment("python-3.13t", "python-freethreading=3.13")


@pytest.mark.parametrize("name", ["ext.so", "ext.abi3.so", "ext.cpython-313-x86_64-linux-gnu.so"])
def test_a_module_with_the_gil_in_a_python_without(lab, free_threaded, name):
    python = free_threaded / "bin/python3.13t"
    module(lab, "ext", extra="void drop(PyObject *o) { Py_DECREF(o); }", file=name)
    assert imports(lab, "ext", python).returncode
    lab.verify("--python", python, name).only("module-init/free-threaded")


def test_torch_in_a_free_threaded_site_folder(lab, free_threaded):
    run(free_threaded / "bin/python3.13t", "-Bm", "venv", "--without-pip", lab / "venv")
    torch = "venv/lib/python3.13t/site-packages/torch"
    link = [lab.build(f"{torch}/lib/libc10.so", GIVES), f"-I{free_threaded}/include/python3.13t"]
    module(lab, "_C", *link, "-Wl,-rpath,$ORIGIN/lib", file=f"{torch}/_C.so")
    lab.write(f"{torch}/__init__.py", "from . import _C")
    module(
        lab, "ext", *link, extra=TAKES + "void drop(PyObject *o) { Py_DECREF(o); }", file="ext.so"
    )
    assert imports(lab, "torch, ext", lab / "venv/bin/python").returncode == 0
    answer = lab.verify("--python", "venv/bin/python", "ext.so")
    assert answer["findings"] == [] and (lab / torch).samefile(answer["files"][0]["torch"])


def test_the_export_hook_of_python_3_15(lab):
    prefix = environment("python-3.15", "python=3.15")
    source = """#include <Python.h>
        PyABIInfo_VAR(info);
        PyMODEXPORT_FUNC PyModExport_ext(void) {
            static PySlot slots[] = {PySlot_STATIC_DATA(Py_mod_abi, &info), PySlot_END};
            return slots; }"""
    lab.build("ext.so", source, f"-I{prefix}/include/python3.15")
    answer = lab.verify("--python", prefix / "bin/python3.15", "--import", "ext.so")
    assert (answer["findings"], answer["files"][0]["import"]) == ([], "passed")

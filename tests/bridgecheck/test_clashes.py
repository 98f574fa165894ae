"""Files that load, and then go wrong."""

import sys

import pytest
from bridgecheck.lab import BESIDE, GIVES, NOTHING, TAKES

OTHER = "int value(void) { return 8; }"


def result_of_use(lab, *preloads):
    opens = "".join(f"c.CDLL('./{name}', c.RTLD_GLOBAL); " for name in preloads)
    code = f"import ctypes as c; {opens}exit(c.CDLL('./user.so').use())"
    return lab.run("-c", code, tool=sys.executable).returncode


@pytest.mark.parametrize(
    ("first", "flags", "result"),
    [
        (OTHER, [], 8),
        (GIVES, [], 7),
        (OTHER, ["-Wl,-Bsymbolic-functions"], 7),
        (OTHER, ["-fvisibility=protected"], 7),
    ],
)
def test_a_call_of_its_own_function(lab, first, flags, result):
    lab.build("libfirst.so", first)
    lab.build("user.so", GIVES + TAKES, *flags)
    assert result_of_use(lab, "libfirst.so") == result
    warnings = lab.judge(preload=["libfirst.so"]).kinds("warning")
    assert warnings == ["interposed-symbol/own"] * (result == 8)


def test_a_call_into_a_linked_library(lab):
    lab.pair()
    lab.build("libfirst.so", OTHER)
    assert (result_of_use(lab), result_of_use(lab, "libfirst.so")) == (7, 8)
    finding = lab.judge(preload=["libfirst.so"]).only("interposed-symbol/linked", "warning")
    assert finding["library"] == str(lab / "libfirst.so")
    lab.env["LD_PRELOAD"] = lab / "libfirst.so"
    assert lab.verify("user.so")["findings"] == []


def test_a_dependencys_call_that_libc_captures(lab):
    lab.build(
        "libdep.so", "int getpagesize(void) { return 7; } int value(void) { return getpagesize(); }"
    )
    lab.build("user.so", TAKES, "-ldep", BESIDE)
    assert result_of_use(lab) != 7
    assert lab.judge().only("interposed-symbol/own", "warning")["subject"] == "getpagesize"


def test_what_is_meant_to_be_overridden(lab):
    source = """inline int twice(int x) { return x * %d; } extern "C" int xerbla_() { return %d; }
        int use(int x) { return twice(x) + xerbla_(); }"""
    lab.build("libfirst.so", source % (2, 1), cxx=True)
    lab.build("user.so", source % (77, 2), cxx=True)
    assert lab.judge(preload=["libfirst.so"])["findings"] == []


def test_two_openmp_runtimes(lab):
    lab.build("libdep.so", GIVES, "-lgomp")
    lab.build("user.so", NOTHING, "-ldep", "-lgomp", BESIDE)
    assert lab.judge()["findings"] == []
    lab.build("libiomp5.so", "void omp_get_max_threads(void) {} void __kmpc_barrier(void) {}")
    lab.build("user.so", NOTHING, "-ldep", "-liomp5", BESIDE)
    message = lab.judge().only("duplicate-runtime/openmp", "warning")["message"]
    assert "libiomp5.so" in message and "libgomp.so.1" in message


@pytest.mark.parametrize("flags", [[], ["-Wl,--exclude-libs,ALL"]])
def test_an_exported_static_libstdcxx(lab, flags):
    source = """#include <sstream>
        extern "C" int use() { std::ostringstream s; s << 42UL; return s.str() != "42"; }"""
    lab.build("user.so", source, "-static-libstdc++", *flags, cxx=True)
    lab.build("later.so", source, cxx=True)
    code = "import ctypes as c; c.CDLL('./user.so').use(); exit(c.CDLL('./later.so').use())"
    assert bool(lab.run("-c", code, tool=sys.executable).returncode) == (not flags)
    assert lab.judge().kinds("warning") == ["duplicate-runtime/libstdc++"] * (not flags)


@pytest.mark.parametrize(
    ("library", "main"),
    [
        ("int table[%s];", "extern int table[]; int main() { return table[0]; }"),
        (
            "struct A { virtual void f(); virtual void g1() {} virtual void g%s(int) {}\n"
            "#if SIZE > 2\nvirtual void more() {}\n#endif\n}; void A::f() {}",
            "struct A { virtual void f(); }; int main() { A *volatile a = new A; a->f(); }",
        ),
    ],
    ids=["variable", "vtable"],
)
def test_a_copy_that_has_grown(lab, library, main):
    lab.build("libdep.so", library % 2, "-DSIZE=2", cxx=True)
    lab.build("program", main, "-fno-pie", "-no-pie", "-ldep", BESIDE, cxx=True)
    assert lab.verify("program")["findings"] == []
    lab.build("libdep.so", library % 4, "-DSIZE=4", cxx=True)
    assert "different size" in lab.run(tool=lab / "program").stderr
    lab.verify("program").only("copy-relocation/size", "warning")

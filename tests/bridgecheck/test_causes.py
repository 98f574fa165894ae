"""The root cause of a failure, where the nearest name would mislead."""

import pytest
from bridgecheck.lab import BESIDE, GIVES, NOTHING, TAKES
from support import elf_writer
from support.host import need_program


def cxx_pair(lab, library, user, *flags):
    lab.build("libdep.so", library, *flags, cxx=True)
    lab.build("user.so", user, "-ldep", BESIDE, cxx=True)
    return lab.judge()


def named_pair(lab, offered, wanted):
    elf_writer.write(lab / "libdep.so", [offered])
    elf_writer.write(lab / "user.so", imports=[wanted], needed=["libdep.so"], rpath="$ORIGIN")
    return lab.verify("user.so")


def test_a_library_without_rtti(lab):
    head = "namespace ix { struct Op { virtual ~Op(); }; }"
    user = head + "struct Mine : ix::Op {}; void *use() { return new Mine; }"
    answer = cxx_pair(lab, head + "ix::Op::~Op() {}", user, "-fno-rtti")
    assert "-fno-rtti" in answer.only("undefined-symbol/no-rtti")["hint"]


def test_a_key_function_that_is_never_defined(lab):
    lab.build("user.so", "struct Op { Op(); virtual int run(); }; Op::Op() {}", cxx=True)
    lab.judge().only("undefined-symbol/key-function")


@pytest.mark.parametrize(
    ("offered", "wanted", "cause"),
    [
        ("_ZN3fmt2v86vprintEi", "_ZN3fmt2v96vprintEi", "inline-namespace"),
        ("_ZN3fmt2v86vprintEi", "_ZN3fmt3v106vprintEl", "inline-namespace"),
        ("_ZN4absl12lts_202206235FlushEv", "_ZN4absl12lts_202501276RehashEv", "inline-namespace"),
        ("_ZN4absl12lts_202206235FlushEv", "_ZN4absl12lts_202206236RehashEv", "absent"),
        ("_ZN4absl12lts_202206235FlushEv", "_ZN4absl5FlushEv", "inline-namespace"),
        ("_Z1fN4absl12lts_202206234CordE", "_Z1fN4absl12lts_202501274CordE", "inline-namespace"),
        ("_ZTVN6icu_726LocaleE", "_ZTVN6icu_706LocaleE", "inline-namespace"),
        ("_ZN2ix5conv24callEv", "_ZN2ix5conv34callEv", "namespace"),
        (
            "_Z4openRKNSt3__16vectorIiNS_9allocatorIiEEEE",
            "_Z4openRKSt6vectorIiSaIiEE",
            "standard-library",
        ),
        (
            "_Z4openRKSt6vectorIiSaIiEE",
            "_Z4openRKNSt3__16vectorIiNS_9allocatorIiEEEE",
            "standard-library",
        ),
        ("unrelated", "_ZNSt3__15mutex4lockEv", "standard-library"),
        # One template with an enable_if parameter, as gcc and clang 18 each mangle it.
        ("_Z3getIfLi0EEPT_v", "_Z3getIfTnNSt9enable_ifIXLb1EEiE4typeELi0EEPT_v", "mangling"),
        ("_Z3getIfTnNSt9enable_ifIXLb1EEiE4typeELi0EEPT_v", "_Z3getIfLi0EEPT_v", "mangling"),
        ("unrelated", "__cudaRegisterLinkedBinary_1a2b_4_k_cu", "device-link"),
    ],
)
def test_causes_that_the_names_tell(lab, offered, wanted, cause):
    named_pair(lab, offered, wanted).only(f"undefined-symbol/{cause}")


@pytest.mark.parametrize(
    ("option", "advice"),
    [
        ("-fopenmp", "-fopenmp"),
        ("-fsanitize=undefined", "-fsanitize"),
        ("-fsanitize=address", "LD_PRELOAD"),
    ],
)
def test_a_compilers_runtime_that_is_not_linked(lab, option, advice):
    source = "void f(int *p) {\n#pragma omp parallel for\nfor (int i = 0; i < 9; i++) p[i] = i; }"
    lab.build("unit.o", source, "-c", "-fPIC", "-w", option, compiler=need_program("clang"))
    lab.build("user.so", NOTHING, "unit.o")
    answer = lab.judge()
    assert set(answer.kinds()) == {"undefined-symbol/not-linked"}
    assert advice in answer["findings"][0]["hint"]


@pytest.mark.parametrize("libc", ["libc.musl-x86_64.so.1", "libc.so"])
def test_a_build_for_musl(lab, libc):
    lab.verify(elf_writer.write(lab / "user.so", needed=[libc])).only("missing-library/other-libc")


def test_a_newer_glibc_never_brings_advice_to_load_another(lab):
    def libc(folder, version):
        script = lab.write("map", f"{version} {{ value; }};")
        lab.build(f"{folder}/libc.so.6", GIVES, "-nostdlib", f"-Wl,--version-script={script}")

    libc("root/new", "GLIBC_2.99")
    libc("root/lib64", "GLIBC_2.17")
    lab.write(
        "root/lib64/libc.so.6",
        (lab / "root/lib64/libc.so.6").read_bytes() + b"release version 2.17.\n  ",
    )
    source = TAKES + "int strlcpy(); int copy(void) { return strlcpy(); }"
    lab.build("root/user.so", source, "-w", "-nostdlib", "root/new/libc.so.6", "-Wl,-rpath,/new")
    version, symbol = lab.verify("--sysroot", "root", "root/user.so")["findings"]
    assert (version["cause"], symbol["cause"]) == ("newer-libc", "newer-libc")
    assert "glibc 2.17 or older" in version["hint"] and "glibc 2.99" in version["hint"]
    assert "2.38" in symbol["message"]


def test_a_good_copy_behind_a_version_error(lab):
    for folder, script in ("new", "V1 { more; }; V2 { value; } V1;"), ("old", "V1 { *; };"):
        lab.build(
            f"{folder}/libdep.so",
            GIVES + "int more;",
            f"-Wl,--version-script={lab.write('map', script)}",
        )
    lab.build("user.so", TAKES, "-Lnew", "-ldep", "-Wl,-rpath,$ORIGIN/new,--enable-new-dtags")
    lab.env["LD_LIBRARY_PATH"] = lab / "old"
    assert "new/libdep.so" in lab.judge().only("missing-version/shadowed")["message"]


@pytest.mark.parametrize(("later", "cause"), [(GIVES + "int more;", "shadowed"), (GIVES, "absent")])
def test_a_copy_is_shadowed_only_if_it_would_do(lab, later, cause):
    lab.build("first/libdep.so", "int more;")
    lab.build("later/libdep.so", later)
    source = TAKES + "extern int more; int get(void) { return more; }"
    lab.build("user.so", source, "-Lfirst", "-ldep", "-Wl,-rpath,$ORIGIN/first:$ORIGIN/later")
    lab.judge().only(f"undefined-symbol/{cause}")
    (lab / "first/libdep.so").unlink()
    assert lab.judge()["ok"] == (cause == "shadowed")

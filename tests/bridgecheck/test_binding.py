"""How symbols bind, and the cause that is named when they do not."""

import pytest
from bridgecheck.lab import BESIDE, GIVES, NOTHING, TAKES
from support import elf_writer
from support.host import need_program, run

OPTIONALS = "namespace c10 { template <class> struct optional {}; }\n#include <optional>\n"


def link_then_swap(lab, linked, loaded, user=TAKES):
    """user.so is linked against one libdep.so and meets another. Each is (source, script)."""
    for source, script in linked, loaded:
        lab.write("map", script or "")
        lab.build("libdep.so", source, *["-Wl,--version-script=map"] * bool(script))
        if not (lab / "user.so").exists():
            lab.build("user.so", user, "-ldep", BESIDE)


@pytest.mark.parametrize("style", ["gnu", "sysv", "both"])
@pytest.mark.parametrize("linker", ["bfd", "lld", "mold"])
def test_every_kind_of_symbol(lab, linker, style):
    need_program(f"ld.{linker}")
    flags = [f"-fuse-ld={linker}", f"-Wl,--hash-style={style}"]
    library = """extern "C" { __thread int local; int data;
        __attribute__((weak)) int soft() { return 1; }
        __attribute__((visibility("protected"))) int guarded() { return 2; }
        static void *pick() { return (void *)soft; }
        int chosen() __attribute__((ifunc("pick")));
        inline int single = 3; int *keep = &single; }"""
    user = """extern __thread int local; extern int data, single; int soft(), guarded(), chosen();
        __attribute__((weak)) int maybe(void);
        int use(void) { return local + data + single + soft() + guarded() + chosen() + !maybe; }"""
    lab.build("libdep.so", library, *flags, cxx=True)
    lab.build("user.so", user, "-ldep", BESIDE, *flags)
    assert lab.judge()["findings"] == []
    listed = {s["name"]: s for s in lab.ask("symbols", "libdep.so")["files"][0]["symbols"]}
    assert [listed[name]["type"] for name in ("local", "data", "chosen")] == [
        "tls",
        "object",
        "ifunc",
    ]
    assert listed["soft"]["binding"] == "weak"
    lab.build("libdep.so", NOTHING, *flags)
    assert lab.judge().subjects("undefined-symbol") == [
        "chosen",
        "data",
        "guarded",
        "local",
        "single",
        "soft",
    ]


def test_imports_of_a_library_that_exports_nothing(lab):
    source = "int value(void); __attribute__((constructor)) static void start(void) { value(); }"
    lab.build("user.so", source, "-Wl,--hash-style=gnu")
    assert lab.judge().subjects("undefined-symbol") == ["value"]


def test_an_undefined_symbol_that_nothing_uses(lab):
    lab.build("user.so", '__asm__(".globl idle");')
    assert "idle" in lab.run("symbols", "--imports", "user.so").stdout
    assert lab.judge()["ok"]


def test_equal_hashes_are_not_equal_names(lab):
    assert elf_writer.gnu_hash(b"fn_az") == elf_writer.gnu_hash(b"fn_bY")
    lab.build("libdep.so", "void fn_az(void) {}")
    lab.build("user.so", "void fn_bY(void); void use(void) { fn_bY(); }", "-ldep", BESIDE)
    assert lab.judge().subjects("undefined-symbol") == ["fn_bY"]


def test_no_section_headers(lab):
    lab.pair()
    for name in "user.so", "libdep.so":
        lab.patch(name, 40, bytes(8))
        lab.patch(name, 60, bytes(4))
    assert lab.judge()["ok"]
    assert lab.verify("--require", "use", "user.so")["ok"]


PUTS = GIVES + 'int puts(const char *); void speak(void) { puts(""); }'
TWO_VERSIONS = GIVES.replace("value", "kept") + '__asm__(".symver kept, value@B");'
VERSION_CASES = {
    "a newer node": ((GIVES, "B { value; };"), (GIVES, "A { value; };"), "missing-version/absent"),
    "another node": (
        (GIVES, "B { value; };"),
        (GIVES, "A { value; }; B {};"),
        "undefined-symbol/version",
    ),
    "an old node is kept": ((GIVES, "B { value; };"), (TWO_VERSIONS, "A {}; B {};"), None),
    "the base version": ((GIVES, "B { value; };"), (GIVES, "B { other; };"), None),
    "no nodes": ((GIVES, "B { value; };"), (PUTS, None), None),
    "unversioned takes the default": ((GIVES, None), (GIVES, "A {}; B { value; };"), None),
    "unversioned takes the oldest": ((GIVES, None), (TWO_VERSIONS, "B {};"), None),
    "unversioned takes no hidden one": (
        (GIVES, None),
        (TWO_VERSIONS, "A {}; B {};"),
        "undefined-symbol/version",
    ),
}


@pytest.mark.parametrize("case", VERSION_CASES)
def test_versions(lab, case):
    linked, loaded, error = VERSION_CASES[case]
    link_then_swap(lab, linked, loaded)
    assert lab.judge().kinds() == [error] * bool(error)


def test_a_versioned_reference_to_a_library_without_a_version_table(lab):
    link_then_swap(lab, (GIVES, "B { value; };"), (GIVES, None))
    lab.build("libdep.so", GIVES, "-nostdlib")
    lab.verify("user.so").only("missing-version/unversioned")


def test_a_version_of_a_library_that_is_no_longer_needed(lab):
    link_then_swap(lab, (GIVES, "B { value; };"), (GIVES, "B { value; };"))
    run(need_program("patchelf"), "--remove-needed", "libdep.so", lab / "user.so")
    assert "missing-version/not-linked" in lab.judge().kinds()


def test_packed_relocations_without_their_version(lab):
    need_program("ld.lld")
    packed = ["-fuse-ld=lld", "-Wl,--pack-dyn-relocs=relr"]
    lab.pair()
    lab.build("libdep.so", 'int puts(const char *); int value(void) { return puts(""); }', *packed)
    finding = lab.judge().only("missing-version/packed-relocations")
    assert finding["file"] == str(lab / "libdep.so")
    # The loader's answer to these two depends on its release.
    lab.build("libdep.so", GIVES, "-Wl,--as-needed", *packed)
    lab.judge()
    lab.build("libdep.so", GIVES, "-Wl,-z,pack-relative-relocs")
    lab.judge()


@pytest.mark.parametrize("option", ["-z,rel", "--pack-dyn-relocs=android"])
def test_relocations_in_a_form_that_glibc_lacks(lab, option):
    need_program("ld.lld")
    lab.pair("-fuse-ld=lld", f"-Wl,{option}")
    lab.judge().only("load-failed/relocations")
    assert lab.ask("probe", "-s", "use", "user.so")["ok"]


def test_a_library_that_cannot_find_its_own_symbol(lab):
    content = lab.build("user.so", GIVES + TAKES).read_bytes()
    stored = (elf_writer.gnu_hash(b"value") >> 8).to_bytes(3, "little")
    lab.patch("user.so", content.index(stored), bytes(3))
    assert "hash table" in lab.judge().only("undefined-symbol/hidden")["message"]


NEAR_MISSES = {
    "signature": ("void op(long) {}", "void op(int); void use() { op(1); }", "op(long)"),
    "namespace": (
        "namespace a::k { void op() {} }",
        "namespace a { void op(); } void use() { a::op(); }",
        "a::k::op()",
    ),
    "linkage": ('extern "C" void op() {}', "void op(); void use() { op(); }", "op"),
    "optional-type": (
        OPTIONALS + "void op(c10::optional<int>&) {}",
        OPTIONALS + "void op(std::optional<int>&); void use(std::optional<int>& x) { op(x); }",
        "op(c10::optional<int>&)",
    ),
    "absent": (
        "void silu_and_mul_forward() {}",
        "void silu_and_mul(); void use() { silu_and_mul(); }",
        "silu_and_mul_forward()",
    ),
}


@pytest.mark.parametrize("cause", NEAR_MISSES)
def test_near_misses(lab, cause):
    library, user, offered = NEAR_MISSES[cause]
    lab.build("libdep.so", library, cxx=True)
    lab.build("user.so", user, "-ldep", BESIDE, cxx=True)
    finding = lab.judge().only(f"undefined-symbol/{cause}")
    assert (finding["offered"], finding["library"]) == (offered, str(lab / "libdep.so"))
    (probe,) = lab.ask("probe", "-s", finding["subject"], "libdep.so")["probes"]
    assert probe["cause"] == cause
    lab.verify("--require", finding["subject"], "libdep.so").only(f"missing-export/{cause}")


def test_a_cxx_function_called_from_c(lab):
    lab.build("libdep.so", "int value() { return 1; }", cxx=True)
    lab.build("user.so", TAKES, "-ldep", BESIDE)
    assert lab.judge().only("undefined-symbol/linkage")["offered"] == "value()"


@pytest.mark.parametrize("library_abi", [0, 1])
def test_string_abi_in_parameters_and_in_return_types(lab, library_abi):
    head = "#include <string>\nvoid take(const std::string&); std::string give();\n"
    library = head + "void take(const std::string&) {} std::string give() { return {}; }"
    lab.build("libdep.so", library, f"-D_GLIBCXX_USE_CXX11_ABI={library_abi}", cxx=True)
    user = head + "void use() { take(give()); }"
    lab.build(
        "user.so", user, f"-D_GLIBCXX_USE_CXX11_ABI={1 - library_abi}", "-ldep", BESIDE, cxx=True
    )
    answer = lab.judge()
    assert answer.kinds() == ["undefined-symbol/string-abi"] * 2
    assert all(f"ABI={library_abi}" in finding["hint"] for finding in answer["findings"])


@pytest.mark.parametrize("flag", ["-fvisibility=hidden", "-Wl,--version-script=map"])
def test_hidden_in_the_library(lab, flag):
    lab.pair()
    lab.write("map", "{ local: *; };")
    lab.build("libdep.so", GIVES, flag)
    assert lab.judge().only("undefined-symbol/hidden")["library"].endswith("libdep.so")


def test_a_library_beside_a_linked_one_was_forgotten(lab):
    lab.build("sdk/libdep.so", NOTHING)
    lab.build("sdk/libmore.so", GIVES)
    lab.build("user.so", TAKES, "-Lsdk", "-ldep", "-Wl,-rpath,$ORIGIN/sdk")
    assert "libmore.so" in lab.judge().only("undefined-symbol/not-linked")["hint"]


def test_libm_was_forgotten(lab):
    lab.build("user.so", "double cbrt(double); double use(double x) { return cbrt(x); }")
    assert "libm.so.6" in lab.judge().only("undefined-symbol/not-linked")["hint"]


def test_libc_was_forgotten_which_dlopen_forgives(lab):
    lab.build("user.so", PUTS, "-nostdlib")
    assert lab.judge().only("undefined-symbol/not-linked", "warning")["subject"] == "puts"


def test_a_stale_copy_earlier_on_the_path(lab):
    lab.pair()
    lab.env["LD_LIBRARY_PATH"] = lab.build("stale/libdep.so", NOTHING).parent
    finding = lab.judge().only("undefined-symbol/shadowed")
    assert "stale/libdep.so is found first" in finding["message"]


def test_the_object_with_the_reference_is_blamed(lab):
    lab.pair()
    lab.build("libdep.so", "int deep(void); int value(void) { return deep(); }")
    assert lab.judge().only("undefined-symbol/absent")["file"] == str(lab / "libdep.so")
    lab.build("user.so", TAKES + "int deep(void) { return 0; }", "-ldep", BESIDE)
    assert lab.judge()["ok"]


def driver_user(lab, *imports):
    return elf_writer.write(lab / "user.so", imports=imports, needed=["libcuda.so.99"])


def test_what_a_provided_driver_could_supply_is_assumed(lab):
    answer = lab.verify(
        "--provided", "libcuda.so*", "--load", driver_user(lab, "cuInit", "ixdrvInit")
    )
    assert answer.only("assumed/provided", "note") and answer.only("skipped/provided", "warning")
    assert answer["ok"] and answer["findings"][0]["symbols"] == ["cuInit", "ixdrvInit"]
    assert [answer["files"][0][key] for key in ("checked", "assumed", "load")] == [0, 2, "skipped"]


@pytest.mark.parametrize(
    "name", ["_ZN8ixformer5infer4siluEv", "cuinferCreate", "cudaMalloc", "Py_IncRef"]
)
def test_a_provided_driver_excuses_nothing_else(lab, name):
    answer = lab.verify("--provided", "libcuda.so*", driver_user(lab, "cuInit", name))
    assert answer.subjects("undefined-symbol") == [name]


def test_a_provided_library_excuses_only_those_that_need_it(lab):
    elf_writer.write(lab / "libmid.so", imports=["theirs"])
    elf_writer.write(
        lab / "user.so", imports=["mine"], needed=["libmid.so", "libaway.so"], rpath="$ORIGIN"
    )
    assert lab.verify("--provided", "libaway.*", "user.so").subjects("undefined-symbol") == [
        "theirs"
    ]


def test_a_provided_library_does_not_excuse_a_near_miss(lab):
    elf_writer.write(lab / "libdep.so", exports=["_Z2opl"])
    elf_writer.write(
        lab / "user.so", imports=["_Z2opi"], needed=["libdep.so", "libaway.so"], rpath="$ORIGIN"
    )
    lab.verify("--provided", "libaway.so", "user.so").only("undefined-symbol/signature")

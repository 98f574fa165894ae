"""requires, --max-version and diff --breaking, against the loader and the linker."""

import re

import pytest
from bridgecheck.lab import BESIDE, GIVES, NOTHING, TAKES
from bridgecheck.packing import pack
from support import elf_writer
from support.host import run

USES_BOTH = "int old(void), new(void); int use(void) { return old() + new(); }"


def versioned(lab, name, source, script, *flags):
    lab.write("versions.map", script)
    return lab.build(name, source, "-Wl,--version-script=versions.map", *flags)


@pytest.fixture
def user(lab):
    source = "int old(void) { return 0; } int new(void) { return 0; }"
    versioned(lab, "libdep.so", source, "DEP_1.9 { old; }; DEP_1.10 { new; } DEP_1.9;")
    return lab.build("libuser.so", USES_BOTH, "-ldep", BESIDE)


def test_the_floor_is_the_highest_version_by_number(lab, user):
    answer = lab.ask("requires", user)
    assert answer["versions"]["DEP"] == "1.10" and "libdep.so" in answer["libraries"]
    assert [f["symbols"] for f in answer["floors"] if f["library"] == "libdep.so"] == [["new"]]
    together = lab.ask("requires", ".")
    assert "DEP" not in together["versions"] and together["libraries"] == ["libc.so.6"]


@pytest.mark.parametrize(("abi", "name"), [(0, "pre-cxx11"), (1, "cxx11")])
def test_a_cxx_module_agrees_with_readelf(lab, abi, name):
    source = "#include <string>\nstd::string twice(std::string s) { return s + s; }"
    path = lab.build("m.cpython-313t-x.so", source, f"-D_GLIBCXX_USE_CXX11_ABI={abi}", cxx=True)
    highest = {}
    for family, number in re.findall(r"Name: (\w+)_([\d.]+) ", run("readelf", "-V", path).stdout):
        highest[family] = max(
            number, highest.get(family, "0"), key=lambda n: [*map(int, n.split("."))]
        )
    answer = lab.ask("requires", path)
    assert (answer["versions"], answer["string_abi"], answer["python"]) == (highest, name, "3.13t")
    assert f"GLIBCXX {highest['GLIBCXX']} " in lab.run("requires", path).stdout


def test_a_need_above_the_ceiling_fails_also_in_a_bundled_library(lab, user):
    top = lab.build("libtop.so", NOTHING, "-luser", BESIDE)
    for command, path in (("requires", user), ("verify", user), ("verify", top)):
        finding = lab.ask(command, "--max-version", "DEP_1.9", path).only("version-ceiling/above")
        assert (finding["file"], finding["symbols"]) == (str(user), ["new"])
        assert lab.ask(command, "--max-version", "DEP_1.10", path)["ok"]
    assert not lab.verify("--max-version", "DEP_1_9", user)["ok"]
    for slip in (
        "2.28",
        "GLIBC_217",
        "GLIBC_2_17",
        "GLIBCXX_6.0.19",
        "GLIBCXX_4.8.5",
        "CXXABI_11.2",
    ):
        lab.verify("--max-version", slip, user).only("usage/arguments")
    lab.ask("requires", "--max-version", "manylinux_2_17", user).only("skipped/ceiling")


def test_a_need_of_glibc_that_has_no_number_is_not_under_any_ceiling(lab):
    versioned(lab, "libdep.so", GIVES, "GLIBC_ABI_GNU2_TLS { value; };")
    user = lab.build("libuser.so", TAKES, "-ldep")
    lab.ask("requires", "--max-version", "GLIBC_2.36", user).only("version-ceiling/above")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"libf.so.1": "ab"}, {"libf.so.1": "a", "libf.so.2": "ab"}),
        ({"A/core.so": "ab", "B/core.so": "c"}, {"A/core.so": "a", "B/core.so": "bc"}),
        ({"libf.so": "a"}, {"libg.so": "a"}),
        ({"libf.so.1": "a"}, {"libf.so.1.2": "a"}),
    ],
)
def test_what_an_old_user_no_longer_finds_in_its_own_library_breaks(lab, old, new):
    for side, files in (("old", old), ("new", new)):
        for name, exports in files.items():
            soname = ["-Wl,-soname,libf.so.1"] * (".so.1" in name)
            lab.build(f"{side}/{name}", f"int {','.join(exports)};", *soname, soname=False)
    gone = "libg.so" in new  # the library itself, besides its symbol
    assert lab.ask("diff", "--breaking", "old", "new")["breaking"] == 1 + gone
    assert lab.ask("diff", "new", "new")["ok"]


def test_another_machine_or_an_unreadable_old_library_is_no_pass(lab):
    elf_writer.write(lab / "old/libf.so", exports=["a"], machine=elf_writer.S390X)
    elf_writer.write(lab / "new/libf.so", exports=["a"])
    assert [c["cause"] for c in lab.ask("diff", "--breaking", "old", "new")["changed"]] == [
        "machine"
    ]
    lab.write("new/libg.so", "junk")
    lab.ask("diff", "--breaking", "new", "new").only("bad-file/not-elf")


DATA, FUNCTION = "int table[4];", "int f(void) { return 0; }"
RETIRED = 'int g(void) { return 0; } __asm__(".symver g,f@V1");'
RENEWED = RETIRED + 'int h(void) { return 0; } __asm__(".symver h,f@@V2");'
INDIRECT = """static int g(void) { return 0; } static void *pick(void) { return g; }
    int f(void) __attribute__((ifunc("pick")));"""


@pytest.mark.parametrize(
    ("source", "cause", "breaks"),
    [
        (DATA + "int f;", "type", True),
        ("__thread " + DATA + FUNCTION, "type", True),
        ("int table[400];" + FUNCTION, "size", True),
        (DATA + RETIRED, "default-version", True),
        (DATA + RENEWED, "default-version", False),
        (DATA + INDIRECT, None, False),
        (DATA + FUNCTION + "int added;", None, False),
    ],
)
def test_a_change_breaks_when_an_old_user_notices(lab, source, cause, breaks):
    script = "V1 { global: table; f; added; local: *; }; V2 {} V1;"
    versioned(lab, "old/libd.so", DATA + FUNCTION, script)
    versioned(lab, "new/libd.so", source, script)
    main = "extern int table[4]; int f(void); int main(void) { return f() + table[0]; }"
    program = lab.build("program", main, "-Lold", "-ld", "-fno-pic", "-no-pie")
    lab.env["LD_LIBRARY_PATH"] = "new"
    ran = lab.run(tool=program)
    linked = run("gcc", "-xc", "-", "-Lnew", "-ld", input=main, cwd=lab.root, check=False)
    assert bool(ran.returncode or ran.stderr or linked.returncode) == breaks
    answer = lab.ask("diff", "--breaking", "old", "new")
    assert [change["cause"] for change in answer["changed"]] == ([cause] if cause else [])
    assert answer["ok"] != breaks
    assert lab.ask("diff", "old", "new")["ok"] == (INDIRECT in source)


def test_a_new_soname_breaks_and_a_release_namespace_is_paired(lab):
    for n in (9, 10):
        source = (
            f"namespace fmt {{ inline namespace v{n} {{ struct arg; void show(arg *) {{}} }} }}"
        )
        lab.build(f"{n}/libfmt.so.{n}", source, cxx=True)
    answer = lab.ask("diff", "--breaking", "9", "10")
    assert [change["cause"] for change in answer["changed"]] == ["soname", "inline-namespace"]
    assert (answer["breaking"], answer["added"], answer["removed"]) == (2, [], [])


@pytest.mark.parametrize("linked", [[], ["-Lnew", "-lpart", BESIDE]])
def test_a_move_breaks_unless_the_old_library_needs_the_new(lab, linked):
    lab.build("old/libd.so", DATA + FUNCTION)
    lab.build("new/libpart.so", FUNCTION)
    lab.build("new/libd.so", DATA, *linked)
    lab.build("user.so", "int f(void); int use(void) { return f(); }", "-Lold", "-ld")
    lab.env["LD_LIBRARY_PATH"] = "new"
    answer = lab.ask("diff", "--breaking", "old", "new")
    assert len(answer["moved"]) == 1
    assert answer["ok"] == (lab.dlopen("user.so").returncode == 0) == bool(linked)


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("rm lib/libops.so", "library"),
        ("mkdir lib/private; mv lib/libops.so lib/private", "folder"),
        ("mkdir lib/private; mv lib/libops.so lib/private; ln -s private/libops.so lib", None),
        ("rm lib/libcore.so.0", "file-name"),
        ("mv lib/libcore.so.1.0 lib/libcore.so.1.1; ln -sf libcore.so.1.1 lib/libcore.so.1", None),
    ],
)
def test_a_library_that_is_gone_or_has_moved_breaks(lab, command, cause, packed):
    lab.build("old/lib/libops.so", "__attribute__((constructor)) static void enrol(void) {}")
    lab.build("old/lib/libcore.so.1.0", GIVES, "-Wl,-soname,libcore.so.1")
    (lab / "old/lib/libcore.so.1").symlink_to("libcore.so.1.0")
    (lab / "old/lib/libcore.so.0").symlink_to("libcore.so.1")
    run("sh", "-ec", f"cp -a old new; cd new; {command}", cwd=lab.root)
    elf_writer.write(lab / "user.so", needed=["libops.so", "libcore.so.0"], rpath="$ORIGIN/new/lib")
    assert bool(lab.dlopen("user.so").returncode) == bool(cause)
    sides = [pack(lab, side, f"{side}.tar") if packed else side for side in ("old", "new")]
    answer = lab.ask("diff", "--breaking", *sides)
    assert [change["cause"] for change in answer["changed"]] == [cause] * bool(cause)
    assert answer["ok"] == (not cause)


TEMPLATES = """#include <vector>
    template <class T> struct Box { Box() {} T twice(T x) { return x + x; } };
    template <class T> T cube(T x) { return x * x * x; }
    inline int half(int x) { return x / 2; }
    int total(int n) {
        std::vector<int> v; while (n--) v.push_back(Box<int>().twice(half(n)));
        return v.size(); }"""


def test_an_instance_that_the_optimiser_drops_breaks_nothing_and_an_explicit_one_does(lab):
    explicit = "template long cube(long);"
    lab.build("old/libw.so", TEMPLATES + explicit, "-O0", cxx=True)
    user = TEMPLATES.replace("total", "mine") + f"extern {explicit} long f() {{ return cube(2L); }}"
    lab.build("user.so", user, "-Lold", "-lw", "-Wl,-rpath,$ORIGIN/new", cxx=True)
    for more, breaking in (explicit, []), ("", ["long cube<long>(long)"]):
        lab.build("new/libw.so", TEMPLATES + more, "-O2", cxx=True)
        answer = lab.ask("diff", "--breaking", "old", "new")
        assert len(answer["removed"]) > 10
        assert [each["demangled"] for each in answer["removed"] if each["breaking"]] == breaking
        assert answer["ok"] == (lab.dlopen("user.so").returncode == 0) == (not breaking)


@pytest.mark.parametrize("scope", ["", "ix"])
def test_the_tables_of_a_class_are_weak_and_still_needed(lab, scope):
    def source(text):
        text = "struct Op { Op() {} virtual int run() const; };" + text
        return f"namespace {scope} {{ {text} }}" if scope else text

    library = source("int Op::run() const { return 1; } Op *make() { return new Op; }")
    lab.build("old/libop.so", library, "-O2", cxx=True)
    script = lab.write("map", "{ local: _ZT*; };")
    lab.build("new/libop.so", library, "-O2", f"-Wl,--version-script={script}", cxx=True)
    user = source("struct Mine : Op {}; Op *mine() { return new Mine; }")
    lab.build("user.so", user, "-Lold", "-lop", f"{BESIDE}/new", cxx=True)
    lost = re.search(r"undefined symbol: (\w+)", lab.dlopen("user.so").stderr)[1]
    answer = lab.ask("diff", "--breaking", "old", "new")
    assert lost in [each["name"] for each in answer["removed"] if each["breaking"]]

"""Each fix that the manual gives is applied to a file with that finding, and the finding goes.

A remedy is a generator: it makes the fault and yields the words for `verify`, then applies the fix
and yields them again. Where a fault needs a tool or a system that is not at hand, the file is
written with the names or marks that those would give it.
"""

import platform
import re
import shutil
import sys

import pytest
from bridgecheck.extensions import HEADERS, PYTHON, SUFFIX, module
from bridgecheck.lab import BESIDE, GIVES, NEW_TAGS, NOTHING, OLD_TAGS, TAKES
from bridgecheck.packing import pack
from support import elf_writer
from support.host import SOURCE, need_program, run

REMEDIES = []
USER = ["user.so"]
ARCH = platform.machine()
LINK = ["-ldep", BESIDE]
INITIAL_EXEC = "-ftls-model=initial-exec"
CALLS = "void use() { op(1); }"


def remedy(kind, *arguments):
    def register(function):
        REMEDIES.append(pytest.param(kind, function, arguments, id=kind))
        return function

    return register


def script(lab, text):
    return f"-Wl,--version-script={lab.write('map', text)}"


def linker_flag(flag, *more):
    return (TAKES, flag, *more), (TAKES, *more)


# user.so is built against libdep.so, and then built again. Each build is (source, flag...).
def rebuilt(lab, library, faulty, mended, words=()):
    cxx = "int value(void)" not in library
    lab.build("libdep.so", library, cxx=cxx)
    for source, *flags in faulty, mended:
        lab.build("user.so", source, *LINK, *flags, cxx=cxx)
        yield [*words, "user.so"]


STRING = "#include <string>\nvoid op(const std::string &)"
OPTIONAL = "#include <optional>\nnamespace c10 { template <class> struct optional {}; }\n"
TAKES_OPTIONAL = OPTIONAL + "void op(%s::optional<int> *); void use() { op(nullptr); }"
RELEASE = "namespace ix { inline namespace v%d { void op(int)%s } }"
CLASS = "struct Op { Op(); virtual int run()%s; }; Op::Op() {}"
TLS = "__thread char t[%d] __attribute__((aligned(%d))); char *get(void) { return t; }"
STARTS = HEADERS + "__attribute__((constructor)) void start(void) { %s }"
PACKED = "-fuse-ld=lld", "-Wl,--pack-dyn-relocs=relr"
SPEAKS = 'int puts(const char *); int use(void) { return puts(""); }'
STREAM = "#include <sstream>\nint use() { std::ostringstream s; s << 4; return s.str().size(); }"
for kind, *builds in [
    ("undefined-symbol/string-abi", STRING + "{}",
     (STRING + '; void use() { op(""); }', "-D_GLIBCXX_USE_CXX11_ABI=0"),
     (STRING + '; void use() { op(""); }', "-D_GLIBCXX_USE_CXX11_ABI=1")),
    ("undefined-symbol/optional-type", OPTIONAL + "void op(c10::optional<int> *) {}",
     (TAKES_OPTIONAL % "std",), (TAKES_OPTIONAL % "c10",)),
    ("undefined-symbol/signature", "void op(long) {}",
     ("void op(int);" + CALLS,), ("void op(long);" + CALLS,)),
    ("undefined-symbol/namespace", "namespace a::k { void op(int) {} }",
     ("namespace a { void op(int); } using namespace a;" + CALLS,),
     ("namespace a::k { void op(int); } using namespace a::k;" + CALLS,)),
    ("undefined-symbol/inline-namespace", RELEASE % (8, "{}"),
     (RELEASE % (9, ";") + "using namespace ix;" + CALLS,),
     (RELEASE % (8, ";") + "using namespace ix;" + CALLS,)),
    ("undefined-symbol/key-function", NOTHING, (CLASS % "",), (CLASS % " = 0",)),
    ("undefined-symbol/linkage", 'extern "C" void op(int) {}',
     ("void op(int);" + CALLS,), ('extern "C" void op(int);' + CALLS,)),
    ("undefined-symbol/not-linked", GIVES,
     ("double cbrt(double); double use(double x) { return cbrt(x); }",),
     ("double cbrt(double); double use(double x) { return cbrt(x); }", "-lm")),
    ("undefined-symbol/absent", GIVES, (TAKES.replace("value", "lost"),), (TAKES,)),
    ("missing-export/imported", GIVES, (TAKES,), (GIVES + TAKES,), ["-r", "value"]),
    ("missing-export/hidden", GIVES, (TAKES, "-fvisibility=hidden"), (TAKES,), ["-r", "use"]),
    ("unexpected-export/forbidden", GIVES,
     (TAKES,), (TAKES, "-fvisibility=hidden"), ["-r", "!use"]),
    ("needed-library/absent", GIVES, (TAKES,), (TAKES, "-lm"), ["-r", "needs:libm.so.6"]),
    ("missing-version/packed-relocations", GIVES, (SPEAKS, *PACKED), (SPEAKS, PACKED[0])),
    ("load-failed/nodlopen", GIVES, *linker_flag("-Wl,-z,nodlopen")),
    ("load-failed/relocations", GIVES, *linker_flag("-Wl,-z,rel", "-fuse-ld=lld")),
    ("load-failed/crash", GIVES, (STARTS % "raise(SIGSEGV);",), (STARTS % "",), ["--load"]),
    ("static-tls/too-large", GIVES, (TLS % (9000, 1), INITIAL_EXEC), (TLS % (9000, 1),)),
    ("static-tls/alignment", GIVES, (TLS % (8, 128), INITIAL_EXEC), (TLS % (8, 128),)),
    ("static-tls/may-fit", GIVES, (TLS % (8, 1), INITIAL_EXEC), (TLS % (8, 1),)),
    ("unsafe-rpath/relative", GIVES, (TAKES, "-Wl,-rpath,lib"), (TAKES, "-Wl,-rpath,$ORIGIN/lib")),
    ("unsafe-rpath/forbidden", GIVES, *linker_flag("-Wl,-rpath,/built"), ["--forbid-rpath=/built"]),
    ("executable-stack/requested", GIVES,
     (TAKES, "-Wl,-z,execstack"), (TAKES, "-Wl,-z,noexecstack")),
    ("duplicate-runtime/libstdc++", NOTHING,
     (STREAM, "-static-libstdc++"), (STREAM, "-static-libstdc++", "-Wl,--exclude-libs,ALL")),
]:  # fmt: skip
    remedy(kind, *builds)(rebuilt)

ENABLED = "_Z3getIfTnNSt9enable_ifIXLb1EEiE4typeELi0EEPT_v"


@remedy("undefined-symbol/mangling", ENABLED, "_Z3getIfLi0EEPT_v")
@remedy(
    "undefined-symbol/standard-library",
    "_Z4openRKNSt3__16vectorIiNS_9allocatorIiEEEE",
    "_Z4openRKSt6vectorIiSaIiEE",
)
def compiled_like_the_library(lab, wanted, offered):
    elf_writer.write(lab / "libdep.so", [offered])
    for name in wanted, offered:
        yield [elf_writer.write(lab / "user.so", [], [name], ["libdep.so"], "$ORIGIN")]


@remedy("undefined-symbol/device-link")
def device_linked(lab):
    name = "__cudaRegisterLinkedBinary_1a2b_4_k_cu"
    yield [elf_writer.write(lab / "user.so", imports=[name])]
    yield [elf_writer.write(lab / "user.so", exports=[name])]


@remedy("undefined-symbol/no-rtti")
def compiled_without_rtti(lab):
    head = "struct Op { virtual ~Op(); };"
    lab.build("libdep.so", head + "Op::~Op() {}", "-fno-rtti", cxx=True)
    source = head + "struct Mine : Op {}; void *use() { return new Mine; }"
    for flags in [], ["-fno-rtti"]:
        yield [lab.build("user.so", source, *LINK, *flags, cxx=True)]


@remedy("undefined-symbol/host")
def host_named(lab):
    yield [lab.build("user.so", TAKES.replace("value", "napi_call"))]
    yield [
        "--host",
        lab.build("host", "void napi_call(void) {} int main(void) {}", "-rdynamic"),
        *USER,
    ]


@remedy("undefined-symbol/version", "A { value; }; B {};", False)
@remedy("missing-version/absent", "A { value; };", False)
@remedy("missing-version/unversioned", None, True)
def versions_agreed(lab, loaded, library_is_put_back):
    lab.build("libdep.so", GIVES, script(lab, "B { value; };"))
    lab.build("user.so", TAKES, *LINK)
    lab.build("libdep.so", GIVES, script(lab, loaded) if loaded else "-nostdlib")
    yield USER
    if library_is_put_back:
        lab.build("libdep.so", GIVES, script(lab, "B { value; };"))
    else:
        lab.build("user.so", TAKES, *LINK)
    yield USER


@remedy("undefined-symbol/shadowed", NOTHING, "V2 { *; };")
@remedy("missing-version/shadowed", GIVES, "V1 { *; };")
def earlier_copy_taken_off_the_path(lab, source, versions):
    lab.build("libdep.so", GIVES, script(lab, "V2 { *; };"))
    lab.build("user.so", TAKES, *LINK, NEW_TAGS)
    lab.env["LD_LIBRARY_PATH"] = lab.build("old/libdep.so", source, script(lab, versions)).parent
    yield USER
    lab.env["LD_LIBRARY_PATH"] = None
    yield USER


@remedy("missing-version/not-linked")
def need_replaced_in_one_step(lab):
    library = lab.build("libdep.so", GIVES, script(lab, "V1 { value; };"))
    library = library.rename(lab / "libnew.so")
    separately = ["--remove-needed", "libdep.so"], ["--add-needed", "libnew.so"]
    for edits in separately, [["--replace-needed", "libdep.so", "libnew.so"]]:
        user = lab.build("user.so", TAKES, library, BESIDE)
        for edit in edits:
            run(need_program("patchelf"), *edit, user)
        yield USER


def stand_in_glibc(lab, root, minor):
    libc = lab.build(
        f"{root}/lib64/libc.so.6", GIVES, "-nostdlib", script(lab, f"GLIBC_2.{minor} {{ *; }};")
    )
    libc.write_bytes(libc.read_bytes() + b"release version 2.%d.\n  " % minor)
    return libc


@remedy("missing-version/newer-libc", "--sysroot=old", TAKES)
@remedy("undefined-symbol/newer-libc", "--sysroot=old", TAKES.replace("value", "strlcpy"))
@remedy("version-ceiling/above", "--max-version=GLIBC_2.17", TAKES)
def built_against_the_older_glibc(lab, option, source):
    old, new = stand_in_glibc(lab, "old", 17), stand_in_glibc(lab, "new", 99)
    yield [option, lab.build("user.so", source, "-nostdlib", "-w", new)]
    yield ["--sysroot=old", option, lab.build("user.so", TAKES, "-nostdlib", old)]


@remedy("executable-stack/refused")
def linked_without_an_executable_stack(lab):
    stand_in_glibc(lab, "root", 41)
    for kind in "execstack", "noexecstack":
        yield ["--sysroot=root", lab.build("user.so", NOTHING, "-nostdlib", f"-Wl,-z,{kind}")]


@remedy("missing-library/runpath")
def run_path_inherited(lab):
    lab.build("lib/libmid.so", TAKES, lab.build("lib/libdep.so", GIVES))
    for tags in NEW_TAGS, OLD_TAGS:
        yield [lab.build("user.so", NOTHING, "lib/libmid.so", "-Wl,-rpath,$ORIGIN/lib", tags)]


@remedy("missing-library/runpath")
def run_path_of_the_hint_to_the_packages_own_copy(lab):
    dep = lab.build("tree/opt/p/private/libdep.so", GIVES)
    lab.build("tree/opt/p/lib/user.so", TAKES, dep)
    yield [pack(lab, "tree", "p.tar")]
    option = re.search(r"-Wl,\S+'", lab.verify("p.tar")["findings"][0]["hint"])[0]
    lab.build("tree/opt/p/lib/user.so", TAKES, dep, option.replace("'", ""))
    yield [pack(lab, "tree", "p.tar")]


def ldconfig(*words):
    run(shutil.which("ldconfig", path="/sbin:/usr/sbin"), *words)


@remedy("missing-library/symlink")
def soname_link_made(lab):
    lab.pair()
    (lab / "libdep.so").rename(lab / "libdep.so.1.0")
    yield USER
    ldconfig("-n", lab.root)
    yield USER


@remedy("missing-library/ldconfig")
def ldconfig_run(lab):
    stand_in_glibc(lab, "root", 36)
    lab.write("root/etc/ld.so.conf", "/opt/lib\n")
    lab.build(
        "user.so", NOTHING, "-nostdlib", lab.build("root/opt/lib/libdep.so", NOTHING, "-nostdlib")
    )
    yield ["--sysroot=root", *USER]
    ldconfig("-r", lab / "root", "-i")
    yield ["--sysroot=root", *USER]


@remedy("missing-library/build-tree")
def library_installed_too(lab):
    dep = lab.build("build/libdep.so", GIVES)
    lab.build("stage/opt/p/user.so", TAKES, dep, f"-Wl,-rpath,{dep.parent}")
    yield ["stage"]
    lab.build("stage/opt/p/user.so", TAKES, shutil.copy(dep, lab / "stage/opt/p"), BESIDE)
    yield ["stage"]


@remedy("missing-library/manylinux")
def library_bundled(lab):
    wheel, name = f"p-1-py3-none-manylinux2014_{ARCH}.whl", "libelf.so.1"
    elf_writer.write(lab / "tree/p/user.so", needed=[name], rpath="$ORIGIN/../p.libs")
    yield [pack(lab, "tree", wheel)]
    elf_writer.write(lab / f"tree/p.libs/{name}")
    yield [pack(lab, "tree", wheel)]


@remedy("version-ceiling/manylinux")
def later_tag_given(lab):
    lab.build("tree/user.so", "int gettid(void); int f(void) { return gettid(); }")
    for minor in 28, 31:
        yield [pack(lab, "tree", f"p-1-py3-none-manylinux_2_{minor}_{ARCH}.whl")]


@remedy("missing-library/other-libc")
def build_for_glibc_used(lab):
    for libc in "libc.musl-x86_64.so.1", "libc.so.6":
        yield [elf_writer.write(lab / "user.so", needed=[libc])]


def at(offset, data):
    return lambda path, good: path.write_bytes(good[:offset] + data + good[offset + len(data) :])


def holding(content):
    return lambda path, good: path.write_bytes(content)


@remedy("missing-library/absent", lambda path, good: path.unlink())
@remedy("missing-library/wrong-arch", at(18, b"\x16"))
@remedy("bad-file/empty", holding(b""))
@remedy("bad-file/truncated", lambda path, good: path.write_bytes(good[:5000]))
@remedy("bad-file/lfs-pointer", holding(b"version https://git-lfs.github.com/spec/v1\n"))
@remedy("bad-file/linker-script", holding(b"GROUP ( libdep.so.1 )\n"))
@remedy("bad-file/not-elf", holding(b"!<arch>\n"))
@remedy("bad-file/corrupt", at(6, b"\2"))
@remedy("bad-file/misaligned", at(64 + 8, b"\x10"))
def real_library_put_there(lab, damage):
    lab.pair()
    good = (lab / "libdep.so").read_bytes()
    damage(lab / "libdep.so", good)
    yield USER
    lab.write("libdep.so", good)
    yield USER


@remedy("bad-file/broken-link")
def link_target_installed(lab):
    lab.build("tree/libother.so", NOTHING)
    (lab / "tree/libx.so").symlink_to("libx.so.1")
    yield ["tree"]
    lab.build("tree/libx.so.1", NOTHING)
    yield ["tree"]


@remedy("bad-file/skeleton")
def real_library_used(lab):
    library = lab.build("sdk/libdep.so", GIVES)
    lab.ask("snapshot", "-o", "snap", library)
    yield [f"snap{library}"]
    yield [library]


@remedy("bad-file/left-out", "verify")
@remedy("skipped/left-out", "folder")
def snapshot_taken_of_it_too(lab, checked):
    folder = lab.build("sdk/libdep.so", GIVES).parent
    lab.build("user.so", TAKES, "-Lsdk", "-ldep", f"-Wl,-rpath,{folder}")
    for root, taken in ("part", lab.build("sdk/libother.so", NOTHING)), ("whole", folder):
        lab.ask("snapshot", "-o", root, taken)
        yield ["--sysroot", root, "user.so" if checked == "verify" else f"{root}{folder}"]


@remedy("assumed/local")
def snapshot_taken_of_the_folder(lab):
    folder, other = lab.build("sdk/libdep.so", GIVES).parent, lab.build("x/libx.so", NOTHING)
    for root, taken in ("part", other), ("whole", folder):
        lab.ask("snapshot", "-o", root, taken)
        yield ["--sysroot", root, "-L", folder, other]


@remedy("module-init/name", "other" + SUFFIX)
@remedy("module-init/suffix", "ext.1.2.so")
@remedy("module-init/python-version", "ext.cpython-36m-x86_64-linux-gnu.so")
@remedy("module-init/free-threaded", "ext" + re.sub(r"(-3\d+)", r"\1t", SUFFIX))
def module_named_for_the_interpreter(lab, name):
    yield [*PYTHON, module(lab, "ext", file=name)]
    yield [*PYTHON, module(lab, "ext")]


@remedy("undefined-symbol/free-threaded", {"imports": ["_Py_MergeZeroLocalRefcount"]})
@remedy("module-init/wrong-arch", {"machine": elf_writer.S390X})
@remedy("module-init/stable-abi", {"imports": ["_PyDict_NewPresized"]})
def module_built_for_the_interpreter(lab, fault):
    yield [*PYTHON, elf_writer.write(lab / "ext.abi3.so", ["PyInit_ext"], **fault)]
    yield [*PYTHON, module(lab, "ext", "-DPy_LIMITED_API", file="ext.abi3.so")]


@remedy("module-init/shadowed")
def left_over_module_removed(lab):
    words, left_over = [*PYTHON, module(lab, "ext", file="ext.abi3.so")], module(lab, "ext")
    yield words
    left_over.unlink()
    yield words


@remedy("import-failed/timeout")
def timeout_raised(lab):
    file = module(lab, "ext", start="usleep(300000);")
    for seconds in 0.2, 120:
        yield [*PYTHON, "--import", "--timeout", seconds, file]


@remedy("other-torch/symbols")
def torch_that_it_was_built_for_installed(lab):
    link = ["-Lsite/torch/lib", "-lc10_standin"]
    lab.build("site/torch/lib/libc10_standin.so", NOTHING)
    module(lab, "_C", *link, "-Wl,-rpath,$ORIGIN/lib", file=f"site/torch/_C{SUFFIX}")
    lab.env["PYTHONPATH"] = lab / "site"
    name = "_ZN3c105valueEv"
    yield [*PYTHON, lab.build("ops.so", TAKES.replace("value", name), *link)]
    lab.build("site/torch/lib/libc10_standin.so", GIVES.replace("value", name))
    yield [*PYTHON, "ops.so"]


@remedy("load-failed/ifunc")
def caller_linked_with_the_resolvers_library(lab):
    source = """char *getenv(const char *); static void *pick(void) { return getenv("X"); }
        int value(void) __attribute__((ifunc("pick")));"""
    lab.build("libpicks.so", source)
    for flags in [], ["-lpicks", BESIDE]:
        lab.build("libdep.so", TAKES, *flags)
        yield [lab.build("user.so", NOTHING, "-lpicks", *LINK)]


@remedy("load-failed/isa-level")
def built_for_a_lower_level(lab):
    if ARCH != "x86_64":
        pytest.skip("needs x86-64")
    lab.ask("snapshot", "-o", "snap", lab.build("libx.so", NOTHING))
    record = lab / "snap/.bridgecheck/host"
    record.write_text(re.sub(r"(?m)^(x86.level\t)\d", r"\g<1>2", record.read_text()))
    for level in 3, 2:
        lab.build("user.so", GIVES, f"-march=x86-64-v{level}", "-mneeded")
        yield ["--sysroot=snap", *USER]


@remedy("load-failed/wrong-arch")
def foreign_plug_in_excluded(lab):
    lab.build("tree/libgood.so", NOTHING)
    elf_writer.write(lab / "tree/s390x/libx.so", machine=elf_writer.S390X)
    yield ["--host", lab.opener, "tree"]
    yield ["--host", lab.opener, "--exclude", "s390x", "tree"]


@remedy("load-failed/sanitizer")
def runtime_preloaded(lab):
    lab.build("user.so", "int f(int *p) { return *p; }", "-fsanitize=address")
    lab.env["ASAN_OPTIONS"] = None
    yield USER
    runtime = lab.verify(*USER).only("load-failed/sanitizer")["library"]
    lab.env.update(LD_PRELOAD=runtime, ASAN_OPTIONS="detect_leaks=0")
    yield USER


@remedy("copy-relocation/protected", "int table[2];", "-fvisibility=protected", "-fPIC")
@remedy("copy-relocation/size", "int table[4];", "-g", "-fno-pie")
def program_built_again(lab, library, library_flag, program_flag):
    main = "extern int table[]; int main(void) { return table[0]; }"
    lab.build("libdep.so", "int table[2];")
    lab.build("program", main, "-fno-pie", "-no-pie", *LINK)
    lab.build("libdep.so", library, library_flag)
    yield ["program"]
    yield [lab.build("program", main, program_flag, "-no-pie", *LINK)]


@remedy("interposed-symbol/own")
def linked_symbolically(lab):
    first = lab.build("libfirst.so", "int value(void) { return 8; }")
    for flags in [], ["-Wl,-Bsymbolic-functions"]:
        yield ["--preload", first, lab.build("user.so", GIVES + TAKES, *flags)]


@remedy("duplicate-runtime/openmp")
def one_runtime_linked(lab):
    lab.build("libdep.so", GIVES, "-lgomp")
    lab.build("libiomp5.so", "void omp_get_max_threads(void) {} void __kmpc_barrier(void) {}")
    for runtime in "-liomp5", "-lgomp":
        yield [lab.build("user.so", NOTHING, runtime, *LINK)]


@remedy("stub-library/option")
def stubs_taken_off_the_path(lab):
    lab.pair(NEW_TAGS)
    yield ["-L", lab.build("stubs/libdep.so", GIVES).parent, *USER]
    yield USER


@remedy("absolute-needed/absolute")
def linked_by_name(lab):
    yield [lab.build("user.so", TAKES, lab.build("libdep.so", GIVES, soname=False))]
    yield [lab.build("user.so", TAKES, *LINK)]


@remedy("device-arch/other", "1-0")
@remedy("device-arch/none", None)
def compiled_for_the_card(lab, first):
    source = 'const char code[] __attribute__((section(".nv_fatbin"))) = "--ivcore-%s-0";'
    for target in first, "1-1":
        yield ["--arch=ivcore11", lab.build("user.so", source % target if target else NOTHING)]


# The same files, checked with other words.
@remedy("usage/arguments", ["--max-version=GLIBCXX_6.0.19"], ["--max-version=GLIBCXX_3.4.19"])
@remedy("skipped/ceiling", ["--max-version=GLIB_2.99"], ["--max-version=GLIBC_2.99"])
@remedy(
    "skipped/attributes",
    ["-r", "PyInit_ext", "-r", "python:op"],
    ["--import", *PYTHON, "-r", "python:op"],
)
@remedy("skipped/python", ["--load"], ["--load", *PYTHON])
@remedy("skipped/package", ["dist"], ["--exclude", "*.whl", "dist"])
@remedy("assumed/python", [], PYTHON)
def call_mended(lab, faulty, mended):
    lab.write("dist/p.whl", "PK")
    file = module(lab, "ext")
    yield [*faulty, file]
    yield [*mended, file]


@remedy("skipped/ignored", "--ignore=missing-library")
@remedy("assumed/provided", "--provided=libdep.so")
def library_made_available(lab, option):
    lab.build("user.so", TAKES, lab.build("away/libdep.so", GIVES))
    yield [option, *USER]
    yield [option, "-L", "away", *USER]


@remedy("skipped/tags")
def interpreter_with_pip_named(lab):
    lab.write("mute", "#!/bin/sh\n").chmod(0o755)
    lab.build("tree/libx.so", NOTHING)
    for python in "./mute", sys.executable:
        yield ["--python", python, pack(lab, "tree", "p-1-py3-none-any.whl")]


@pytest.mark.parametrize(("kind", "steps", "arguments"), REMEDIES)
def test_the_finding_goes(lab, kind, steps, arguments):
    def kinds(answer):
        return [f"{finding['code']}/{finding['cause']}" for finding in answer["findings"]]

    before, after = (lab.verify("--strict", *words) for words in steps(lab, *arguments))
    assert kind in kinds(before), before["findings"]
    assert after["ok"] and kind not in kinds(after), after["findings"]


# These need a mount or a machine of their own, and are applied in the test that makes one.
ELSEWHERE = {
    "load-failed/noexec": "test_loader.py",
    "assumed/old-release": "test_as_installed.py",
}


def test_every_fix_in_the_manual_is_applied():
    manual = (SOURCE / "docs/bridgecheck.md").read_text()
    findings = manual.split("\n## Findings")[1].split("\n## ")[0]
    applied = [each.values[0].split("/") for each in REMEDIES] + [k.split("/") for k in ELSEWHERE]
    rows = []
    for section in findings.split("\n### ")[1:]:
        heading = re.findall(r"`(.*?)`", section.splitlines()[0])
        for first, second in re.findall(r"^\| (`.*?) \| (.*?) \| .* \|$", section, re.M):
            words = re.findall(r"`(.*?)`", first)
            rows.append((heading, words) if heading else (words, re.findall(r"`(.*?)`", second)))
    assert len(rows) > 70
    unapplied = [
        (codes, causes)
        for codes, causes in rows
        if not any(code in codes and cause in causes for code, cause in applied)
    ]
    assert unapplied == []

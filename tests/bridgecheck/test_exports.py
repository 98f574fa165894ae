"""Manifests, tiers and version scripts."""

import fnmatch
import random

import pytest
from bridgecheck.lab import BESIDE, GIVES, TAKES
from support import elf_writer
from support.host import SOURCE

LEGACY = SOURCE / "tools/bridgecheck/data/legacy-bridge.exports"
FIVE = "silu_and_mul rms_norm fused_add_rms_norm rotary_embedding reshape_and_cache"
EIGHT = """paged_attention topk_softmax moe_gen_idx moe_expand_input group_gemm moe_combine_result
    fused_moe_forward linear"""


def against(lab, manifest, exports, *words):
    lab.write("exports", manifest)
    return lab.verify(
        "--manifest", "exports", *words, elf_writer.write(lab / "lib.so", exports.split())
    )


def test_a_name_matches_in_full(lab):
    answer = against(lab, "norm\nlinear", "rms_norm linear_ex")
    assert answer.subjects("missing-export") == ["linear", "norm"]


def test_an_import_and_a_dependencys_export_do_not_count(lab):
    lab.verify("--require", "value", lab.pair()).only("missing-export/imported")


@pytest.mark.parametrize(("entry", "cxx"), [("value", False), ("::value", True), ("value()", True)])
def test_a_hidden_definition_does_not_count(lab, entry, cxx):
    lab.build("lib.so", GIVES, "-fvisibility=hidden", cxx=cxx)
    lab.verify("--require", entry, "lib.so").only("missing-export/hidden")


def test_a_symbol_that_the_hash_table_has_lost_does_not_count(lab):
    lab.pair()
    content = (lab / "libdep.so").read_bytes()
    stored = (elf_writer.gnu_hash(b"value") | 1).to_bytes(4, "little")
    lab.patch("libdep.so", content.index(stored) + 2, b"\0\0")
    assert not lab.judge()["ok"]
    for entry in "value", "val*":
        assert not lab.verify("--require", entry, "libdep.so")["ok"]


@pytest.mark.parametrize(
    ("exports", "asked", "reached", "missing"),
    [
        ("base a b c", None, "three", []),
        ("base a b c", "one", "three", []),
        ("base a c", None, "one", ["b"]),
        ("base a", "one", "one", []),
        ("base a", "two", "one", ["b"]),
        ("base b c", "two", None, ["a"]),
        ("a b c", "one", None, ["base"]),
    ],
)
def test_tiers(lab, exports, asked, reached, missing):
    words = ["--tier", asked] if asked else []
    answer = against(lab, "base\n[one]\na\n[two]\nb\n[three]\nc\n", exports, *words)
    assert (answer["files"][0]["tier"], answer.subjects("missing-export")) == (reached, missing)


@pytest.mark.parametrize(
    ("manifest", "unexpected"),
    [
        ("api_open\n!*", ["api_debug", "helper"]),
        ("!*\n[v1]\napi_open\n[v2]\nhelper", ["api_debug"]),
        ("api_*\n!*", ["helper"]),
        ("api_*\n!api_debug", ["api_debug"]),
        ("api_*\n!api_d*", ["api_debug"]),
        ("api_debug\n!api_*", ["api_open"]),
        ("!absent", []),
        ("{ global: api_*; local: *; };", ["helper"]),
    ],
)
def test_what_must_not_be_exported(lab, manifest, unexpected):
    answer = against(lab, manifest, "api_open api_debug helper _init _end")
    assert answer.subjects("unexpected-export") == unexpected
    assert answer["ok"] == (not unexpected)


def test_a_glob_needs_a_match(lab):
    assert against(lab, "api_*\nmoe_?", "api_open moe_long").subjects("missing-export") == ["moe_?"]


def test_cxx_entries_against_the_real_compiler(lab):
    source = """#include <cstdint>\n#include <string>\n#include <vector>
        namespace at { class Tensor; }
        namespace ix { int counter;
            void op(at::Tensor&, int64_t) {} void op(const std::string&, const char *) {}
            std::string name(std::vector<unsigned> *) { return {}; }
            template <class T> T twice(T x) { return x + x; } template int twice(int);
            struct Box { virtual ~Box(); int operator()(int) const; };
            Box::~Box() {} int Box::operator()(int) const { return 0; } }"""
    present = [
        "ix::op", "ix::counter", "ix::twice", "int ix::twice<int>(int)", "ix::o*",
        "ix::op(at::Tensor&,long)", "void ix::op( at::Tensor & x , const int64_t n );",
        "ix::op(std::string const&, char const*)", "ix::name(std::vector<unsigned>*)",
        "ix::op(const std::basic_string<char>&, const char *)",
        "ix::Box::~Box()", "ix::Box::operator()(int) const", "vtable for ix::Box",
    ]  # fmt: skip
    absent = [
        "ix::op(at::Tensor&, int)",
        "ix::op(const at::Tensor&, long)",
        "ix::o",
        "::op",
        "ix::twice<long>",
        "ix::z*",
    ]
    lab.write(
        "exports",
        "\n".join([*present, *absent, "ix::op(std::__cxx11::string const&, char const*)"]),
    )
    lab.build("lib.so", source, cxx=True)
    assert lab.verify("-m", "exports", "lib.so").subjects("missing-export") == sorted(absent)
    lab.build("lib.so", source, "-D_GLIBCXX_USE_CXX11_ABI=0", cxx=True)
    kinds = lab.verify("-m", "exports", "lib.so").kinds()
    assert (len(kinds), kinds[-1]) == (len(absent) + 1, "missing-export/string-abi")


def test_the_version_script_that_linked_it(lab):
    script = """/* public */ V1 { global: value; extern "C++" { ix::open*; "ix::close(int)"; };
        local: *; };  # the rest is private
        V2 { use; } V1;"""
    source = f'extern "C" {{ {GIVES} {TAKES} int spare; }}'
    source += "namespace ix { void open() {} void close(int) {} }"
    lab.write("map", script)
    lab.build("lib.so", source, "-Wl,--version-script=map", cxx=True)
    assert lab.verify("-m", "map", "lib.so")["files"][0]["tier"] == "V2"
    assert lab.verify("-r", "use@V2", "lib.so")["ok"]
    lab.verify("-r", "use@V1", "lib.so").only("missing-export/version")
    lab.build("lib.so", source, BESIDE, cxx=True)
    assert (
        lab.verify("-m", "map", "lib.so").only("unexpected-export/forbidden")["subject"] == "spare"
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "gbk"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_manifests_as_people_save_them(lab, encoding, newline):
    text = newline.join(["[ v1 ] ", "\ta  # 算子", "", "[v2]\t", "b \t", "c"])
    answer = against(lab, text.encode(encoding), "a b")
    assert (answer["files"][0]["tier"], answer.subjects("missing-export")) == ("v1", ["c"])


@pytest.mark.parametrize(
    ("manifest", "words", "complaint"),
    [
        ("", [], "no entries"),
        ("# only this\n[v1]\n", [], "no entries"),
        ("[v1]\n[v2]\na", ["--tier", "v1"], "no entries"),
        ("[v1]\na", ["--tier", "v3"], "no tier 'v3'; the manifest has v1"),
        ("a\n[v1\nb", [], "exports:2:"),
        ("[v1]\na\n[v1]\nb", [], "exports:3:"),
        ("a\n\nb c", [], "exports:3:"),
        ("ix::op(int", [], "exports:1:"),
        ("V1 {\n a;\n b\n c; };", [], "exports:4:"),
        ("python:op", [], "--import"),
        (b"\x7fELF\2\1\1\0", [], "not a text file"),
        ("a" * 20000, [], "limit"),
    ],
    ids=range(12),
)
def test_a_bad_manifest_is_never_a_pass(lab, manifest, words, complaint):
    answer = against(lab, manifest, "a b c", *words)
    assert answer.status == 2
    assert complaint in answer.only("usage/manifest")["message"]


def test_python_entries_without_an_import_claim_no_tier(lab):
    answer = against(lab, "[v1]\na\n[v2]\npython:b", "a")
    answer.only("skipped/attributes", "warning")
    assert answer["files"][0]["tier"] == "v1"


@pytest.mark.parametrize(
    ("operators", "tier"), [(FIVE, "v1"), (f"{FIVE} {EIGHT}", "v2"), (EIGHT, None)]
)
def test_the_legacy_manifest_tells_the_bridges_apart(lab, operators, tier):
    wrappers = [f"_Z{len(name) + 3}ix_{name}N2at6TensorE" for name in operators.split()]
    bridge = elf_writer.write(lab / "ix_bridge.so", exports=["PyInit_ix_bridge", *wrappers])
    answer = lab.verify("--manifest", LEGACY, bridge)
    assert (answer["files"][0]["tier"], answer["ok"]) == (tier, tier == "v2")
    assert not answer.kinds("warning")


@pytest.mark.parametrize(
    "entry",
    [
        *("!*;", "!secret;", "!sec*,", "!* // rest", "!sec* /* x */", "!secret /* x */"),
        *("!sec* other", '!"sec*"', "!secret；", "!*＃其余", "!ns::*;", "!sec[", "!a*|sec*"),
        *("!ns::* other::*", "!ns::f(int) // x", "!^sec.*$"),
    ],
)
def test_an_entry_that_no_symbol_could_match_is_refused_with_its_line(lab, entry):
    lab.write("exports", f"api\n{entry}\n")
    file = elf_writer.write(lab / "lib.so", ["api", "secret"])
    assert "exports:2:" in lab.verify("-m", "exports", file).only("usage/manifest")["message"]


def test_a_forbidden_signature_without_a_scope_covers_the_c_function(lab):
    file = elf_writer.write(lab / "lib.so", ["secret"])
    lab.verify("-r", "!secret()", file).only("unexpected-export/forbidden")
    assert lab.verify("-r", "!::secret()", file)["ok"]


@pytest.mark.parametrize(
    "script",
    [
        '{ global: extern "c++" { plain*; }; local: *; };',
        '{ global: extern "C++" { extern "C" { api; }; "plain(int)"; }; local: *; };',
        '{ global: *; local: extern "C++" { ns::t*; ns::f; }; };',
        "V1 { global: debug_*; local: *; }; V2 { global: debug_dump; } V1;",
        "V1 { global: debug_*; local: *; }; V2 { global: debug_d*; } V1;",
    ],
)
def test_a_library_passes_the_script_that_ld_linked_it_with(lab, script):
    source = """extern "C" { void api() {} void debug_dump() {} } void plain(int) {}
        namespace ns { template <class T> T t(T x) { return x; } template int t(int);
        void f() {} }"""
    lab.build("lib.so", source, f"-Wl,--version-script={lab.write('map', script)}", cxx=True)
    assert lab.verify("-m", "map", "lib.so")["findings"] == []


@pytest.mark.parametrize("kind", ["nm", "nm -C", "debian", "def"])
def test_the_lists_of_other_tools(lab, kind):
    source = """extern "C" { int api() { return __builtin_puts(""); } int data; }
        namespace ns { void f(int) {} }"""
    lab.build("lib.so", source, cxx=True)
    lists = {
        "debian": "lib.so.1 libx1 #MINVER#\n* Build-Depends-Package: libx-dev\n api@Base 1.0\n"
        ' data@Base 1.0\n (c++)"ns::f(int)@Base" 1.1\n (optional)gone@Base 1.0\n',
        "def": "; exports\r\nLIBRARY x.dll\r\nEXPORTS\r\n  api @1\r\n"
        "  data=inner DATA\r\n  _ZN2ns1fEi\r\n",
    }
    lab.write(
        "list", lists.get(kind) or lab.run(*kind.split()[1:], "-D", "lib.so", tool="nm").stdout
    )
    assert lab.verify("-m", "list", "-r", "!*", "lib.so")["findings"] == []
    empty = elf_writer.write(lab / "empty.so")
    assert len(lab.verify("-m", "list", empty).subjects("missing-export")) == 3


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("liba.so.1 a #MINVER#\n f@Base 1\nlibb.so.1 b #MINVER#\n g@Base 1\n", "one library"),
        ('liba.so.1 a #MINVER#\n (regex)"^f" 1\n', "dpkg-gensymbols"),
        ("EXPORTS\n ?f@@YAXXZ\n", "C++ name"),
    ],
)
def test_what_such_a_list_cannot_say_is_refused(lab, text, advice):
    answer = lab.verify("-m", lab.write("list", text), elf_writer.write(lab / "lib.so"))
    assert advice in answer.only("usage/manifest")["message"]


def test_many_globs_at_once_agree_with_fnmatch(lab):
    generator = random.Random(1)
    names = sorted(
        {"".join(generator.choices("ab_", k=generator.randrange(3, 12))) for _ in range(300)}
    )
    globs = {
        "".join(generator.choices(["a", "b", "_", "ab", "*", "?", "[ab]"], k=7)) + "*"
        for _ in range(300)
    }
    file = elf_writer.write(lab / "lib.so", names)
    missing = lab.verify("-m", lab.write("exports", "\n".join(globs)), file).subjects(
        "missing-export"
    )
    assert missing == sorted(glob for glob in globs if not fnmatch.filter(names, glob))
    assert 30 < len(missing) < 270

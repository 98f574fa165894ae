"""check_bridge_symbols(): exact signatures, and the reason for each "no"."""

import random

import pytest
from support.host import run
from support.projects import CC, CXX, CountingCompiler, Project, library, said, script, write

PRELUDE = """
#include <string>
namespace at { class Tensor; }
namespace c10 { template <class T> class optional; }
namespace std { template <class T> class optional; }
"""

VENDOR = """
namespace v {
void silu(at::Tensor&, at::Tensor&) {}
void norm(int) {}
void norm(double) {}
void bias(const c10::optional<at::Tensor>&) {}
void format(std::string) {}
int counter = 1;
extern const int table[4] = {1, 2, 3, 4};
inline namespace v2 { void current(int) {} }
struct Engine { static int start(int); };
int Engine::start(int) { return 0; }
namespace inference { void moved(int) {} }
__attribute__((visibility("hidden"))) void secret(int) {}
void imported(int);
void caller() { imported(1); }
}
extern "C" void plain(int) {}
"""

HEADER = """
namespace v {
inline namespace v2 { void current(int); }
struct Engine { static int start(int); };
inline void only_inline(int) {}
[[deprecated]] void norm(int);
template <class T> struct Picky { static_assert(sizeof(T) == 1, "too wide"); using type = T; };
}
"""

# name, type, and the cause if it is not there
CASES = {
    "exact": ("v::silu", "void(at::Tensor&, at::Tensor&)", ""),
    "overload_int": ("v::norm", "void(int)", ""),
    "overload_double": ("::v::norm", "void(double)", ""),
    "other_return_type": ("v::norm", "long(double)", ""),
    "data": ("v::counter", "int", ""),
    "array": ("v::table", "const int[4]", ""),
    "inline_namespace": ("v::current", "void(int)", ""),
    "static_member": ("v::Engine::start", "int(int)", ""),
    "no_such_overload": ("v::norm", "void(long)", "signature"),
    "other_optional": ("v::bias", "void(const std::optional<at::Tensor>&)", "optional-type"),
    "other_string_abi": ("v::format", "void(std::string)", "string-abi"),
    "other_namespace": ("v::infer::moved", "void(int)", "namespace"),
    "c_linkage": ("plain", "void(int)", "linkage"),
    "hidden": ("v::secret", "void(int)", "hidden"),
    "only_in_a_dependency": ("v::imported", "void(int)", "imported"),
    "only_in_the_header": ("v::only_inline", "void(int)", "absent"),
    "prefix_of_a_name": ("v::sil", "void(at::Tensor&, at::Tensor&)", "absent"),
    "unknown_type": ("v::silu", "void(at::Tensr&)", "compile"),
    "unbalanced": ("v::silu", "void(at::Tensor&", "compile"),
    "opens_a_block": ("v::silu", "void(int); namespace x {", "compile"),
    "error_in_a_template": ("v::norm", "void(v::Picky<long>::type)", "compile"),
    "after_the_errors": ("v::caller", "void()", ""),
}


@pytest.fixture(scope="module")
def probed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("symbols") / "有 空格"
    helper = library(
        folder / "libhelper.so", "namespace v { void imported(int) {} }", language="c++"
    )
    flags = ["-D_GLIBCXX_USE_CXX11_ABI=0", helper]
    vendor = library(folder / "libv.so", PRELUDE + VENDOR, *flags, language="c++")
    write(folder / "source/v.h", HEADER)
    symbols = "\n".join(
        f'SYMBOL R_{case} {name} "{kind}"' for case, (name, kind, _) in CASES.items()
    )
    body = f"""
        check_bridge_symbols(HEADERS v.h PRELUDE "{PRELUDE}" LIBRARIES "{vendor}" {symbols})
        add_compile_definitions(_GLIBCXX_USE_CXX11_ABI=0)
        check_bridge_symbols(HEADERS string LIBRARIES "{vendor}"
                             SYMBOL R_directory_flags v::format "void(std::string)")
        check_bridge_symbols(HEADERS nowhere.h LIBRARIES "{vendor}"
                             SYMBOL R_no_header v::norm "void(int)")
    """
    return vendor, Project(folder, body, "CXX").answer()


@pytest.mark.parametrize("case", CASES)
def test_each_candidate_gets_its_own_answer(probed, case):
    vendor, results = probed
    cause = CASES[case][2]
    assert (results[case], results[f"{case}_CAUSE"]) == ("FALSE" if cause else "TRUE", cause)
    assert results[f"{case}_LIBRARY"] == ("" if cause else str(vendor))
    assert bool(results[f"{case}_REASON"]) == bool(cause)


def test_reasons_show_the_near_miss_or_the_compile_error(probed):
    _, results = probed
    assert results["exact_SYMBOL"] == "_ZN1v4siluERN2at6TensorES2_"
    assert "c10::optional" in results["other_optional_REASON"]
    assert "_GLIBCXX_USE_CXX11_ABI" in results["other_string_abi_REASON"]
    assert "v::inference" in results["other_namespace_REASON"]
    assert "did not compile" in results["unknown_type_REASON"]
    assert "Tensr" in results["unknown_type_REASON"]
    assert "too wide" in results["error_in_a_template_REASON"]
    assert results["no_header_CAUSE"] == "compile"
    assert "nowhere.h" in results["no_header_REASON"]


def test_the_directory_s_flags_count(probed):
    assert probed[1]["directory_flags"] == "TRUE"


def test_a_batch_agrees_with_one_real_compile_and_link_each(tmp_path):
    rng = random.Random(4)
    types = ["int", "long", "double", "const char*", "S&", "const S&", "Unknown"]

    def signature(choices):
        return rng.choice("fg"), ", ".join(rng.choices(choices, k=rng.randint(0, 2)))

    defined = sorted({signature(types[:-1]) for _ in range(12)})
    code = "".join(f"void {name}({parameters}) {{}}\n" for name, parameters in defined)
    vendor = library(tmp_path / "libv.so", f"struct S; {code}", language="c++")
    asked = rng.sample(defined, 6) + [signature(types) for _ in range(14)]
    asked = [(rng.choice(["void", "int"]), *pair) for pair in rng.sample(asked, len(asked))]

    def links_alone(returns, name, parameters):
        code = f"struct S; {returns} {name}({parameters}); auto p = &{name};"
        command = [CXX, "-shared", "-fPIC", "-x", "c++", "-", "-x", "none", vendor, "-Wl,-z,defs"]
        return run(*command, "-o", tmp_path / "one.so", input=code, check=False).returncode == 0

    symbols = " ".join(f'SYMBOL R_{i} {n} "{r}({p})"' for i, (r, n, p) in enumerate(asked))
    body = f'check_bridge_symbols(PRELUDE "struct S;" LIBRARIES {vendor} {symbols})'
    results = Project(tmp_path, body, "CXX").answer()
    expected = [links_alone(*candidate) for candidate in asked]
    assert set(expected) == {True, False}
    assert [results[str(i)] == "TRUE" for i in range(len(asked))] == expected


def test_forty_candidates_cost_one_compile_and_one_link(tmp_path):
    code = "".join(f"void f{i}(int) {{}}" for i in range(0, 40, 2))
    vendor = library(tmp_path / "libv.so", code, language="c++")
    symbols = " ".join(f'SYMBOL R_{i} f{i} "void(int)"' for i in range(40))
    compiler = CountingCompiler(tmp_path, CXX)
    body = f"""
        file(WRITE {compiler.log} "")
        check_bridge_symbols(LIBRARIES {vendor} {symbols})
    """
    project = Project(tmp_path, body, "CXX")
    results = project.answer(f"-DCMAKE_CXX_COMPILER={compiler.path}")
    assert [results[str(i)] for i in range(40)] == ["TRUE", "FALSE"] * 20
    assert len(compiler.take_runs()) == 2
    assert project.answer() == results
    assert compiler.take_runs() == []


def test_a_compiler_that_speaks_the_user_s_language(tmp_path):
    german = f"""
        [ "$LC_ALL" = C ] && exec {CC} "$@"
        said=$({CC} "$@" 2>&1)
        status=$?
        echo "$said" | sed s/error:/Fehler:/ >&2
        exit $status
    """
    body = """
        check_bridge_symbols(LANGUAGE C LIBRARIES m SYMBOL R_bad sin "double(nonsense x)"
                             SYMBOL R_cos cos "double(double)")
    """
    compiler = f"-DCMAKE_C_COMPILER={script(tmp_path / 'cc', german)}"
    results = Project(tmp_path, body).answer(compiler, env={"LC_ALL": "de_DE.UTF-8"})
    assert (results["bad"], results["cos"]) == ("FALSE", "TRUE")
    assert "error: " in results["bad_REASON"] and "nonsense" in results["bad_REASON"]


def test_no_variable_leaks_and_a_preset_result_is_overwritten(tmp_path):
    vendor = library(tmp_path / "libv.so", "void f(void) {}")
    body = f"""
        set(R_absent TRUE)
        set(R_present_REASON stale)
        foreach(name compile link folder headers problem answer named linked items log status)
          set(${{name}} "the caller's")
        endforeach()
        get_cmake_property(before VARIABLES)
        check_bridge_symbols(LANGUAGE C LIBRARIES {vendor} QUIET
                             SYMBOL R_absent g "void(void)" SYMBOL R_present f "void(void)")
        check_bridge_variants(R_variants LANGUAGE C CODE "int x;" QUIET VARIANT plain)
        get_cmake_property(after VARIABLES)
        list(REMOVE_ITEM after before ${{before}})
        list(FILTER after EXCLUDE REGEX "^R_")
        set(R_leaked "${{after}}$ENV{{LC_ALL}}$ENV{{CC_PRINT_HEADERS}}")
    """
    project = Project(tmp_path, body)
    done = project.configure("-DR_present=FALSE", env={"LC_ALL": None})
    results = project.results()
    assert (results["absent"], results["present"]) == ("FALSE", "TRUE")
    assert (results["present_REASON"], results["leaked"]) == ("", "")
    assert "Looking for" not in said(done)


def test_a_wrong_call_names_its_mistake(tmp_path):
    project = Project(tmp_path, "include(call.cmake)")
    write(project.source / "own.c", "")
    one = 'SYMBOL R f "void(void)"'
    for call, mistake in {
        "LANGUAGE C LIBRARIES m SYMBOL R f": "needs three arguments",
        "LANGUAGE C LIBRARIES m SYMBOL R f void (int)": "needs three arguments",
        'LANGUAGE C LIBRARIES m SYMBOL R "f(); int x" int': "is not a name in C",
        f"LIBRARIES m {one}": "enable_language(CXX)",
        f"LANGUAGE CUDA LIBRARIES m {one}": "LANGUAGE is C or CXX",
        f"LANGUAGE C {one}": "names no library",
        f"LANGUAGE C LIBRARIES Not::found {one}": "no target Not::found",
        f"LANGUAGE C LIBRARIES own {one}": "does not exist yet",
        f"LIBRARY m {one}": "unknown arguments",
    }.items():
        write(
            project.source / "call.cmake", f"add_library(own own.c)\ncheck_bridge_symbols({call})"
        )
        done = project.configure(check=False)
        assert done.returncode != 0
        assert mistake in said(done)


def test_the_source_tree_builds_its_own_checker_once(tmp_path):
    vendor = library(tmp_path / "libv.so", "void f(int) {}", language="c++")
    body = f'check_bridge_symbols(LIBRARIES {vendor} SYMBOL R_f f "void(long)")'
    project = Project(tmp_path, body, "CXX", checker=None)
    assert "Building bridgecheck" in said(project.configure())
    assert project.results()["f_CAUSE"] == "signature"
    assert "Building bridgecheck" not in said(project.configure())


def test_a_checker_that_does_not_run_is_an_error(tmp_path):
    body = 'check_bridge_symbols(LANGUAGE C LIBRARIES m SYMBOL R_cos cos "double(double)")'
    done = Project(tmp_path, body, checker="/bin/true").configure(check=False)
    assert "Set IXBRIDGE_BRIDGECHECK" in said(done)

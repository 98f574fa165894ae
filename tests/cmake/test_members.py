"""check_bridge_symbols() on members, constructors, operators and template instances."""

import shutil

import pytest
from support.host import run
from support.projects import CXX, Project, library, said, write

HEADER = """
#include <string>
namespace v { inline namespace v9 {
struct Text { Text(const char*); Text(const Text&); ~Text(); };
class file {
  public:
    file(Text, int);
    explicit file(long) noexcept;
    file(file&&);
    ~file();
    void close();
    long size() const;
    long size(int);
    std::string name() const noexcept;
    void take() &&;
    void dropped();
    void in_line() {}
    static int count;
    static file open(int);
    int operator()(int) const;
    int operator[](long);
    file& operator=(file&&);
    explicit operator bool() const;
    template <class T> T* data() const;
    int descriptor;
  private:
    void secret();
};
struct Shape {
    Shape(int);
    virtual ~Shape();
    virtual int area() const = 0;
    virtual int scale(Text, int);
    virtual int scale(Text, int) const;
    virtual void dropped();
};
struct Plain { int x; };
template <class T> struct Box { Box(T); T get() const; };
template <class T> T twice(T);
bool operator<(const file&, const file&);
extern thread_local int depth;
} }
"""

VENDOR = """
namespace v { inline namespace v9 {
Text::Text(const char*) {} Text::Text(const Text&) {} Text::~Text() {}
file::file(Text, int) {} file::file(long) noexcept {} file::~file() {}
void file::close() {} long file::size() const { return 0; } long file::size(int) { return 0; }
std::string file::name() const noexcept { return ""; } void file::take() && {}
int file::count; file file::open(int) { throw 0; } void file::secret() {}
int file::operator()(int) const { return 0; } int file::operator[](long) { return 0; }
file& file::operator=(file&&) { return *this; } file::operator bool() const { return true; }
template <> float* file::data<float>() const { return nullptr; }
Shape::Shape(int) {} Shape::~Shape() {} void Shape::dropped() {}
int Shape::scale(Text, int) { return 0; } int Shape::scale(Text, int) const { return 0; }
template <class T> Box<T>::Box(T) {} template <class T> T Box<T>::get() const { return T(); }
template struct Box<int>;
template <class T> T twice(T x) { return x; } template std::string twice(std::string);
bool operator<(const file&, const file&) { return true; }
thread_local int depth;
}
void use(file&) {}
int operator|(Plain, Plain) { return 0; }
namespace same { void same(int) {} }
}
"""

# name, type, and how c++filt prints the symbol that the library has; or the cause if it has none
CASES = {
    "member": ("v::file::close", "void()", "file::close()"),
    "const": ("v::file::size", "long() const", "file::size() const"),
    "overload": ("v::file::size", "long(int)", "file::size(int)"),
    "abi_tag": ("v::file::name", "std::string() const", "file::name[abi:cxx11]() const"),
    "rvalue": ("v::file::take", "void() &&", "file::take() &&"),
    "private": ("v::file::secret", "void()", "file::secret()"),
    "static": ("v::file::open", "v::file(int)", "file::open(int)"),
    "static_data": ("v::file::count", "int", "file::count"),
    "constructor": ("v::file::file", "void(v::Text, int)", "file::file(Text, int)"),
    "noexcept_constructor": ("v::file::file", "void(long)", "file::file(long)"),
    "copy_constructor": ("v::Text::Text", "void(const v::Text&)", "Text::Text(Text const&)"),
    "abstract_constructor": ("v::Shape::Shape", "void(int)", "Shape::Shape(int)"),
    "destructor": ("v::file::~file", "void()", "file::~file()"),
    "virtual_destructor": ("v::Shape::~Shape", "void()", "Shape::~Shape()"),
    "virtual": ("v::Shape::scale", "int(v::Text, int)", "Shape::scale(Text, int)"),
    "virtual_const": (
        "v::Shape::scale",
        "int(v::Text, int) const",
        "Shape::scale(Text, int) const",
    ),
    "call": ("v::file::operator()", "int(int) const", "file::operator()(int) const"),
    "index": ("v::file::operator[]", "int(long)", "file::operator[](long)"),
    "assign": ("v::file::operator=", "v::file&(v::file&&)", "file::operator=(file&&)"),
    "conversion": ("v::file::operator bool", "bool() const", "file::operator bool() const"),
    "less": (
        "v::operator<",
        "bool(const v::file&, const v::file&)",
        "operator<(file const&, file const&)",
    ),
    "undeclared_operator": ("v::operator|", "int(v::Plain, v::Plain)", "operator|(Plain, Plain)"),
    "member_template": (
        "v::file::data<float>",
        "float*() const",
        "float* file::data<float>() const",
    ),
    "of_a_template": ("v::Box<int>::get", "int() const", "Box<int>::get() const"),
    "template_constructor": ("v::Box<int>::Box", "void(int)", "Box<int>::Box(int)"),
    "template": ("v::twice<std::string>", "std::string(std::string)", "twice<"),
    "beside_members": ("v::use", "void(v::file&)", "use(file&)"),
    "named_as_its_namespace": ("v::same::same", "void(int)", "same::same(int)"),
}
ABSENT = {
    "declared_only": ("v::file::dropped", "void()"),
    "declared_constructor": ("v::file::file", "void(v::file&&)"),
    "converting_constructor": ("v::file::file", "void(int)"),
    "other_constness": ("v::file::close", "void() const"),
    "no_such_member": ("v::file::flush", "void()"),
    "no_such_class": ("v::folder::size", "long() const"),
    "inline": ("v::file::in_line", "void()"),
    "pure": ("v::Shape::area", "int() const"),
    "trivial": ("v::Plain::~Plain", "void()"),
    "other_instance": ("v::file::data<double>", "double*() const"),
    "other_class_instance": ("v::Box<long>::get", "long() const"),
}


@pytest.fixture(scope="module")
def vendor(tmp_path_factory):
    folder = tmp_path_factory.mktemp("members")
    write(folder / "v.h", HEADER)
    return library(folder / "libv.so", HEADER + VENDOR, language="c++")


@pytest.fixture(scope="module", params=sorted({CXX, "clang++"}))
def results(request, vendor, tmp_path_factory):
    if not shutil.which(request.param):
        pytest.skip(f"needs {request.param}")
    cases = {**CASES, **ABSENT}
    symbols = "\n".join(f'SYMBOL R_{key} "{case[0]}" "{case[1]}"' for key, case in cases.items())
    body = f"check_bridge_symbols(HEADERS {vendor.parent}/v.h LIBRARIES {vendor} {symbols})"
    project = Project(tmp_path_factory.mktemp("project"), body, "CXX")
    return project.answer(f"-DCMAKE_CXX_COMPILER={request.param}", "-DCMAKE_BUILD_TYPE=Release")


@pytest.mark.parametrize("case", CASES)
def test_what_the_library_defines_is_found_by_its_own_symbol(results, vendor, case):
    assert results[case] == "TRUE", results[f"{case}_REASON"]
    symbol = results[f"{case}_SYMBOL"]
    assert symbol in run("nm", "-D", "--defined-only", vendor).stdout.split()
    plain = run("c++filt", symbol).stdout.strip().replace("v::v9::", "").replace("v::", "")
    assert plain == CASES[case][2] or (case == "template" and CASES[case][2] in plain)


@pytest.mark.parametrize("case", ABSENT)
def test_what_it_lacks_is_false_with_a_reason(results, case):
    assert results[case] == "FALSE"
    assert results[f"{case}_CAUSE"] and results[f"{case}_REASON"]


@pytest.mark.parametrize(
    ("preamble", "symbol", "words"),
    [
        ("HEADERS v.h", "v::file::descriptor int", "non-static data member"),
        ("HEADERS v.h", "v::v9::depth int", "hread-local"),
        ("", "v::v9::depth int", "thread-local"),
        ("", 'v::file::size "long() const"', "needs its declaration in HEADERS"),
        ("", 'v::twice<int> "int(int)"', "needs its declaration in HEADERS"),
        ("", 'v::file::~file "void()"', "needs its declaration in HEADERS"),
        ('PRELUDE "namespace v { class file; }"', 'v::file::close "void()"', "class's definition"),
    ],
)
def test_what_cannot_be_probed_is_an_error_of_the_call(tmp_path, vendor, preamble, symbol, words):
    body = f"""
        check_bridge_symbols({preamble} INCLUDE_DIRECTORIES {vendor.parent} LIBRARIES {vendor}
                             SYMBOL R {symbol})
    """
    done = Project(tmp_path, body, "CXX").configure(check=False)
    assert done.returncode != 0
    assert "cannot be probed" in said(done) and words in said(done)


def test_a_stub_of_glibc_is_false_and_a_vendor_s_function_of_that_name_true(tmp_path):
    code = "#include <errno.h>\nint revoke(const char *);\n"
    code += 'int main(void) { return !(revoke("/") == -1 && errno == ENOSYS); }'
    run("cc", "-xc", "-", "-o", tmp_path / "always_fails", input=code)
    run(tmp_path / "always_fails")
    own = library(tmp_path / "libown.so", "int revoke(const char *name) { return !name; }")
    body = f"""
        check_bridge_symbols(LANGUAGE C LIBRARIES c SYMBOL R_stub revoke "int(const char *)"
                             SYMBOL R_real puts "int(const char *)")
        check_bridge_symbols(LANGUAGE C LIBRARIES {own} SYMBOL R_own revoke "int(const char *)")
    """
    results = Project(tmp_path, body).answer()
    assert (results["stub"], results["real"], results["own"]) == ("FALSE", "TRUE", "TRUE")
    assert results["stub_CAUSE"] == "stub" and "always fails" in results["stub_REASON"]

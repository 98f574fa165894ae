#include "names/key.h"
#include "support/unit.h"

static struct arena arena;

static bool accepts(const char *typed, const char *symbol, bool wide) {
    struct signature wanted = signature_parse(&arena, typed, (struct dialect){true, wide});
    struct signature offered = signature_of_symbol(&arena, symbol);
    assert_null(wanted.flaw);
    bool accepted = signature_accepts(&wanted, &offered);
    assert_true(!accepted || key_equal(key_of_signature(&wanted), key_of_symbol(symbol)));
    return accepted;
}

static void accepts_each_spelling_of_a_declaration(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"f(void)", "_Z1fv"},
        {"f(long unsigned int n, signed, short int)", "_Z1fmis"},
        {"f(const char *const *const names)", "_Z1fPKPKc"},
        {"f(int values[], bool on = true)", "_Z1fPib"},
        {"f(void (*callback)(int code))", "_Z1fPFviE"},
        {"f(struct ::a::B&&, ...)", "_Z1fON1a1BEz"},
        {"f(std::string)", "_Z1fSs"},
        {"f(std::basic_string<char,std::char_traits<char>,std::allocator<char>>)", "_Z1fSs"},
        {"f(std::map<int, int>)", "_Z1fSt3mapIiiSt4lessIiESaISt4pairIKiiEEE"},
        {"f(std::ostream&)", "_Z1fRSo"},
        {"std::string a::name() noexcept;", "_ZN1a4nameB5cxx11Ev"},
        {"std::string::size() const", "_ZNKSs4sizeEv"},
        {"a::operator << (a::B&, size_t)", "_ZN1alsERNS_1BEm"},
        {"a::B::operator bool() const", "_ZNK1a1BcvbEv"},
        {"at::Tensor::to(int)", "_ZN2at6Tensor2toEi"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (!accepts(cases[i][0], cases[i][1], true))
            fail_msg("%s", cases[i][0]);
    assert_true(accepts("f(int64_t)", "_Z1fx", false));
}

static void accepts_no_other_function(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"f(char)", "_Z1fa"},
        {"f(int64_t)", "_Z1fx"},
        {"f(double)", "_Z1fe"},
        {"f(char *const)", "_Z1fPKc"},
        {"f(int&)", "_Z1fOi"},
        {"f()", "_Z1fi"},
        {"f(float)", "_Z1fCf"},
        {"B::f()", "_ZNK1B1fEv"},
        {"b::f", "_ZN1a1b1fEv"},
        {"B::f()", "_ZThn8_N1B1fEv"},
        {"a::B", "_ZTVN1a1BE"},
        {"f(std::__cxx11::string)", "_Z1fSs"},
        {"f(std::set<int>)", "_Z1fSt3setIiSt7greaterIiESaIiEE"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (accepts(cases[i][0], cases[i][1], true))
            fail_msg("%s", cases[i][0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(accepts_each_spelling_of_a_declaration),
                                       cmocka_unit_test(accepts_no_other_function)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

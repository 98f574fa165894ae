#include "probe/forms.h"
#include "support/unit.h"

static struct arena arena;

static struct wanted *symbol_of(const char *name, const char *type, enum form form) {
    struct wanted *symbol = wanted_new(&arena, false, name, type);
    assert_non_null(symbol);
    symbol->number = 1;
    symbol->form = form;
    return symbol;
}

static void a_name_parts_outside_templates_and_operators(void **state) {
    (void)state;
    const char *cases[][3] = {{"f", "", "f"},
                              {"::a::b::f", "::a::b", "f"},
                              {"a::V<b::T>::~V", "::a::V<b::T>", "~V"},
                              {"a::f<b::T>", "::a", "f<b::T>"},
                              {"a::operator<", "::a", "operator<"},
                              {"a::operator[]", "::a", "operator[]"},
                              {"a::operator std::string", "::a", "operator std::string"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct wanted *symbol = symbol_of(cases[i][0], "int", FORM_OWN);
        assert_string_equal(symbol->scope, cases[i][1]);
        assert_string_equal(symbol->leaf, cases[i][2]);
    }
}

static void code_is_no_name(void **state) {
    (void)state;
    const char *wrong[] = {"", "f()", "f; int g", "a::", "1f", "f\n#error", "f<\"x\">"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_null(wanted_new(&arena, false, wrong[i], "int"));
    assert_null(wanted_new(&arena, true, "a::f", "int"));
}

static void a_type_that_could_spoil_the_next_line_is_not_contained(void **state) {
    (void)state;
    assert_true(form_is_contained(&arena, "void(int (*)(char[4]), std::pair<int, int>) const"));
    const char *open[] = {"void(int", "void)(", "int[", "int /* x", "int; struct s {", "int \\"};
    for (size_t i = 0; i < COUNT_OF(open); i++)
        assert_false(form_is_contained(&arena, open[i]));
}

static void a_member_s_form_follows_its_name(void **state) {
    (void)state;
    assert_int_equal(form_of_member(&arena, symbol_of("v::Box<int>::Box", "void()", FORM_OWN)),
                     FORM_CONSTRUCTOR);
    assert_int_equal(form_of_member(&arena, symbol_of("v::Box::~Box", "void()", FORM_OWN)),
                     FORM_DESTRUCTOR);
    assert_int_equal(form_of_member(&arena, symbol_of("v::BigBox::Box", "void()", FORM_OWN)),
                     FORM_MEMBER);
}

static void a_pointer_names_its_own_symbol_only(void **state) {
    (void)state;
    const struct wanted *symbol = symbol_of("f", "void()", FORM_OWN);
    const char *others = "\nixbridge_probe_12:\n\t.quad\tother\n";
    assert_string_equal(form_mangled_name(&arena, symbol, others), "");
    const char *all = arena_printf(&arena, "%sixbridge_probe_1: // x\n\t.xword\t_Z1fv\n", others);
    assert_string_equal(form_mangled_name(&arena, symbol, all), "_Z1fv");
    // A virtual function's address is a number.
    assert_string_equal(
        form_mangled_name(&arena, symbol, "\nixbridge_probe_1:\n\t.quad\t17\n\t.quad\tnext\n"), "");
}

static void a_call_names_the_member_and_not_its_helpers(void **state) {
    (void)state;
    const char *assembly =
        "_ZN13ixbridge_callILi12EFvvEE4callEv:\n\tcall\t_ZN1B4sizeEv\n\t.size\tx\n"
        "_ZN13ixbridge_callILi1EFvvEE4callEv:\n"
        "\tcall\t_ZN1A5otherEv@PLT\n\tcall\t_ZN1A4sizeEv@PLT\n\t.size\tx\n"
        "\tcall\t_ZN1AC1Ev\n";
    assert_string_equal(
        form_mangled_name(&arena, symbol_of("A::size", "int()", FORM_VIRTUAL), assembly),
        "_ZN1A4sizeEv");
    assert_string_equal(
        form_mangled_name(&arena, symbol_of("A::A", "void()", FORM_CONSTRUCTOR), assembly), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_parts_outside_templates_and_operators),
        cmocka_unit_test(code_is_no_name),
        cmocka_unit_test(a_type_that_could_spoil_the_next_line_is_not_contained),
        cmocka_unit_test(a_member_s_form_follows_its_name),
        cmocka_unit_test(a_pointer_names_its_own_symbol_only),
        cmocka_unit_test(a_call_names_the_member_and_not_its_helpers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

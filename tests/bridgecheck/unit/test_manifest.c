#include "names/manifest.h"
#include "support/unit.h"

static struct arena arena;

static void tells_the_kinds_of_entry_apart(void **state) {
    (void)state;
    static const struct {
        const char *text;
        enum entry_kind kind;
    } cases[] = {
        {"rms_norm", ENTRY_SYMBOL},
        {"_Z1fv@@V1.2", ENTRY_SYMBOL},
        {"::f", ENTRY_CXX},
        {"python::helper", ENTRY_CXX},
        {"char *ns::f(int*)", ENTRY_CXX},
        {"char*f(int)", ENTRY_CXX},
        {"ns::f<char*>", ENTRY_CXX},
        {"ns::operator*", ENTRY_CXX},
        {"ns::Box::operator[]", ENTRY_CXX},
        {"ns::f[abi:cxx11]", ENTRY_CXX},
        {"ixb_*", ENTRY_GLOB},
        {"*_operator_*", ENTRY_GLOB},
        {"[a-z]*", ENTRY_GLOB},
        {"ns::*", ENTRY_CXX_GLOB},
        {"ns::*(int)", ENTRY_CXX_GLOB},
        {"vtable for ns::*", ENTRY_CXX_GLOB},
        {"! python: op", ENTRY_ATTRIBUTE},
        {"f|python:op", ENTRY_SYMBOL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct manifest manifest = {0};
        if (manifest_parse(&arena, cases[i].text, &manifest).message ||
            manifest.entries.items[0].entry.kind != cases[i].kind)
            fail_msg("%s", cases[i].text);
    }
}

static void refuses_what_is_no_entry_with_its_line(void **state) {
    (void)state;
    static const char *const lines[] = {"!",  "f@", "python:", "a b", "a,b",   "!a-b",
                                        "f(", "f)", "()",      "[]",  "[a] b", "\"a\""};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        const char *text = arena_printf(&arena, "fine\n\n%s\n", lines[i]);
        if (manifest_parse(&arena, text, &(struct manifest){0}).line != 3)
            fail_msg("%s", lines[i]);
    }
}

static void reads_the_nodes_of_a_version_script_as_tiers(void **state) {
    (void)state;
    struct manifest manifest = {0};
    assert_null(
        manifest_parse(&arena, "A{global:a;local:*;};\nB {extern \"C++\" {b*};} A;", &manifest)
            .message);
    assert_int_equal(manifest_tier_number(&manifest, "B"), 2);
    assert_int_equal(manifest.entries.count, 3);
    assert_string_equal(manifest.entries.items[0].entry.version, "A");
    assert_true(manifest.entries.items[1].entry.forbidden);
    assert_int_equal(manifest.entries.items[2].entry.kind, ENTRY_CXX_GLOB);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tells_the_kinds_of_entry_apart),
        cmocka_unit_test(refuses_what_is_no_entry_with_its_line),
        cmocka_unit_test(reads_the_nodes_of_a_version_script_as_tiers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

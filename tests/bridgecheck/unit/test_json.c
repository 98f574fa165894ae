#include "common/json.h"
#include "support/unit.h"

#include <math.h>

static void escapes_what_json_or_a_terminal_cannot_take(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"a\"\\\n\x7f", "\"a\\\"\\\\\\u000a\\u007f\""},
        {"\xe7\xae\x97\xf0\x9f\x98\x80", "\"\xe7\xae\x97\xf0\x9f\x98\x80\""},
        {"\xc0\xaf", "\"\\ufffd\\ufffd\""},                       // overlong
        {"\xed\xa0\x80", "\"\\ufffd\\ufffd\\ufffd\""},            // a surrogate
        {"\xf4\x90\x80\x80", "\"\\ufffd\\ufffd\\ufffd\\ufffd\""}, // past U+10FFFF
        {"\xe7\xae", "\"\\ufffd\\ufffd\""},                       // cut short
        {NULL, "null"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        char written[64] = "";
        struct json json = {.out = fmemopen(written, sizeof written, "w")};
        json_string(&json, NULL, cases[i][0]);
        fclose(json.out);
        assert_string_equal(written, cases[i][1]);
    }
}

static void nests(void **state) {
    (void)state;
    char written[128] = "";
    struct json json = {.out = fmemopen(written, sizeof written, "w")};
    json_begin_object(&json, NULL);
    json_begin_array(&json, "none");
    json_end_array(&json);
    json_begin_array(&json, "some");
    json_number(&json, NULL, 0.5);
    json_number(&json, NULL, NAN);
    json_end_array(&json);
    json_end_object(&json);
    fclose(json.out);
    assert_string_equal(written, "{\n  \"none\": [],\n  \"some\": [\n    0.5,\n    null\n  ]\n}\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(escapes_what_json_or_a_terminal_cannot_take), cmocka_unit_test(nests)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

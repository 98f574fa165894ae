#include "common/textfile.h"
#include "support/unit.h"

static struct arena arena;
static const char *error;

#define DECODE(bytes) textfile_decode(&arena, bytes, sizeof(bytes) - 1, &error)

static void gives_clean_utf8(void **state) {
    (void)state;
    assert_string_equal(DECODE("\xef\xbb\xbfx\r\ny\rz\xc2\xa0\x1a"), "x\ny\nz ");
    assert_string_equal(DECODE("\xff\xfex\0\x3d\xd8\0\xde"), "x\xf0\x9f\x98\x80");
    assert_string_equal(DECODE("\xfe\xff\0x\0\r\0\n"), "x\n");
    assert_string_equal(DECODE("\xcb\xe3"), "\xcb\xe3");
    assert_string_equal(DECODE(""), "");
}

static void refuses_what_it_would_misread(void **state) {
    (void)state;
    assert_null(DECODE("\xff\xfex\0y"));
    assert_contains(error, "UTF-16");
    assert_null(DECODE("\xff\xfe\x3d\xd8"));
    assert_null(DECODE("\0x\0\n"));
    assert_null(DECODE("xy\0z"));
    assert_contains(error, "zero byte");
    assert_null(textfile_read(&arena, "/dev/zero", 100, &error));
    assert_null(textfile_read(&arena, "/proc/self/maps", 10, &error));
    assert_contains(error, "limit");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(gives_clean_utf8),
                                       cmocka_unit_test(refuses_what_it_would_misread)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

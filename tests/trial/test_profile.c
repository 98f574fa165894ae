// The profile's reader, and what binds a profile.
#include "core/profile_binding.h"
#include "support/unit.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char BODY[] = PROFILE_MAGIC " 1\n# a comment\n\norder linear cpu/fp16 host/linear\n"
                                         "order linear cpu/fp16/std -\n  time a 1\ntime a 2\n";

static char *with_checksum(char text[512], const char *body) {
    uint64_t checksum = 0;
    assert_true(profile_checksum(body, &checksum));
    snprintf(text, 512, "%schecksum %016" PRIx64 "\n", body, checksum);
    return text;
}

static enum profile_fault fault_of(const char *bytes, size_t size) {
    struct profile profile;
    bool is_sound = profile_parse(&profile, bytes, size);
    assert_int_equal(is_sound, profile.fault == PROFILE_SOUND);
    profile_release(&profile);
    return profile.fault;
}

static void lines_are_found_by_whole_words(void **state) {
    (void)state;
    char text[512];
    struct profile profile;
    with_checksum(text, BODY);
    assert_true(profile_parse(&profile, text, strlen(text)));
    assert_string_equal(profile_find(&profile, NULL, "order linear cpu/fp16"), "host/linear");
    assert_string_equal(profile_find(&profile, NULL, "order linear cpu/fp16/std"), "-");
    assert_null(profile_find(&profile, NULL, "order line"));
    assert_null(profile_find(&profile, NULL, "#"));
    const char *first = profile_find(&profile, NULL, "time a");
    const char *second = profile_find(&profile, first, "time a");
    assert_string_equal(first, "1");
    assert_string_equal(second, "2");
    assert_null(profile_find(&profile, second, "time a"));
    profile_release(&profile);
}

// Later releases must read this very text.
static void format_1_stays_readable(void **state) {
    (void)state;
    const char text[] =
        PROFILE_MAGIC " 1\norder linear cpu/fp16 host/linear\nchecksum 5a7967d422e6edbc\n";
    assert_int_equal(fault_of(text, strlen(text)), PROFILE_SOUND);
}

static void every_cut_and_changed_letter_is_noticed(void **state) {
    (void)state;
    char text[512];
    size_t length = strlen(with_checksum(text, BODY));
    for (size_t cut = 0; cut + 1 < length; cut++)
        assert_int_not_equal(fault_of(text, cut), PROFILE_SOUND);
    const char *comment = strstr(text, " a comment");
    for (char *at = text; *at; at++) {
        char old = *at;
        bool is_free = at >= comment && at < comment + strlen(" a comment\n");
        *at = old == 'x' ? 'y' : 'x';
        assert_int_equal(fault_of(text, length) == PROFILE_SOUND, is_free);
        *at = old;
    }
}

static void random_bytes_are_refused(void **state) {
    (void)state;
    unsigned seed = 1;
    for (int round = 0; round < 5000; round++) {
        char text[512];
        size_t size = (size_t)rand_r(&seed) % 200;
        with_checksum(text, BODY);
        for (size_t i = round % 2 ? 0 : sizeof PROFILE_MAGIC + 2; i < size; i++)
            text[i] = "\0\n\r #ac\xff"[rand_r(&seed) % 8];
        assert_int_not_equal(fault_of(text, size), PROFILE_SOUND);
    }
}

static void only_a_regular_file_within_the_limit_is_read(void **state) {
    (void)state;
    char path[] = "/tmp/ixbridge-test.XXXXXX";
    int file = mkstemp(path);
    assert_int_equal(ftruncate(file, PROFILE_MAX_BYTES + 1), 0);
    struct profile profile;
    assert_false(profile_read(&profile, path));
    assert_contains(profile.reason, "larger than");
    close(file);
    unlink(path);
    assert_false(profile_read(&profile, path));
    assert_int_equal(profile.fault, PROFILE_UNREADABLE);
    assert_false(profile_read(&profile, "/dev/zero"));
    assert_contains(profile.reason, "not a regular file");
}

static void a_fingerprint_sees_any_byte_of_the_first_part_and_the_size(void **state) {
    (void)state;
    char path[] = "/tmp/ixbridge-test.XXXXXX";
    int file = mkstemp(path);
    assert_int_equal(ftruncate(file, 24 << 20), 0);
    const off_t places[] = {0, 8191, 12345678, (16 << 20) - 1, 20 << 20, 24 << 20};
    char before[FINGERPRINT_SIZE];
    char after[FINGERPRINT_SIZE];
    assert_true(library_fingerprint(path, before));
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        assert_int_equal(pwrite(file, "x", 1, places[i]), 1);
        assert_true(library_fingerprint(path, after));
        assert_string_not_equal(before, after);
        memcpy(before, after, sizeof before);
    }
    close(file);
    unlink(path);
    assert_false(library_fingerprint(path, after));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_are_found_by_whole_words),
        cmocka_unit_test(format_1_stays_readable),
        cmocka_unit_test(every_cut_and_changed_letter_is_noticed),
        cmocka_unit_test(random_bytes_are_refused),
        cmocka_unit_test(only_a_regular_file_within_the_limit_is_read),
        cmocka_unit_test(a_fingerprint_sees_any_byte_of_the_first_part_and_the_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// The profile's reader, and what binds a profile.
#include "core/profile_binding.h"
#include "support/unit.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char BODY[] = PROFILE_MAGIC " 1\n# a comment\n\norder linear cpu/fp16 host/linear\n"
                                         "order linear cpu/fp16/std -\n  time a 1\ntime a 2\n";

static struct arena arena;

static int clean_up(void **state) {
    (void)state;
    arena_release(&arena);
    return 0;
}

static char *with_checksum(char text[512], const char *body) {
    snprintf(text, 512, "%schecksum %016" PRIx64 "\n", body, profile_checksum(&arena, body));
    return text;
}

static enum profile_fault fault_of(const char *bytes, size_t size) {
    return profile_parse(&arena, bytes, size).fault;
}

static struct profile parsed(const char *text) {
    return profile_parse(&arena, text, strlen(text));
}

static void each_line_becomes_a_record(void **state) {
    (void)state;
    char text[512];
    struct profile profile = parsed(with_checksum(
        text, PROFILE_MAGIC " 3\nbuilt torch 2.7 x\ncard 7.1 A card\n"
                            "inputs k seed=1 tokens=32,hidden=8 tokens=33 edges\n"
                            "order op cpu/t decode a/x b/x\norder op cpu/t prefill -\n"
                            "result op cpu/t a/x right k 24 inputs\n"
                            "retry op cpu/t a/x\ntime op cpu/t a/x 2 3 2 4 1 5\n"
                            "refuses op cpu/t b/x head_size 80 96 k no such size\n"));
    assert_int_equal(profile.fault, PROFILE_SOUND);
    assert_string_equal(profile_fact_value(&profile.built, "torch"), "2.7 x");
    assert_string_equal(profile.capability, "7.1");
    assert_string_equal(profile_order_of(&profile, "op", "cpu/t", SIZE_DECODE)->candidates.items[1],
                        "b/x");
    assert_int_equal(profile_order_of(&profile, "op", "cpu/t", SIZE_PREFILL)->candidates.count, 0);
    assert_null(profile_order_of(&profile, "op", "cpu", SIZE_DECODE));

    struct profile_entry right = profile_entry_of(&arena, &profile, "op", "cpu/t", "a/x");
    assert_int_equal(right.result.verdict, VERDICT_RIGHT);
    assert_string_equal(right.result.detail, "24 inputs");
    assert_true(right.result.needs_retry);
    assert_false(times_exist(profile_entry_ranked(&right, SIZE_DECODE).times));
    assert_true(profile_entry_ranked(&right, SIZE_PREFILL).times[1].upper_quartile == 4);
    struct profile_entry refuser = profile_entry_of(&arena, &profile, "op", "cpu/t", "b/x");
    assert_int_equal(refuser.result.verdict, VERDICT_UNTRIED);
    assert_int_equal(refuser.refusals.items[0].most, 96);
    assert_string_equal(refuser.refusals.items[0].message, "no such size");
}

static void an_order_without_a_size_class_is_for_both(void **state) {
    (void)state;
    char text[512];
    struct profile profile = parsed(with_checksum(text, BODY));
    for (enum size_class each = 0; each < SIZE_CLASS_COUNT; each++)
        assert_string_equal(
            profile_order_of(&profile, "linear", "cpu/fp16", each)->candidates.items[0],
            "host/linear");
}

static void a_comment_may_end_any_line(void **state) {
    (void)state;
    char text[512];
    with_checksum(text, BODY);
    const char *const comments[] = {" # note\n", "#12\n", "\t#\r\n", " # \xd6\xd0 # two\n"};
    for (size_t i = 0; i < COUNT_OF(comments); i++)
        assert_string_equal(parsed(string_replace(&arena, text, "\n", comments[i])).text,
                            parsed(text).text);
}

// The checksums are those that the reader of format 2 computed.
static void a_stored_message_may_hold_a_hash_sign(void **state) {
    (void)state;
    const char *const texts[] = {
        PROFILE_MAGIC " 2\nresult op c a wrong k frame #0\nchecksum 71dcfda9e9c1ceb4\n",
        PROFILE_MAGIC
        " 2 # mine\nresult op c a wrong k frame #0 # mine\nchecksum 71dcfda9e9c1ceb4\n",
        PROFILE_MAGIC " 2\nresult op c a wrong k frame # 0\n# mine\nchecksum c8fe4769bd8f5b12\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct profile profile = parsed(texts[i]);
        assert_int_equal(profile.fault, PROFILE_SOUND);
        assert_contains(profile.entries.items[0].result.detail, "frame #");
    }
}

static void a_damaged_profile_keeps_the_lines_that_can_be_read(void **state) {
    (void)state;
    const char *const firsts[] = {PROFILE_MAGIC " 2", "ixbridge-trial-profXle 2"};
    for (size_t i = 0; i < COUNT_OF(firsts); i++) {
        struct profile profile = parsed(arena_printf(
            &arena,
            "%s\nbuilt machine m\nresXlt op\nresult op c a wrong k values\nresult op c b wrong",
            firsts[i]));
        assert_int_equal(profile.fault, PROFILE_DAMAGED);
        assert_int_equal(profile.entries.count, 2);
        assert_int_equal(profile.entries.items[1].result.verdict, VERDICT_WRONG);
    }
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
    assert_contains(profile_read(&arena, path).reason, "larger than");
    close(file);
    unlink(path);
    assert_int_equal(profile_read(&arena, path).fault, PROFILE_UNREADABLE);
    assert_contains(profile_read(&arena, "/dev/zero").reason, "not a regular file");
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
        cmocka_unit_test(each_line_becomes_a_record),
        cmocka_unit_test(an_order_without_a_size_class_is_for_both),
        cmocka_unit_test(a_comment_may_end_any_line),
        cmocka_unit_test(a_stored_message_may_hold_a_hash_sign),
        cmocka_unit_test(a_damaged_profile_keeps_the_lines_that_can_be_read),
        cmocka_unit_test(format_1_stays_readable),
        cmocka_unit_test(every_cut_and_changed_letter_is_noticed),
        cmocka_unit_test(random_bytes_are_refused),
        cmocka_unit_test(only_a_regular_file_within_the_limit_is_read),
        cmocka_unit_test(a_fingerprint_sees_any_byte_of_the_first_part_and_the_size),
    };
    return cmocka_run_group_tests(tests, NULL, clean_up);
}

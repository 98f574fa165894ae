// What is left of a stored profile in another build, or on another host.
#include "common/text.h"
#include "core/profile_review.h"
#include "support/unit.h"

#include <inttypes.h>

static const char RECORD[] = "ixbridge-build-record 1\nsources new\ncompiled same\n"
                             "candidate write vendor/w cuda ixformer w1\n"
                             "candidate write own/w cuda device_compiler w2\n"
                             "candidate write plain/w cpu - w3\n"
                             "group write read\n"
                             "candidate read vendor/r:a cuda ixformer r1\n"
                             "candidate read vendor/r:b cuda ixformer r1\n"
                             "candidate read own/r cuda device_compiler r2\n";

static const char DIGESTS[] = "sources vendor/w w1\nsources own/w w2\nsources plain/w w3\n"
                              "sources vendor/r:a r1\nsources vendor/r:b r1\nsources own/r r2\n";

static const char RESULTS[] = "order write cuda/t own/w vendor/w\n"
                              "result write cuda/t vendor/w right k\n"
                              "time write cuda/t vendor/w 1 5 5 5 5 5\n"
                              "result write cuda/t own/w right k\n"
                              "time write cuda/t own/w 1 0.5 0.5 0.5 0.5 0.5\n"
                              "order write cpu/t plain/w\n"
                              "result write cpu/t plain/w right k\n"
                              "order read cuda/t vendor/r:b own/r\n"
                              "result read cuda/t vendor/r:a wrong k values\n"
                              "result read cuda/t vendor/r:b right k\n"
                              "refuses read cuda/t vendor/r:b head_size 80 80 k no\n"
                              "result read cuda/t own/r right k\n";

static struct arena arena;
static struct profile reviewed;
static const char *retry;

static int clean_up(void **state) {
    (void)state;
    arena_release(&arena);
    return 0;
}

static struct profile parsed(const char *digests, const char *results) {
    const char *body = arena_printf(
        &arena, PROFILE_MAGIC " 2\nbuilt sources old\nbuilt compiled same\n%s%s", digests, results);
    const char *text =
        arena_printf(&arena, "%schecksum %016" PRIx64 "\n", body, profile_checksum(&arena, body));
    struct profile profile = profile_parse(&arena, text, strlen(text));
    assert_int_equal(profile.fault, PROFILE_SOUND);
    return profile;
}

static void review(const char *digests, const char *results, const char *record, unsigned parts) {
    struct profile stored = parsed(digests, results);
    struct host_changes changes = {parts, "the host differs"};
    reviewed = profile_review(&arena, &stored, record, &changes, &retry);
}

static const char *edited(const char *text, const char *old, const char *replacement) {
    assert_contains(text, old);
    return string_replace(&arena, text, old, replacement);
}

static const char *order(const char *op, const char *case_name) {
    const struct profile_order *decode = profile_order_of(&reviewed, op, case_name, SIZE_DECODE);
    if (!decode)
        return "(none)";
    // These profiles are of format 2, whose times count for both size classes.
    const struct profile_order *prefill = profile_order_of(&reviewed, op, case_name, SIZE_PREFILL);
    const char *names = strings_join(&arena, &decode->candidates, " ");
    assert_string_equal(strings_join(&arena, &prefill->candidates, " "), names);
    return names;
}

static struct profile_entry entry(const char *op, const char *case_name, const char *candidate) {
    return profile_entry_of(&arena, &reviewed, op, case_name, candidate);
}

static const char *verdict(const char *op, const char *case_name, const char *candidate) {
    return verdict_name(entry(op, case_name, candidate).result.verdict);
}

static void an_upgrade_that_touches_no_candidate_keeps_everything(void **state) {
    (void)state;
    review(DIGESTS, RESULTS, RECORD, 0);
    assert_string_equal(retry, "");
    assert_string_equal(order("write", "cuda/t"), "own/w vendor/w");
    assert_string_equal(order("read", "cuda/t"), "vendor/r:b own/r");
    for (size_t i = 0; i < reviewed.entries.count; i++)
        assert_false(reviewed.entries.items[i].result.needs_retry);
}

static void a_changed_adapter_loses_its_reading_and_its_partner_but_not_its_faults(void **state) {
    (void)state;
    review(DIGESTS, RESULTS, edited(RECORD, "r1", "r9"), 0);
    assert_contains(retry, "vendor/r:a, vendor/r:b need trying again, because the bridge's code");
    assert_string_equal(order("read", "cuda/t"), "own/r");
    assert_string_equal(verdict("read", "cuda/t", "vendor/r:a"), "wrong");
    assert_string_equal(verdict("read", "cuda/t", "vendor/r:b"), "untried");
    assert_int_equal(entry("read", "cuda/t", "vendor/r:b").refusals.items[0].least, 80);
    assert_string_equal(order("write", "cuda/t"), "own/w vendor/w");

    review(DIGESTS, RESULTS, edited(edited(RECORD, "r1", "r9"), "w1", "w9"), 0);
    assert_string_equal(order("write", "cuda/t"), "own/w");
    assert_false(times_exist(entry("write", "cuda/t", "vendor/w").result.times));
}

static void an_unproven_member_makes_the_group_keep_one_order(void **state) {
    (void)state;
    review(DIGESTS, RESULTS, edited(RECORD, "r2", "r9"), 0);
    assert_contains(retry, "own/r needs trying again");
    assert_string_equal(order("write", "cuda/t"), "vendor/w own/w");
}

static void a_change_of_the_host_touches_only_those_that_use_that_part(void **state) {
    (void)state;
    review(DIGESTS, RESULTS, RECORD, PART_TORCH);
    assert_contains(retry, "vendor/w, vendor/r:a, vendor/r:b need trying again, because the host");
    const unsigned parts[] = {PART_SDK, PART_CARD, PART_MACHINE};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        review(DIGESTS, RESULTS, RECORD, parts[i]);
        assert_string_equal(verdict("write", "cuda/t", "vendor/w"), "untried");
        assert_string_equal(verdict("write", "cuda/t", "own/w"), "untried");
        assert_string_equal(verdict("read", "cuda/t", "vendor/r:a"), "wrong");
        assert_string_equal(order("read", "cuda/t"), "own/r");
        assert_string_equal(order("write", "cpu/t"),
                            parts[i] == PART_MACHINE ? "(none)" : "plain/w");
    }
}

static void without_digests_every_result_stays_and_is_marked(void **state) {
    (void)state;
    review("", RESULTS, RECORD, 0);
    assert_contains(retry, "vendor/w, own/w, plain/w, vendor/r:a, vendor/r:b, own/r need");
    assert_string_equal(order("write", "cuda/t"), "own/w vendor/w");
    assert_string_equal(order("read", "cuda/t"), "vendor/r:b own/r");
    assert_true(entry("read", "cuda/t", "vendor/r:b").result.needs_retry);

    review(DIGESTS,
           edited(RESULTS, "plain/w right k\n", "plain/w right k\nretry write cpu/t plain/w\n"),
           RECORD, 0);
    assert_contains(retry, "plain/w needs");
}

static void a_new_candidate_serves_and_a_missing_one_stays_wrong(void **state) {
    (void)state;
    review(DIGESTS, edited(RESULTS, "plain/w right", "plain/w wrong"),
           edited(RECORD, "plain/w cpu", "other/w cpu"), 0);
    assert_string_equal(order("write", "cpu/t"), "(none)");
    assert_string_equal(verdict("write", "cpu/t", "plain/w"), "wrong");
    review(DIGESTS, RESULTS, edited(RECORD, "group", "candidate write more/w cpu - w4\ngroup"), 0);
    assert_string_equal(order("write", "cpu/t"), "plain/w more/w");
    assert_string_equal(retry, "");
}

static void a_new_operator_is_named_and_may_follow_a_group(void **state) {
    (void)state;
    const char *record = arena_printf(&arena, "%s%s", RECORD,
                                      "candidate scan vendor/s cuda ixformer s1\n"
                                      "candidate scan own/s cuda device_compiler s2\n"
                                      "follows scan write read\n");
    review(DIGESTS, RESULTS, record, 0);
    assert_string_equal(retry, "scan is newer than the trial, and needs trying");
    assert_string_equal(order("scan", "cuda/t"), "vendor/s own/s");
    assert_string_equal(order("write", "cuda/t"), "own/w vendor/w");
    review(DIGESTS, edited(RESULTS, "vendor/w right", "vendor/w wrong"), record, 0);
    assert_string_equal(order("scan", "cuda/t"), "own/s");
}

static void a_fault_in_any_of_the_joined_profiles_counts(void **state) {
    (void)state;
    review(DIGESTS, RESULTS, RECORD, 0);
    struct profile lower = parsed("", "result write cuda/t own/w wrong k values\n");
    profile_join(&arena, &reviewed, &lower, RECORD);
    assert_string_equal(order("write", "cuda/t"), "vendor/w");
}

static void lines_that_are_cut_short_do_no_harm(void **state) {
    (void)state;
    for (size_t cut = 0; cut < strlen(RESULTS); cut++) {
        const char *rest = strchr(RESULTS + cut, '\n');
        review(DIGESTS, arena_printf(&arena, "%.*s%s", (int)cut, RESULTS, rest), RECORD,
               PART_TORCH);
        assert_null(strstr(order("read", "cuda/t"), "vendor/r:a"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_upgrade_that_touches_no_candidate_keeps_everything),
        cmocka_unit_test(a_changed_adapter_loses_its_reading_and_its_partner_but_not_its_faults),
        cmocka_unit_test(an_unproven_member_makes_the_group_keep_one_order),
        cmocka_unit_test(a_change_of_the_host_touches_only_those_that_use_that_part),
        cmocka_unit_test(without_digests_every_result_stays_and_is_marked),
        cmocka_unit_test(a_new_candidate_serves_and_a_missing_one_stays_wrong),
        cmocka_unit_test(a_new_operator_is_named_and_may_follow_a_group),
        cmocka_unit_test(a_fault_in_any_of_the_joined_profiles_counts),
        cmocka_unit_test(lines_that_are_cut_short_do_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, clean_up);
}

#include "plan/core/profile.h"
#include "support/unit.h"

// No name here is the bridge's, so a rule that matched one would fail.
static const char library_table[] = "provider maker cuda needs=sdk probed\n"
                                    "provider own   cuda needs=compiler\n"
                                    "provider slow  any  needs=framework fallback\n"
                                    "provider plain cpu\n"
                                    "group put get drop | the store's functions\n"
                                    "mix:\n"
                                    "  maker/mix_small.c | void | new::small(int) | partial\n"
                                    "  maker/mix_old.c | void | old::mix(int)\n"
                                    "  maker/mix_guess.c | void | new::guess(int) | unproven x y\n"
                                    "  maker/mix_new.c | void | new::mix(int)\n"
                                    "  own/mix.c\n  slow/mix.c\n  plain/mix.c\n"
                                    "put:\n  own/put.c\n  plain/put.c\n"
                                    "get:\n  own/get.c\n  plain/get.c\n"
                                    "drop:\n  own/drop.c\n  plain/drop.c\n";

enum {
    MIX,
    PUT,
    GET,
    DROP
};

static struct arena arena;
static struct table table;
static struct plan_answer *answers;
static struct plan_input input;
static struct plan_profile profile;

// The candidates whose sources are among `usable` pass their probes; the others are absent.
static void given(const char *text, const char *usable) {
    table = table_parse(&arena, text);
    assert_null(table.error);
    answers = ARENA_NEW(&arena, struct plan_answer, table.candidates.count);
    for (size_t i = 0; i < table.candidates.count; i++) {
        const struct table_candidate *each = table.candidates.items[i];
        if (string_among(each->name, usable))
            answers[i].usable = true;
        else if (each->function || each->provider->needs)
            answers[i] = (struct plan_answer){.reason = each->name, .cause = "absent"};
    }
    input = (struct plan_input){&table, answers, .setting_prefix = "USE_"};
    static const char *cases[] = {"cuda/t", "cuda/t", "cuda/t", "cuda/t"};
    profile = (struct plan_profile){.usual_cases = cases};
}

static void force(const char *variable, const char *value) {
    LIST_PUSH(&arena, &input.settings, (struct plan_setting){variable, value});
}

static struct plan_decision decided(size_t op) {
    struct plan plan = plan_make(&arena, &input);
    if (plan.error)
        fail_msg("%s", plan.error);
    return plan.decisions.items[op];
}

static const char *names_of(struct table_candidates list) {
    struct strings names = {0};
    for (size_t i = 0; i < list.count; i++)
        strings_add(&arena, &names, list.items[i]->name);
    return strings_join(&arena, &names, " ");
}

static const char *reason(size_t op, const char *name) {
    struct plan_decision decision = decided(op);
    const char *found = plan_reason(&decision.rejected, name);
    return found ? found : "not rejected";
}

static const char *failure(void) {
    const char *error = plan_make(&arena, &input).error;
    return error ? error : "no error";
}

#define assert_route(op, names) assert_string_equal(names_of(decided(op).route), names)
#define TEST(name) static void name(void **state __attribute__((unused)))

TEST(providers_go_by_rank_and_a_partial_candidate_is_never_the_pick) {
    given(library_table, "maker/mix_small maker/mix_new slow/mix");
    assert_route(MIX, "maker/mix_small maker/mix_new slow/mix plain/mix");
    struct plan_decision decision = decided(MIX);
    struct strings fallbacks = plan_fallbacks(&arena, &decision);
    assert_string_equal(plan_pick(&decision)->name, "maker/mix_new");
    assert_string_equal(strings_join(&arena, &fallbacks, " "), "slow plain");
    assert_string_equal(reason(MIX, "own"), "own/mix");
    given(library_table, "maker/mix_small");
    assert_string_equal(names_of(decided(MIX).compiled), "plain/mix");
}

TEST(no_answer_is_no_yes) {
    given(library_table, "");
    memset(answers, 0, table.candidates.count * sizeof *answers);
    assert_route(MIX, "plain/mix");
    assert_string_equal(reason(MIX, "maker"), "It was not probed.");
}

TEST(the_reason_is_from_the_vendors_namespace_and_a_near_miss_if_there_is_one) {
    given(library_table, "");
    assert_string_equal(reason(MIX, "maker"), "maker/mix_old");
    input.vendor_namespace = "new::";
    assert_string_equal(reason(MIX, "maker"), "maker/mix_guess");
    answers[1].cause = answers[3].cause = "signature";
    assert_string_equal(reason(MIX, "maker"), "maker/mix_new");
}

TEST(an_unproven_candidate_is_compiled_and_serves_only_if_forced) {
    given(library_table, "maker/mix_guess");
    assert_string_equal(names_of(decided(MIX).compiled), "maker/mix_guess plain/mix");
    assert_route(MIX, "plain/mix");
    assert_true(decided(MIX).awaits_trial);
    force("USE_MIX", " Maker:Y ");
    assert_route(MIX, "maker/mix_guess plain/mix");
    assert_string_equal(decided(MIX).forced.reading, "y");
    given(library_table, "maker/mix_guess maker/mix_new");
    assert_route(MIX, "maker/mix_new plain/mix");
}

TEST(a_group_of_three_waits_for_its_last_member) {
    given(library_table, "own/put own/get");
    assert_route(PUT, "plain/put");
    assert_route(GET, "plain/get");
    assert_contains(reason(PUT, "own"), "the store's functions come from one provider");
    assert_contains(reason(GET, "own"), "own's drop is unusable");
    given(library_table, "own/put own/get own/drop");
    assert_route(PUT, "own/put plain/put");
    force("USE_GET", "plain");
    assert_route(DROP, "plain/drop own/drop");
    assert_string_equal(reason(PUT, "own"), "USE_GET forces plain.");
    force("USE_DROP", "own");
    assert_contains(failure(), "USE_GET and USE_DROP differ");
}

TEST(a_follower_waits_with_its_group_but_not_the_group_with_it) {
    const char *text = string_replace(&arena, library_table, "get drop", "get +drop");
    given(text, "own/put own/get");
    assert_route(PUT, "own/put plain/put");
    force("USE_GET", "own");
    assert_route(DROP, "plain/drop");
    given(text, "own/put own/drop");
    assert_route(DROP, "plain/drop");
    assert_contains(reason(DROP, "own"), "own's get is unusable");
    given(text, "own/put own/get own/drop");
    force("USE_GET", "plain");
    assert_route(DROP, "plain/drop own/drop");
    force("USE_DROP", "own");
    assert_route(DROP, "own/drop plain/drop");
    assert_route(PUT, "plain/put own/put");
}

TEST(without_a_card_a_fallback_stays_and_goes_last) {
    given(library_table, "slow/mix");
    input.no_card_reason = "no card";
    assert_route(MIX, "plain/mix slow/mix");
    assert_string_equal(reason(MIX, "slow"), "no card");
    force("USE_MIX", "slow");
    assert_route(MIX, "slow/mix plain/mix");
}

TEST(a_choice_that_cannot_be_met_is_an_error) {
    static const char *const cases[][3] = {
        {"USE_MIX", "own", "USE_MIX forces own for mix, which cannot be used. own/mix"},
        {"USE_MIX", "quick", "Choose one of: maker, own, slow, plain."},
        {"USE_MIX", "maker:z", "Its readings: (x, y)."},
        {"USE_MAX", "plain", "one of: MIX, PUT, GET, DROP."},
        {"USE_MAX", "", "no error"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        given(library_table, "maker/mix_guess");
        force(cases[i][0], cases[i][1]);
        assert_contains(failure(), cases[i][2]);
    }
}

static void tried(const char *candidate, const char *verdict) {
    LIST_PUSH(&arena, &profile.results,
              (struct plan_result){"mix", "cuda/t", candidate, verdict, "why", false});
}

static void ordered(const char *names) {
    LIST_PUSH(&arena, &profile.orders,
              (struct plan_order){"mix", "cuda/t", strings_words(&arena, names, " ")});
    input.profile = &profile;
}

TEST(a_profile_sets_the_route_and_leaves_what_is_compiled) {
    given(library_table, "maker/mix_guess own/mix slow/mix");
    tried("maker/mix_guess:x", "wrong");
    tried("maker/mix_guess:y", "right");
    tried("own/mix", "wrong");
    ordered("maker/mix_guess:y slow/mix");
    struct plan_decision decision = decided(MIX);
    assert_string_equal(names_of(decision.route), "maker/mix_guess slow/mix plain/mix");
    assert_string_equal(names_of(decision.untried_route), "own/mix slow/mix plain/mix");
    assert_int_equal(decision.compiled.count, 4);
    assert_true(decision.proven);
    assert_string_equal(decision.reading, "y");
    assert_string_equal(strings_join(&arena, &decision.findings, " "),
                        "own/mix is wrong for cuda/t (why).");
    force("USE_MIX", "maker:x");
    assert_contains(failure(), "the trial found that maker/mix_guess:x is wrong");
}

TEST(a_profile_explains_a_faster_provider_and_warns_of_a_gap) {
    given(library_table, "maker/mix_new own/mix");
    tried("maker/mix_new", "right");
    ordered("own/mix maker/mix_new");
    assert_string_equal(reason(MIX, "maker"), "The trial found own faster.");
    assert_false(decided(MIX).proven);
    profile.orders.items[0].candidates.count = 0;
    assert_contains(plan_make(&arena, &input).warnings.items[0], "no right candidate for cuda/t");
}

static const char selection_table[] = "a:\n  src/new.c | int | f(int)\n  old/a.c | int | g(int)\n"
                                      "  src/last.c | int | h(int)\n"
                                      "b:\n  b.c | int | b()\n";

TEST(a_selection_takes_the_first_usable_source_whatever_its_folder) {
    given(selection_table, "old/a src/last b");
    input.single_source = true;
    assert_string_equal(names_of(decided(0).compiled), "old/a");
    assert_int_equal(decided(0).rejected.count, 1);
    force("USE_A", "src/last.c");
    assert_string_equal(names_of(decided(0).compiled), "src/last");
    assert_string_equal(reason(0, "src/new.c"), "src/new");
    assert_string_equal(reason(0, "old/a.c"), "USE_A forces src/last.c.");
}

TEST(a_selection_names_every_feature_that_has_no_source) {
    given(selection_table, "");
    input.single_source = true;
    assert_string_equal(failure(), "No source of a can be used:\n  src/new.c: src/new\n"
                                   "  old/a.c: old/a\n  src/last.c: src/last\n"
                                   "No source of b can be used:\n  b.c: b");
}

// Whatever the probes say: what serves is compiled, what is compiled passed, every provider
// serves or has a reason, and a group's members have the same providers in the same order.
TEST(random_answers_keep_the_invariants) {
    unsigned seed = 11;
    for (int round = 0; round < 2000; round++) {
        given(library_table, "");
        for (size_t i = 0; i < table.candidates.count; i++)
            if ((seed = seed * 1103515245 + 12345) >> 16 & 3)
                answers[i] = (struct plan_answer){.usable = true};
        struct plan plan = plan_make(&arena, &input);
        for (size_t op = 0; op < plan.decisions.count; op++) {
            const struct plan_decision *decision = &plan.decisions.items[op];
            struct table_providers routed = table_providers_of(&arena, &decision->route);
            for (size_t i = 0; i < decision->op->candidates.count; i++) {
                const struct table_candidate *each = decision->op->candidates.items[i];
                bool compiled = table_has_candidate(&decision->compiled, each);
                assert_true(compiled || !table_has_candidate(&decision->route, each));
                assert_true(!compiled || !answers[each->index].reason);
                assert_true(table_has_provider(&routed, each->provider) ==
                            !plan_reason(&decision->rejected, each->provider->name));
            }
            if (decision->op->group)
                assert_int_equal(routed.count, plan.decisions.items[PUT].route.count);
        }
        arena_release(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(providers_go_by_rank_and_a_partial_candidate_is_never_the_pick),
        cmocka_unit_test(no_answer_is_no_yes),
        cmocka_unit_test(the_reason_is_from_the_vendors_namespace_and_a_near_miss_if_there_is_one),
        cmocka_unit_test(an_unproven_candidate_is_compiled_and_serves_only_if_forced),
        cmocka_unit_test(a_group_of_three_waits_for_its_last_member),
        cmocka_unit_test(a_follower_waits_with_its_group_but_not_the_group_with_it),
        cmocka_unit_test(without_a_card_a_fallback_stays_and_goes_last),
        cmocka_unit_test(a_choice_that_cannot_be_met_is_an_error),
        cmocka_unit_test(a_profile_sets_the_route_and_leaves_what_is_compiled),
        cmocka_unit_test(a_profile_explains_a_faster_provider_and_warns_of_a_gap),
        cmocka_unit_test(a_selection_takes_the_first_usable_source_whatever_its_folder),
        cmocka_unit_test(a_selection_names_every_feature_that_has_no_source),
        cmocka_unit_test(random_answers_keep_the_invariants),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_release(&arena);
    return failures;
}

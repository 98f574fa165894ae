// From verdicts and times to an order.
#include "judge/order.h"
#include "support/unit.h"

#define RIGHT VERDICT_RIGHT
#define WRONG VERDICT_WRONG
#define UNTRIED VERDICT_UNTRIED

static struct arena arena;
static struct trial trial;

static int start_afresh(void **state) {
    (void)state;
    arena_release(&arena);
    trial = (struct trial){.arena = &arena};
    return 0;
}

// Its quartiles lie 2 % from the median. A time of 0 is none.
static struct trial_candidate *add(enum operator_id op, const char *name, enum verdict verdict,
                                   double time) {
    struct trial_candidate *candidate = ARENA_NEW(&arena, struct trial_candidate, 1);
    candidate->name = name;
    candidate->provider = arena_copy(&arena, name, strcspn(name, "/"));
    candidate->cases = 1;
    candidate->fresh[0] = (struct profile_result){.verdict = verdict, .input_key = "key"};
    candidate->fresh[0].times[0] =
        (struct spread){time, 0.98 * time, 1.02 * time, time / 2, 9 * time};
    LIST_PUSH(&arena, &trial.candidates[op], candidate);
    return candidate;
}

static void assert_class_order(enum operator_id op, enum size_class size_class,
                               const char *expected) {
    struct order order = order_of(&trial, op, 0, size_class);
    struct strings names = {0};
    for (size_t i = 0; i < order.count; i++)
        strings_add(&arena, &names, order.items[i]->name);
    assert_string_equal(strings_join(&arena, &names, " "), expected);
}

static void assert_order(enum operator_id op, const char *expected) {
    assert_class_order(op, SIZE_DECODE, expected);
}

static void each_size_class_goes_by_its_own_shapes(void **state) {
    (void)state;
    struct trial_candidate *narrow = add(OP_linear, "device/a", RIGHT, 1);
    struct trial_candidate *tiled = add(OP_linear, "aten/a", RIGHT, 2);
    narrow->fresh[0].times[1] = (struct spread){900, 900, 900, 900, 900};
    tiled->fresh[0].times[1] = (struct spread){70, 70, 70, 70, 70};
    static const struct profile_inputs inputs = {.shapes = {{.tokens = 32}, {.tokens = 33}}};
    narrow->fresh[0].inputs = tiled->fresh[0].inputs = &inputs;
    assert_class_order(OP_linear, SIZE_DECODE, "device/a aten/a");
    assert_class_order(OP_linear, SIZE_PREFILL, "aten/a device/a");
}

static void the_default_order_stands_within_the_noise(void **state) {
    (void)state;
    struct trial_candidate *vendor = add(OP_linear, "ixformer/a", RIGHT, 1);
    struct trial_candidate *device = add(OP_linear, "device/a", RIGHT, 0.92);
    add(OP_linear, "aten/a", RIGHT, 0.90);
    assert_order(OP_linear, "ixformer/a device/a aten/a");
    assert_string_equal(speed_rank(&trial.candidates[OP_linear], vendor, 0), "tie");
    device->fresh[0].times[0] = (struct spread){0.5, 0.4, 0.95, 0.3, 2};
    assert_order(OP_linear, "ixformer/a device/a aten/a");
    device->fresh[0].times[0].upper_quartile = 0.6;
    assert_order(OP_linear, "device/a ixformer/a aten/a");
    assert_string_equal(speed_rank(&trial.candidates[OP_linear], device, 0), "fastest");
    assert_string_equal(speed_rank(&trial.candidates[OP_linear], vendor, 0), "slower");
}

static void only_a_right_one_wins_and_an_untried_one_gains_nothing(void **state) {
    (void)state;
    add(OP_linear, "ixformer/wrong", WRONG, 0.1);
    add(OP_linear, "ixformer/declines", VERDICT_DECLINED, 0);
    add(OP_linear, "ixformer/slow", RIGHT, 5);
    add(OP_linear, "device/a", VERDICT_NOT_RUN, 0);
    struct trial_candidate *host = add(OP_linear, "host/a", RIGHT, 1);
    assert_order(OP_linear, "host/a ixformer/slow device/a");
    host->fresh[0].input_key = "other shapes";
    assert_order(OP_linear, "ixformer/slow device/a host/a");
}

static void each_shape_counts_alike(void **state) {
    (void)state;
    struct trial_candidate *vendor = add(OP_linear, "ixformer/a", RIGHT, 4);
    struct trial_candidate *device = add(OP_linear, "device/a", RIGHT, 1);
    vendor->fresh[0].times[1] = (struct spread){100, 100, 100, 100, 100};
    device->fresh[0].times[1] = (struct spread){200, 200, 200, 200, 200};
    assert_order(OP_linear, "device/a ixformer/a");
}

static void a_reading_serves_only_if_right_and_then_the_likeliest(void **state) {
    (void)state;
    add(OP_rotary_embedding, "ixformer/r:first", VERDICT_NOT_RUN, 0);
    struct trial_candidate *second = add(OP_rotary_embedding, "ixformer/r:second", UNTRIED, 0);
    struct trial_candidate *third = add(OP_rotary_embedding, "ixformer/r:third", UNTRIED, 0);
    assert_false(order_of(&trial, OP_rotary_embedding, 0, SIZE_DECODE).is_settled);
    assert_order(OP_rotary_embedding, "");
    third->fresh[0].verdict = RIGHT;
    assert_order(OP_rotary_embedding, "ixformer/r:third");
    second->fresh[0].verdict = RIGHT;
    assert_order(OP_rotary_embedding, "ixformer/r:second");
    refusals_add(&arena, &second->fresh_refusals[0], (struct size_refusal){.size = "tokens"});
    assert_order(OP_rotary_embedding, "ixformer/r:third");
}

static void the_cache_is_split_only_among_the_proven(void **state) {
    (void)state;
    add(OP_reshape_and_cache, "ixformer/w", RIGHT, 5);
    add(OP_reshape_and_cache, "device/w", RIGHT, 1);
    add(OP_reshape_and_cache, "aten/w", RIGHT, 9);
    add(OP_paged_attention, "ixformer/r", RIGHT, 1);
    add(OP_paged_attention, "device/r", WRONG, 0);
    struct trial_candidate *last = add(OP_paged_attention, "aten/r", UNTRIED, 0);
    assert_order(OP_reshape_and_cache, "ixformer/w aten/w");
    assert_order(OP_paged_attention, "ixformer/r aten/r");
    last->fresh[0].verdict = RIGHT;
    assert_order(OP_reshape_and_cache, "device/w ixformer/w aten/w");
    assert_order(OP_paged_attention, "ixformer/r aten/r");
}

static void a_trial_without_timing_keeps_the_earlier_times(void **state) {
    (void)state;
    struct trial_candidate *vendor = add(OP_linear, "ixformer/a", RIGHT, 5);
    add(OP_linear, "device/a", RIGHT, 1);
    vendor->earlier[0] = vendor->fresh[0];
    vendor->fresh[0].times[0] = (struct spread){0};
    assert_order(OP_linear, "device/a ixformer/a");
    vendor->fresh[0].verdict = WRONG;
    assert_order(OP_linear, "device/a");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(each_size_class_goes_by_its_own_shapes, start_afresh),
        cmocka_unit_test_setup(the_default_order_stands_within_the_noise, start_afresh),
        cmocka_unit_test_setup(only_a_right_one_wins_and_an_untried_one_gains_nothing,
                               start_afresh),
        cmocka_unit_test_setup(each_shape_counts_alike, start_afresh),
        cmocka_unit_test_setup(a_reading_serves_only_if_right_and_then_the_likeliest, start_afresh),
        cmocka_unit_test_setup(the_cache_is_split_only_among_the_proven, start_afresh),
        cmocka_unit_test_setup(a_trial_without_timing_keeps_the_earlier_times, start_afresh),
    };
    return cmocka_run_group_tests(tests, NULL, start_afresh);
}

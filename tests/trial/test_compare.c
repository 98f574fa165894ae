// Operands, their guards, and the comparison with the reference.
#include "inputs/compare.h"
#include "support/unit.h"

static struct arena arena;

static int release_arena(void **state) {
    (void)state;
    arena_release(&arena);
    return 0;
}

// [3, 5] of ones, from row 3 of its buffer, with 2 elements between rows.
static struct operand ones(enum use use, enum element_type type) {
    struct operand operand = {.name = "x", .use = use, .type = type, .rank = 2, .shape = {3, 5}};
    operand_lay_out(&arena, &operand, (struct placement){3, 2, 0}, 0x71);
    for (int i = 0; i < 15; i++)
        operand_set(&operand, i, 1);
    operand.wanted = arena_copy(&arena, operand.before, operand.bytes);
    return operand;
}

static const char *compare_with(struct operand operand, double value, double tolerance) {
    struct operand changed = operand;
    changed.before = arena_copy(&arena, operand.before, operand.bytes);
    operand_set(&changed, 7, value);
    return operand_compare(&arena, &operand, changed.before, tolerance);
}

static void a_change_to_any_byte_outside_the_tensor_is_a_touched_guard(void **state) {
    (void)state;
    struct operand operand = ones(USE_READ, ELEMENT_F16);
    char *after = arena_copy(&arena, operand.before, operand.bytes);
    assert_null(operand_compare(&arena, &operand, after, 0));
    size_t inside = 0;
    for (size_t i = 0; i < operand.bytes; i++) {
        after[i] ^= 1;
        const char *fault = operand_compare(&arena, &operand, after, 1);
        assert_non_null(fault);
        inside += strncmp(fault, "guard: ", strlen("guard: ")) != 0;
        after[i] ^= 1;
    }
    assert_int_equal(inside, 15 * sizeof(uint16_t));
}

static void values_pass_within_the_tolerance_of_their_type(void **state) {
    (void)state;
    for (enum element_type type = 0; type < ELEMENT_I32; type++) {
        struct operand operand = ones(USE_WRITE, type);
        double tolerance = type_tolerance(type);
        assert_null(compare_with(operand, 1 + 2 * tolerance, tolerance));
        assert_contains(compare_with(operand, 1 + 3 * tolerance, tolerance), "values: x[1, 2] is");
        assert_contains(compare_with(operand, NAN, tolerance), "nan, not 1");
        assert_contains(compare_with(operand, INFINITY, tolerance), "inf, not 1");
    }
}

static void integers_and_inputs_must_match_exactly(void **state) {
    (void)state;
    assert_contains(compare_with(ones(USE_WRITE, ELEMENT_I32), 2, 5), "x[1, 2] is 2, not 1");
    assert_string_equal(compare_with(ones(USE_READ, ELEMENT_F32), 1.5, 5),
                        "changed-input: x[1, 2] became 1.5, from 1");
}

static void an_output_that_nobody_wrote_is_wrong(void **state) {
    (void)state;
    struct operand operand = {.name = "x", .use = USE_WRITE, .rank = 1, .shape = {4}};
    operand_lay_out(&arena, &operand, (struct placement){0, 0, 0}, 0x71);
    operand.wanted = operand.before;
    assert_contains(operand_compare(&arena, &operand, operand.before, 1), "values: x[0]");
}

static void a_fill_is_seeded_in_range_and_leaves_the_guards(void **state) {
    (void)state;
    struct operand first = {.name = "x", .use = USE_UPDATE, .rank = 2, .shape = {40, 1001}};
    struct operand second = first;
    operand_lay_out(&arena, &first, (struct placement){13, 5, 0}, 0x71);
    operand_lay_out(&arena, &second, (struct placement){13, 5, 0}, 0x71);
    uint64_t seeds[] = {7, 7};
    operand_fill(&first, &seeds[0], -2, 3);
    first.wanted = first.before;
    assert_contains(operand_compare(&arena, &first, second.before, 0), "values: x[0, 0]");
    operand_fill(&second, &seeds[1], -2, 3);
    assert_null(operand_compare(&arena, &first, second.before, 0));
    double sum = 0;
    for (int i = 0; i < 40 * 1001; i++) {
        double value = operand_get(&first, first.before, i);
        assert_true(value >= -2 && value <= 3);
        sum += value;
    }
    assert_true(fabs(sum / (40 * 1001) - 0.5) < 0.1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_change_to_any_byte_outside_the_tensor_is_a_touched_guard),
        cmocka_unit_test(values_pass_within_the_tolerance_of_their_type),
        cmocka_unit_test(integers_and_inputs_must_match_exactly),
        cmocka_unit_test(an_output_that_nobody_wrote_is_wrong),
        cmocka_unit_test(a_fill_is_seeded_in_range_and_leaves_the_guards),
    };
    return cmocka_run_group_tests(tests, NULL, release_arena);
}

/* The kernel that surrounds a vendor's call, against each rule worked out element by element. */
#include "compare.h"

#include "device/moves.h"

#include <math.h>
#include <stdlib.h>

enum {
    ROWS = 37, /* more than a team's lanes, and no multiple of a block's teams */
    CAPACITY = 50,
};

static double element_at(const struct view *tensor, int64_t row, int64_t column) {
    return element_get(view_row(tensor, row), tensor->type, column);
}

static double guide_at(const struct move *move, int64_t row) {
    return element_get(move->guide.data, move->guide.type, row);
}

static bool has_slot(const struct move *move, int64_t token) {
    return guide_at(move, token) >= 0 && guide_at(move, token) < (double)move->high;
}

/* Or -1. */
static int64_t token_with_a_slot(const struct move *move, int64_t preferred) {
    int64_t token = has_slot(move, preferred) ? preferred : move->guide.shape[0] - 1;
    while (token >= 0 && !has_slot(move, token))
        token--;
    return token;
}

static bool has_softmax(const struct view *logits, int64_t row) {
    double sum = 0;
    for (int64_t at = 0; at < logits->shape[1]; at++)
        sum += exp(element_at(logits, row, at));
    return sum > 0 && isfinite(sum);
}

static double head_length(const struct view *heads, int64_t row, int64_t column) {
    const int64_t size = heads->shape[2], first = column / size * size;
    double squares = DELTA_RULE_NORM_EPS;
    for (int64_t at = first; at < first + size; at++)
        squares += pow(element_at(heads, row, at), 2);
    return sqrt(squares);
}

static double scattered(const struct move *move, int64_t row, int64_t column) {
    for (int64_t source = 0; source < move->guide.shape[0]; source++)
        if (guide_at(move, source) == (double)row)
            return element_at(&move->from, source, column);
    return element_at(&move->to, row, column);
}

/* A tensor of rank 1 has one element in each `row` here. */
static double wanted_at(const struct move *move, int64_t row, int64_t column) {
    const struct view *from = &move->from;
    const int64_t token = move->rule >= MOVE_SLOTTED_ROWS ? token_with_a_slot(move, row) : 0;
    switch (move->rule) {
    case MOVE_COPY:
        return element_at(from, row, column);
    case MOVE_ZEROS:
        return 0;
    case MOVE_OR_ZEROS:
        return guide_at(move, row) > 0 ? element_at(from, row, column) : 0;
    case MOVE_OR_NAN:
        return guide_at(move, row) > 0 ? element_at(from, row, column) : NAN;
    case MOVE_GATHER:
        return guide_at(move, row) < 0 ? 0 : element_at(from, (int64_t)guide_at(move, row), column);
    case MOVE_SCATTER:
        return scattered(move, row, column);
    case MOVE_CLAMP:
        return fmin(fmax(element_at(from, row, 0), (double)move->low), (double)move->high);
    case MOVE_QUOTIENTS:
        return floor((double)row / (double)move->high);
    case MOVE_LOGITS:
        return has_softmax(from, row) ? element_at(from, row, column) : 0;
    case MOVE_UNIT_HEADS:
        return element_at(from, row, column) / head_length(from, row, column);
    case MOVE_SLOTTED_ROWS:
        return element_at(from, token < 0 ? 0 : token, column);
    case MOVE_SLOTS:
        return token < 0 ? 0 : guide_at(move, token);
    default:
        return element_at(token < 0 ? from : &move->to, row, column);
    }
}

static double *all_wanted(const struct move *move) {
    const int64_t width = view_row_size(&move->to), count = move->to.shape[0] * width;
    double *wanted = malloc(count * sizeof *wanted);
    assert_non_null(wanted);
    for (int64_t at = 0; at < count; at++)
        wanted[at] = wanted_at(move, at / width, at % width);
    return wanted;
}

static void expect_values(const struct move *move, const double *wanted) {
    const int64_t width = view_row_size(&move->to);
    const double tolerance = move->rule == MOVE_UNIT_HEADS ? 0x1p-8 : 0;
    for (int64_t at = 0; at < move->to.shape[0] * width; at++) {
        const double got = element_at(&move->to, at / width, at % width);
        if (got != wanted[at] && !(isnan(got) && isnan(wanted[at])) &&
            !(fabs(got - wanted[at]) <= tolerance * fabs(wanted[at]) + tolerance / 1024))
            fail_msg("rule %d: element %lld is %g, not %g", move->rule, (long long)at, got,
                     wanted[at]);
    }
}

/* Each call has the next warp width and order. */
static void expect_in_one_launch(const struct move *moves, int count) {
    static unsigned turn;
    emulation_settings.warp_size = turn % 2 ? 32 : 64;
    emulation_settings.backwards = turn++ % 3 == 0;
    double *wanted[MAX_MOVES];
    for (int at = 0; at < count; at++)
        wanted[at] = all_wanted(&moves[at]);
    const struct op_call call = call_on_card(OP_rms_norm, ELEMENT_F32);
    emulation_counts = (struct emulation_counts){0};
    assert_true(device_move(&call, moves, count));
    assert_int_equal(emulation_counts.launches, 1);
    assert_int_equal(emulation_counts.default_stream_launches, 0);
    for (int at = 0; at < count; at++) {
        expect_values(&moves[at], wanted[at]);
        free(wanted[at]);
    }
}

/* The second width makes a row several pieces long. */
static void check_copies(enum element_type type, enum spacing spacing) {
    const int64_t shapes[][2] = {{ROWS, 7}, {5, 2056}, {300, 8}};
    for (int at = 0; at < COUNT_OF(shapes); at++) {
        const int64_t rows = shapes[at][0], width = shapes[at][1];
        const struct view from = TENSOR(type, spacing, rows, width);
        const struct view in_place = TENSOR(type, spacing, rows, width);
        const struct view kept = random_indices(ELEMENT_I32, rows, 3);
        const struct view order = distinct_indices(ELEMENT_I64, rows, rows);
        element_set(kept.data, kept.type, 1, INT32_MIN);
        element_set(order.data, order.type, 2, -1);
        const struct move moves[] = {
            {.rule = MOVE_COPY, TENSOR(type, DENSE, rows, width), from},
            {.rule = MOVE_ZEROS, TENSOR(type, spacing, rows, width)},
            {.rule = MOVE_OR_ZEROS, in_place, in_place, kept},
            {.rule = MOVE_OR_NAN, TENSOR(type, spacing, rows, width), from, kept},
            {.rule = MOVE_GATHER, TENSOR(type, DENSE, rows, width), from, order},
            {.rule = MOVE_SCATTER, TENSOR(type, spacing, rows, width), from, order},
        };
        expect_in_one_launch(moves, COUNT_OF(moves));
        tensors_free();
    }
}

static void rows_are_copied(void **state) {
    (void)state;
    in_every_form(check_copies);
}

static void check_conversions(enum element_type type, enum spacing spacing) {
    const struct view logits = TENSOR(type, spacing, ROWS, 70),
                      heads = TENSOR(type, spacing, 3, 3, 40);
    const struct view is_defined = TENSOR(ELEMENT_I32, DENSE, ROWS);
    element_set(view_row(&logits, 0), type, 69, NAN);
    element_set(view_row(&logits, 1), type, 33, INFINITY);
    element_set(view_row(&logits, 2), type, 0, -INFINITY);
    row_fill(&logits, ROWS - 1, -INFINITY);
    row_fill(&heads, 1, 0);
    const struct move moves[] = {
        {.rule = MOVE_LOGITS, TENSOR(ELEMENT_F32, DENSE, ROWS, 70), logits, is_defined},
        {.rule = MOVE_UNIT_HEADS, TENSOR(type, DENSE, 3, 3, 40), heads},
        {.rule = MOVE_CLAMP,
         TENSOR(ELEMENT_I32, DENSE, 600),
         random_indices(ELEMENT_I32, 600, 9),
         .low = 2,
         .high = 6},
        {.rule = MOVE_QUOTIENTS, TENSOR(ELEMENT_I32, DENSE, 300), .high = 7},
    };
    expect_in_one_launch(moves, COUNT_OF(moves));
    for (int row = 0; row < ROWS; row++)
        assert_int_equal(((const int32_t *)is_defined.data)[row], has_softmax(&logits, row));
    tensors_free();
}

static void values_are_converted(void **state) {
    (void)state;
    in_every_form(check_conversions);
}

/* Only the first tokens have a slot: none, one that a second round finds, and all but the last. */
static void check_slots(enum element_type type, enum spacing spacing) {
    const int with_a_slot[] = {0, 3, ROWS - 1};
    for (int at = 0; at < COUNT_OF(with_a_slot); at++) {
        const struct view slots = distinct_indices(ELEMENT_I64, ROWS, CAPACITY);
        for (int token = with_a_slot[at]; token < ROWS; token++)
            ((int64_t *)slots.data)[token] = wild_index(token, ELEMENT_I64, CAPACITY);
        ((int64_t *)slots.data)[1] = -1;
        const struct view none = {0};
        const struct move moves[] = {
            {MOVE_SLOTTED_ROWS, TENSOR(type, DENSE, ROWS, 2, 8), TENSOR(type, spacing, ROWS, 2, 8),
             slots, 0, CAPACITY},
            {MOVE_SLOTS, TENSOR(ELEMENT_I32, DENSE, ROWS), none, slots, 0, CAPACITY},
            {MOVE_SLOTS, TENSOR(ELEMENT_I64, DENSE, ROWS), none, slots, 0, CAPACITY},
            {MOVE_IF_NO_SLOT, TENSOR(type, DENSE, 1, 4200), TENSOR(type, DENSE, 1, 4200), slots, 0,
             CAPACITY},
        };
        expect_in_one_launch(moves, COUNT_OF(moves));
        tensors_free();
    }
}

static void a_token_without_a_slot_repeats_another(void **state) {
    (void)state;
    in_every_form(check_slots);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_are_copied),
        cmocka_unit_test(values_are_converted),
        cmocka_unit_test(a_token_without_a_slot_repeats_another),
    };
    return cmocka_run_group_tests(tests, card_open, card_close);
}

/* The operators that work row by row: SiLU, the norms and rotary embedding. */
#include "compare.h"

#include <math.h>
#include <string.h>

/* 70 rows are more than the tests' grid holds. */
static const struct {
    int rows, width;
} shapes[] = {{1, 1}, {3, 7}, {70, 64}, {2, 1000}, {1, 1025}, {2, 8200}};

static struct op_call silu_call(enum element_type type, enum spacing spacing, int64_t rows,
                                int64_t width) {
    struct op_call call = call_on_card(OP_silu_and_mul, type);
    call.silu_and_mul.output = TENSOR(type, spacing, rows, width);
    call.silu_and_mul.input = TENSOR(type, spacing, rows, 2 * width);
    return call;
}

static void check_silu(enum element_type type, enum spacing spacing) {
    for (int at = 0; at < COUNT_OF(shapes); at++) {
        struct op_call call = silu_call(type, spacing, shapes[at].rows, shapes[at].width);
        expect_same_as_host(&call);
    }
}

static void silu_matches(void **state) {
    (void)state;
    in_every_form(check_silu);
}

static void cells_stride_over_both_axes(void **state) {
    (void)state;
    struct op_call call = silu_call(ELEMENT_F32, ODD, 2, 17001);
    expect_same_as_host(&call);
    call = silu_call(ELEMENT_F32, DENSE, 17001, 1);
    expect_same_as_host(&call);
}

static void silu_keeps_extreme_values(void **state) {
    (void)state;
    const double gates[] = {-200, 200, 60000, -60000, NAN, INFINITY, 0, 1e-7};
    for (int type = 0; type < FLOAT_TYPE_COUNT; type++) {
        struct op_call call = silu_call(type, DENSE, 1, COUNT_OF(gates));
        for (int at = 0; at < COUNT_OF(gates); at++)
            element_set(call.silu_and_mul.input.data, type, at, gates[at]);
        expect_same_as_host(&call);
    }
}

static void check_norms(enum element_type type, enum spacing spacing) {
    for (int at = 0; at < COUNT_OF(shapes); at++) {
        int rows = shapes[at].rows, width = shapes[at].width;
        struct op_call call = call_on_card(OP_rms_norm, type);
        struct view input = TENSOR(type, spacing, rows, width);
        struct view output = at % 2 ? input : TENSOR(type, DENSE, rows, width);
        call.rms_norm = (struct rms_norm_args){output, input, TENSOR(type, spacing, width), 0.01};
        expect_same_as_host(&call);

        call = call_on_card(OP_fused_add_rms_norm, type);
        call.fused_add_rms_norm = (struct fused_add_rms_norm_args){
            TENSOR(type, DENSE, rows, width), TENSOR(type, spacing, rows, width),
            TENSOR(type, DENSE, width), 0.01};
        expect_same_as_host(&call);
    }
}

static void check_gated_and_gemma_norms(enum element_type type, enum spacing spacing) {
    const int rows_width[][2] = {{1, 1}, {3, 7}, {19, 128}, {2, 1032}};
    for (int at = 0; at < COUNT_OF(rows_width); at++) {
        int rows = rows_width[at][0], width = rows_width[at][1];
        struct op_call call = call_on_card(OP_gated_rms_norm, type);
        struct view input = TENSOR(type, DENSE, rows, width);
        call.gated_rms_norm = (struct gated_rms_norm_args){
            at % 2 ? input : TENSOR(type, DENSE, rows, width), input,
            TENSOR(type, spacing, rows, width), TENSOR(type, DENSE, width), 0.01};
        expect_same_as_host(&call);

        call = call_on_card(OP_gemma_rms_norm, type);
        input = TENSOR(type, spacing, rows, width);
        call.gemma_rms_norm =
            (struct gemma_rms_norm_args){at % 2 ? TENSOR(type, DENSE, rows, width) : input, input,
                                         TENSOR(type, spacing, width), .eps = 0.01};
        if ((at + type) % 2)
            call.gemma_rms_norm.residual = TENSOR(type, spacing, rows, width);
        expect_same_as_host(&call);
    }
}

static void norms_match(void **state) {
    (void)state;
    in_every_form(check_norms);
    in_every_form(check_gated_and_gemma_norms);
    /* Short rows share a block, so it takes more of them to pass the grid. */
    struct op_call call = call_on_card(OP_rms_norm, ELEMENT_F16);
    struct view rows = TENSOR(call.type, DENSE, 1100, 128);
    call.rms_norm = (struct rms_norm_args){rows, rows, TENSOR(call.type, DENSE, 128), 0.01};
    expect_same_as_host(&call);
}

static struct op_call rotary_call(enum element_type type, enum spacing spacing, int64_t head_size,
                                  int64_t width, int variant) {
    enum {
        TOKENS = 5,
        POSITIONS = 9
    };
    struct op_call call = call_on_card(OP_rotary_embedding, type);
    struct rotary_embedding_args *args = &call.rotary_embedding;
    args->positions = random_indices(ELEMENT_I64, TOKENS, POSITIONS);
    args->query = TENSOR(type, spacing, TOKENS, 3 * head_size);
    if (variant != 3)
        args->key = TENSOR(type, spacing, TOKENS, 2 * head_size);
    args->cos_sin_cache = TENSOR(variant & 2 ? ELEMENT_F32 : type, spacing, POSITIONS, width);
    args->head_size = head_size;
    args->is_neox = variant & 1;
    return call;
}

static void check_rotary(enum element_type type, enum spacing spacing) {
    const int sizes[][2] = {{2, 2}, {7, 6}, {64, 64}, {80, 32}, {24, 24}};
    for (int at = 0; at < COUNT_OF(sizes); at++) {
        for (int variant = 0; variant < 4; variant++) {
            struct op_call call = rotary_call(type, spacing, sizes[at][0], sizes[at][1], variant);
            expect_same_as_host(&call);
        }
    }
}

static void rotary_matches(void **state) {
    (void)state;
    in_every_form(check_rotary);
}

static void rotary_leaves_a_token_with_a_wild_position(void **state) {
    (void)state;
    struct op_call call = rotary_call(ELEMENT_F16, DENSE, 32, 32, 1);
    struct rotary_embedding_args *args = &call.rotary_embedding;
    int64_t *positions = args->positions.data;
    /* The reference gets a position that turns by no angle. */
    for (int at = 0; at < 32; at++)
        element_set(args->cos_sin_cache.data, ELEMENT_F16, at, at < 16);
    memset(positions, 0, WILD_COUNT * sizeof *positions);
    positions[WILD_COUNT] = args->cos_sin_cache.shape[0] - 1;
    run_reference(&call);
    for (int at = 0; at < WILD_COUNT; at++)
        positions[at] = wild_index(at, ELEMENT_I64, args->cos_sin_cache.shape[0]);
    expect_from_device(&call);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(silu_matches),
        cmocka_unit_test(cells_stride_over_both_axes),
        cmocka_unit_test(silu_keeps_extreme_values),
        cmocka_unit_test(norms_match),
        cmocka_unit_test(rotary_matches),
        cmocka_unit_test(rotary_leaves_a_token_with_a_wild_position),
    };
    return cmocka_run_group_tests(tests, card_open, card_close);
}

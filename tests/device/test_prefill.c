/* Attention for many queries of each sequence. */
#include "caches.h"

#include <math.h>

enum {
    BLOCKS = 7
};

/* The last sequence has no earlier positions, and each before it `past` more than the next. */
static struct op_call prefill_call(enum element_type type, enum kv_layout layout,
                                   enum spacing spacing, struct shape shape, const int32_t *lengths,
                                   int sequences, int past) {
    struct op_call call = call_on_card(OP_prefill_attention, type);
    call.layout = layout;
    struct prefill_attention_args *args = &call.prefill_attention;
    args->starts = starts_of(lengths, sequences);
    args->context_lens = random_indices(ELEMENT_I32, sequences, 1);
    for (int at = 0; at < sequences; at++) {
        int32_t context = lengths[at] + past * (sequences - 1 - at);
        ((int32_t *)args->context_lens.data)[at] = context;
        args->max_query_len = lengths[at] > args->max_query_len ? lengths[at] : args->max_query_len;
        args->max_context_len = context > args->max_context_len ? context : args->max_context_len;
    }
    int64_t tokens = ((int32_t *)args->starts.data)[sequences];
    int64_t heads = shape.kv_heads * shape.heads_per_kv;
    args->output = TENSOR(type, spacing, tokens, heads, shape.head_size);
    args->query = TENSOR(type, spacing, tokens, heads, shape.head_size);
    args->cache = cache_of(&call, spacing, shape, BLOCKS);
    args->block_tables =
        index_matrix(sequences, (args->max_context_len - 1) / shape.block_size + 1, BLOCKS);
    args->scale = 4 / sqrt((double)shape.head_size); /* sharp, so that each position counts */
    return call;
}

static void check_forms(enum element_type type, enum spacing spacing) {
    const struct shape shapes[] = {{2, 3, 24, 16}, {1, 1, 8, 5}, {1, 2, 7, 4}};
    for (int at = 0; at < 2 * COUNT_OF(shapes); at++) {
        enum kv_layout layout = at % 2 ? KV_HND : KV_STD;
        if (layout == KV_STD && shapes[at / 2].head_size % 8)
            continue;
        struct op_call call =
            prefill_call(type, layout, spacing, shapes[at / 2], (int32_t[]){3, 0, 2}, 3, 9);
        if (layout == KV_HND && spacing == PADDED)
            transpose(&call.prefill_attention.cache);
        expect_same_as_host(&call);
    }
}

static void every_form_matches(void **state) {
    (void)state;
    in_every_form(check_forms);
}

/* Several tiles of rows and of positions. Three heads do not divide a tile. */
static void check_long_sequences(enum kv_layout layout) {
    const struct shape shapes[] = {{1, 4, 256, 16}, {1, 3, 72, 8}, {2, 1, 16, 128}};
    const int32_t lengths[][2] = {{17, 1}, {23, 2}, {1, 130}};
    for (int at = 0; at < COUNT_OF(shapes); at++) {
        struct op_call call = prefill_call((at + layout) % FLOAT_TYPE_COUNT, layout, DENSE,
                                           shapes[at], lengths[at], 2, 60);
        struct prefill_attention_args *args = &call.prefill_attention;
        if (at > 0)
            args->alibi_slopes = TENSOR(ELEMENT_F32, DENSE, args->query.shape[1]);
        expect_same_as_host(&call);
    }
}

static void long_sequences_match(void **state) {
    (void)state;
    in_both_layouts(check_long_sequences);
}

static void heads_and_sequences_may_pass_the_grid(void **state) {
    (void)state;
    const int32_t lengths[70] = {[0] = 1, [69] = 2};
    struct op_call call =
        prefill_call(ELEMENT_F32, KV_HND, DENSE, (struct shape){66, 1, 4, 2}, lengths, 70, 0);
    run_reference(&call);
    expect_from_device_in_one_way(&call);
}

static void check_stale_slots(enum kv_layout layout) {
    struct op_call call = prefill_call(ELEMENT_F16, layout, DENSE, (struct shape){1, 1, 64, 16},
                                       (int32_t[]){3}, 1, 0);
    const struct prefill_attention_args *args = &call.prefill_attention;
    *(int32_t *)args->block_tables.data = 0;
    fill_stale_slots(&args->cache, layout, 3);
    run_reference(&call);
    assert_false(isnan(element_get(args->output.data, ELEMENT_F16, 0)));
    expect_from_device(&call);
}

static void slots_past_the_context_may_hold_nan(void **state) {
    (void)state;
    in_both_layouts(check_stale_slots);
}

/* Too long a context, too short a one, only wild blocks, and a bound on the queries that is too
 * low. */
static void check_wild_indices(enum kv_layout layout, int64_t head_size) {
    const struct shape shape = {1, 8, head_size, 8};
    struct op_call call =
        prefill_call(ELEMENT_BF16, layout, DENSE, shape, (int32_t[]){9, 1, 2}, 3, 11);
    struct prefill_attention_args *args = &call.prefill_attention;
    run_reference(&call);
    int32_t *lengths = args->context_lens.data, *starts = args->starts.data;
    lengths[0] = lengths[2] = starts[3] = INT32_MAX;
    lengths[1] = starts[0] = INT32_MIN;
    for (int at = 0; at < args->block_tables.shape[1]; at++)
        ((int32_t *)view_row(&args->block_tables, 2))[at] =
            (int32_t)wild_index(at, ELEMENT_I32, BLOCKS);
    for (int token = 9; token < 12; token++)
        row_fill(&args->output, token, 0);
    args->max_query_len = 1;
    expect_from_device(&call);

    /* The results mean nothing here. ASan checks the accesses. */
    for (int round = 0; round < 10; round++) {
        call = prefill_call(ELEMENT_BF16, layout, DENSE, shape, (int32_t[]){9, 1, 2}, 3, 1);
        scramble_starts(&args->starts);
        expect_work(call, 1, 0, 0);
    }
}

static void wild_indices_are_contained(void **state) {
    (void)state;
    check_wild_indices(KV_STD, 8);
    check_wild_indices(KV_HND, 8);
}

/* Each kernel, with several sheets of positions. Three heads fill no warp evenly. */
static void matrix_prefill_matches(void **state) {
    (void)state;
    const struct shape shapes[] = {{2, 3, 64, 8}, {1, 3, 128, 24}, {1, 3, 256, 16}};
    for (int at = 0; at < 4 * COUNT_OF(shapes); at++) {
        const struct shape shape = shapes[at / 4];
        const enum kv_layout layout = at / 2 % 2 ? KV_HND : KV_STD;
        const enum spacing spacing = at % 3 == 0 ? DENSE : at % 3 == 1 ? PADDED : FAR;
        const int32_t lengths[] = {7, 0, at % 4 == 2 ? 45 : 2};
        struct op_call call = prefill_call(at % 2 ? ELEMENT_BF16 : ELEMENT_F16, layout, spacing,
                                           shape, lengths, 3, (int)(8192 / shape.head_size));
        struct prefill_attention_args *args = &call.prefill_attention;
        if (layout == KV_HND && spacing == DENSE)
            transpose(&args->cache);
        if (at % 4 == at / 4)
            args->alibi_slopes = TENSOR(ELEMENT_F32, DENSE, args->query.shape[1]);
        expect_same_as_host(&call);
    }
    assert_true(emulation_counts.matrix_instructions > 0);
}

/* The portable kernel says what is left of a context that has lost every third block. */
static void check_matrix_lost_blocks(enum kv_layout layout) {
    struct op_call call = prefill_call(ELEMENT_F16, layout, DENSE, (struct shape){1, 2, 128, 8},
                                       (int32_t[]){5, 1}, 2, 90);
    const struct view *tables = &call.prefill_attention.block_tables;
    run_reference(&call);
    for (int at = 0; at < tables->shape[1]; at += 3)
        ((int32_t *)tables->data)[at] = (int32_t)wild_index(at, ELEMENT_I32, BLOCKS);
    assert_int_equal(device_prefill_attention.run(&call, 0), IXB_OK);
    expect_from_device(&call);
}

static void matrix_prefill_contains_stale_slots_and_wild_indices(void **state) {
    (void)state;
    in_both_layouts(check_stale_slots);
    in_both_layouts(check_matrix_lost_blocks);
    check_wild_indices(KV_STD, 256);
    check_wild_indices(KV_HND, 256);
}

static struct op_call one_token(enum element_type type, enum spacing spacing, int64_t head_size,
                                int64_t block_size) {
    return prefill_call(type, KV_HND, spacing, (struct shape){1, 1, head_size, block_size},
                        (int32_t[]){1}, 1, 0);
}

static void matrix_prefill_says_what_it_declines(void **state) {
    (void)state;
    expect_decline(one_token(ELEMENT_F32, DENSE, 64, 8), "fp32");
    expect_decline(one_token(ELEMENT_F16, ODD, 64, 8), "16 bytes");
    expect_decline(one_token(ELEMENT_F16, DENSE, 96, 8), "head size");
    expect_decline(one_token(ELEMENT_F16, DENSE, 64, 4), "block size");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_matches),
        cmocka_unit_test(long_sequences_match),
        cmocka_unit_test(heads_and_sequences_may_pass_the_grid),
        cmocka_unit_test(slots_past_the_context_may_hold_nan),
        cmocka_unit_test(wild_indices_are_contained),
        ON_MATRIX_UNITS(matrix_prefill_matches),
        ON_MATRIX_UNITS(matrix_prefill_contains_stale_slots_and_wild_indices),
        ON_MATRIX_UNITS(matrix_prefill_says_what_it_declines),
    };
    return cmocka_run_group_tests(tests, card_open, card_close);
}

/* The KV cache's writer and its reader. */
#include "caches.h"

#include <math.h>

static struct op_call write_call(enum element_type type, enum kv_layout layout,
                                 enum spacing spacing, struct shape shape, int64_t blocks) {
    enum {
        TOKENS = 6
    };
    struct op_call call = call_on_card(OP_reshape_and_cache, type);
    call.layout = layout;
    call.reshape_and_cache = (struct reshape_and_cache_args){
        TENSOR(type, spacing, TOKENS, shape.kv_heads, shape.head_size),
        TENSOR(type, DENSE, TOKENS, shape.kv_heads, shape.head_size),
        distinct_indices(ELEMENT_I64, TOKENS, TOKENS * shape.block_size),
        cache_of(&call, spacing, shape, blocks)};
    return call;
}

/* The first sequence has `longest` positions, the second none, and the others any number. */
static struct op_call read_call(enum element_type type, enum kv_layout layout, enum spacing spacing,
                                struct shape shape, int64_t blocks, int64_t sequences,
                                int64_t longest) {
    struct op_call call = call_on_card(OP_paged_attention, type);
    call.layout = layout;
    struct paged_attention_args *args = &call.paged_attention;
    int64_t heads = shape.kv_heads * shape.heads_per_kv;
    int64_t table_width = (longest + shape.block_size - 1) / shape.block_size;
    args->output = TENSOR(type, spacing, sequences, heads, shape.head_size);
    args->query = TENSOR(type, spacing, sequences, heads, shape.head_size);
    args->cache = cache_of(&call, spacing, shape, blocks);
    args->block_tables = index_matrix(sequences, table_width, args->cache.blocks);
    args->context_lens = random_indices(ELEMENT_I32, sequences, longest + 1);
    for (int at = 0; at < 2 && at < sequences; at++)
        ((int32_t *)args->context_lens.data)[at] = at ? 0 : (int32_t)longest;
    args->scale = 8 / sqrt((double)shape.head_size); /* sharp, so that each position counts */
    args->max_context_len = longest;
    return call;
}

static void check_forms(enum element_type type, enum spacing spacing) {
    const struct shape shapes[] = {{2, 3, 24, 16}, {1, 1, 8, 5}, {1, 2, 7, 4}};
    for (int at = 0; at < 2 * COUNT_OF(shapes); at++) {
        enum kv_layout layout = at % 2 ? KV_HND : KV_STD;
        if (layout == KV_STD && shapes[at / 2].head_size % 8)
            continue;
        struct op_call call = write_call(type, layout, spacing, shapes[at / 2], 6);
        expect_same_as_host(&call);
        call = read_call(type, layout, spacing, shapes[at / 2], 4, 3, 37);
        expect_same_as_host(&call);
    }
}

static void every_form_matches(void **state) {
    (void)state;
    in_every_form(check_forms);
}

static void check_transposed(enum element_type type, enum spacing spacing) {
    const struct shape shape = {3, 2, type == ELEMENT_BF16 ? 7 : 16, 5};
    struct op_call call = write_call(type, KV_HND, spacing, shape, 6);
    transpose(&call.reshape_and_cache.cache);
    expect_same_as_host(&call);
    call = read_call(type, KV_HND, spacing, shape, 4, 1, 17);
    transpose(&call.paged_attention.cache);
    expect_same_as_host(&call);
}

static void transposed_caches_match(void **state) {
    (void)state;
    in_every_form(check_transposed);
}

static void check_head_shapes(enum kv_layout layout) {
    const struct shape shapes[] = {
        {1, 8, 128, 16}, {2, 11, 80, 8}, {1, 2, 256, 32}, {66, 1, 8, 1}, {1, 1, 16, 512}};
    for (int at = 0; at < COUNT_OF(shapes); at++) {
        struct op_call call = read_call(at % FLOAT_TYPE_COUNT, layout, DENSE, shapes[at], 5, 1, 70);
        call.paged_attention.alibi_slopes =
            TENSOR(ELEMENT_F32, DENSE, call.paged_attention.query.shape[1]);
        expect_same_as_host(&call);
    }
    struct op_call call = read_call(ELEMENT_F32, layout, ODD, shapes[2], 2, 1, 9);
    expect_same_as_host(&call);
    call = read_call(ELEMENT_F16, layout, DENSE, (struct shape){1, 1, 8, 8}, 5, 70, 9);
    expect_same_as_host(&call);
}

static void any_heads_and_batch_match(void **state) {
    (void)state;
    in_both_layouts(check_head_shapes);
}

static void check_long_contexts(enum kv_layout layout) {
    const int lengths[] = {0, 1, 256, 257, 1300, 33000};
    for (int at = 0; at < COUNT_OF(lengths); at++) {
        int sequences = lengths[at] > 2000 ? 1 : 4;
        struct op_call call = read_call(ELEMENT_F32, layout, DENSE, (struct shape){1, 2, 8, 16}, 90,
                                        sequences, lengths[at]);
        struct view slopes = call.paged_attention.alibi_slopes = TENSOR(ELEMENT_F32, DENSE, 2);
        element_set(slopes.data, ELEMENT_F32, 0, 0.01);
        element_set(slopes.data, ELEMENT_F32, 1, 0);
        unsigned launches = emulation_counts.launches;
        expect_same_as_host(&call);
        /* A second launch joins the parts, except in the graph, which gets no scratch memory. */
        assert_int_equal(emulation_counts.launches - launches, lengths[at] > 256 ? 7 : 4);
    }
}

static void long_contexts_are_split(void **state) {
    (void)state;
    in_both_layouts(check_long_contexts);
}

static void check_stale_slots(enum kv_layout layout) {
    struct op_call call =
        read_call(ELEMENT_F16, layout, DENSE, (struct shape){1, 1, 8, 16}, 1, 1, 3);
    fill_stale_slots(&call.paged_attention.cache, layout, 3);
    run_reference(&call);
    assert_false(isnan(element_get(call.paged_attention.output.data, ELEMENT_F16, 0)));
    expect_from_device(&call);
}

static void slots_past_the_context_may_hold_nan(void **state) {
    (void)state;
    in_both_layouts(check_stale_slots);
}

static void check_wild_indices(enum kv_layout layout) {
    const struct shape shape = {2, 2, 16, 8};
    struct op_call call = write_call(ELEMENT_BF16, layout, DENSE, shape, 6);
    int64_t *slots = call.reshape_and_cache.slots.data;
    for (int at = 0; at < WILD_COUNT; at++)
        slots[at] = -1;
    run_reference(&call);
    for (int at = 0; at < WILD_COUNT; at++)
        slots[at] = wild_index(at, ELEMENT_I64, 6 * shape.block_size);
    expect_from_device(&call);

    /* Too long, too short, wild blocks at the end, and only wild blocks. */
    enum {
        WIDTH = 40,
        LONGEST = WIDTH * 8,
        KEPT = 3
    };
    call = read_call(ELEMENT_BF16, layout, DENSE, shape, 6, 4, LONGEST);
    int32_t *lengths = call.paged_attention.context_lens.data;
    int32_t(*tables)[WIDTH] = call.paged_attention.block_tables.data;
    lengths[2] = KEPT * 8;
    lengths[3] = 0;
    run_reference(&call);
    lengths[0] = INT32_MAX;
    lengths[1] = INT32_MIN;
    lengths[2] = lengths[3] = LONGEST;
    for (int at = 0; at < WIDTH; at++) {
        tables[3][at] = (int32_t)wild_index(at, ELEMENT_I32, 6);
        tables[2][at] = at < KEPT ? tables[2][at] : tables[3][at];
    }
    expect_from_device(&call);
}

static void wild_indices_are_left_out(void **state) {
    (void)state;
    in_both_layouts(check_wild_indices);
}

/* Blocks of 2^11 elements: these start just past elements 2^31 and 2^32. */
static const int32_t huge_blocks[] = {0, (1 << 20) + 1, (1 << 21) + 2};

static void map_huge_blocks(const struct kv_cache *cache) {
    for (int at = 0; at < COUNT_OF(huge_blocks); at++) {
        tensor_map_row(&cache->keys, huge_blocks[at]);
        tensor_map_row(&cache->values, huge_blocks[at]);
    }
}

static void check_huge_cache(enum kv_layout layout) {
    const struct shape shape = {2, 2, 64, 16};
    const int64_t unmapped = -(huge_blocks[2] + 1);
    struct op_call call = write_call(ELEMENT_F16, layout, DENSE, shape, unmapped);
    map_huge_blocks(&call.reshape_and_cache.cache);
    for (int at = 0; at < call.reshape_and_cache.slots.shape[0]; at++)
        ((int64_t *)call.reshape_and_cache.slots.data)[at] = huge_blocks[at % 3] * 16 + 15 - at;
    expect_same_as_host(&call);

    call = read_call(ELEMENT_F16, layout, DENSE, shape, unmapped, 1, 45);
    map_huge_blocks(&call.paged_attention.cache);
    for (int at = 0; at < COUNT_OF(huge_blocks); at++)
        ((int32_t *)call.paged_attention.block_tables.data)[at] = huge_blocks[2 - at];
    expect_same_as_host(&call);
}

static void caches_may_pass_2_to_the_32_elements(void **state) {
    (void)state;
    in_both_layouts(check_huge_cache);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_matches),
        cmocka_unit_test(transposed_caches_match),
        cmocka_unit_test(any_heads_and_batch_match),
        cmocka_unit_test(long_contexts_are_split),
        cmocka_unit_test(slots_past_the_context_may_hold_nan),
        cmocka_unit_test(wild_indices_are_left_out),
        cmocka_unit_test(caches_may_pass_2_to_the_32_elements),
    };
    return cmocka_run_group_tests(tests, card_open, card_close);
}

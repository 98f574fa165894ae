/* The MoE operators around the GEMMs. */
#include "compare.h"

#include <math.h>

static struct op_call topk_call(enum element_type type, enum spacing spacing, const int sizes[3],
                                bool renormalize) {
    struct op_call call = call_on_card(OP_topk_softmax, type);
    call.topk_softmax =
        (struct topk_softmax_args){TENSOR(ELEMENT_F32, spacing, sizes[0], sizes[2]),
                                   TENSOR(ELEMENT_I32, spacing, sizes[0], sizes[2]),
                                   TENSOR(type, spacing, sizes[0], sizes[1]), renormalize};
    return call;
}

/* In half types, many logits tie. */
static void check_topk(enum element_type type, enum spacing spacing) {
    const int tokens_experts_topk[][3] = {{1, 1, 1},    {5, 7, 3},   {3, 128, 8},
                                          {2, 1024, 8}, {1, 40, 40}, {1, 1500, 2}};
    for (int at = 0; at < COUNT_OF(tokens_experts_topk); at++) {
        struct op_call call = topk_call(type, spacing, tokens_experts_topk[at], (at + spacing) % 2);
        expect_same_as_host(&call);
    }
}

static void topk_matches(void **state) {
    (void)state;
    in_every_form(check_topk);
    struct op_call call = topk_call(ELEMENT_F32, DENSE, (int[]){261, 5, 2}, false);
    expect_same_as_host(&call);
}

static void topk_ranks_ties_and_masked_experts(void **state) {
    (void)state;
    struct op_call call = topk_call(ELEMENT_F32, DENSE, (int[]){3, 70, 4}, true);
    float(*logits)[70] = call.topk_softmax.gating.data;
    for (int expert = 0; expert < 70; expert++) {
        logits[0][expert] = expert % 2 ? 0.0f : -0.0f;
        logits[1][expert] = expert == 69 ? -3e38f : -INFINITY;
        logits[2][expert] *= 1e4f;
    }
    expect_same_as_host(&call);
}

static void topk_gives_valid_ids_for_a_nan_softmax(void **state) {
    (void)state;
    enum {
        EXPERTS = 70,
        TOPK = 5
    };
    for (int renormalize = 0; renormalize < 2; renormalize++) {
        struct op_call call = topk_call(ELEMENT_F32, DENSE, (int[]){4, EXPERTS, TOPK}, renormalize);
        const struct topk_softmax_args *args = &call.topk_softmax;
        row_fill(&args->gating, 0, NAN);
        row_fill(&args->gating, 1, -INFINITY);
        element_set(view_row(&args->gating, 2), ELEMENT_F32, 65, -NAN);
        element_set(view_row(&args->gating, 3), ELEMENT_F32, 33, INFINITY);
        assert_int_equal(device_kernel(call.op)->run(&call, 0), IXB_OK);
        const int32_t *ids = args->ids.data;
        for (int at = 0; at < 4 * TOPK; at++) {
            assert_true(isnan(element_get(args->weights.data, ELEMENT_F32, at)));
            assert_in_range(ids[at], 0, EXPERTS - 1);
            for (int earlier = at - at % TOPK; earlier < at; earlier++)
                assert_int_not_equal(ids[earlier], ids[at]);
        }
        tensors_free();
    }
}

static struct op_call sort_call(int entries, int experts, int experts_in_use) {
    struct op_call call = call_on_card(OP_moe_gen_idx, ELEMENT_F32);
    call.moe_gen_idx = (struct moe_gen_idx_args){
        TENSOR(ELEMENT_I32, DENSE, entries), TENSOR(ELEMENT_I32, ODD, entries),
        random_indices(ELEMENT_I32, entries, experts_in_use), TENSOR(ELEMENT_I32, DENSE, experts),
        false};
    return call;
}

static void sort_is_stable(void **state) {
    (void)state;
    const int entries_experts_used[][3] = {{0, 9, 9},       {1, 1, 1},        {8, 128, 128},
                                           {256, 255, 255}, {257, 256, 256},  {3000, 1024, 1024},
                                           {700, 1024, 1},  {2048, 256, 256}, {17000, 3, 3}};
    for (int at = 0; at < COUNT_OF(entries_experts_used); at++) {
        const int *sizes = entries_experts_used[at];
        struct op_call call = sort_call(sizes[0], sizes[1], sizes[2]);
        expect_same_as_host(&call);
    }
}

static void a_long_sort_is_shared_among_blocks(void **state) {
    (void)state;
    expect_work(sort_call(2048, 256, 256), 1, 0, 0);
    expect_work(sort_call(2049, 256, 256), 3, 0, 0);
}

static void sort_puts_wild_ids_last(void **state) {
    (void)state;
    for (int experts = 2; experts <= 1024; experts *= 512) {
        const int entries = 900 + 2 * experts; /* for one block, and for several */
        /* The reference has one more expert, whose size the device must not write. */
        struct op_call call = sort_call(entries, experts + 1, experts + 1);
        struct moe_gen_idx_args *args = &call.moe_gen_idx;
        int32_t *ids = args->expert_ids.data, *sizes = args->expert_sizes.data;
        for (int at = 0; at < entries; at += 7)
            ids[at] = experts;
        sizes[experts] = -5;
        run_reference(&call);
        sizes[experts] = -5;
        args->expert_sizes.shape[0] = experts;
        for (int at = 0; at < entries; at += 7)
            ids[at] = (int32_t)wild_index(at, ELEMENT_I32, experts);
        expect_from_device(&call);
    }
}

static struct op_call expand_call(enum element_type type, enum spacing spacing, int64_t tokens,
                                  int64_t topk, int64_t width) {
    struct op_call call = call_on_card(OP_moe_expand_input, type);
    call.moe_expand_input = (struct moe_expand_input_args){
        .output = TENSOR(type, spacing, tokens * topk, width),
        .input = TENSOR(type, spacing, tokens, width),
        .dst_src = distinct_indices(ELEMENT_I32, tokens * topk, tokens * topk),
        .topk = topk};
    return call;
}

static void check_expand_and_combine(enum element_type type, enum spacing spacing) {
    const int64_t tokens_topk_width[][3] = {{1, 1, 1}, {5, 3, 7}, {3, 9, 264}};
    for (int at = 0; at < COUNT_OF(tokens_topk_width); at++) {
        const int64_t *sizes = tokens_topk_width[at];
        struct op_call call = expand_call(type, spacing, sizes[0], sizes[1], sizes[2]);
        expect_same_as_host(&call);

        call = call_on_card(OP_moe_combine_result, type);
        call.moe_combine_result = (struct moe_combine_result_args){
            TENSOR(type, spacing, sizes[0], sizes[2]),
            TENSOR(type, spacing, sizes[0] * sizes[1], sizes[2]),
            .weights = TENSOR(ELEMENT_F32, spacing, sizes[0], sizes[1])};
        expect_same_as_host(&call);
    }
}

static void expand_and_combine_match(void **state) {
    (void)state;
    in_every_form(check_expand_and_combine);
}

static void combine_leaves_out_terms_with_wild_ids(void **state) {
    (void)state;
    struct op_call call = call_on_card(OP_moe_combine_result, ELEMENT_F16);
    struct moe_combine_result_args *args = &call.moe_combine_result;
    *args = (struct moe_combine_result_args){
        TENSOR(call.type, DENSE, 2, 16), TENSOR(call.type, DENSE, 6, 16),
        TENSOR(ELEMENT_F32, DENSE, 2, 3), index_matrix(2, 3, 5), 5};
    int32_t *ids = args->ids.data;
    for (int at = 0; at < WILD_COUNT; at++) {
        ids[at] = -1;
        row_fill(&args->input, at, NAN);
    }
    run_reference(&call);
    for (int at = 0; at < WILD_COUNT; at++)
        ids[at] = (int32_t)wild_index(at, ELEMENT_I32, args->experts);
    expect_from_device(&call);
}

static void expand_zeroes_a_row_with_a_wild_source(void **state) {
    (void)state;
    struct op_call call = expand_call(ELEMENT_F16, DENSE, 3, 2, 16);
    run_reference(&call);
    for (int at = 0; at < WILD_COUNT; at++) {
        ((int32_t *)call.moe_expand_input.dst_src.data)[at] =
            (int32_t)wild_index(at, ELEMENT_I32, 6);
        row_fill(&call.moe_expand_input.output, at, 0);
    }
    expect_from_device(&call);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(topk_matches),
        cmocka_unit_test(topk_ranks_ties_and_masked_experts),
        cmocka_unit_test(topk_gives_valid_ids_for_a_nan_softmax),
        cmocka_unit_test(sort_is_stable),
        cmocka_unit_test(a_long_sort_is_shared_among_blocks),
        cmocka_unit_test(sort_puts_wild_ids_last),
        cmocka_unit_test(expand_and_combine_match),
        cmocka_unit_test(combine_leaves_out_terms_with_wild_ids),
        cmocka_unit_test(expand_zeroes_a_row_with_a_wild_source),
    };
    return cmocka_run_group_tests(tests, card_open, card_close);
}

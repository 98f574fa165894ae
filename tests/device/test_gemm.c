/* linear and group_gemm, through both libraries and both kernels of our own. */
#include "compare.h"

#include <string.h>

struct sizes {
    int64_t rows, n, k;
};

static struct op_call linear_call(enum element_type type, enum spacing spacing, struct sizes sizes,
                                  bool bias) {
    struct op_call call = call_on_card(OP_linear, type);
    call.linear.output = TENSOR(type, spacing, sizes.rows, sizes.n);
    call.linear.input = TENSOR(type, spacing, sizes.rows, sizes.k);
    call.linear.weight = TENSOR(type, spacing, sizes.n, sizes.k);
    if (bias)
        call.linear.bias = TENSOR(type, spacing, sizes.n);
    return call;
}

static void check_linear(enum element_type type, enum spacing spacing) {
    const struct sizes sizes[] = {{1, 1, 1},   {1, 40, 264}, {7, 33, 5},
                                  {9, 16, 24}, {66, 72, 40}, {10, 3, 37}};
    for (int at = 0; at < COUNT_OF(sizes); at++) {
        struct op_call call = linear_call(type, spacing, sizes[at], (at + type) % 2);
        expect_same_as_host(&call);
    }
}

static void linear_matches(void **state) {
    (void)state;
    in_every_form(check_linear);
}

/* Each half of a row sums to more than fp16 holds, and bf16 would drop the 1. With a bias, the
 * whole product is past fp16's range too. Padded rows keep cuinfer out. */
static void check_cancelling_sums(enum element_type type, bool bias) {
    struct op_call call = linear_call(type, PADDED, (struct sizes){2, 8, 16}, bias);
    const struct linear_args *args = &call.linear;
    for (int row = 0; row < 2; row++) {
        row_fill(&args->input, row, 0);
        void *input = view_row(&args->input, row);
        element_set(input, type, 0, 256);
        element_set(input, type, 1, 1.0 / 256);
        element_set(input, type, 15, bias ? 0 : -256);
    }
    for (int column = 0; column < 8; column++) {
        row_fill(&args->weight, column, 256);
        if (bias)
            element_set(args->bias.data, type, column, -65280);
    }
    run_reference(&call);
    assert_true(element_get(args->output.data, type, 0) == (!bias                 ? 1
                                                            : type == ELEMENT_F16 ? 257
                                                                                  : 256));
    emulation_counts.library_gemms = 0;
    expect_from_device_without_a_graph(&call);
    assert_int_equal(emulation_counts.library_gemms, 2);
}

static void cublas_adds_nothing_in_16_bits(void **state) {
    (void)state;
    for (int bias = 0; bias < 2; bias++) {
        check_cancelling_sums(ELEMENT_F16, bias);
        check_cancelling_sums(ELEMENT_BF16, bias);
    }
}

static void own_kernels_stride_over_both_axes(void **state) {
    (void)state;
    const struct sizes sizes[] = {{4200, 2, 3}, {1, 2100, 3}, {9, 4200, 2}};
    for (int at = 0; at < COUNT_OF(sizes); at++) {
        struct op_call call = linear_call(ELEMENT_F32, DENSE, sizes[at], true);
        expect_same_as_host(&call);
    }
}

/* The rows go to experts at random, so some get none. */
static struct op_call group_call(enum element_type type, enum spacing spacing, struct sizes sizes,
                                 int experts, bool placed) {
    struct op_call call = call_on_card(OP_group_gemm, type);
    struct group_gemm_args *args = &call.group_gemm;
    args->output = TENSOR(type, spacing, sizes.rows, sizes.n);
    args->input = TENSOR(type, spacing, sizes.rows, sizes.k);
    args->weights = TENSOR(type, spacing, experts, sizes.n, sizes.k);
    args->counts = random_indices(ELEMENT_I32, experts, 1);
    const int32_t *choices = random_indices(ELEMENT_I32, sizes.rows, experts).data;
    for (int row = 0; row < sizes.rows; row++)
        ((int32_t *)args->counts.data)[choices[row]]++;
    if (placed)
        args->dst_src = distinct_indices(ELEMENT_I32, sizes.rows, sizes.rows);
    return call;
}

static void check_groups(enum element_type type, enum spacing spacing) {
    const struct sizes sizes[] = {{1, 1, 1}, {6, 40, 24}, {17, 7, 9}, {150, 8, 40}};
    const int experts[] = {1, 9, 3, 2};
    for (int at = 0; at < 2 * COUNT_OF(sizes); at++) {
        struct op_call call =
            group_call(type, spacing, sizes[at / 2], experts[at / 2], (at + type) % 2);
        call.group_gemm.counts.on_host = at % 2;
        expect_same_as_host(&call);
    }
}

static void group_gemm_matches(void **state) {
    (void)state;
    in_every_form(check_groups);
}

static void group_gemm_takes_1024_experts(void **state) {
    (void)state;
    struct op_call call = group_call(ELEMENT_F16, DENSE, (struct sizes){90, 8, 8}, 1024, true);
    call.group_gemm.counts.on_host = true;
    expect_same_as_host(&call);

    call = group_call(ELEMENT_F16, DENSE, (struct sizes){8200, 8, 8}, 1024, false);
    int32_t *counts = memset(call.group_gemm.counts.data, 0, 1024 * sizeof *counts);
    counts[0] = counts[511] = 100;
    counts[1023] = 8000;
    expect_same_as_host(&call);
}

static void check_wild_groups(int rows) {
    const struct {
        int32_t given[4], meant[4];
    } cases[] = {
        {{INT32_MIN, 3, INT32_MAX, INT32_MAX}, {0, 3, rows - 3, 0}},
        {{-4, rows + 4, 0, 0}, {0, rows, 0, 0}},
        {{2, 5, -1, 0}, {2, 5, 0, rows - 7}},
    };
    for (int at = 0; at < COUNT_OF(cases); at++) {
        struct op_call call =
            group_call(ELEMENT_BF16, DENSE, (struct sizes){rows, 8, 16}, 4, false);
        memcpy(call.group_gemm.counts.data, cases[at].meant, sizeof cases[at].meant);
        run_reference(&call);
        memcpy(call.group_gemm.counts.data, cases[at].given, sizeof cases[at].given);
        for (int row = rows - cases[at].meant[3]; row < rows; row++)
            row_fill(&call.group_gemm.output, row, 0);
        expect_from_device(&call);
    }

    struct op_call call = group_call(ELEMENT_BF16, DENSE, (struct sizes){rows, 8, 16}, 4, true);
    int32_t *places = call.group_gemm.dst_src.data;
    for (int at = 0; at < WILD_COUNT; at++)
        row_fill(&call.group_gemm.output, places[at], 7);
    run_reference(&call);
    for (int at = 0; at < WILD_COUNT; at++) {
        row_fill(&call.group_gemm.output, places[at], 7);
        places[at] = (int32_t)wild_index(at, ELEMENT_I32, rows);
    }
    expect_from_device(&call);
}

/* Few rows reach one kernel of ours, and many the other. */
static void wild_counts_and_places_are_contained(void **state) {
    (void)state;
    check_wild_groups(20);
    check_wild_groups(100);
}

static void work_goes_where_the_manual_says(void **state) {
    (void)state;
    const struct sizes few = {16, 8, 8}, many = {200, 8, 8};
    expect_work(linear_call(ELEMENT_F16, DENSE, few, false), 1, 1, 0);
    expect_work(linear_call(ELEMENT_F32, PADDED, few, true), 2, 1, 0);
    expect_work(linear_call(ELEMENT_F16, PADDED, few, false), 2, 1, 0);
    emulation_settings.cublas_is_11 = true;
    expect_work(linear_call(ELEMENT_F16, PADDED, few, false), 1, 1, 0);
    emulation_settings.cublas_is_11 = false;
    expect_work(linear_call(ELEMENT_F32, FAR, few, true), 1, 0, 0);
    expect_work(linear_call(ELEMENT_F16, DENSE, (struct sizes){1, 8, 8}, true), 1, 0, 0);
    expect_work(group_call(ELEMENT_F16, DENSE, few, 2, true), 2, 0, 0);
    expect_work(group_call(ELEMENT_F16, FAR, many, 2, true), 2, 0, 0);
    expect_work(group_call(ELEMENT_F16, DENSE, (struct sizes){40, 8, 8}, 2, true), 2, 0, 0);
    /* The copy of the counts, two products, and the scatter. */
    expect_work(group_call(ELEMENT_F16, DENSE, many, 2, true), 4, 2, 1);
    struct op_call call = group_call(ELEMENT_F16, DENSE, many, 2, false);
    call.group_gemm.counts.on_host = true;
    expect_work(call, 2, 2, 0);
}

/* Each expert's product is large enough for a library, were they fewer. */
static void check_many_experts(enum element_type type) {
    const struct sizes prefill = {4096, 16, 16};
    expect_work(group_call(type, DENSE, prefill, 256, true), 2, 0, 0);
    struct op_call call = group_call(type, DENSE, prefill, 256, true);
    call.group_gemm.counts.on_host = true;
    expect_work(call, 3, 0, 0);
}

static void many_experts_need_no_library_and_no_wait(void **state) {
    (void)state;
    check_many_experts(ELEMENT_F16);
    use_candidate(OP_group_gemm, NULL);
    check_many_experts(ELEMENT_F32);
}

static struct op_call equal_groups(enum element_type type, int experts, int each) {
    struct op_call call =
        group_call(type, DENSE, (struct sizes){(int64_t)experts * each, 16, 16}, experts, false);
    for (int expert = 0; expert < experts; expert++)
        ((int32_t *)call.group_gemm.counts.data)[expert] = each;
    return call;
}

static void without_matrix_kernels_many_large_experts_go_to_a_library(void **state) {
    (void)state;
    expect_work(equal_groups(ELEMENT_F16, 100, 16), 1 + 100, 100, 1);
    expect_work(equal_groups(ELEMENT_F16, 100, 15), 2, 0, 0);
}

static void only_the_last_expert_may_give_a_library_odd_rows_of_bf16(void **state) {
    (void)state;
    struct op_call call = equal_groups(ELEMENT_BF16, 5, 17);
    run_reference(&call);
    emulation_counts = (struct emulation_counts){0};
    expect_from_device_in_one_way(&call);
    assert_int_equal(emulation_counts.library_gemms, 5);
    assert_int_equal(emulation_counts.odd_library_gemms, 1);
}

static void a_third_candidate_gives_a_library_even_rows(void **state) {
    (void)state;
    use_candidate(OP_linear, &device_linear_even_rows);
    for (int spacing = 0; spacing < SPACING_COUNT; spacing++) {
        struct op_call call =
            linear_call(ELEMENT_BF16, spacing, (struct sizes){9, 24, 40}, spacing % 2);
        emulation_counts = (struct emulation_counts){0};
        expect_same_as_host(&call);
        assert_true(emulation_counts.library_gemms > 0 || spacing == FAR);
        assert_int_equal(emulation_counts.odd_library_gemms, 0);
    }
    expect_decline(linear_call(ELEMENT_BF16, DENSE, (struct sizes){10, 8, 8}, false), "odd");
    expect_decline(linear_call(ELEMENT_BF16, DENSE, (struct sizes){7, 8, 8}, false), "above 8");
    expect_decline(linear_call(ELEMENT_F16, DENSE, (struct sizes){9, 8, 8}, false), "bf16");
    use_candidate(OP_linear, NULL);
}

/* Several tiles each way, and edges that fill none. */
static void matrix_groups_match(void **state) {
    (void)state;
    const enum spacing spacings[] = {DENSE, PADDED};
    for (int at = 0; at < 4; at++) {
        const struct sizes sizes = {530, at < 2 ? 136 : 8, at < 2 ? 72 : 200};
        struct op_call call =
            group_call(at % 2 ? ELEMENT_BF16 : ELEMENT_F16, spacings[at / 2], sizes, 65, at % 3);
        int32_t *counts = memset(call.group_gemm.counts.data, 0, 65 * sizeof *counts);
        counts[0] = 1;
        counts[7] = 33;
        counts[8] = 64;
        counts[64] = 432;
        call.group_gemm.counts.on_host = at == 2;
        expect_same_as_host(&call);
    }
    struct op_call call = group_call(ELEMENT_F16, FAR, (struct sizes){20, 8, 16}, 2, true);
    expect_same_as_host(&call);
    assert_true(emulation_counts.matrix_instructions > 0);
}

/* Must come before any test that fills the pool. */
static void groups_need_no_scratch(void **state) {
    (void)state;
    const size_t memory = emulation_settings.memory;
    emulation_settings.memory = 0;
    for (int at = 0; at < 4; at++) {
        use_candidate(OP_group_gemm, at < 2 ? &device_group_gemm_matrix : NULL);
        struct op_call call = group_call(ELEMENT_F16, DENSE, (struct sizes){30, 8, 16}, 3, true);
        call.group_gemm.counts.on_host = at % 2;
        expect_same_as_host(&call);
    }
    emulation_settings.memory = memory;
    assert_int_equal(emulation_counts.allocations, 0);
}

static void matrix_groups_contain_wild_indices(void **state) {
    (void)state;
    check_wild_groups(40);
    assert_true(emulation_counts.matrix_instructions > 0);
}

static void matrix_groups_say_what_they_decline(void **state) {
    (void)state;
    const struct sizes fit = {20, 8, 8};
    expect_decline(group_call(ELEMENT_F32, DENSE, fit, 2, false), "fp32");
    expect_decline(group_call(ELEMENT_F16, ODD, fit, 2, false), "16 bytes");
    expect_decline(group_call(ELEMENT_F16, PADDED, (struct sizes){20, 8, 12}, 2, false),
                   "multiple of 8");
    expect_decline(group_call(ELEMENT_F16, DENSE, (struct sizes){16, 8, 8}, 2, false), "8 rows");
}

/* A graph cannot wait for the counts that a library needs, and would not read the host's again. */
static void in_a_graph_large_experts_stay_and_host_counts_are_declined(void **state) {
    (void)state;
    struct op_call call = equal_groups(ELEMENT_F16, 2, 16);
    cudaGraph_t graph;
    assert_true(device_group_gemm_matrix.is_slow(&call));
    assert_int_equal(cudaStreamBeginCapture(call.stream, cudaStreamCaptureModeGlobal), cudaSuccess);
    assert_false(device_group_gemm_matrix.is_slow(&call));
    assert_null(device_group_gemm_matrix.declines(&call));
    call.group_gemm.counts.on_host = true;
    assert_non_null(device_group_gemm.declines(&call));
    expect_decline(call, "counts on the host");
    assert_int_equal(cudaStreamEndCapture(call.stream, &graph), cudaSuccess);
    cudaGraphDestroy(graph);
}

static void a_second_candidate_gives_one_row_to_a_library(void **state) {
    (void)state;
    struct op_call call = linear_call(ELEMENT_F16, DENSE, (struct sizes){1, 8, 8}, true);
    assert_null(device_linear_library.declines(&call));
    emulation_counts.library_gemms = 0;
    assert_int_equal(device_linear_library.run(&call, 0), IXB_OK);
    assert_int_equal(emulation_counts.library_gemms, 1);
    call = linear_call(ELEMENT_F16, DENSE, (struct sizes){2, 8, 8}, true);
    assert_string_equal(device_linear_library.declines(&call), "several rows");
    tensors_free();
}

static void wide_products_reach_a_library_in_pieces(void **state) {
    (void)state;
    const int64_t wide = 131072 + 24;
    struct op_call call = linear_call(ELEMENT_BF16, DENSE, (struct sizes){2, wide, 8}, true);
    emulation_counts.library_gemms = 0;
    run_reference(&call);
    expect_from_device_in_one_way(&call);
    assert_int_equal(emulation_counts.library_gemms, 2);

    /* The first expert has one row, which needs no copy. */
    call = group_call(ELEMENT_BF16, DENSE, (struct sizes){18, wide, 1}, 2, true);
    call.group_gemm.counts.on_host = true;
    memcpy(call.group_gemm.counts.data, (int32_t[]){1, 17}, 2 * sizeof(int32_t));
    run_reference(&call);
    expect_from_device_in_one_way(&call);
    assert_int_equal(emulation_counts.library_gemms, 6);
}

static void a_stream_that_may_be_captured_is_not_waited_for(void **state) {
    (void)state;
    const struct sizes many = {200, 8, 8};
    emulation_settings.capture_query_fails = true;
    expect_work(group_call(ELEMENT_F16, DENSE, many, 2, false), 2, 0, 0);
    assert_int_equal(cudaGetLastError(), cudaSuccess);
    struct op_call call = group_call(ELEMENT_F16, DENSE, many, 2, false);
    call.stream = NULL;
    expect_work(call, 3, 2, 1);
    emulation_settings.capture_query_fails = false;
}

/* Must come first: a library's handle is made once. */
static void a_graph_makes_no_library_handle(void **state) {
    (void)state;
    struct op_call call = linear_call(ELEMENT_F16, DENSE, (struct sizes){2, 8, 8}, false);
    cudaGraph_t graph;
    assert_int_equal(cudaStreamBeginCapture(call.stream, cudaStreamCaptureModeGlobal), cudaSuccess);
    expect_work(call, 0, 0, 0);
    assert_int_equal(cudaStreamEndCapture(call.stream, &graph), cudaSuccess);
    cudaGraphDestroy(graph);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_graph_makes_no_library_handle),
        ON_MATRIX_UNITS(groups_need_no_scratch),
        cmocka_unit_test(linear_matches),
        cmocka_unit_test(cublas_adds_nothing_in_16_bits),
        cmocka_unit_test(own_kernels_stride_over_both_axes),
        cmocka_unit_test(group_gemm_matches),
        cmocka_unit_test(group_gemm_takes_1024_experts),
        cmocka_unit_test(wild_counts_and_places_are_contained),
        cmocka_unit_test(wide_products_reach_a_library_in_pieces),
        cmocka_unit_test(work_goes_where_the_manual_says),
        ON_MATRIX_UNITS(many_experts_need_no_library_and_no_wait),
        ON_MATRIX_UNITS(matrix_groups_match),
        ON_MATRIX_UNITS(matrix_groups_contain_wild_indices),
        ON_MATRIX_UNITS(matrix_groups_say_what_they_decline),
        ON_MATRIX_UNITS(in_a_graph_large_experts_stay_and_host_counts_are_declined),
        cmocka_unit_test(without_matrix_kernels_many_large_experts_go_to_a_library),
        cmocka_unit_test(only_the_last_expert_may_give_a_library_odd_rows_of_bf16),
        cmocka_unit_test(a_third_candidate_gives_a_library_even_rows),
        cmocka_unit_test(a_second_candidate_gives_one_row_to_a_library),
        cmocka_unit_test(a_stream_that_may_be_captured_is_not_waited_for),
    };
    return cmocka_run_group_tests(tests, card_open, card_close);
}

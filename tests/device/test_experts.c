/* fused_experts against the host's chain of steps. */
#include "compare.h"

#include <math.h>
#include <string.h>

struct layer {
    int64_t tokens, topk, experts, hidden, intermediate;
};

/* The weights keep all values near 1, since the host rounds between its steps. */
static struct op_call experts_call(enum element_type type, enum spacing spacing,
                                   struct layer sizes) {
    struct op_call call = call_on_card(OP_fused_experts, type);
    struct fused_experts_args *args = &call.fused_experts;
    args->output = TENSOR(type, spacing, sizes.tokens, sizes.hidden);
    args->hidden = TENSOR(type, spacing, sizes.tokens, sizes.hidden);
    args->w13 = TENSOR(type, spacing, sizes.experts, 2 * sizes.intermediate, sizes.hidden);
    args->w2 = TENSOR(type, spacing, sizes.experts, sizes.hidden, sizes.intermediate);
    args->weights = TENSOR(ELEMENT_F32, spacing, sizes.tokens, sizes.topk);
    args->ids = index_matrix(sizes.tokens, sizes.topk, sizes.experts);
    args->may_skip = true;
    tensor_scale(&args->w13, 2 / sqrt((double)sizes.hidden));
    tensor_scale(&args->w2, 2 / sqrt((double)(sizes.intermediate * sizes.topk)));
    return call;
}

/* Unsorted twice, sorted with few rows an expert, and tiled. */
static const struct layer layers[] = {
    {1, 1, 1, 1, 1}, {2, 3, 4, 40, 24}, {7, 2, 3, 24, 8}, {35, 2, 1, 8, 3}};

static void check_experts(enum element_type type, enum spacing spacing) {
    for (int at = 0; at < COUNT_OF(layers); at++) {
        struct op_call call = experts_call(type, spacing, layers[at]);
        if ((at + type) % 2)
            call.fused_experts.output = call.fused_experts.hidden;
        run_reference(&call);
        expect_from_device_without_a_graph(&call);
    }
}

static void experts_match(void **state) {
    (void)state;
    in_every_form(check_experts);
}

static void many_experts_match(void **state) {
    (void)state;
    const struct layer many[] = {{16, 8, 256, 16, 8},
                                 {17, 8, 256, 8, 8},
                                 {300, 8, 256, 8, 8},
                                 {80, 8, 65, 72, 40},
                                 {70, 1, 1024, 2100, 1}};
    for (int at = 0; at < COUNT_OF(many); at++) {
        struct op_call call = experts_call(at % FLOAT_TYPE_COUNT, DENSE, many[at]);
        run_reference(&call);
        expect_from_device_in_one_way(&call);
    }
}

/* Five of the experts get all the rows. */
static void matrix_experts_match(void **state) {
    (void)state;
    const struct layer sizes[] = {{70, 8, 65, 136, 72}, {70, 8, 65, 8, 8}};
    for (int at = 0; at < 4; at++) {
        struct op_call call = experts_call(at % 2 ? ELEMENT_BF16 : ELEMENT_F16,
                                           at % 3 ? PADDED : DENSE, sizes[at / 2]);
        int32_t *ids = call.fused_experts.ids.data;
        for (int64_t entry = 0; entry < 70 * sizes[at / 2].topk; entry++)
            ids[entry] = entry < WILD_COUNT ? -1 : ids[entry] / 16 * 16;
        if (at == 1)
            call.fused_experts.output = call.fused_experts.hidden;
        run_reference(&call);
        for (int wild = 0; wild < WILD_COUNT; wild++)
            ids[wild] = (int32_t)wild_index(wild, ELEMENT_I32, sizes[at / 2].experts);
        expect_from_device_without_a_graph(&call);
    }
    assert_true(emulation_counts.matrix_instructions > 0);
}

static void matrix_experts_say_what_they_decline(void **state) {
    (void)state;
    expect_decline(experts_call(ELEMENT_F32, DENSE, (struct layer){9, 1, 1, 8, 8}), "fp32");
    expect_decline(experts_call(ELEMENT_F16, DENSE, (struct layer){8, 1, 1, 8, 8}), "8 rows");
    expect_decline(experts_call(ELEMENT_F16, DENSE, (struct layer){9, 1, 1, 8, 4}), "of 8");
    struct op_call call = experts_call(ELEMENT_F16, DENSE, (struct layer){40, 1, 1, 8, 8});
    assert_true(device_fused_experts_matrix.is_slow(&call));
    call = experts_call(ELEMENT_F16, DENSE, (struct layer){2600, 1, 65, 8, 8});
    assert_false(device_fused_experts_matrix.is_slow(&call));
    assert_string_equal(device_fused_experts.declines(&call),
                        "large experts, which suit a GEMM library");
    tensors_free();
}

static void wild_ids_add_nothing(void **state) {
    (void)state;
    for (int at = 1; at < COUNT_OF(layers); at++) {
        struct op_call call = experts_call(ELEMENT_F16, DENSE, layers[at]);
        int32_t *ids = call.fused_experts.ids.data;
        for (int wild = 0; wild < WILD_COUNT; wild++) {
            ids[wild] = -1;
            element_set(call.fused_experts.weights.data, ELEMENT_F32, wild, NAN);
        }
        run_reference(&call);
        assert_true(element_get(call.fused_experts.output.data, ELEMENT_F16, 0) == 0);
        for (int wild = 0; wild < WILD_COUNT; wild++)
            ids[wild] = (int32_t)wild_index(wild, ELEMENT_I32, layers[at].experts);
        expect_from_device_without_a_graph(&call);
    }
}

static struct op_call layer_call(struct layer sizes) {
    const struct fused_experts_args parts = experts_call(ELEMENT_F16, DENSE, sizes).fused_experts;
    struct op_call call = call_on_card(OP_fused_moe_forward, ELEMENT_F16);
    call.fused_moe_forward = (struct fused_moe_forward_args){
        parts.output, parts.hidden, TENSOR(ELEMENT_F16, ODD, sizes.tokens, sizes.experts),
        parts.w13,    parts.w2,     sizes.topk,
        true};
    return call;
}

static void a_few_large_experts_go_to_a_library(void **state) {
    (void)state;
    struct op_call call = layer_call((struct layer){40, 2, 2, 16, 8});
    emulation_counts.library_gemms = 0;
    assert_int_equal(device_kernel(call.op)->run(&call, 0), IXB_OK);
    assert_int_equal(emulation_counts.library_gemms, 4);
    tensors_free();
}

static void experts_in_a_graph_say_why_they_have_no_scratch(void **state) {
    (void)state;
    const struct op_call calls[] = {layer_call(layers[1]),
                                    experts_call(ELEMENT_F32, DENSE, layers[1]),
                                    experts_call(ELEMENT_F32, DENSE, layers[2])};
    cudaGraph_t graph;
    assert_int_equal(cudaStreamBeginCapture(calls->stream, cudaStreamCaptureModeGlobal),
                     cudaSuccess);
    for (int at = 0; at < COUNT_OF(calls); at++) {
        assert_int_equal(device_kernel(calls[at].op)->run(&calls[at], 0), IXB_OUT_OF_MEMORY);
        assert_non_null(strstr(ixb_last_error(), "graph capture"));
    }
    assert_int_equal(cudaStreamEndCapture(calls->stream, &graph), cudaSuccess);
    cudaGraphDestroy(graph);
    tensors_free();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(experts_match),
        cmocka_unit_test(many_experts_match),
        ON_MATRIX_UNITS(matrix_experts_match),
        ON_MATRIX_UNITS(matrix_experts_say_what_they_decline),
        cmocka_unit_test(wild_ids_add_nothing),
        cmocka_unit_test(a_few_large_experts_go_to_a_library),
        cmocka_unit_test(experts_in_a_graph_say_why_they_have_no_scratch),
    };
    return cmocka_run_group_tests(tests, card_open, card_close);
}

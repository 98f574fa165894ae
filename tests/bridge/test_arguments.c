/* Each way to spoil a call gives its status, names the argument and writes nothing. */
#include "samples.h"
#include "support/unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static struct sample sample;

static void assert_refused(ixb_status wanted, const char *argument) {
    static struct sample before;
    before = sample;
    ixb_status status = sample_call(&sample);
    if (status != wanted)
        fail_msg("%s with a bad %s gave '%s' (%s)", ixb_operator_name(sample.op), argument,
                 ixb_status_name(status), ixb_last_error());
    assert_contains(ixb_last_error(), ixb_operator_name(sample.op));
    assert_contains(ixb_last_error(), argument);
    assert_memory_equal(before.memory, sample.memory, sizeof sample.memory);
    assert_null(ixb_last_candidate());
}

/* `spoil` returns the status that it expects, or IXB_OK if this tensor cannot be spoilt so. */
static void spoil_every_tensor(ixb_status (*spoil)(int index)) {
    for (int op = 0; op < OPERATOR_COUNT; op++)
        for (int index = 0;; index++) {
            sample_init(&sample, (enum operator_id)op, ELEMENT_F16);
            if (index == sample.count)
                break;
            ixb_status wanted = spoil(index);
            if (wanted != IXB_OK)
                assert_refused(wanted, sample.specs[index].name);
        }
}

#define SPOIL(name, status, change)                                                                \
    static ixb_status spoil_##name(int index) {                                                    \
        ixb_tensor *tensor = &sample.tensors[index];                                               \
        change;                                                                                    \
        return status;                                                                             \
    }                                                                                              \
    static void name(void **state) {                                                               \
        (void)state;                                                                               \
        spoil_every_tensor(spoil_##name);                                                          \
    }

static int64_t *spaced_strides(const ixb_tensor *tensor) {
    static int64_t strides[5];
    int64_t stride = 2;
    for (int axis = tensor->ndim - 1; axis >= 0; stride *= tensor->shape[axis--])
        strides[axis] = stride;
    return strides;
}

SPOIL(null_tensor, sample.specs[index].use &MAY_BE_NULL ? IXB_OK : IXB_INVALID_ARGUMENT,
      (void)tensor;
      sample.passed[index] = NULL)
SPOIL(null_data, IXB_INVALID_ARGUMENT, tensor->data = NULL)
SPOIL(null_shape, IXB_INVALID_ARGUMENT, tensor->shape = NULL)
SPOIL(eight_bit_type, IXB_INVALID_TYPE, tensor->dtype.bits = 8)
SPOIL(vector_type, IXB_INVALID_TYPE, tensor->dtype.lanes = 4)
SPOIL(unknown_device, IXB_INVALID_ARGUMENT, tensor->device.device_type = 7)
SPOIL(other_device, IXB_INVALID_ARGUMENT, tensor->device.device_type = IXB_DEVICE_CUDA)
SPOIL(negative_rank, IXB_INVALID_ARGUMENT, tensor->ndim = -1)
SPOIL(too_many_axes, IXB_INVALID_ARGUMENT, tensor->ndim = 9)
SPOIL(negative_extent, IXB_INVALID_ARGUMENT, tensor->shape[0] = -3)
SPOIL(huge_extent, IXB_INVALID_ARGUMENT, tensor->shape[0] = INT64_MAX)
SPOIL(misaligned_data, IXB_INVALID_ARGUMENT, tensor->byte_offset = 1)
SPOIL(offset_past_memory, IXB_INVALID_ARGUMENT, tensor->byte_offset = UINT64_MAX - 15)
SPOIL(strided_last_axis, IXB_INVALID_ARGUMENT, tensor->strides = spaced_strides(tensor))

static void a_copy_is_advised_only_where_it_would_serve(void **state) {
    (void)state;
    for (int op = 0; op < OPERATOR_COUNT; op++) {
        sample_init(&sample, (enum operator_id)op, ELEMENT_F16);
        for (int i = 0; i < sample.count; i++) {
            const char *name = sample.specs[i].name;
            sample.tensors[i].strides = spaced_strides(&sample.tensors[i]);
            assert_refused(IXB_INVALID_ARGUMENT, name);
            bool must_stay = (sample.specs[i].use & WRITE) || strcmp(name, "key_cache") == 0 ||
                             strcmp(name, "value_cache") == 0;
            assert_int_equal(strstr(ixb_last_error(), "copy") == NULL, must_stay);
            sample.tensors[i].strides = NULL;
        }
    }
}

static void both_caches_are_transposed_or_neither(void **state) {
    (void)state;
    sample_init(&sample, OP_reshape_and_cache, ELEMENT_F16);
    ixb_tensor *keys = sample_find(&sample, "key_cache");
    ixb_tensor *values = sample_find(&sample, "value_cache");
    int64_t strides[] = {48, 8, 16, 1}; /* for the shape [4, 2, 3, 8] */
    keys->strides = strides;
    assert_refused(IXB_INVALID_ARGUMENT, "only one of key_cache and value_cache");
    values->strides = strides;
    assert_int_equal(sample_call(&sample), IXB_OK);
    strides[2] = 17;
    assert_refused(IXB_INVALID_ARGUMENT, "key_cache has stride 17 on axis 2, but needs 16");
}

static void valid_calls_run_in_every_type(void **state) {
    (void)state;
    for (int op = 0; op < OPERATOR_COUNT; op++)
        for (int type = 0; type < FLOAT_TYPE_COUNT; type++) {
            sample_init(&sample, (enum operator_id)op, (enum element_type)type);
            assert_int_equal(sample_call(&sample), IXB_OK);
            assert_contains(ixb_last_candidate(), ixb_operator_name((size_t)op));
        }
}

static void zero_tokens_are_a_valid_call(void **state) {
    (void)state;
    for (int op = 0; op < OPERATOR_COUNT; op++) {
        sample_init(&sample, (enum operator_id)op, ELEMENT_F16);
        for (int i = 0; i < sample.count; i++)
            if (sample.specs[i].use & PER_TOKEN) {
                sample.tensors[i].shape[0] = 0;
                sample.tensors[i].data = NULL;
            }
        if (op == OP_group_gemm)
            memset(sample_find(&sample, "tokens_per_expert")->data, 0, 3 * sizeof(int32_t));
        for (int i = 0; i < sample.count; i++)
            if (strcmp(sample.specs[i].name, "starts") == 0)
                memset(sample.memory[i], 0, SAMPLE_BYTES);
        assert_int_equal(sample_call(&sample), IXB_OK);
    }
}

/* The extents that nothing else in the call repeats. */
static bool is_free_extent(const char *name, int axis) {
    const char *op = ixb_operator_name(sample.op);
    return (strcmp(name, "cos_sin_cache") == 0 && axis == 0) ||
           (strcmp(name, "block_tables") == 0 && axis == 1) ||
           (strcmp(name, "gating_output") == 0 && axis == 1) ||
           (strcmp(op, "rotary_embedding") == 0 && strcmp(name, "key") == 0 && axis == 1) ||
           (strcmp(name, "state") == 0 && axis == 0) || strcmp(name, "expert_sizes") == 0;
}

static void every_extent_is_checked(void **state) {
    (void)state;
    for (int op = 0; op < OPERATOR_COUNT; op++) {
        sample_init(&sample, (enum operator_id)op, ELEMENT_F16);
        for (int i = 0; i < sample.count; i++)
            for (int axis = 0; axis < sample.tensors[i].ndim; axis++) {
                sample.tensors[i].shape[axis]++;
                if (!is_free_extent(sample.specs[i].name, axis))
                    assert_refused(IXB_INVALID_ARGUMENT, sample.specs[i].name);
                sample.tensors[i].shape[axis]--;
            }
    }
}

static void mixed_float_types_are_refused(void **state) {
    (void)state;
    sample_init(&sample, OP_rms_norm, ELEMENT_F16);
    sample_find(&sample, "weight")->dtype.code = IXB_TYPE_BFLOAT;
    assert_refused(IXB_INVALID_TYPE, "weight is bf16, but must be fp16, as input is");
}

static void an_output_may_overlap_nothing(void **state) {
    (void)state;
    for (int op = 0; op < OPERATOR_COUNT; op++) {
        sample_init(&sample, (enum operator_id)op, ELEMENT_F16);
        for (int i = 0; i < sample.count; i++)
            for (int j = 0; j < sample.count && (sample.specs[i].use & WRITE); j++) {
                sample.tensors[i].data = sample.memory[j] + sample.tensors[i].dtype.bits / 8;
                if (i != j)
                    assert_refused(IXB_INVALID_ARGUMENT, "overlaps");
                sample.tensors[i].data = sample.memory[i];
            }
    }
}

static void indices_out_of_range_are_refused(void **state) {
    (void)state;
    static const struct {
        enum operator_id op;
        int entry;
        const char *name;
        int64_t value;
    } faults[] = {
        {OP_rotary_embedding, 2, "positions", 7},
        {OP_rotary_embedding, 2, "positions", -1},
        {OP_reshape_and_cache, 2, "slot_mapping", 12},
        {OP_reshape_and_cache, 2, "slot_mapping", (int64_t)1 << 32},
        {OP_paged_attention, 1, "block_tables", 4},
        {OP_paged_attention, 2, "block_tables", -1},
        {OP_paged_attention, 0, "context_lens", 6},
        {OP_paged_attention, 1, "context_lens", -1},
        {OP_moe_gen_idx, 5, "expert_ids", 4},
        {OP_moe_gen_idx, 5, "expert_ids", -1},
        {OP_moe_expand_input, 5, "dst_src", 6},
        {OP_moe_expand_input, 5, "src_dst", 99},
        {OP_group_gemm, 1, "tokens_per_expert", 1},
        {OP_group_gemm, 1, "tokens_per_expert", -1},
        {OP_group_gemm, 5, "dst_src", -1},
        {OP_group_gemm, 5, "dst_src", 1},
        {OP_prefill_attention, 1, "block_tables", 4},
        {OP_prefill_attention, 0, "starts", 1},
        {OP_prefill_attention, 1, "starts", 0}, /* more tokens than max_query_len */
        {OP_prefill_attention, 1, "starts", INT32_MAX},
        {OP_prefill_attention, 1, "starts", INT32_MIN},
        {OP_prefill_attention, 2, "starts", 3},
        {OP_prefill_attention, 0, "context_lens", 6},
        {OP_prefill_attention, 1, "context_lens", 2}, /* fewer than its new tokens */
        {OP_causal_conv1d, 1, "starts", 4},
        {OP_causal_conv1d, 3, "starts", 5},
        {OP_causal_conv1d, 0, "slots", 3},
        {OP_causal_conv1d, 1, "slots", 2},
        {OP_gated_delta_rule, 0, "starts", -1},
        {OP_gated_delta_rule, 2, "slots", INT32_MAX},
        {OP_gated_delta_rule, 2, "slots", 2},
        {OP_fused_experts, 5, "topk_ids", 4},
        {OP_fused_experts, 5, "topk_ids", -2},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        sample_init(&sample, faults[i].op, ELEMENT_F16);
        ixb_tensor *tensor = sample_find(&sample, faults[i].name);
        if (tensor->dtype.bits == 64)
            ((int64_t *)tensor->data)[faults[i].entry] = faults[i].value;
        else
            ((int32_t *)tensor->data)[faults[i].entry] = (int32_t)faults[i].value;
        assert_refused(IXB_OUT_OF_RANGE, faults[i].name);
    }
}

static void bad_scalars_are_refused(void **state) {
    (void)state;
    static const struct {
        enum operator_id op;
        const char *name;
        int64_t integer;
        double real;
    } faults[] = {
        {OP_rms_norm, "eps", 0, -1},
        {OP_fused_add_rms_norm, "eps", 0, NAN},
        {OP_rotary_embedding, "head_size", 0, 0},
        {OP_rotary_embedding, "head_size", 6, 0},
        {OP_paged_attention, "scale", 5, INFINITY},
        {OP_paged_attention, "max_context_len", -1, 1},
        {OP_moe_expand_input, "topk", 0, 0},
        {OP_moe_expand_input, "2^31", INT64_MAX, 0},
        {OP_fused_moe_forward, "topk", 5, 0},
        {OP_fused_moe_forward, "topk", INT64_MIN, 0},
        {OP_prefill_attention, "scale", 5, NAN},
        {OP_prefill_attention, "max_context_len", 0, 1},
        {OP_gated_delta_rule, "scale", 0, INFINITY},
        {OP_gated_rms_norm, "eps", 0, -1},
        {OP_gemma_rms_norm, "eps", 0, INFINITY},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        sample_init(&sample, faults[i].op, ELEMENT_F16);
        sample.integer = faults[i].integer;
        sample.real = faults[i].real;
        assert_refused(IXB_INVALID_ARGUMENT, faults[i].name);
    }
}

static void a_generous_max_context_len_does_not_stretch_the_tables(void **state) {
    (void)state;
    sample_init(&sample, OP_paged_attention, ELEMENT_F16);
    sample.integer = INT64_MAX;
    assert_int_equal(sample_call(&sample), IXB_OK);
    ((int32_t *)sample_find(&sample, "context_lens")->data)[1] = 7;
    assert_refused(IXB_OUT_OF_RANGE, "block_tables has room for");
}

static void max_query_len_may_be_generous_but_not_zero(void **state) {
    (void)state;
    sample_init(&sample, OP_prefill_attention, ELEMENT_F16);
    sample.max_query_len = sample.integer = INT64_MAX;
    assert_int_equal(sample_call(&sample), IXB_OK);
    sample.max_query_len = 0;
    assert_refused(IXB_INVALID_ARGUMENT, "max_query_len is 0");
}

static void spaced_expert_ids_are_refused(void **state) {
    (void)state;
    sample_init(&sample, OP_fused_experts, ELEMENT_F16);
    sample_find(&sample, "topk_ids")->strides = (int64_t[]){3, 1};
    assert_refused(IXB_INVALID_ARGUMENT, "topk_ids has gaps");
}

/* Under ASan, in tensors of just their own size: a call is refused, or stays inside them. */
static void no_index_leads_outside_a_tensor(void **state) {
    (void)state;
    static const int32_t wild[] = {INT32_MIN, -2, -1, 0, 1, 2, 3, 4, 5, INT32_MAX};
    unsigned seed = 1;
    int served = 0;
    for (int round = 0; round < 200 * OPERATOR_COUNT; round++) {
        sample_init(&sample, (enum operator_id)(round % OPERATOR_COUNT), ELEMENT_F16);
        for (int i = 0; i < sample.count; i++) {
            ixb_tensor *tensor = &sample.tensors[i];
            size_t count = 1;
            for (int axis = 0; axis < tensor->ndim; axis++)
                count *= (size_t)tensor->shape[axis];
            size_t bytes = count * tensor->dtype.bits / 8;
            tensor->data = memcpy(malloc(bytes), tensor->data, bytes);
            if (sample.specs[i].type == ELEMENT_I32 && rand_r(&seed) % 2)
                ((int32_t *)tensor->data)[(size_t)rand_r(&seed) % count] = wild[rand_r(&seed) % 10];
        }
        ixb_status status = sample_call(&sample);
        assert_true(status == IXB_OK || status == IXB_OUT_OF_RANGE);
        served += status == IXB_OK;
        for (int i = 0; i < sample.count; i++)
            free(sample.tensors[i].data);
    }
    assert_in_range(served, 100 * OPERATOR_COUNT, 190 * OPERATOR_COUNT);
}

static void note_stage(void *context, const char *op) {
    size_t used = strlen(context);
    snprintf((char *)context + used, 256 - used, "%s ", op);
}

static void a_layer_reports_each_basic_stage_once(void **state) {
    (void)state;
    char stages[256] = "";
    ixb_watch_stages(note_stage, stages);
    sample_init(&sample, OP_fused_moe_forward, ELEMENT_F16);
    assert_int_equal(sample_call(&sample), IXB_OK);
    ixb_watch_stages(NULL, NULL);
    assert_string_equal(stages, "topk_softmax moe_gen_idx moe_expand_input group_gemm silu_and_mul "
                                "group_gemm moe_combine_result ");
}

static void device_memory_is_never_read(void **state) {
    (void)state;
    for (int op = 0; op < OPERATOR_COUNT; op++) {
        sample_init(&sample, (enum operator_id)op, ELEMENT_F16);
        for (int i = 0; i < sample.count; i++) {
            sample.tensors[i].device.device_type = IXB_DEVICE_CUDA;
            sample.tensors[i].byte_offset = (uint64_t)1 << 60;
        }
        assert_refused(IXB_UNSUPPORTED, "device memory");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(valid_calls_run_in_every_type),
        cmocka_unit_test(zero_tokens_are_a_valid_call),
        cmocka_unit_test(null_tensor),
        cmocka_unit_test(null_data),
        cmocka_unit_test(null_shape),
        cmocka_unit_test(eight_bit_type),
        cmocka_unit_test(vector_type),
        cmocka_unit_test(unknown_device),
        cmocka_unit_test(other_device),
        cmocka_unit_test(negative_rank),
        cmocka_unit_test(too_many_axes),
        cmocka_unit_test(negative_extent),
        cmocka_unit_test(huge_extent),
        cmocka_unit_test(misaligned_data),
        cmocka_unit_test(offset_past_memory),
        cmocka_unit_test(strided_last_axis),
        cmocka_unit_test(a_copy_is_advised_only_where_it_would_serve),
        cmocka_unit_test(both_caches_are_transposed_or_neither),
        cmocka_unit_test(every_extent_is_checked),
        cmocka_unit_test(mixed_float_types_are_refused),
        cmocka_unit_test(an_output_may_overlap_nothing),
        cmocka_unit_test(indices_out_of_range_are_refused),
        cmocka_unit_test(bad_scalars_are_refused),
        cmocka_unit_test(a_generous_max_context_len_does_not_stretch_the_tables),
        cmocka_unit_test(max_query_len_may_be_generous_but_not_zero),
        cmocka_unit_test(spaced_expert_ids_are_refused),
        cmocka_unit_test(no_index_leads_outside_a_tensor),
        cmocka_unit_test(a_layer_reports_each_basic_stage_once),
        cmocka_unit_test(device_memory_is_never_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

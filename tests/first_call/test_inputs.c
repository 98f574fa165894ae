/* The check's inputs show the mistakes that real kernels make. Each mistake is the host's kernel on
 * a distorted call, and the real call is one at a model's size that the mistake would spoil. */
#include "core/first_call_run.h"
#include "inputs/problem.h"
#include "model_calls.h"
#include "support/unit.h"

static void (*distort)(struct op_call *call);

static ixb_status run_distorted(const struct op_call *call, int reading) {
    (void)reading;
    struct op_call distorted = *call;
    distorted.is_reference = true;
    if (distort)
        distort(&distorted);
    return check_reference(&distorted);
}

static enum finding_kind finding_for(enum operator_id op, int model, int64_t tokens,
                                     int64_t context, void (*mistake)(struct op_call *call)) {
    static const struct op_kernel kernel = {.run = run_distorted};
    const struct candidate candidate = {.op = op, .kernel = &kernel};
    struct shape shape = models[model];
    shape.tokens = tokens;
    shape.context = context;
    struct op_call call = model_call(
        op, &shape, (struct call_form){IXB_DEVICE_CPU, ELEMENT_F16, KV_HND, false, false});
    struct likeness like = {0};
    operator_trial(op)->shrink(&call, &like);
    distort = mistake;
    return check_likeness(&candidate, &call, like).kind;
}

static void change_lengths(struct op_call *call, int32_t (*change)(int32_t length, int32_t limit)) {
    static int32_t lengths[512];
    struct paged_attention_args *args = &call->paged_attention;
    for (int64_t i = 0; i < args->context_lens.shape[0]; i++)
        lengths[i] =
            change(((int32_t *)args->context_lens.data)[i], (int32_t)args->max_context_len);
    args->context_lens.data = lengths;
}

#define LENGTH_MISTAKE(name, result)                                                               \
    static int32_t name##_length(int32_t length, int32_t limit) {                                  \
        (void)length;                                                                              \
        (void)limit;                                                                               \
        return result;                                                                             \
    }                                                                                              \
    static void name(struct op_call *call) {                                                       \
        change_lengths(call, name##_length);                                                       \
    }

LENGTH_MISTAKE(drop_last_partition, length > 512 ? length / 512 * 512 : length)
LENGTH_MISTAKE(leave_last_block_unmasked, (length + 15) / 16 * 16)
LENGTH_MISTAKE(ignore_the_lengths, limit)
LENGTH_MISTAKE(stop_at_32768, length < 32768 ? length : 32768)

static void read_one_kv_head(struct op_call *call) {
    call->prefill_attention.cache.keys.stride[1] = 0;
    call->prefill_attention.cache.values.stride[1] = 0;
    call->prefill_attention.cache.kv_heads = 1;
}

/* What a sum of squares in fp16 comes to: it overflows, and the row is divided by infinity. */
static void overflow_the_squares(struct op_call *call) {
    const struct view *input = &call->rms_norm.input;
    double sum = 0;
    for (int64_t i = 0; i < input->shape[1]; i++)
        sum += pow(element_value(input->data, input->type, i), 2);
    call->rms_norm.eps = sum > 65504 ? 1e30 : call->rms_norm.eps;
}

enum {
    QWEN3_SHARE,
    MIXTRAL,
    QWEN2 = 3,
};

static void attention_with_a_wrong_length_is_found(void **state) {
    (void)state;
    const struct {
        void (*mistake)(struct op_call *call);
        int model;
        int64_t sequences, context;
    } calls[] = {{drop_last_partition, MIXTRAL, 8, 1000},
                 {leave_last_block_unmasked, MIXTRAL, 1, 20},
                 {leave_last_block_unmasked, MIXTRAL, 1, 8000},
                 {ignore_the_lengths, MIXTRAL, 1, 4096},
                 {stop_at_32768, QWEN3_SHARE, 1, 60000}};
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        for (int is_wrong = 0; is_wrong < 2; is_wrong++)
            assert_int_equal(finding_for(OP_paged_attention, calls[i].model, calls[i].sequences,
                                         calls[i].context, is_wrong ? calls[i].mistake : NULL),
                             is_wrong ? FOUND_WRONG : FOUND_RIGHT);
}

static void a_prefill_that_mixes_up_the_kv_heads_is_found(void **state) {
    (void)state;
    assert_int_equal(finding_for(OP_prefill_attention, QWEN2, 8, 40, NULL), FOUND_RIGHT);
    assert_int_equal(finding_for(OP_prefill_attention, QWEN2, 8, 40, read_one_kv_head),
                     FOUND_WRONG);
}

static void a_norm_that_overflows_is_found(void **state) {
    (void)state;
    assert_int_equal(finding_for(OP_rms_norm, MIXTRAL, 1, 0, NULL), FOUND_RIGHT);
    assert_int_equal(finding_for(OP_rms_norm, MIXTRAL, 1, 0, overflow_the_squares), FOUND_WRONG);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(attention_with_a_wrong_length_is_found),
        cmocka_unit_test(a_norm_that_overflows_is_found),
        cmocka_unit_test(a_prefill_that_mixes_up_the_kv_heads_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

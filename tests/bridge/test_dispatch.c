/* Routing, on a table of kernels that do nothing. */
#include "core/candidates.h"
#include "samples.h"
#include "support/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int last_reading;

static ixb_status note_reading(const struct op_call *call, int reading) {
    (void)call;
    last_reading = reading;
    return IXB_OK;
}

static ixb_status give_up(const struct op_call *call, int reading) {
    (void)reading;
    return call_fail(call, IXB_PROVIDER_FAILED, "the card said \033[2Jno");
}

static const char *declines_fp32(const struct op_call *call) {
    return call->type == ELEMENT_F32 ? "fp32" : NULL;
}

static bool is_fp16(const struct op_call *call) {
    return call->type == ELEMENT_F16;
}

static const struct op_kernel slow_in_fp16 = {.run = note_reading, .is_slow = is_fp16};
static const struct op_kernel willing = {.run = note_reading};
static const struct op_kernel choosy = {.run = note_reading, .declines = declines_fp32};
static const struct op_kernel failing = {.run = give_up};

enum {
    TRAITS_OF_ixformer = 0,
    TRAITS_OF_device = 0,
    TRAITS_OF_composed = PROVIDER_composed,
    TRAITS_OF_aten = PROVIDER_fallback,
    TRAITS_OF_host = PROVIDER_reference,
};

#define PLAIN(op, provider, kernel, memory, role)                                                  \
    {                                                                                              \
        OP_##op, #provider "/" #op, #provider, NULL, NULL, &(kernel), 0, memory, role,             \
            TRAITS_OF_##provider                                                                   \
    }
#define READING(name, index)                                                                       \
    {                                                                                              \
        OP_rotary_embedding, "ixformer/rotary:" name, "ixformer", "vendor::rotary",                \
            "libvendor.so", &willing, index, IXB_DEVICE_CUDA, ROLE_HELD_BACK, 0                    \
    }

const struct candidate candidates[] = {
    PLAIN(silu_and_mul, aten, willing, ANY_DEVICE, ROLE_FORCED),
    PLAIN(silu_and_mul, device, willing, IXB_DEVICE_CUDA, ROLE_SERVES),
    PLAIN(silu_and_mul, host, willing, IXB_DEVICE_CPU, ROLE_SERVES),
    PLAIN(rms_norm, ixformer, failing, IXB_DEVICE_CUDA, ROLE_SERVES),
    PLAIN(rms_norm, device, willing, IXB_DEVICE_CUDA, ROLE_SERVES),
    READING("width", 0),
    READING("rows", 1),
    PLAIN(rotary_embedding, device, willing, IXB_DEVICE_CUDA, ROLE_SERVES),
    PLAIN(moe_gen_idx, ixformer, willing, IXB_DEVICE_CUDA, ROLE_SERVES),
    PLAIN(linear, ixformer, choosy, IXB_DEVICE_CUDA, ROLE_SERVES),
    PLAIN(linear, aten, willing, ANY_DEVICE, ROLE_SERVES),
    PLAIN(linear, host, willing, IXB_DEVICE_CPU, ROLE_SERVES),
    PLAIN(prefill_attention, device, slow_in_fp16, IXB_DEVICE_CUDA, ROLE_SERVES),
    PLAIN(prefill_attention, aten, willing, ANY_DEVICE, ROLE_SERVES),
    PLAIN(gemma_rms_norm, device, slow_in_fp16, IXB_DEVICE_CUDA, ROLE_SERVES),
    PLAIN(fused_experts, device, willing, IXB_DEVICE_CUDA, ROLE_SERVES),
    PLAIN(fused_experts, composed, willing, ANY_DEVICE, ROLE_SERVES),
};
const size_t candidate_count = sizeof candidates / sizeof *candidates;

#define REASON(name) "device: no compiler",
const char *const rejection_reasons[OPERATOR_COUNT] = {IXB_OPERATORS(REASON)};

static char logged[512];

static ixb_status call(enum operator_id op, enum element_type type, int32_t device_type) {
    static struct sample sample;
    sample_init(&sample, op, type);
    for (int i = 0; i < sample.count; i++)
        sample.tensors[i].device.device_type = device_type;

    return sample_call_logged(&sample, logged, sizeof logged);
}

static void assert_served_by(ixb_status status, const char *candidate) {
    assert_int_equal(status, IXB_OK);
    assert_string_equal(ixb_last_candidate(), candidate);
}

static void a_fall_to_aten_is_logged_once_with_its_reasons(void **state) {
    (void)state;
    assert_served_by(call(OP_linear, ELEMENT_F16, IXB_DEVICE_CUDA), "ixformer/linear");
    assert_string_equal(logged, "");
    assert_served_by(call(OP_linear, ELEMENT_F32, IXB_DEVICE_CUDA), "aten/linear");
    assert_contains(logged, "linear runs on aten");
    assert_contains(logged, "ixformer/linear: fp32; device: no compiler");
    assert_served_by(call(OP_linear, ELEMENT_F32, IXB_DEVICE_CUDA), "aten/linear");
    assert_string_equal(logged, "");
}

static void strict_makes_that_fall_an_error(void **state) {
    (void)state;
    setenv("IXBRIDGE_STRICT", "1", 1);
    assert_int_equal(call(OP_linear, ELEMENT_F32, IXB_DEVICE_CUDA), IXB_STRICT);
    assert_contains(ixb_last_error(), "ixformer/linear: fp32");
    assert_served_by(call(OP_linear, ELEMENT_F32, IXB_DEVICE_CPU), "host/linear");
    setenv("IXBRIDGE_STRICT", "0", 1);
    assert_served_by(call(OP_linear, ELEMENT_F32, IXB_DEVICE_CUDA), "aten/linear");
}

static void host_goes_before_aten_unless_that_is_forced(void **state) {
    (void)state;
    assert_string_equal(ixb_serving_candidate("linear", IXB_DEVICE_CPU, 0), "host/linear");
    assert_string_equal(ixb_serving_candidate("linear", IXB_DEVICE_CPU, 1), "aten/linear");
    assert_null(ixb_serving_candidate("linear", IXB_DEVICE_CPU, 2));
    assert_served_by(call(OP_silu_and_mul, ELEMENT_F32, IXB_DEVICE_CPU), "aten/silu_and_mul");
    assert_contains(logged, "forced");
}

static void a_failure_is_not_retried_elsewhere(void **state) {
    (void)state;
    assert_int_equal(call(OP_rms_norm, ELEMENT_F16, IXB_DEVICE_CUDA), IXB_PROVIDER_FAILED);
    assert_string_equal(ixb_last_error(), "rms_norm: the card said  [2Jno");
}

static void an_unproven_candidate_serves_only_when_chosen(void **state) {
    (void)state;
    const char *const choices[][2] = {{"ixformer", "ixformer/rotary:width"},
                                      {"ixformer/rotary:rows", "ixformer/rotary:rows"},
                                      {NULL, "device/rotary_embedding"}};
    for (int i = 0; i < 3; i++) {
        assert_int_equal(ixb_choose_provider("rotary_embedding", choices[i][0]), IXB_OK);
        assert_served_by(call(OP_rotary_embedding, ELEMENT_F16, IXB_DEVICE_CUDA), choices[i][1]);
        assert_int_equal(last_reading, i == 1);
    }
}

static void a_choice_that_cannot_be_met_fails(void **state) {
    (void)state;
    assert_int_equal(ixb_choose_provider("linear", "device"), IXB_UNSUPPORTED);
    assert_contains(ixb_last_error(), "ixformer/linear, aten/linear, host/linear");
    assert_int_equal(ixb_choose_provider("lin", "host"), IXB_INVALID_ARGUMENT);
    assert_int_equal(ixb_choose_provider(NULL, "host"), IXB_INVALID_ARGUMENT);

    assert_int_equal(ixb_choose_provider("linear", "ixformer"), IXB_OK);
    assert_int_equal(call(OP_linear, ELEMENT_F32, IXB_DEVICE_CUDA), IXB_UNSUPPORTED);
    assert_contains(ixb_last_error(), "ixformer/linear: fp32");
    assert_int_equal(call(OP_linear, ELEMENT_F16, IXB_DEVICE_CPU), IXB_UNSUPPORTED);
    assert_contains(ixb_last_error(), "other memory");
    assert_int_equal(ixb_choose_provider("linear", NULL), IXB_OK);
}

static void a_whole_layer_gives_way_to_what_was_settled_for_a_stage(void **state) {
    (void)state;
    /* Each choice adds to those before. At first, silu_and_mul is forced to aten. */
    const char *const steps[][3] = {{"fused_experts", NULL, "composed/fused_experts"},
                                    {"silu_and_mul", "device", "device/fused_experts"},
                                    {"moe_gen_idx", "ixformer", "composed/fused_experts"},
                                    {"fused_experts", "device", "device/fused_experts"}};
    for (int i = 0; i < 4; i++) {
        assert_int_equal(ixb_choose_provider(steps[i][0], steps[i][1]), IXB_OK);
        assert_served_by(call(OP_fused_experts, ELEMENT_F16, IXB_DEVICE_CUDA), steps[i][2]);
    }
    for (int i = 0; i < 4; i++)
        assert_int_equal(ixb_choose_provider(steps[i][0], NULL), IXB_OK);
}

static void a_slow_kernel_serves_only_if_no_other_may(void **state) {
    (void)state;
    const enum operator_id op = OP_prefill_attention;
    assert_served_by(call(op, ELEMENT_BF16, IXB_DEVICE_CUDA), "device/prefill_attention");
    assert_served_by(call(op, ELEMENT_F16, IXB_DEVICE_CUDA), "aten/prefill_attention");
    assert_contains(logged, "prefill_attention runs on aten");
    setenv("IXBRIDGE_STRICT", "1", 1);
    assert_served_by(call(op, ELEMENT_F16, IXB_DEVICE_CUDA), "device/prefill_attention");
    unsetenv("IXBRIDGE_STRICT");
    assert_int_equal(ixb_choose_provider("prefill_attention", "device"), IXB_OK);
    assert_served_by(call(op, ELEMENT_F16, IXB_DEVICE_CUDA), "device/prefill_attention");
    assert_int_equal(ixb_choose_provider("prefill_attention", NULL), IXB_OK);
    assert_served_by(call(OP_gemma_rms_norm, ELEMENT_F16, IXB_DEVICE_CUDA),
                     "device/gemma_rms_norm");
}

static void candidates_are_listed_with_their_facts(void **state) {
    (void)state;
    const char *name = ixb_candidate_name("rotary_embedding", 1);
    assert_string_equal(name, "ixformer/rotary:rows");
    assert_string_equal(ixb_candidate_fact("rotary_embedding", name, "symbol"), "vendor::rotary");
    assert_string_equal(ixb_candidate_fact("rotary_embedding", name, "library"), "libvendor.so");
    assert_string_equal(ixb_candidate_fact("rotary_embedding", name, "device"), "cuda");
    assert_null(ixb_candidate_fact("rotary_embedding", name, "colour"));
    assert_null(ixb_candidate_fact("linear", name, "symbol"));
    assert_null(ixb_candidate_name("rotary_embedding", 3));
    assert_null(ixb_candidate_name(NULL, 0));
    assert_null(ixb_operator_name(OPERATOR_COUNT));
}

int main(void) {
    unsetenv("IXBRIDGE_STRICT");
    setenv("IXBRIDGE_CHECK", "0", 1); /* these kernels compute nothing */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fall_to_aten_is_logged_once_with_its_reasons),
        cmocka_unit_test(strict_makes_that_fall_an_error),
        cmocka_unit_test(host_goes_before_aten_unless_that_is_forced),
        cmocka_unit_test(a_failure_is_not_retried_elsewhere),
        cmocka_unit_test(an_unproven_candidate_serves_only_when_chosen),
        cmocka_unit_test(a_choice_that_cannot_be_met_fails),
        cmocka_unit_test(a_whole_layer_gives_way_to_what_was_settled_for_a_stage),
        cmocka_unit_test(a_slow_kernel_serves_only_if_no_other_may),
        cmocka_unit_test(candidates_are_listed_with_their_facts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

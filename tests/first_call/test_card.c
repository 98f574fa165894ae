/* The check on the emulated card: it reaches the kernels that the real call does, keeps off the
 * caller's stream, and does not run during a capture. The argument is the SDK's version. */
#include "core/dispatch.h"
#include "core/first_call_run.h"
#include "device/picked.h"
#include "emulation.h"
#include "inputs/problem.h"
#include "model_calls.h"
#include "settings.h"
#include "support/unit.h"

#include <stdio.h>
#include <stdlib.h>

#define host_fused_moe_forward composed_fused_moe_forward
#define host_fused_experts composed_fused_experts
#define DECLARE_HOST(name) extern IXB_KERNEL(host_##name);
#define DECLARE_DEVICE(name) extern IXB_KERNEL(device_##name);
IXB_OPERATORS(DECLARE_HOST)
IXB_DEVICE_PICKED(DECLARE_DEVICE)

#define HOST(name)                                                                                 \
    {OP_##name,   "host/" #name,     "host", NULL, NULL, &host_##name, 0, IXB_DEVICE_CPU,          \
     ROLE_SERVES, PROVIDER_reference},
const struct candidate candidates[] = {{OP_silu_and_mul, "device/silu_and_mul", "device", NULL,
                                        NULL, &device_silu_and_mul, 0, IXB_DEVICE_CUDA, ROLE_SERVES,
                                        0},
                                       IXB_OPERATORS(HOST)};
const size_t candidate_count = sizeof candidates / sizeof *candidates;

#define NO_REASON(name) "",
const char *const rejection_reasons[OPERATOR_COUNT] = {IXB_OPERATORS(NO_REASON)};

/* Each kernel function that was launched, and whether a GEMM library was called. */
struct launched {
    void (*kernels[32])(void);
    size_t count;
    bool has_library;
};

static struct launched launched;

static bool has_kernel(const struct launched *set, void (*kernel)(void)) {
    for (size_t i = 0; i < set->count; i++)
        if (set->kernels[i] == kernel)
            return true;
    return false;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap gives these names. */
cudaError_t __real_emulation_queue(const struct emulation_launch *launch, cudaStream_t stream);
cudaError_t __wrap_emulation_queue(const struct emulation_launch *launch, cudaStream_t stream);

cudaError_t __wrap_emulation_queue(const struct emulation_launch *launch, cudaStream_t stream) {
    if (launch->kernel && !has_kernel(&launched, launch->kernel))
        launched.kernels[launched.count++] = launch->kernel;
    return __real_emulation_queue(launch, stream);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static struct launched take_launched(void) {
    struct launched taken = launched;
    taken.has_library = emulation_counts.library_gemms > 0;
    emulation_counts.library_gemms = 0;
    launched = (struct launched){0};
    return taken;
}

/* A device source is named after its operator. */
static struct candidate device_candidate(const char *source, const struct op_kernel *kernel) {
    enum operator_id op = 0;
    while (strncmp(source, ixb_operator_name(op), strlen(ixb_operator_name(op))) != 0)
        op++;
    return (struct candidate){.op = op, .name = source, .kernel = kernel};
}

/* Returns whether the candidate takes the call. */
static bool expect_same_kernels(const struct candidate *candidate, struct op_call call,
                                const char *label) {
    static int32_t counts[1024];
    if (call.op == OP_group_gemm) { /* on the host, where the provider can read them */
        struct view *view = &call.group_gemm.counts;
        int64_t rows = call.group_gemm.input.shape[0];
        for (int64_t i = 0; i < view->shape[0]; i++)
            counts[i] = (int32_t)(rows / view->shape[0] + (i < rows % view->shape[0]));
        view->data = counts;
        view->on_host = true;
    }
    if (candidate->kernel->declines(&call))
        return false;
    take_launched();
    assert_int_equal(candidate->kernel->run(&call, 0), IXB_OK);
    struct launched real = take_launched();

    const struct operator_trial *own = operator_trial(call.op);
    struct likeness like = {0};
    own->shrink(&call, &like);
    struct finding finding = check_run(candidate, &call, &like);
    if (finding.kind == FOUND_DECLINED || finding.kind == FOUND_NOTHING)
        fail_msg("%s: the check did not run: %s", label, finding.detail);
    if (own->second_input && own->second_input(&like))
        check_run(candidate, &call, &like);
    struct launched checked = take_launched();
    for (size_t i = 0; i < real.count; i++)
        if (!has_kernel(&checked, real.kernels[i]))
            fail_msg("%s: the check misses kernel %zu of %zu", label, i + 1, real.count);
    if (real.has_library && !checked.has_library)
        fail_msg("%s: the check misses the GEMM library", label);
    return true;
}

static void the_check_launches_every_kernel_that_the_call_does(void **state) {
    (void)state;
    static const int64_t tokens[] = {1, 2, 3, 8, 9, 16, 17, 33, 64, 200, 257, 1023, 4096};
    static const int64_t contexts[] = {1, 256, 257, 3000, 131072};
#define DEVICE_CANDIDATE(name) device_candidate(#name, &device_##name),
    const struct candidate all[] = {IXB_DEVICE_PICKED(DEVICE_CANDIDATE)};
    const char *wanted = getenv("IXBRIDGE_TEST_CALLS");
    long calls = wanted ? strtol(wanted, NULL, 10) : 4;
    unsigned seed = 1;
    emulation_settings.only_counts = true;
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        long taken = 0;
        for (long attempt = 0; taken < calls && attempt < 100 * calls; attempt++) {
            int model = rand_r(&seed) % MODEL_COUNT;
            struct shape shape = models[model];
            shape.tokens = tokens[rand_r(&seed) % COUNT_OF(tokens)];
            shape.context = contexts[rand_r(&seed) % COUNT_OF(contexts)];
            struct call_form form = {.device_type = IXB_DEVICE_CUDA};
            form.type = rand_r(&seed) % FLOAT_TYPE_COUNT;
            form.layout = rand_r(&seed) % 2 ? KV_STD : KV_HND;
            form.has_options = rand_r(&seed) % 2;
            form.is_misaligned = rand_r(&seed) % 4 == 0;
            char label[200];
            snprintf(label, sizeof label, "%s, model %d, %d tokens, context %d, %s, form %d%d%d",
                     all[i].name, model, (int)shape.tokens, (int)shape.context,
                     element_name(form.type), form.layout, form.has_options, form.is_misaligned);
            taken += expect_same_kernels(&all[i], model_call(all[i].op, &shape, form), label);
        }
        assert_int_equal(taken, calls);
    }
    emulation_settings.only_counts = false;
}

/* Checks the device's kernel as this call would, and returns the call that the check made. */
static const struct op_call *checked_like(const struct op_kernel *kernel,
                                          const struct op_call *call) {
    const struct candidate candidate = device_candidate(ixb_operator_name(call->op), kernel);
    struct likeness like = {0};
    operator_trial(call->op)->shrink(call, &like);
    assert_int_equal(check_run(&candidate, call, &like).kind, FOUND_RIGHT);
    return &check_held_call;
}

static void the_check_has_a_delta_nets_states_in_the_callers_form(void **state) {
    (void)state;
    struct shape small = models[0];
    small.tokens = 2;
    small.delta_heads = small.delta_key_heads = 1;
    small.hidden = small.delta_key_size = 16;
    small.delta_value_size = 8;
    const struct call_form form = {.device_type = IXB_DEVICE_CUDA, .type = ELEMENT_F16};
    struct op_call call = model_call(OP_causal_conv1d, &small, form);
    call.causal_conv1d.state.type = ELEMENT_F32;
    assert_int_equal(checked_like(&device_causal_conv1d, &call)->causal_conv1d.state.type,
                     ELEMENT_F32);

    call = model_call(OP_gated_rms_norm, &small, form);
    call.gated_rms_norm.input.type = ELEMENT_F32;
    const struct op_call *made = checked_like(&device_gated_rms_norm, &call);
    assert_true(made->type == ELEMENT_F16 && made->gated_rms_norm.input.type == ELEMENT_F32);

    call = model_call(OP_gated_delta_rule, &small, form);
    assert_false(
        view_is_key_major(&checked_like(&device_gated_delta_rule, &call)->gated_delta_rule.state));
    call.gated_delta_rule.state.stride[2] = 1;
    call.gated_delta_rule.state.stride[3] = small.delta_value_size;
    assert_true(
        view_is_key_major(&checked_like(&device_gated_delta_rule, &call)->gated_delta_rule.state));
}

static ixb_status activate(enum element_type type, cudaStream_t stream) {
    static _Alignas(16) float input[32], output[16];
    struct op_call call = {
        .op = OP_silu_and_mul, .device = {IXB_DEVICE_CUDA, 0}, .stream = stream, .type = type};
    call.silu_and_mul.output = view_matrix(output, type, false, 2, 8);
    call.silu_and_mul.input = view_matrix(input, type, false, 2, 16);
    return dispatch(&call);
}

static ixb_status activate_in_graph(enum element_type type) {
    cudaStream_t stream = NULL;
    cudaGraph_t graph = NULL;
    assert_int_equal(cudaStreamCreate(&stream), cudaSuccess);
    assert_int_equal(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
    ixb_status status = activate(type, stream);
    assert_int_equal(cudaStreamEndCapture(stream, &graph), cudaSuccess);
    cudaGraphDestroy(graph);
    cudaStreamDestroy(stream);
    return status;
}

/* This runs first, while the provider's allocator has no memory to reuse. */
static void a_full_card_fails_the_call_as_out_of_memory(void **state) {
    (void)state;
    const size_t memory = emulation_settings.memory;
    emulation_settings.memory = 0;
    assert_int_equal(activate(ELEMENT_F16, NULL), IXB_OUT_OF_MEMORY);
    assert_contains(ixb_last_error(), "the check cannot run");
    emulation_settings.memory = memory;
}

static void a_capture_takes_only_a_call_that_has_run_before(void **state) {
    (void)state;
    assert_int_equal(activate_in_graph(ELEMENT_F16), IXB_UNSUPPORTED);
    assert_contains(ixb_last_error(), "run the call once before the capture");
    assert_int_equal(activate(ELEMENT_F16, NULL), IXB_OK);
    assert_int_equal(activate_in_graph(ELEMENT_F16), IXB_OK);
}

static void a_kernel_on_another_stream_is_wrong(void **state) {
    (void)state;
    const char *const strays[] = {"default", "own"};
    for (int i = 0; i < 2; i++) {
        setenv("IXBRIDGE_TEST_STRAY_STREAM", strays[i], 1);
        assert_int_equal(activate(i ? ELEMENT_F32 : ELEMENT_BF16, NULL), IXB_UNSUPPORTED);
        assert_contains(ixb_last_error(), "the first-call check found it wrong (values");
    }
    unsetenv("IXBRIDGE_TEST_STRAY_STREAM");
}

static void corex_3_refuses_every_capture(void **state) {
    (void)state;
    assert_int_equal(activate(ELEMENT_F16, NULL), IXB_OK);
    assert_int_equal(activate_in_graph(ELEMENT_F16), IXB_UNSUPPORTED);
    assert_contains(ixb_last_error(), "Run without graphs");
}

int main(int argc, char **argv) {
    unsetenv("IXBRIDGE_CHECK");
    snprintf(test_build_record, sizeof test_build_record, "ixbridge-build-record 1\ncorex %s\n",
             argc > 1 ? argv[1] : "4.4.0");
    const struct CMUnitTest on_corex_3[] = {cmocka_unit_test(corex_3_refuses_every_capture)};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_card_fails_the_call_as_out_of_memory),
        cmocka_unit_test(a_capture_takes_only_a_call_that_has_run_before),
        cmocka_unit_test(a_kernel_on_another_stream_is_wrong),
        cmocka_unit_test(the_check_has_a_delta_nets_states_in_the_callers_form),
        cmocka_unit_test(the_check_launches_every_kernel_that_the_call_does),
    };
    return argc > 1 ? cmocka_run_group_tests(on_corex_3, NULL, NULL)
                    : cmocka_run_group_tests(tests, NULL, NULL);
}

/* With no profile, a candidate that goes wrong never gets the caller's tensors. What the checks
 * find lasts as long as the process, so each test has cases of its own. */
#include "bridge/samples.h"
#include "planted.h"
#include "support/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static struct sample sample;
static char logged[2048];
static enum operator_id faulty_op;
static enum planted_fault fault;
static bool vendor_got_the_callers;

static bool is_callers(const struct op_call *call) {
    const char *data = call->token_rows.data;
    return data >= (const char *)&sample && data < (const char *)(&sample + 1);
}

static enum planted_fault in_one_operator(const struct op_call *call) {
    vendor_got_the_callers |= is_callers(call);
    return call->op == faulty_op ? fault : PLANTED_NONE;
}

static void plant_in(enum operator_id op, enum planted_fault kind) {
    plant = in_one_operator;
    faulty_op = op;
    fault = kind;
    vendor_got_the_callers = false;
}

static ixb_status call_sample(void) {
    return sample_call_logged(&sample, logged, sizeof logged);
}

static ixb_status call(enum operator_id op, enum element_type type) {
    sample_init(&sample, op, type);
    return call_sample();
}

static void assert_served_by(ixb_status status, const char *provider) {
    assert_int_equal(status, IXB_OK);
    assert_memory_equal(ixb_last_candidate(), provider, strlen(provider));
}

static const char *evidence(const char *op, const char *case_name) {
    char name[64];
    char key[64];
    snprintf(name, sizeof name, "vendor/%s", op);
    snprintf(key, sizeof key, "evidence:%s", case_name);
    return ixb_candidate_fact(op, name, key);
}

static void a_right_candidate_is_checked_once_and_then_serves(void **state) {
    (void)state;
    plant = NULL;
    assert_string_equal(evidence("rms_norm", "cpu/fp32"), "linked");
    for (enum operator_id op = 0; op < OPERATOR_COUNT; op++) {
        if (op == OP_fused_moe_forward)
            continue;
        assert_served_by(call(op, ELEMENT_F32), "vendor");
        assert_string_equal(logged, "");
        unsigned runs = vendor_runs;
        assert_served_by(call(op, ELEMENT_F32), "vendor");
        assert_int_equal(vendor_runs, runs + 1);
    }
    assert_string_equal(evidence("rms_norm", "cpu/fp32"), "checked");
    assert_string_equal(evidence("rms_norm", "cpu/fp16"), "linked");
    assert_null(evidence("rms_norm", "cuda/fp16"));
    assert_null(evidence("rms_norm", "cpu/fp16/std"));
    assert_null(evidence("rms_norm", "fp16"));
    /* The checks' own runs are not the caller's. */
    assert_int_equal(ixb_calls_served("rms_norm", "vendor/rms_norm"), 2);
    assert_int_equal(ixb_calls_served("group_gemm", "host/group_gemm"), 0);
}

static void one_that_computes_nothing_is_logged_once_and_never_serves(void **state) {
    (void)state;
    for (enum operator_id op = 0; op < OPERATOR_COUNT; op++) {
        if (op == OP_fused_moe_forward || op == OP_gemma_rms_norm || op == OP_moe_gen_idx ||
            operator_has(op, OPERATOR_kv_cache))
            continue;
        plant_in(op, PLANTED_IDLE);
        assert_served_by(call(op, ELEMENT_BF16), "host");
        assert_contains(logged, "is left out of all cpu/bf16 calls: the first-call check found it "
                                "wrong (values: ");
        assert_served_by(call(op, ELEMENT_BF16), "host");
        assert_string_equal(logged, "");
        assert_string_equal(evidence(ixb_operator_name(op), "cpu/bf16"), "wrong");
        assert_memory_equal(ixb_case_candidate(ixb_operator_name(op), "cpu/bf16", 0), "host", 4);
    }
}

static void a_write_past_the_output_is_a_fault(void **state) {
    (void)state;
    plant_in(OP_silu_and_mul, PLANTED_OVERRUN);
    assert_served_by(call(OP_silu_and_mul, ELEMENT_F16), "host");
    assert_contains(logged, "guard: it wrote at byte 1 past the end of output");
    assert_false(vendor_got_the_callers);
}

static void a_forced_or_chosen_one_fails_the_call_and_says_why(void **state) {
    (void)state;
    static struct sample before;
    sample_init(&before, OP_gemma_rms_norm, ELEMENT_BF16);
    plant_in(OP_gemma_rms_norm, PLANTED_IDLE);
    for (int i = 0; i < 2; i++) {
        assert_int_equal(call(OP_gemma_rms_norm, ELEMENT_BF16), IXB_UNSUPPORTED);
        assert_contains(ixb_last_error(), "vendor/gemma_rms_norm: the first-call check found it");
        assert_contains(ixb_last_error(), "forced at configure time");
        assert_memory_equal(sample.memory, before.memory, sizeof before.memory);
    }
    assert_null(ixb_case_candidate("gemma_rms_norm", "cpu/bf16", 0));

    plant_in(OP_rms_norm, PLANTED_IDLE);
    assert_int_equal(ixb_choose_provider("rms_norm", "vendor"), IXB_OK);
    assert_int_equal(call(OP_rms_norm, ELEMENT_F16), IXB_UNSUPPORTED);
    assert_contains(ixb_last_error(), "found it wrong");
    assert_int_equal(ixb_choose_provider("rms_norm", NULL), IXB_OK);
}

static enum planted_fault without_a_bias(const struct op_call *call) {
    return call->linear.bias.data ? PLANTED_NONE : fault;
}

static void a_refusal_holds_only_for_calls_like_it(void **state) {
    (void)state;
    plant = without_a_bias;
    fault = PLANTED_REFUSAL;
    assert_int_equal(ixb_choose_provider("nothing", NULL), IXB_INVALID_ARGUMENT);
    sample_init(&sample, OP_linear, ELEMENT_F16);
    sample.passed[sample_find(&sample, "bias") - sample.tensors] = NULL;
    assert_served_by(call_sample(), "host");
    assert_contains(logged, "left out of some cpu/fp16 calls");
    assert_contains(logged, "no such size");
    assert_contains(ixb_last_error(), "choose_provider");
    assert_served_by(call(OP_linear, ELEMENT_F16), "vendor");
}

static void a_check_that_cannot_run_fails_the_call_and_is_tried_again(void **state) {
    (void)state;
    plant_in(OP_fused_add_rms_norm, PLANTED_NO_MEMORY);
    assert_int_equal(call(OP_fused_add_rms_norm, ELEMENT_F16), IXB_OUT_OF_MEMORY);
    assert_contains(ixb_last_error(), "the check cannot run");
    assert_false(vendor_got_the_callers);
    plant_in(OP_fused_add_rms_norm, PLANTED_FULL_CARD);
    assert_int_equal(call(OP_fused_add_rms_norm, ELEMENT_F16), IXB_OUT_OF_MEMORY);
    plant_in(OP_fused_add_rms_norm, PLANTED_BUSY_CARD);
    assert_int_equal(call(OP_fused_add_rms_norm, ELEMENT_F16), IXB_UNSUPPORTED);
    assert_contains(ixb_last_error(), "the check cannot run");
    plant = NULL;
    assert_served_by(call(OP_fused_add_rms_norm, ELEMENT_F16), "vendor");
}

static void a_case_is_named_with_at_most_one_size_class(void **state) {
    (void)state;
    const char *const names[] = {"cpu/fp32/hnd", "cpu/fp32/hnd decode", "cpu/fp32/hnd prefill"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_non_null(ixb_case_candidate("paged_attention", names[i], 0));
    const char *const slips[] = {NULL,
                                 "",
                                 " decode",
                                 "cpu/fp32/hn",
                                 "cpu/fp32/hnd ",
                                 "cpu/fp32/hnd decode prefill",
                                 "cpu/fp32/hnd/and/more/than/any/case/has decode"};
    for (size_t i = 0; i < sizeof slips / sizeof *slips; i++)
        assert_null(ixb_case_candidate("paged_attention", slips[i], 0));
}

static enum planted_fault run_a_helper(const struct op_call *call) {
    (void)call;
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    return waitpid(child, NULL, 0) == child ? PLANTED_NONE : PLANTED_IDLE;
}

static void a_candidate_may_fork_during_its_check(void **state) {
    (void)state;
    plant = run_a_helper;
    alarm(60);
    assert_served_by(call(OP_gated_rms_norm, ELEMENT_F16), "vendor");
    alarm(0);
}

static void the_caches_writer_and_readers_leave_together(void **state) {
    (void)state;
    const enum operator_id calls[] = {OP_reshape_and_cache, OP_paged_attention,
                                      OP_prefill_attention, OP_reshape_and_cache};
    /* First the reader is wrong and the writer is called; then the other way round. */
    for (int round = 0; round < 2; round++) {
        plant_in(calls[1 - round], PLANTED_IDLE);
        for (int i = round; i < round + 3; i++)
            assert_served_by(call(calls[i], round ? ELEMENT_F16 : ELEMENT_BF16), "host");
        assert_false(vendor_got_the_callers);
    }
}

static void a_choice_moves_the_caches_writer_and_readers_together(void **state) {
    (void)state;
    plant = NULL;
    const enum operator_id all[] = {OP_reshape_and_cache, OP_paged_attention, OP_prefill_attention};
    const char *const steps[][3] = {{"reshape_and_cache", "host", "host"},
                                    {"paged_attention", "vendor/paged_attention", "vendor"},
                                    {"paged_attention", "host", "host"},
                                    {"reshape_and_cache", NULL, "vendor"}};
    for (int step = 0; step < 4; step++) {
        assert_int_equal(ixb_choose_provider(steps[step][0], steps[step][1]), IXB_OK);
        for (int i = 0; i < 3; i++)
            assert_served_by(call(all[i], ELEMENT_F32), steps[step][2]);
    }
}

int main(void) {
    unsetenv("IXBRIDGE_CHECK");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_right_candidate_is_checked_once_and_then_serves),
        cmocka_unit_test(one_that_computes_nothing_is_logged_once_and_never_serves),
        cmocka_unit_test(a_write_past_the_output_is_a_fault),
        cmocka_unit_test(a_forced_or_chosen_one_fails_the_call_and_says_why),
        cmocka_unit_test(a_refusal_holds_only_for_calls_like_it),
        cmocka_unit_test(a_check_that_cannot_run_fails_the_call_and_is_tried_again),
        cmocka_unit_test(a_case_is_named_with_at_most_one_size_class),
        cmocka_unit_test(a_candidate_may_fork_during_its_check),
        cmocka_unit_test(the_caches_writer_and_readers_leave_together),
        cmocka_unit_test(a_choice_moves_the_caches_writer_and_readers_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

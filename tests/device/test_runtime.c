/* Limits, failures and scratch memory. */
#define _POSIX_C_SOURCE 200809L
#include "compare.h"

#include "core/scratch.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static void expect_declined(const struct op_call *call, const char *words) {
    const char *reason = device_kernel(call->op)->declines(call);
    assert_non_null(reason);
    assert_non_null(strstr(reason, words));
}

static void calls_past_a_limit_are_declined(void **state) {
    (void)state;
    struct op_call call = call_on_card(OP_moe_gen_idx, ELEMENT_F32);
    call.moe_gen_idx.expert_sizes.shape[0] = 1025;
    expect_declined(&call, "1,024 experts");
    call = call_on_card(OP_group_gemm, ELEMENT_F32);
    call.group_gemm.counts.shape[0] = 1025;
    expect_declined(&call, "1,024 experts");
    call = call_on_card(OP_paged_attention, ELEMENT_F32);
    call.paged_attention.cache.head_size = 264;
    expect_declined(&call, "head size");
    call = call_on_card(OP_prefill_attention, ELEMENT_F32);
    call.prefill_attention.cache.head_size = 264;
    expect_declined(&call, "head size");
    call = call_on_card(OP_gated_delta_rule, ELEMENT_F32);
    call.gated_delta_rule.key.shape[2] = 257;
    expect_declined(&call, "head size");
    call = call_on_card(OP_fused_experts, ELEMENT_F32);
    call.fused_experts.w13.shape[0] = 1025;
    expect_declined(&call, "1,024 experts");
    call = call_on_card(OP_linear, ELEMENT_F32);
    call.linear.input.shape[1] = 1 << 30;
    expect_declined(&call, "2^30");
}

static void expect_failure(struct op_call call, const char *words) {
    call.silu_and_mul.output = TENSOR(call.type, DENSE, 1, 1);
    call.silu_and_mul.input = TENSOR(call.type, DENSE, 1, 2);
    assert_int_equal(device_kernel(call.op)->run(&call, 0), IXB_PROVIDER_FAILED);
    assert_string_equal(ixb_last_error(), words);
    assert_int_equal(cudaGetLastError(), cudaSuccess);
    tensors_free();
}

static void failures_name_the_device_and_the_cause(void **state) {
    (void)state;
    struct op_call call = call_on_card(OP_silu_and_mul, ELEMENT_F32);
    setenv("IXBRIDGE_TEST_CARD", "absent", 1);
    expect_failure(call,
                   "silu_and_mul: device 1: no CUDA-capable device is detected (CUDA error 100)");
    unsetenv("IXBRIDGE_TEST_CARD");
    call.device.device_id = 5;
    expect_failure(call, "silu_and_mul: device 5: invalid device ordinal (CUDA error 101)");
    call.device.device_id = 0; /* the stream is the other device's */
    expect_failure(call, "silu_and_mul: device 0: invalid resource handle (CUDA error 400)");
}

static void *borrow(const struct op_call *call, size_t bytes) {
    void *memory = scratch_acquire(call, bytes);
    assert_non_null(memory);
    assert_int_equal((uintptr_t)memory % SCRATCH_ALIGNMENT, 0);
    return memset(memory, 0, bytes);
}

static void scratch_is_lent_again_only_when_that_is_safe(void **state) {
    (void)state;
    struct op_call call = call_on_card(OP_linear, ELEMENT_F32), other_stream = call,
                   other_device = call;
    other_stream.stream = other_device.stream = NULL;
    other_device.device.device_id = 0;
    unsigned waits = emulation_counts.synchronisations;

    void *first = borrow(&call, 100000), *second = borrow(&call, 0);
    assert_ptr_not_equal(first, second);
    scratch_release(&call, first);
    assert_ptr_equal(borrow(&call, 90000), first);
    scratch_release(&call, first);
    assert_ptr_not_equal(borrow(&other_stream, 90000), first);
    assert_int_equal(emulation_counts.synchronisations, waits);

    assert_int_equal(cudaDeviceSynchronize(), cudaSuccess);
    assert_ptr_not_equal(borrow(&other_device, 90000), first);
    assert_ptr_equal(borrow(&other_stream, 90000), first);
    assert_int_equal(cudaGetLastError(), cudaSuccess);
}

static void a_full_card_makes_the_pool_give_back(void **state) {
    (void)state;
    struct op_call call = call_on_card(OP_linear, ELEMENT_F32);
    size_t roomy = emulation_settings.memory;
    emulation_settings.memory = 5 << 20;
    scratch_release(&call, borrow(&call, 2 << 20));
    void *larger = borrow(&call, 4 << 20);
    assert_null(scratch_acquire(&call, 2 << 20));
    assert_null(scratch_acquire(&call, SIZE_MAX));
    scratch_release(&call, larger);
    assert_int_equal(cudaGetLastError(), cudaSuccess);
    emulation_settings.memory = roomy;
}

/* Returns its argument if nobody else ever wrote to its block. */
static void *borrow_often(void *mark) {
    struct op_call call = call_on_card(OP_linear, ELEMENT_F32);
    for (int round = 0; round < 200; round++) {
        void *volatile *memory = scratch_acquire(&call, 64);
        *memory = mark;
        sched_yield();
        if (*memory != mark)
            return NULL;
        scratch_release(&call, (void *)memory);
    }
    return mark;
}

static void threads_never_share_a_block(void **state) {
    (void)state;
    pthread_t threads[4];
    char marks[4];
    for (int at = 0; at < COUNT_OF(threads); at++)
        assert_int_equal(pthread_create(&threads[at], NULL, borrow_often, &marks[at]), 0);
    for (int at = 0; at < COUNT_OF(threads); at++) {
        void *result;
        pthread_join(threads[at], &result);
        assert_ptr_equal(result, &marks[at]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_past_a_limit_are_declined),
        cmocka_unit_test(failures_name_the_device_and_the_cause),
        cmocka_unit_test(scratch_is_lent_again_only_when_that_is_safe),
        cmocka_unit_test(a_full_card_makes_the_pool_give_back),
        cmocka_unit_test(threads_never_share_a_block),
    };
    return cmocka_run_group_tests(tests, card_open, card_close);
}

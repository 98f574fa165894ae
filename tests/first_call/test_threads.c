/* Many threads make their first calls at once. Built with TSan. */
#include "bridge/samples.h"
#include "planted.h"
#include "support/unit.h"

#include <pthread.h>

enum {
    THREADS = 6
};

static const enum operator_id ops[] = {OP_rms_norm, OP_linear, OP_reshape_and_cache,
                                       OP_silu_and_mul};
static pthread_barrier_t start;
static atomic_uint right_norms, wrong_products, faults;

static enum planted_fault count_runs(const struct op_call *call) {
    right_norms += call->op == OP_rms_norm;
    wrong_products += call->op == OP_linear;
    return call->op == OP_linear || call->op == OP_paged_attention ? PLANTED_IDLE : PLANTED_NONE;
}

static void *work(void *context) {
    struct sample *sample = context;
    for (size_t i = 0; i < sizeof ops / sizeof *ops; i++) {
        sample_init(sample, ops[i], ELEMENT_F16);
        pthread_barrier_wait(&start);
        bool is_faulty = ops[i] == OP_linear || ops[i] == OP_reshape_and_cache;
        faults += sample_call(sample) != IXB_OK || (*ixb_last_candidate() == 'h') != is_faulty;
    }
    return NULL;
}

static void each_check_runs_once_and_no_thread_gets_past_it(void **state) {
    (void)state;
    static struct sample samples[THREADS];
    pthread_t threads[THREADS];
    plant = count_runs;
    pthread_barrier_init(&start, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work, &samples[i]), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(faults, 0);
    assert_int_equal(right_norms, 2 + THREADS); /* a norm has two inputs */
    assert_int_equal(wrong_products, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_check_runs_once_and_no_thread_gets_past_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

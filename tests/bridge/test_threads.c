/* Many threads call, fail and choose at once. Built with TSan. */
#include "samples.h"
#include "support/unit.h"

#include <pthread.h>

enum {
    THREADS = 6,
    ROUNDS = 20,
};

struct worker {
    pthread_t thread;
    int number, faults;
    struct sample results[OPERATOR_COUNT];
};

static struct worker workers[THREADS];

static bool keeps_its_own_message(struct worker *worker) {
    struct sample *sample = &worker->results[0];
    sample_init(sample, (enum operator_id)worker->number, ELEMENT_F16);
    sample->passed[0] = NULL;
    return sample_call(sample) == IXB_INVALID_ARGUMENT &&
           strstr(ixb_last_error(), ixb_operator_name(sample->op)) == ixb_last_error();
}

static void *work(void *context) {
    struct worker *worker = context;
    for (int round = 0; round < ROUNDS; round++) {
        worker->faults += !keeps_its_own_message(worker);
        worker->faults += ixb_choose_provider("linear", round % 2 ? "host" : NULL) != IXB_OK;
        for (int op = 0; op < OPERATOR_COUNT; op++) {
            sample_init(&worker->results[op], (enum operator_id)op, ELEMENT_BF16);
            worker->faults += sample_call(&worker->results[op]) != IXB_OK;
        }
    }
    return NULL;
}

static void threads_get_the_results_of_a_lone_caller(void **state) {
    (void)state;
    for (int i = 0; i < THREADS; i++) {
        workers[i].number = i;
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    /* No call is lost, and none that failed is counted. Each layer has two products. */
    assert_int_equal(ixb_calls_served("rms_norm", "host/rms_norm"), THREADS * ROUNDS);
    assert_int_equal(ixb_calls_served("group_gemm", "host/group_gemm"), 5 * THREADS * ROUNDS);
    assert_int_equal(ixb_calls_served("rms_norm", "host/linear") + ixb_calls_served(NULL, NULL), 0);
    for (int op = 0; op < OPERATOR_COUNT; op++) {
        static struct sample alone;
        sample_init(&alone, (enum operator_id)op, ELEMENT_BF16);
        assert_int_equal(sample_call(&alone), IXB_OK);
        for (int i = 0; i < THREADS; i++) {
            assert_int_equal(workers[i].faults, 0);
            assert_memory_equal(workers[i].results[op].memory, alone.memory, sizeof alone.memory);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(threads_get_the_results_of_a_lone_caller)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "worker/attempt.h"
#include "worker/jobs.h"

// A candidate is right if it took at least one input, and got all that it took right.
static void check_case(const struct job *job, int case_index) {
    struct stopwatch watch;
    stopwatch_open(&watch, CLOCK_KIND_MONOTONIC);
    struct arena arena = {0};
    struct outcome declined = {NULL, NULL};
    int taken = 0;
    bool settled = false;
    for (size_t i = 0; i < job->shapes.count * INPUTS_A_SHAPE && !settled; i++) {
        struct bench bench;
        struct outcome outcome =
            bench_open(&bench, job, case_index, i / INPUTS_A_SHAPE, i % INPUTS_A_SHAPE);
        if (!outcome.verdict)
            outcome = bench_call(&bench, 0, &watch);
        if (!outcome.verdict)
            outcome = bench_inspect(&bench);
        taken += !outcome.verdict;
        settled = outcome.verdict && !string_equal(outcome.verdict, "declined");
        if (settled)
            reply_verdict(0, case_index, taken, outcome);
        else if (outcome.verdict && !declined.verdict)
            declined = (struct outcome){outcome.verdict, arena_string(&arena, outcome.detail)};
        bench_close(&bench);
    }
    if (!settled)
        reply_verdict(0, case_index, taken, taken ? (struct outcome){NULL, NULL} : declined);
    arena_release(&arena);
}

void job_check(const struct job *job) {
    for (int index = 0; job->candidates.count > 0 && index < CASE_COUNT; index++)
        if (job->candidates.items[0].cases >> index & 1)
            check_case(job, index);
}

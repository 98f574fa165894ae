// Calls a candidate on one input, to check it or to time it.
#ifndef TRIAL_WORKER_ATTEMPT_H
#define TRIAL_WORKER_ATTEMPT_H

#include "worker/api.h"
#include "worker/inputs.h"
#include "worker/stopwatch.h"

// `verdict` is NULL if all went well, and else "wrong", "declined", "not-run", or "refused" for
// a call that failed and wrote nothing.
struct outcome {
    const char *verdict, *detail;
};

// A problem with its reference computed and its buffers allocated.
struct bench {
    const struct job *job;
    struct problem problem;
    const char *label; // of the input
    int32_t device_type;
    ixb_tensor tensors[MAX_OPERANDS];
    const ixb_tensor *arguments[MAX_OPERANDS];
    bool inputs_are_loaded;
    char *download;
};

// Makes the input and computes its reference. Call bench_close even if this fails.
struct outcome bench_open(struct bench *bench, const struct job *job, int case_index,
                          const struct input *input);
void bench_close(struct bench *bench);

// Calls candidate `index` and inspects the result. Work on another stream counts as wrong.
struct outcome bench_check(struct bench *bench, size_t index);
// Restores the operands, and calls candidate `index` between marks 0 and 1 of the watch, with the
// stream drained at both ends.
struct outcome bench_call(struct bench *bench, size_t index, struct stopwatch *watch);
// Compares the last call's operands and guards with the reference.
struct outcome bench_inspect(struct bench *bench);

void watch_start(struct stopwatch *watch, int32_t device_type);
// Returns NULL, or what went wrong on the card.
const char *watch_stop(struct stopwatch *watch, int32_t device_type);

// Replies with a candidate's verdict, "right" if the outcome has none. After a wrong one, the heap
// or the card may be spoiled: unless only values were wrong, the worker ends here.
void reply_verdict(size_t index, int case_index, int inputs, struct outcome outcome);

#endif

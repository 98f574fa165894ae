// What the trial asks of a worker process, and how the worker answers.
//
// Only workers load the bridge. A worker writes records (common/lines.h) to CHILD_REPLY_FD as it
// goes, so all that it found before a crash is known.
#ifndef TRIAL_JOB_H
#define TRIAL_JOB_H

#include "core/profile_case.h"
#include "core/table.h"
#include "shape.h"

#define WORKER_FLAG "--worker"

enum {
    TIMING_ROUNDS = 21,
    RECORD_FIELDS = 8,
    SETUP_SECONDS = 300, // to load the bridge, start the card, or compute one reference
};

// A candidate, and the cases to run it in: bit n is case n.
struct job_candidate {
    const char *name;
    unsigned cases;
};

struct job {
    const char *kind; // describe, clocks, check or time
    const char *library;
    const char *libpython; // to load first, or ""
    enum operator_id op;
    double seconds; // the limit for one call
    uint64_t seed;
    const char *host_clock, *card_clock;
    struct shapes shapes;
    struct {
        LIST_OF(struct job_candidate);
    } candidates;
};

void job_to_arguments(struct arena *arena, const struct job *job, struct strings *arguments);
bool job_from_arguments(struct arena *arena, struct job *job, int argc, char **argv);

static inline const char *operator_name(enum operator_id op) {
    return operator_table[op].name;
}

// OPERATOR_COUNT if there is none of that name.
enum operator_id operator_named(const char *name);

// The worker's entry point, which an interpreter may call too. It does not return.
__attribute__((visibility("default"))) int ixbridge_trial_worker(int argc, char **argv);

#endif

// Runs a job in a new process. Thread pools and a card's context do not survive a bare fork.
#ifndef TRIAL_JUDGE_LAUNCH_H
#define TRIAL_JUDGE_LAUNCH_H

#include "common/child.h"
#include "judge/trial.h"

// field[0] is its kind. Those that are missing are "".
struct record {
    const char *field[RECORD_FIELDS];
};

struct answer {
    struct {
        LIST_OF(struct record);
    } records;
    struct child_result child;
    bool finished;
    const char *fatal; // what the worker gave as its reason to stop, or NULL
};

// Finds the bridge, and the way to give it Python's symbols if it needs them.
void launch_prepare(struct trial *trial);
struct job launch_job(const struct trial *trial, const char *kind, enum operator_id op);
// `profile` is the worker's IXBRIDGE_PROFILE; NULL leaves the user's.
struct answer launch(const struct trial *trial, const struct job *job, const char *profile);
// Why a worker did not finish, with the last line that it printed.
const char *answer_failure(struct arena *arena, const struct answer *answer);

static inline bool record_is(const struct record *record, const char *kind) {
    return string_equal(record->field[0], kind);
}

// Field `index` as a number from 0 to limit - 1; 0 if it is none.
size_t record_index(const struct record *record, int index, size_t limit);

#endif

// Checks and times an operator's candidates, in workers, so that a crash or hang ends only the
// worker.
#ifndef TRIAL_JUDGE_RUNS_H
#define TRIAL_JUDGE_RUNS_H

#include "judge/trial.h"

// `profile` is the workers' IXBRIDGE_PROFILE.
void run_checks(struct trial *trial, enum operator_id op, struct trial_candidate *candidate,
                const char *profile);
// Times the candidates that were right. They take turns in one process.
void run_timings(struct trial *trial, enum operator_id op, const char *profile);

#endif

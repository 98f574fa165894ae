// Checks and times an operator's candidates, and outlives whatever they do.
#ifndef TRIAL_JUDGE_CONTEST_H
#define TRIAL_JUDGE_CONTEST_H

#include "judge/trial.h"

// `profile` is the workers' IXBRIDGE_PROFILE.
void contest_check(struct trial *trial, enum operator_id op, struct entry *entry,
                   const char *profile);
// Those that were right take turns in one process.
void contest_time(struct trial *trial, enum operator_id op, const char *profile);

#endif

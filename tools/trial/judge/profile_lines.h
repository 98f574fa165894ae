// A trial as the text of a profile. docs/dev/trial.md gives the format.
#ifndef TRIAL_JUDGE_PROFILE_LINES_H
#define TRIAL_JUDGE_PROFILE_LINES_H

#include "core/profile_text.h"
#include "judge/trial.h"

// Leaves out the operator `without`, which may be OPERATOR_COUNT.
const char *profile_compose(const struct trial *trial, enum operator_id without);

#endif

// Turns verdicts and times into the order in which the bridge tries an operator's candidates.
#ifndef TRIAL_JUDGE_ORDER_H
#define TRIAL_JUDGE_ORDER_H

#include "judge/trial.h"

// Whether `a` is faster than `b` by more than the noise, over the shapes that both were timed at.
bool result_beats(const struct result *a, const struct result *b);

// Whether anything is settled for the case. If not, the default order stands.
bool order_is_known(const struct trial *trial, enum operator_id op, int case_index);
struct trial_candidates order_of(const struct trial *trial, enum operator_id op, int case_index);

// Among this trial's own times: "fastest", "tie" or "slower"; NULL if it had no rival.
const char *speed_rank(const struct trial_candidates *candidates,
                       const struct trial_candidate *candidate, int case_index);
// The first other reading of the candidate's function that is right, or NULL.
const struct trial_candidate *right_reading(const struct trial_candidates *candidates,
                                            const struct trial_candidate *candidate,
                                            int case_index);

#endif

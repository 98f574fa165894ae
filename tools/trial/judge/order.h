// The trial's results as core/profile_order.h ranks them.
#ifndef TRIAL_JUDGE_ORDER_H
#define TRIAL_JUDGE_ORDER_H

#include "judge/trial.h"

struct order {
    bool is_settled; // if not, the default order applies, and this one is empty
    size_t count;
    const struct ranked_result **items;
};

struct order order_of(const struct trial *trial, enum operator_id op, int case_index,
                      enum size_class size_class);

// Among this trial's own times, over all shapes: "fastest", "tie" or "slower"; NULL if no other was
// timed.
const char *speed_rank(const struct trial_candidates *candidates,
                       const struct trial_candidate *candidate, int case_index);

#endif

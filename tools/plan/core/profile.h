// What a trial's profile changes in a decision. The trial has settled each order already.
#ifndef PLAN_PROFILE_H
#define PLAN_PROFILE_H

#include "plan/core/plan.h"

// A case is named as "cuda/fp16/hnd", and a candidate as "provider/source[:reading]".
struct plan_result {
    const char *op, *case_name, *candidate;
    const char *verdict; // "right", "wrong", "declined", or one that settles nothing
    const char *detail;
    bool needs_retry; // it was measured with other sources, so a `right` is no evidence
};

struct plan_order {
    const char *op, *case_name;
    struct strings candidates;
};

struct plan_profile {
    struct {
        LIST_OF(struct plan_result);
    } results;
    struct {
        LIST_OF(struct plan_order);
    } orders;
    const char **usual_cases; // by operator: the one that the report and the summary speak of
};

// Changes the route and the reasons. What is compiled stays, so that a later trial can try it all.
// Returns an error, or NULL.
const char *profile_amend(struct arena *arena, const struct plan_profile *profile,
                          struct plan_decision *decision, struct strings *warnings);

#endif

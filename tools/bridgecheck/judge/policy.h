// The kinds of finding, and the user's choices of which ones fail a run.
#ifndef JUDGE_POLICY_H
#define JUDGE_POLICY_H

#include "common/text.h"

// Starts as {0}. Each list holds kinds: CODE or CODE/CAUSE.
struct policy {
    struct strings errors, ignored;
    bool of_diff; // the kinds are those of changes, such as removed or changed/size
};

enum ruling {
    RULING_NONE,
    RULING_ERROR,
    RULING_IGNORE,
};

// NULL, or what is wrong. A mistyped kind is refused, as it would silently change nothing.
const char *policy_flaw(struct arena *arena, const struct policy *policy);
// One sentence on the findings of this code; NULL if there is no such code.
const char *policy_summary(const char *code);
// CODE/CAUSE outranks CODE.
enum ruling policy_rule(const struct policy *policy, const char *code, const char *cause);

#endif

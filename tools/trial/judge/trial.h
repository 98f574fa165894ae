// All that a trial knows: the bridge's candidates, and what was found of each.
#ifndef TRIAL_JUDGE_TRIAL_H
#define TRIAL_JUDGE_TRIAL_H

#include "job.h"
#include "judge/clocks.h"
#include "options.h"
#include "spread.h"

// Those from VERDICT_DECLINED on settle a case.
enum verdict {
    VERDICT_UNTRIED,
    VERDICT_NOT_RUN,
    VERDICT_DECLINED,
    VERDICT_RIGHT,
    VERDICT_WRONG,
    VERDICT_COUNT,
};

struct result {
    enum verdict verdict;
    const char *detail;    // "cause: detail" if wrong
    const char *input_key; // stands for the shapes and the seed
    struct spread times[MAX_SHAPES];
};

struct trial_candidate {
    const char *name, *provider, *memory, *symbol, *library;
    int copy;       // above 0 if the user named it again; such a candidate stays out of the profile
    unsigned cases; // those that its memory allows: bit n is case n
    unsigned serving; // those in which the bridge would send it calls, before this trial
    unsigned chosen;  // those that this trial runs it in
    struct result fresh[CASE_COUNT];
    struct result earlier[CASE_COUNT]; // from the profile that this trial adds to
};

struct trial_candidates {
    LIST_OF(struct trial_candidate *);
};

struct stage {
    const char *op, *candidate;
    double seconds; // from the start of the call to the end of this stage
};

// What was measured beside the candidates, for one case and shape.
struct baseline {
    double bytes, copy_seconds, empty_seconds;
    struct {
        LIST_OF(struct stage);
    } stages;
};

struct trial {
    struct arena *arena;
    const struct options *options;
    const char *library, *libpython, *python; // the last two may be NULL
    const char *record;                       // the bridge's build record
    const char *profile_source, *install_path;
    const char *input_key;
    struct strings libraries; // "name fingerprint"
    struct clocks clocks;
    const char *earlier_card;
    struct strings earlier_inputs; // the earlier profile's `inputs` lines
    struct trial_candidates candidates[OPERATOR_COUNT];
    struct baseline baselines[OPERATOR_COUNT][CASE_COUNT][MAX_SHAPES];
};

static inline bool has_case(unsigned cases, int index) {
    return cases >> index & 1;
}

const char *verdict_name(enum verdict verdict);
// VERDICT_UNTRIED if there is none of that name.
enum verdict verdict_named(const char *name);

bool result_is_timed(const struct result *result);
// The result that counts. A fresh one replaces an earlier one, unless it settles nothing, or the
// earlier one found a fault with other inputs.
const struct result *candidate_result(const struct trial_candidate *candidate, int case_index);
// This trial's own result, unless an earlier fault still counts.
const struct result *shown_result(const struct trial_candidate *candidate, int case_index);
// Its name, with " (2)" after it for a second copy.
const char *candidate_label(struct arena *arena, const struct trial_candidate *candidate);
// The cases that this trial runs any of the candidates in.
unsigned chosen_cases(const struct trial_candidates *candidates);
// How many of the chosen candidates that serve calls have this verdict in such a case.
size_t count_serving(const struct trial *trial, enum verdict verdict);

#endif

// All that a trial knows: the bridge's candidates, and what was found of each.
#ifndef TRIAL_JUDGE_TRIAL_H
#define TRIAL_JUDGE_TRIAL_H

#include "core/profile_data.h"
#include "core/profile_record.h"
#include "job.h"
#include "judge/clocks.h"
#include "options.h"
#include "spread.h"

struct trial_candidate {
    const char *name, *provider, *symbol, *library;
    struct built_candidate built; // its line of the build record
    int copy;       // above 0 if the user named it again; such a candidate stays out of the profile
    unsigned cases; // those that its memory allows: bit n is case n
    unsigned serving; // those in which the bridge would send it calls, before this trial
    unsigned chosen;  // those that this trial runs it in
    struct profile_result fresh[CASE_COUNT];
    struct profile_result earlier[CASE_COUNT]; // from the profile that this trial adds to
    struct size_refusals fresh_refusals[CASE_COUNT], earlier_refusals[CASE_COUNT];
    struct strings repeated_keys; // of the earlier inputs that this trial's inputs include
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
    const char *profile_fault; // why the bridge cannot use the profile that it was given, or NULL
    struct shapes shapes;      // those of the options, and then the chunks
    struct strings input_keys; // from shapes_keys
    const char *input_key;     // the first of those
    const struct profile_inputs *inputs; // what that key stands for
    struct profile_facts libraries;      // with their fingerprints
    struct clocks clocks;
    const char *earlier_card;
    struct profile_input_list earlier_inputs; // what the earlier profile's keys stand for
    struct profile_entries carried_entries;   // its entries for candidates that this bridge lacks
    struct trial_candidates candidates[OPERATOR_COUNT]; // in the default order
    struct baseline baselines[OPERATOR_COUNT][CASE_COUNT][MAX_SHAPES];
};

static inline bool has_case(unsigned cases, int index) {
    return cases >> index & 1;
}

// The result that counts. A fresh one replaces an earlier one, unless it settles nothing, or the
// earlier one found a fault with other inputs.
const struct profile_result *candidate_result(const struct trial_candidate *candidate,
                                              int case_index);
// This trial's own result, unless an earlier fault still counts.
const struct profile_result *shown_result(const struct trial_candidate *candidate, int case_index);
// This trial's refusals, and the earlier ones whose inputs it has not tried again.
struct size_refusals candidate_refusals(struct arena *arena,
                                        const struct trial_candidate *candidate, int case_index);
// Both of those, as the profile will hold them.
struct profile_entry candidate_entry(struct arena *arena, enum operator_id op,
                                     const struct trial_candidate *candidate, int case_index);
// Adds the refusal unless the list has its range already.
void refusals_add(struct arena *arena, struct size_refusals *list, struct size_refusal refusal);
// Such as "head_size=80" or "context=100 and above".
const char *refusal_range(struct arena *arena, const struct size_refusal *refusal);
// Its name, with " (2)" after it for a second copy.
const char *candidate_label(struct arena *arena, const struct trial_candidate *candidate);
// Whether it calls other operators, its stages.
bool candidate_is_composed(const struct trial_candidate *candidate);
// A copy stays out of the profile, so what it found wrong becomes the verdict of its original.
void take_faults_of_copies(const struct trial_candidates *candidates);
// The cases that this trial runs any of the candidates in.
unsigned chosen_cases(const struct trial_candidates *candidates);
// How many of the chosen candidates that serve calls have this verdict in such a case.
size_t count_serving(const struct trial *trial, enum verdict verdict);
// The same for those that serve no calls. A reading that another has ruled out does not count.
size_t count_idle(const struct trial *trial, enum verdict verdict);
// The first other reading of the candidate's function that is right, or NULL.
const struct trial_candidate *right_reading(const struct trial_candidates *candidates,
                                            const struct trial_candidate *candidate,
                                            int case_index);

#endif

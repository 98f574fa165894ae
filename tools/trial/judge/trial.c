#include "judge/trial.h"

const char *verdict_name(enum verdict verdict) {
    static const char *const names[] = {"untried", "not-run", "declined", "right", "wrong"};
    return names[verdict];
}

enum verdict verdict_named(const char *name) {
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (string_equal(name, verdict_name(verdict)))
            return verdict;
    return VERDICT_UNTRIED;
}

bool result_is_timed(const struct result *result) {
    for (size_t shape = 0; shape < MAX_SHAPES; shape++)
        if (result->times[shape].median > 0)
            return true;
    return false;
}

const struct result *candidate_result(const struct trial_candidate *candidate, int case_index) {
    const struct result *fresh = &candidate->fresh[case_index];
    const struct result *earlier = &candidate->earlier[case_index];
    if (fresh->verdict == VERDICT_WRONG || earlier->verdict == VERDICT_UNTRIED)
        return fresh;
    if (fresh->verdict < VERDICT_DECLINED)
        return fresh->verdict >= earlier->verdict ? fresh : earlier;
    // The composed operator's faults are its stages', which have verdicts of their own.
    bool is_retried = string_equal(fresh->input_key, earlier->input_key) ||
                      string_equal(candidate->provider, "composed");
    if (earlier->verdict == VERDICT_WRONG)
        return is_retried ? fresh : earlier;
    // Without times of its own, a fresh result would only lose the earlier ones.
    return earlier->verdict == VERDICT_RIGHT && !result_is_timed(fresh) ? earlier : fresh;
}

const struct result *shown_result(const struct trial_candidate *candidate, int case_index) {
    const struct result *result = candidate_result(candidate, case_index);
    return result->verdict == VERDICT_WRONG ? result : &candidate->fresh[case_index];
}

const char *candidate_label(struct arena *arena, const struct trial_candidate *candidate) {
    return candidate->copy ? arena_printf(arena, "%s (%d)", candidate->name, candidate->copy + 1)
                           : candidate->name;
}

unsigned chosen_cases(const struct trial_candidates *candidates) {
    unsigned cases = 0;
    for (size_t i = 0; i < candidates->count; i++)
        cases |= candidates->items[i]->chosen;
    return cases;
}

static bool serves_with(const struct trial_candidate *candidate, enum verdict verdict) {
    for (int index = 0; index < CASE_COUNT; index++)
        if (has_case(candidate->serving & candidate->chosen, index) &&
            shown_result(candidate, index)->verdict == verdict)
            return true;
    return false;
}

size_t count_serving(const struct trial *trial, enum verdict verdict) {
    size_t count = 0;
    for (enum operator_id op = 0; op < OPERATOR_COUNT; op++)
        for (size_t i = 0; i < trial->candidates[op].count; i++)
            count += serves_with(trial->candidates[op].items[i], verdict);
    return count;
}

#include "judge/trial.h"

#include <inttypes.h>

bool candidate_is_composed(const struct trial_candidate *candidate) {
    return provider_has(candidate->provider, PROVIDER_composed);
}

const struct result *candidate_result(const struct trial_candidate *candidate, int case_index) {
    const struct result *fresh = &candidate->fresh[case_index];
    const struct result *earlier = &candidate->earlier[case_index];
    if (fresh->verdict == VERDICT_WRONG || earlier->verdict == VERDICT_UNTRIED)
        return fresh;
    if (fresh->verdict < VERDICT_DECLINED)
        return fresh->verdict >= earlier->verdict ? fresh : earlier;
    // Any new trial clears a composed candidate: its fault lay in a stage, which has its own
    // verdict.
    bool is_retried = earlier->is_repeated || candidate_is_composed(candidate);
    if (earlier->verdict == VERDICT_WRONG)
        return is_retried ? fresh : earlier;
    // A trial without timing keeps the earlier result, and so its times.
    bool keeps_times =
        earlier->verdict == VERDICT_RIGHT && !earlier->needs_retry && !times_exist(fresh->times);
    return keeps_times ? earlier : fresh;
}

const struct result *shown_result(const struct trial_candidate *candidate, int case_index) {
    const struct result *result = candidate_result(candidate, case_index);
    return result->verdict == VERDICT_WRONG ? result : &candidate->fresh[case_index];
}

void refusals_add(struct arena *arena, struct size_refusals *list, struct size_refusal refusal) {
    for (size_t i = 0; i < list->count; i++)
        if (string_equal(list->items[i].size, refusal.size) &&
            list->items[i].least <= refusal.least && list->items[i].most >= refusal.most)
            return;
    LIST_PUSH(arena, list, refusal);
}

struct size_refusals candidate_refusals(struct arena *arena,
                                        const struct trial_candidate *candidate, int case_index) {
    const struct size_refusals *fresh = &candidate->fresh_refusals[case_index];
    const struct size_refusals *earlier = &candidate->earlier_refusals[case_index];
    bool was_tried = candidate->fresh[case_index].verdict == VERDICT_RIGHT;
    struct size_refusals all = {0};
    for (size_t i = 0; i < fresh->count; i++)
        refusals_add(arena, &all, fresh->items[i]);
    for (size_t i = 0; i < earlier->count; i++)
        if (!was_tried || !earlier->items[i].is_repeated)
            refusals_add(arena, &all, earlier->items[i]);
    return all;
}

const char *refusal_range(struct arena *arena, const struct size_refusal *refusal) {
    const char *start = arena_printf(arena, "%s=%" PRId64, refusal->size, refusal->least);
    if (refusal->most == INT64_MAX)
        return arena_printf(arena, "%s and above", start);
    return refusal->most == refusal->least
               ? start
               : arena_printf(arena, "%s to %" PRId64, start, refusal->most);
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

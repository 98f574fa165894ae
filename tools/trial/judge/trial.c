#include "judge/trial.h"

#include <inttypes.h>

bool candidate_is_composed(const struct trial_candidate *candidate) {
    return provider_has(candidate->provider, PROVIDER_composed);
}

const struct profile_result *candidate_result(const struct trial_candidate *candidate,
                                              int case_index) {
    const struct profile_result *fresh = &candidate->fresh[case_index];
    const struct profile_result *earlier = &candidate->earlier[case_index];
    if (fresh->verdict == VERDICT_WRONG || earlier->verdict == VERDICT_UNTRIED)
        return fresh;
    if (fresh->verdict < VERDICT_DECLINED)
        return fresh->verdict >= earlier->verdict ? fresh : earlier;
    // Any new trial of a composed candidate clears its `wrong`: the fault lay in a stage, which has
    // its own verdict.
    bool is_retried = strings_contain(&candidate->repeated_keys, earlier->input_key) ||
                      candidate_is_composed(candidate);
    if (earlier->verdict == VERDICT_WRONG)
        return is_retried ? fresh : earlier;
    // A trial without timing keeps the earlier result, and so its times.
    bool keeps_times =
        earlier->verdict == VERDICT_RIGHT && !earlier->needs_retry && !times_exist(fresh->times);
    return keeps_times ? earlier : fresh;
}

const struct profile_result *shown_result(const struct trial_candidate *candidate, int case_index) {
    const struct profile_result *result = candidate_result(candidate, case_index);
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
        if (!was_tried || !strings_contain(&candidate->repeated_keys, earlier->items[i].input_key))
            refusals_add(arena, &all, earlier->items[i]);
    return all;
}

struct profile_entry candidate_entry(struct arena *arena, enum operator_id op,
                                     const struct trial_candidate *candidate, int case_index) {
    return (struct profile_entry){.op = operator_name(op),
                                  .case_name = case_name(case_index),
                                  .candidate = candidate->name,
                                  .result = *candidate_result(candidate, case_index),
                                  .refusals = candidate_refusals(arena, candidate, case_index)};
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

void take_faults_of_copies(const struct trial_candidates *candidates) {
    for (size_t i = 0; i < candidates->count; i++) {
        const struct trial_candidate *copy = candidates->items[i];
        size_t first = 0;
        while (!string_equal(candidates->items[first]->name, copy->name))
            first++;
        for (int index = 0; copy->copy && index < CASE_COUNT; index++)
            if (copy->fresh[index].verdict == VERDICT_WRONG)
                candidates->items[first]->fresh[index] = copy->fresh[index];
    }
}

unsigned chosen_cases(const struct trial_candidates *candidates) {
    unsigned cases = 0;
    for (size_t i = 0; i < candidates->count; i++)
        cases |= candidates->items[i]->chosen;
    return cases;
}

const struct trial_candidate *right_reading(const struct trial_candidates *candidates,
                                            const struct trial_candidate *candidate,
                                            int case_index) {
    const char *colon = strchr(candidate->name, ':');
    for (size_t i = 0; colon && i < candidates->count; i++) {
        const struct trial_candidate *other = candidates->items[i];
        if (strncmp(other->name, candidate->name, (size_t)(colon - candidate->name) + 1) == 0 &&
            !string_equal(other->name, candidate->name) &&
            candidate_result(other, case_index)->verdict == VERDICT_RIGHT)
            return other;
    }
    return NULL;
}

static bool has_verdict(const struct trial_candidates *rivals,
                        const struct trial_candidate *candidate, bool serves,
                        enum verdict verdict) {
    for (int index = 0; index < CASE_COUNT; index++)
        if (has_case(candidate->chosen, index) && has_case(candidate->serving, index) == serves &&
            shown_result(candidate, index)->verdict == verdict &&
            (serves || !right_reading(rivals, candidate, index)))
            return true;
    return false;
}

static size_t count_with_verdict(const struct trial *trial, bool serves, enum verdict verdict) {
    size_t count = 0;
    for (enum operator_id op = 0; op < OPERATOR_COUNT; op++)
        for (size_t i = 0; i < trial->candidates[op].count; i++)
            count += has_verdict(&trial->candidates[op], trial->candidates[op].items[i], serves,
                                 verdict);
    return count;
}

size_t count_serving(const struct trial *trial, enum verdict verdict) {
    return count_with_verdict(trial, true, verdict);
}

size_t count_idle(const struct trial *trial, enum verdict verdict) {
    return count_with_verdict(trial, false, verdict);
}

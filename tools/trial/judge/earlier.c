#include "judge/earlier.h"

#include "core/profile_review.h"

#include <stdio.h>

static const char *fingerprint_as_surveyed(const char *name, const void *context,
                                           char fingerprint[FINGERPRINT_SIZE]) {
    const char *found = profile_fact_value(context, name);
    if (found)
        snprintf(fingerprint, FINGERPRINT_SIZE, "%s", found);
    return found ? name : NULL;
}

static bool can_be_tried(const struct trial *trial, const struct profile_entry *entry) {
    enum operator_id op = operator_named(entry->op);
    int index = case_named(entry->case_name);
    for (size_t i = 0; op < OPERATOR_COUNT && index < CASE_COUNT && i < trial->candidates[op].count;
         i++) {
        const struct trial_candidate *candidate = trial->candidates[op].items[i];
        if (string_equal(entry->candidate, candidate->name) && has_case(candidate->cases, index))
            return true;
    }
    return false;
}

static void adopt_candidate(const struct trial *trial, const struct profile *profile,
                            enum operator_id op, struct trial_candidate *candidate) {
    candidate->repeated_keys = trial->input_keys;
    for (int index = 0; index < CASE_COUNT; index++) {
        if (!has_case(candidate->cases, index))
            continue;
        struct profile_entry entry = profile_entry_of(trial->arena, profile, operator_name(op),
                                                      case_name(index), candidate->name);
        candidate->earlier[index] = entry.result;
        candidate->earlier_refusals[index] = entry.refusals;
    }
}

static void adopt_entries(struct trial *trial, const struct profile *profile) {
    trial->earlier_inputs = profile->inputs;
    trial->carried_entries = (struct profile_entries){0};
    for (size_t i = 0; i < profile->entries.count; i++)
        if (!can_be_tried(trial, &profile->entries.items[i]))
            LIST_PUSH(trial->arena, &trial->carried_entries, profile->entries.items[i]);
    for (enum operator_id op = 0; op < OPERATOR_COUNT; op++)
        for (size_t i = 0; i < trial->candidates[op].count; i++)
            adopt_candidate(trial, profile, op, trial->candidates[op].items[i]);
}

const char *earlier_adopt(struct trial *trial, const struct profile *stored) {
    struct host_changes changes =
        host_changes_find(stored, trial->record, fingerprint_as_surveyed, &trial->libraries);
    const char *card = trial->clocks.card;
    if (card)
        host_changes_add_card(&changes, stored, arena_copy(trial->arena, card, strcspn(card, " ")));
    const char *retry = NULL;
    struct profile reviewed = profile_review(trial->arena, stored, trial->record, &changes, &retry);
    trial->earlier_card = reviewed.card;
    adopt_entries(trial, &reviewed);
    return retry;
}

size_t earlier_salvage(struct trial *trial, const struct profile *damaged) {
    struct profile faults = profile_faults(trial->arena, damaged);
    size_t wrong = 0;
    for (size_t i = 0; i < faults.entries.count; i++)
        wrong += faults.entries.items[i].result.verdict == VERDICT_WRONG;
    adopt_entries(trial, &faults);
    return wrong;
}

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

const struct result *entry_result(const struct entry *entry, int case_index) {
    const struct result *fresh = &entry->fresh[case_index];
    const struct result *earlier = &entry->earlier[case_index];
    if (fresh->verdict == VERDICT_WRONG || earlier->verdict == VERDICT_UNTRIED)
        return fresh;
    if (fresh->verdict < VERDICT_DECLINED)
        return fresh->verdict >= earlier->verdict ? fresh : earlier;
    // The composed operator's faults are its stages', which have verdicts of their own.
    bool is_retried = string_equal(fresh->input_key, earlier->input_key) ||
                      string_equal(entry->provider, "composed");
    if (earlier->verdict == VERDICT_WRONG)
        return is_retried ? fresh : earlier;
    // Without times of its own, a fresh result would only lose the earlier ones.
    return earlier->verdict == VERDICT_RIGHT && !result_is_timed(fresh) ? earlier : fresh;
}

const struct result *shown_result(const struct entry *entry, int case_index) {
    const struct result *result = entry_result(entry, case_index);
    return result->verdict == VERDICT_WRONG ? result : &entry->fresh[case_index];
}

const char *entry_label(struct arena *arena, const struct entry *entry) {
    return entry->copy ? arena_printf(arena, "%s (%d)", entry->name, entry->copy + 1) : entry->name;
}

unsigned chosen_cases(const struct entries *entries) {
    unsigned cases = 0;
    for (size_t i = 0; i < entries->count; i++)
        cases |= entries->items[i]->chosen;
    return cases;
}

static bool serves_with(const struct entry *entry, enum verdict verdict) {
    for (int index = 0; index < CASE_COUNT; index++)
        if (has_case(entry->serving & entry->chosen, index) &&
            shown_result(entry, index)->verdict == verdict)
            return true;
    return false;
}

size_t count_serving(const struct trial *trial, enum verdict verdict) {
    size_t count = 0;
    for (enum operator_id op = 0; op < OPERATOR_COUNT; op++)
        for (size_t i = 0; i < trial->entries[op].count; i++)
            count += serves_with(trial->entries[op].items[i], verdict);
    return count;
}

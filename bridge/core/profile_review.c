#include "core/profile_review.h"

enum {
    NAMES_SHOWN = 8,
    FORMAT_1_OPERATORS = 13, /* the first so many of the table */
};

struct built_candidates {
    LIST_OF(struct built_candidate);
};

static struct built_candidates candidates_of_record(struct arena *arena, const char *record) {
    struct built_candidates all = {0};
    for (struct built_candidate each = {0}; record_next_candidate(record, &each);)
        LIST_PUSH(arena, &all, each);
    return all;
}

static bool starts_operator(const struct built_candidates *built, size_t index) {
    return index == 0 || !string_equal(built->items[index].op, built->items[index - 1].op);
}

/* Adds the operator's orders for one case. `entries` has one for each candidate of the build. */
static void remake_orders_of(struct arena *arena, struct profile_orders *orders, const char *record,
                             const char *op, const struct profile_entries *entries) {
    struct arena room = {0};
    struct ranked_result *group = ARENA_NEW(&room, struct ranked_result, entries->count);
    const struct ranked_result **ranking =
        ARENA_NEW(&room, const struct ranked_result *, entries->count);
    for (enum size_class size_class = 0; size_class < SIZE_CLASS_COUNT; size_class++) {
        size_t count = 0;
        for (size_t i = 0; i < entries->count; i++)
            if (record_groups(record, op, entries->items[i].op))
                group[count++] = profile_entry_ranked(&entries->items[i], size_class);
        if (!order_is_settled(group, count))
            break;
        struct profile_order order = {op, entries->items[0].case_name, size_class, {0}};
        size_t length = order_make(group, count, op, ranking);
        for (size_t i = 0; i < length; i++)
            strings_add(arena, &order.candidates, ranking[i]->name);
        LIST_PUSH(arena, orders, order);
    }
    arena_release(&room);
}

/* Makes each order again, from the results and this build's candidates. */
static void remake_orders(struct arena *arena, struct profile *profile, const char *record) {
    struct built_candidates built = candidates_of_record(arena, record);
    struct strings cases = {0};
    for (size_t i = 0; i < profile->entries.count; i++)
        strings_add_once(arena, &cases, profile->entries.items[i].case_name);
    profile->orders = (struct profile_orders){0};
    struct profile_entries entries = {0};
    for (size_t number = 0; number < cases.count; number++) {
        const char *case_name = cases.items[number];
        entries.count = 0;
        for (size_t i = 0; i < built.count; i++) {
            const struct built_candidate *each = &built.items[i];
            if (strcmp(each->memory, "any") == 0 || string_starts(case_name, each->memory))
                LIST_PUSH(arena, &entries,
                          profile_entry_of(arena, profile, each->op, case_name, each->name));
        }
        if (entries.count == 0)
            continue;
        for (size_t i = 0; i < built.count; i++)
            if (starts_operator(&built, i))
                remake_orders_of(arena, &profile->orders, record, built.items[i].op, &entries);
    }
}

enum result_state {
    RESULT_CURRENT,
    RESULT_DOUBTFUL, /* it stays, and needs trying again */
    RESULT_LAPSED,
};

static bool fact_is_same(const struct profile *profile, const char *record, const char *key) {
    char ours[RECORD_VALUE_SIZE];
    record_value(record, key, ours);
    return string_equal(profile_fact_value(&profile->built, key), ours);
}

/* `built` is NULL if this build lacks the candidate. A later build may have it again. */
static enum result_state judge_result(const struct profile *stored,
                                      const struct profile_entry *entry,
                                      const struct built_candidate *built, const char *record,
                                      const struct host_changes *changes) {
    const char *digest = profile_fact_value(&stored->sources, entry->candidate);
    if (!built || host_changes_touch(changes, built, string_starts(entry->case_name, "cuda/")) ||
        (digest && strcmp(digest, built->digest) != 0))
        return entry->result.verdict == VERDICT_WRONG ? RESULT_DOUBTFUL : RESULT_LAPSED;
    bool is_bound = digest || fact_is_same(stored, record, "sources");
    return is_bound && !entry->result.needs_retry ? RESULT_CURRENT : RESULT_DOUBTFUL;
}

/* Marks, by their places in `built`, the candidates that need trying again. */
static struct profile_entries keep_what_holds(struct arena *arena, const struct profile *stored,
                                              const struct built_candidates *built,
                                              const char *record,
                                              const struct host_changes *changes,
                                              bool *needs_retry) {
    struct profile_entries kept = {0};
    for (size_t i = 0; i < stored->entries.count; i++) {
        struct profile_entry entry = stored->entries.items[i];
        size_t place = 0;
        while (place < built->count && !string_equal(built->items[place].name, entry.candidate))
            place++;
        enum result_state state = judge_result(
            stored, &entry, place < built->count ? &built->items[place] : NULL, record, changes);
        needs_retry[place] |= state != RESULT_CURRENT && entry.result.verdict >= VERDICT_DECLINED;
        entry.result.needs_retry = state == RESULT_DOUBTFUL;
        if (state == RESULT_LAPSED)
            entry.result = (struct profile_result){0};
        if (entry.result.verdict != VERDICT_UNTRIED || entry.refusals.count)
            LIST_PUSH(arena, &kept, entry);
    }
    return kept;
}

static void describe_retry(struct text *text, const struct built_candidates *built,
                           const bool *needs_retry, const struct host_changes *changes) {
    size_t count = 0;
    for (size_t i = 0; i < built->count; i++)
        if (needs_retry[i] && count++ < NAMES_SHOWN)
            text_printf(text, "%s%s", count > 1 ? ", " : "", built->items[i].name);
    if (count > NAMES_SHOWN)
        text_printf(text, " and %zu more", count - NAMES_SHOWN);
    if (count)
        text_printf(text, " %s trying again, because %.300s. What was found wrong stays out of use",
                    count == 1 ? "needs" : "need",
                    changes->parts ? changes->reason
                                   : "the bridge's code has changed since the trial");
}

/* Whether the bridge that was tried had the operator, whose place in the table is `index`. */
static bool knew_operator(const struct profile *stored, const struct built_candidates *built,
                          const char *op, size_t index) {
    if (stored->sources.count == 0)
        return index < FORMAT_1_OPERATORS;
    for (size_t i = 0; i < built->count; i++)
        if (string_equal(built->items[i].op, op) &&
            profile_fact_value(&stored->sources, built->items[i].name))
            return true;
    return false;
}

static void describe_new_operators(struct text *text, const struct profile *stored,
                                   const struct built_candidates *built) {
    struct strings names = {0};
    for (size_t i = 0, index = 0; i < built->count; i++)
        if (starts_operator(built, i) && !knew_operator(stored, built, built->items[i].op, index++))
            strings_add(text->arena, &names, built->items[i].op);
    if (names.count)
        text_printf(text, "%s%s %s", text->length ? "; " : "",
                    strings_join(text->arena, &names, ", "),
                    names.count == 1 ? "is newer than the trial, and needs trying"
                                     : "are newer than the trial, and need trying");
}

struct profile profile_review(struct arena *arena, const struct profile *stored, const char *record,
                              const struct host_changes *changes, const char **retry) {
    struct built_candidates built = candidates_of_record(arena, record);
    bool *needs_retry = ARENA_NEW(arena, bool, built.count + 1);
    struct profile reviewed = *stored;
    reviewed.entries = keep_what_holds(arena, stored, &built, record, changes, needs_retry);
    struct text sentence = {.arena = arena};
    describe_retry(&sentence, &built, needs_retry, changes);
    describe_new_operators(&sentence, stored, &built);
    *retry = text_string(&sentence);
    if (changes->parts || !fact_is_same(stored, record, "sources") ||
        !fact_is_same(stored, record, "compiled"))
        remake_orders(arena, &reviewed, record);
    return reviewed;
}

struct profile profile_faults(struct arena *arena, const struct profile *profile) {
    struct profile faults = {.inputs = profile->inputs};
    for (size_t i = 0; i < profile->entries.count; i++) {
        struct profile_entry entry = profile->entries.items[i];
        if (entry.result.verdict != VERDICT_WRONG)
            entry.result = (struct profile_result){0};
        if (entry.result.verdict == VERDICT_WRONG || entry.refusals.count)
            LIST_PUSH(arena, &faults.entries, entry);
    }
    return faults;
}

/* `key` is one of `lower`'s. */
static bool has_passed_inputs(const struct profile_result *result, const struct profile *lower,
                              const char *key) {
    for (size_t i = 0; i < lower->inputs.count; i++)
        if (string_equal(lower->inputs.items[i]->key, key))
            return result->verdict == VERDICT_RIGHT && !result->needs_retry &&
                   profile_inputs_include(result->inputs, lower->inputs.items[i]);
    return false;
}

void profile_join(struct arena *arena, struct profile *profile, const struct profile *lower,
                  const char *record) {
    struct profile upper = *profile;
    for (size_t i = 0; i < lower->entries.count; i++) {
        struct profile_entry entry = lower->entries.items[i];
        struct profile_result own =
            profile_entry_of(arena, &upper, entry.op, entry.case_name, entry.candidate).result;
        if (has_passed_inputs(&own, lower, entry.result.input_key))
            entry.result = (struct profile_result){0};
        entry.refusals = (struct size_refusals){0};
        for (size_t j = 0; j < lower->entries.items[i].refusals.count; j++) {
            const struct size_refusal *refusal = &lower->entries.items[i].refusals.items[j];
            if (!has_passed_inputs(&own, lower, refusal->input_key))
                LIST_PUSH(arena, &entry.refusals, *refusal);
        }
        if (entry.result.verdict != VERDICT_UNTRIED || entry.refusals.count)
            LIST_PUSH(arena, &profile->entries, entry);
    }
    if (profile->entries.count > upper.entries.count)
        remake_orders(arena, profile, record);
}

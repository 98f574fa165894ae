#include "judge/profile_lines.h"

#include "core/profile_review.h"
#include "judge/order.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

// A profile is ASCII, and a vendor's message may hold anything.
static void add_plain_line(struct text *text, const char *line) {
    for (; *line; line++)
        text_append(text, *line >= ' ' && *line <= '~' ? line : "?", 1);
    text_add(text, "\n");
}

static void compose_binding(struct text *text, const struct trial *trial) {
    text_add(text, "\n# What was measured.\n");
    for (const struct bound_fact *fact = bound_facts; fact->key; fact++) {
        char value[RECORD_VALUE_SIZE];
        record_value(trial->record, fact->key, value);
        text_printf(text, "built %s %s\n", fact->key, value);
    }
    for (struct built_candidate each = {0}; record_next_candidate(trial->record, &each);)
        text_printf(text, "sources %s %s\n", each.name, each.digest);
    for (size_t i = 0; i < trial->libraries.count; i++)
        text_printf(text, "library %s\n", trial->libraries.items[i]);
    const char *card = trial->clocks.card ? trial->clocks.card : trial->earlier_card;
    if (card)
        add_plain_line(text, arena_printf(trial->arena, "card %s", card));

    const struct options *options = trial->options;
    text_printf(text, "inputs %s seed=%" PRIu64, trial->input_key, options->seed);
    for (size_t i = 0; i < options->shapes.count; i++)
        text_printf(text, " %s", shape_text(trial->arena, &options->shapes.items[i]));
    text_add(text, options->shapes.with_edges ? " edges\n" : "\n");
    for (size_t i = 0; i < trial->earlier_inputs.count; i++)
        if (!profile_skip(trial->earlier_inputs.items[i], trial->input_key))
            text_printf(text, "inputs %s\n", trial->earlier_inputs.items[i]);
}

static void compose_result(struct text *text, const char *subject, const struct result *result) {
    add_plain_line(text,
                   arena_printf(text->arena, "result %s %s %s %s", subject,
                                verdict_name(result->verdict), result->input_key, result->detail));
    if (result->needs_retry)
        text_printf(text, "  retry %s\n", subject);
    for (size_t shape = 0; shape < MAX_SHAPES; shape++)
        if (result->times[shape].median > 0)
            text_printf(text, "  time %s %zu %s\n", subject, shape + 1,
                        spread_text(text->arena, &result->times[shape]));
}

static void compose_refusals(struct text *text, const char *subject,
                             struct size_refusals refusals) {
    for (size_t i = 0; i < refusals.count; i++) {
        const struct size_refusal *each = &refusals.items[i];
        add_plain_line(text,
                       arena_printf(text->arena, "  refuses %s %s %" PRId64 " %" PRId64 " %s %s",
                                    subject, each->size, each->least, each->most, each->input_key,
                                    each->message));
    }
}

static const char *subject_of(struct arena *arena, enum operator_id op, int case_index,
                              const struct trial_candidate *candidate) {
    return arena_printf(arena, "%s %s %s", operator_name(op), case_name(case_index),
                        candidate->name);
}

static void compose_case(struct text *text, const struct trial *trial, enum operator_id op,
                         int case_index) {
    struct order order = order_of(trial, op, case_index);
    if (order.is_settled) {
        text_printf(text, "\norder %s %s", operator_name(op), case_name(case_index));
        for (size_t i = 0; i < order.count; i++)
            text_printf(text, " %s", order.items[i]->name);
        text_add(text, order.count ? "\n" : " -\n");
    }
    for (size_t i = 0; i < trial->candidates[op].count; i++) {
        const struct trial_candidate *candidate = trial->candidates[op].items[i];
        const struct result *result = candidate_result(candidate, case_index);
        if (candidate->copy)
            continue;
        const char *subject = subject_of(trial->arena, op, case_index, candidate);
        if (result->verdict != VERDICT_UNTRIED)
            compose_result(text, subject, result);
        compose_refusals(text, subject, candidate_refusals(trial->arena, candidate, case_index));
    }
}

const char *profile_compose(const struct trial *trial, enum operator_id without) {
    struct text text = {.arena = trial->arena};
    text_printf(&text, PROFILE_MAGIC " %d\n", PROFILE_VERSION);
    text_add(&text, "# Written by ixbridge-trial. An edit to any line but a comment voids it.\n"
                    "# Times are seconds: the shape's number, then median, quartiles and range.\n");
    compose_binding(&text, trial);
    for (enum operator_id op = 0; op < OPERATOR_COUNT; op++)
        for (int index = 0; op != without && index < CASE_COUNT; index++)
            compose_case(&text, trial, op, index);
    if (trial->carried_lines.count)
        text_printf(&text, "\n# Kept for a build that has these again.\n%s\n",
                    strings_join(trial->arena, &trial->carried_lines, "\n"));
    uint64_t checksum = 0;
    if (!profile_checksum(text_string(&text), &checksum))
        arena_exhausted();
    text_printf(&text, "\nchecksum %016" PRIx64 "\n", checksum);
    return text_string(&text);
}

// Moves `*text` past its first word, and returns that.
static const char *take_word(struct arena *arena, const char **text) {
    size_t length = strcspn(*text, " ");
    const char *word = arena_copy(arena, *text, length);
    *text += length + ((*text)[length] == ' ');
    return word;
}

static struct result read_result(const struct trial *trial, const struct profile *profile,
                                 const char *subject) {
    struct arena *arena = trial->arena;
    struct result result = {0};
    const char *line = profile_find(profile, NULL, "result %s", subject);
    if (!line)
        return result;
    result.verdict = verdict_named(take_word(arena, &line));
    result.input_key = take_word(arena, &line);
    result.is_repeated = strings_contain(&trial->input_keys, result.input_key);
    result.needs_retry = profile_find(profile, NULL, "retry %s", subject) != NULL;
    result.detail = arena_string(arena, line);
    while ((line = profile_find(profile, line, "time %s", subject)) != NULL) {
        size_t shape = strtoul(take_word(arena, &line), NULL, 10) - 1;
        if (shape < MAX_SHAPES)
            result.times[shape] = spread_parse(line);
    }
    return result;
}

static struct size_refusals read_refusals(const struct trial *trial, const struct profile *profile,
                                          const char *subject) {
    struct arena *arena = trial->arena;
    struct size_refusals refusals = {0};
    for (const char *line = NULL;
         (line = profile_find(profile, line, "refuses %s", subject)) != NULL;) {
        struct size_refusal refusal = {.size = take_word(arena, &line)};
        refusal.least = strtoll(take_word(arena, &line), NULL, 10);
        refusal.most = strtoll(take_word(arena, &line), NULL, 10);
        refusal.input_key = take_word(arena, &line);
        refusal.is_repeated = strings_contain(&trial->input_keys, refusal.input_key);
        refusal.message = arena_string(arena, line);
        LIST_PUSH(arena, &refusals, refusal);
    }
    return refusals;
}

static void read_candidate(const struct trial *trial, const struct profile *profile,
                           enum operator_id op, struct trial_candidate *candidate) {
    for (int index = 0; index < CASE_COUNT; index++) {
        if (!has_case(candidate->cases, index))
            continue;
        const char *subject = subject_of(trial->arena, op, index, candidate);
        candidate->earlier[index] = read_result(trial, profile, subject);
        candidate->earlier_refusals[index] = read_refusals(trial, profile, subject);
    }
}

static const char *fingerprint_as_surveyed(const char *name, const void *context,
                                           char fingerprint[FINGERPRINT_SIZE]) {
    const struct strings *libraries = context;
    for (size_t i = 0; i < libraries->count; i++) {
        const char *found = profile_skip(libraries->items[i], name);
        if (found) {
            snprintf(fingerprint, FINGERPRINT_SIZE, "%s", found);
            return name;
        }
    }
    return NULL;
}

// `subject` is "OP CASE CANDIDATE ...".
static bool can_be_tried(const struct trial *trial, const char *subject) {
    enum operator_id op = operator_named(take_word(trial->arena, &subject));
    const char *wanted_case = take_word(trial->arena, &subject);
    for (size_t i = 0; op < OPERATOR_COUNT && i < trial->candidates[op].count; i++) {
        const struct trial_candidate *candidate = trial->candidates[op].items[i];
        for (int index = 0; words_equal(subject, candidate->name) && index < CASE_COUNT; index++)
            if (has_case(candidate->cases, index) && string_equal(wanted_case, case_name(index)))
                return true;
    }
    return false;
}

static void adopt_lines(struct trial *trial, const struct profile *profile) {
    struct arena *arena = trial->arena;
    trial->earlier_inputs = (struct strings){0};
    trial->carried_lines = (struct strings){0};
    for (const char *line = profile->lines; *line; line += strlen(line) + 1) {
        const char *rest = line;
        const char *kind = take_word(arena, &rest);
        if (string_equal(kind, "card"))
            trial->earlier_card = arena_string(arena, rest);
        else if (string_equal(kind, "inputs"))
            strings_add(arena, &trial->earlier_inputs, arena_string(arena, rest));
        else if (string_among(kind, "result retry refuses") && !can_be_tried(trial, rest))
            strings_add(arena, &trial->carried_lines, arena_string(arena, line));
    }
    for (enum operator_id op = 0; op < OPERATOR_COUNT; op++)
        for (size_t i = 0; i < trial->candidates[op].count; i++)
            read_candidate(trial, profile, op, trial->candidates[op].items[i]);
}

const char *profile_adopt(struct trial *trial, const struct profile *stored) {
    struct host_changes changes =
        host_changes_find(stored, trial->record, fingerprint_as_surveyed, &trial->libraries);
    if (trial->clocks.card)
        host_changes_add_card(&changes, stored, trial->clocks.card);
    struct profile reviewed;
    char retry[RETRY_TEXT_SIZE];
    if (!profile_review(&reviewed, stored, trial->record, &changes, retry))
        arena_exhausted();
    adopt_lines(trial, &reviewed);
    profile_release(&reviewed);
    return arena_string(trial->arena, retry);
}

#include "judge/profile_lines.h"

#include "core/profile_binding.h"
#include "judge/order.h"

#include <inttypes.h>

// A profile is ASCII, in which "#" starts a comment. A vendor's message may hold anything.
static void add_plain_line(struct text *text, const char *line) {
    for (; *line; line++)
        text_append(text, *line >= ' ' && *line <= '~' && *line != '#' ? line : "?", 1);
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
        text_printf(text, "library %s %s\n", trial->libraries.items[i].name,
                    trial->libraries.items[i].value);
    const char *card = trial->clocks.card ? trial->clocks.card : trial->earlier_card;
    if (card)
        add_plain_line(text, arena_printf(trial->arena, "card %s", card));

    text_printf(text, "inputs %s %s\n", trial->input_key, trial->inputs->text);
    for (size_t i = 0; i < trial->earlier_inputs.count; i++) {
        const struct profile_inputs *each = trial->earlier_inputs.items[i];
        if (!string_equal(each->key, trial->input_key))
            add_plain_line(text, arena_printf(trial->arena, "inputs %s %s", each->key, each->text));
    }
}

static void compose_result(struct text *text, const char *subject,
                           const struct profile_result *result) {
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

static void compose_entry(struct text *text, const struct profile_entry *entry) {
    const char *subject =
        arena_printf(text->arena, "%s %s %s", entry->op, entry->case_name, entry->candidate);
    if (entry->result.verdict != VERDICT_UNTRIED)
        compose_result(text, subject, &entry->result);
    compose_refusals(text, subject, entry->refusals);
}

static void compose_case(struct text *text, const struct trial *trial, enum operator_id op,
                         int case_index) {
    for (enum size_class size_class = 0; size_class < SIZE_CLASS_COUNT; size_class++) {
        struct order order = order_of(trial, op, case_index, size_class);
        if (!order.is_settled)
            break;
        text_printf(text, "%sorder %s %s %s", size_class == 0 ? "\n" : "", operator_name(op),
                    case_name(case_index), size_class_name(size_class));
        for (size_t i = 0; i < order.count; i++)
            text_printf(text, " %s", order.items[i]->name);
        text_add(text, order.count ? "\n" : " -\n");
    }
    for (size_t i = 0; i < trial->candidates[op].count; i++) {
        const struct trial_candidate *candidate = trial->candidates[op].items[i];
        struct profile_entry entry = candidate_entry(trial->arena, op, candidate, case_index);
        if (!candidate->copy)
            compose_entry(text, &entry);
    }
}

const char *profile_compose(const struct trial *trial, enum operator_id without) {
    struct text text = {.arena = trial->arena};
    text_printf(&text, PROFILE_MAGIC " %d\n", PROFILE_VERSION);
    text_add(&text,
             "# Written by ixbridge-trial. After an edit to anything but a comment, the bridge\n"
             "# serves no call.\n"
             "# Times are seconds: the shape's number, then median, quartiles and range.\n");
    compose_binding(&text, trial);
    for (enum operator_id op = 0; op < OPERATOR_COUNT; op++)
        for (int index = 0; op != without && index < CASE_COUNT; index++)
            compose_case(&text, trial, op, index);
    if (trial->carried_entries.count)
        text_add(&text, "\n# Kept for a build that has these again.\n");
    for (size_t i = 0; i < trial->carried_entries.count; i++)
        compose_entry(&text, &trial->carried_entries.items[i]);
    text_printf(&text, "\nchecksum %016" PRIx64 "\n",
                profile_checksum(trial->arena, text_string(&text)));
    return text_string(&text);
}

#include "core/profile_parse.h"

#include <stdlib.h>

enum {
    FIRST_FORMAT_WITH_SIZE_CLASSES = 3
};

struct line_reader {
    struct arena *arena;
    struct profile *profile;
    bool is_classless;
    const char *rest; /* of the line */
};

/* "" past the last. */
static const char *next_word(struct line_reader *reader) {
    size_t length = strcspn(reader->rest, " ");
    const char *word = arena_copy(reader->arena, reader->rest, length);
    reader->rest += length + (reader->rest[length] == ' ');
    return word;
}

static void read_fact(struct line_reader *reader, struct profile_facts *facts) {
    const char *name = next_word(reader);
    LIST_PUSH(reader->arena, facts, (struct profile_fact){name, reader->rest});
}

static void read_order(struct line_reader *reader) {
    struct profile_order order = {.op = next_word(reader)};
    order.case_name = next_word(reader);
    const char *class_name = reader->is_classless ? NULL : next_word(reader);
    if (!string_equal(reader->rest, "-"))
        order.candidates = strings_words(reader->arena, reader->rest, " ");
    for (order.size_class = 0; order.size_class < SIZE_CLASS_COUNT; order.size_class++)
        if (!class_name || string_equal(class_name, size_class_name(order.size_class)))
            LIST_PUSH(reader->arena, &reader->profile->orders, order);
}

/* The lines about one candidate and case stand together, and a result is the first of them. */
static struct profile_entry *read_subject(struct line_reader *reader, bool starts_entry) {
    struct profile_entry entry = {.op = next_word(reader), .is_classless = reader->is_classless};
    entry.case_name = next_word(reader);
    entry.candidate = next_word(reader);
    struct profile_entries *entries = &reader->profile->entries;
    struct profile_entry *last = entries->count ? &entries->items[entries->count - 1] : NULL;
    if (!starts_entry && last && string_equal(last->op, entry.op) &&
        string_equal(last->case_name, entry.case_name) &&
        string_equal(last->candidate, entry.candidate))
        return last;
    LIST_PUSH(reader->arena, entries, entry);
    return &entries->items[entries->count - 1];
}

#define READ_SIZE(name)                                                                            \
    if (string_starts(settings.items[i], #name "="))                                               \
        shape.name = strtoll(settings.items[i] + sizeof #name, NULL, 10);

static struct shape shape_of_word(struct arena *arena, const char *word) {
    struct shape shape = {0};
    struct strings settings = strings_words(arena, word, ",");
    for (size_t i = 0; i < settings.count; i++) {
        SHAPE_SIZES(READ_SIZE)
    }
    return shape;
}

const struct profile_inputs *profile_parse_inputs(struct arena *arena, const char *key,
                                                  const char *text) {
    struct profile_inputs *inputs = ARENA_NEW(arena, struct profile_inputs, 1);
    *inputs = (struct profile_inputs){.key = key, .text = text};
    struct strings words = strings_words(arena, text, " ");
    for (size_t i = 0; i < words.count; i++) {
        if (i == 0)
            inputs->seed = words.items[i];
        else if (string_equal(words.items[i], "edges"))
            inputs->with_edges = true;
        else if (inputs->shape_count < PROFILE_MAX_SHAPES)
            inputs->shapes[inputs->shape_count++] = shape_of_word(arena, words.items[i]);
    }
    return inputs;
}

static void read_inputs(struct line_reader *reader) {
    const char *key = next_word(reader);
    LIST_PUSH(reader->arena, &reader->profile->inputs,
              profile_parse_inputs(reader->arena, key, reader->rest));
}

static void read_verdict(struct line_reader *reader) {
    struct profile_result *result = &read_subject(reader, true)->result;
    result->verdict = verdict_named(next_word(reader));
    const char *key = next_word(reader);
    result->input_key = *key ? key : "-";
    result->detail = reader->rest;
    const struct profile_input_list *known = &reader->profile->inputs;
    for (size_t i = 0; i < known->count && !result->inputs; i++)
        result->inputs = string_equal(known->items[i]->key, key) ? known->items[i] : NULL;
    /* Where damage has struck the verdict, its detail still tells: only a fault names its input. */
    if (result->verdict == VERDICT_UNTRIED && strstr(result->detail, ", at "))
        result->verdict = VERDICT_WRONG;
}

static void read_time(struct line_reader *reader) {
    struct profile_result *result = &read_subject(reader, false)->result;
    size_t shape = strtoul(next_word(reader), NULL, 10) - 1;
    if (shape < PROFILE_MAX_SHAPES)
        result->times[shape] = spread_parse(reader->rest);
}

static void read_refusal(struct line_reader *reader) {
    struct profile_entry *entry = read_subject(reader, false);
    struct size_refusal refusal = {.size = next_word(reader)};
    refusal.least = strtoll(next_word(reader), NULL, 10);
    refusal.most = strtoll(next_word(reader), NULL, 10);
    refusal.input_key = next_word(reader);
    refusal.message = reader->rest;
    if (*refusal.input_key)
        LIST_PUSH(reader->arena, &entry->refusals, refusal);
}

static void read_profile_line(struct line_reader *reader) {
    struct profile *profile = reader->profile;
    const char *kind = next_word(reader);
    if (string_equal(kind, "built")) {
        read_fact(reader, &profile->built);
    } else if (string_equal(kind, "sources")) {
        read_fact(reader, &profile->sources);
    } else if (string_equal(kind, "library")) {
        read_fact(reader, &profile->libraries);
    } else if (string_equal(kind, "inputs")) {
        read_inputs(reader);
    } else if (string_equal(kind, "card")) {
        profile->card = reader->rest;
        profile->capability = next_word(reader);
    } else if (string_equal(kind, "order")) {
        read_order(reader);
    } else if (string_equal(kind, "retry")) {
        read_subject(reader, false)->result.needs_retry = true;
    } else if (string_equal(kind, "time")) {
        read_time(reader);
    } else if (string_equal(kind, "refuses")) {
        read_refusal(reader);
    } else if (string_equal(kind, "result") || strstr(reader->rest, " wrong ")) {
        /* A wrong verdict counts even if the line's first word is damaged. */
        read_verdict(reader);
    }
}

void profile_parse_lines(struct arena *arena, struct profile *profile, long version) {
    struct line_reader reader = {arena, profile, version < FIRST_FORMAT_WITH_SIZE_CLASSES, NULL};
    struct strings lines = strings_words(arena, profile->text, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        reader.rest = lines.items[i];
        read_profile_line(&reader);
    }
}

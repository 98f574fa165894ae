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

/* `inputs` is "seed=N SHAPE... [edges]", and each shape starts with its tokens. */
static unsigned prefill_shapes_among(const char *inputs) {
    static const char start[] = " tokens=";
    unsigned shapes = 0;
    for (unsigned shape = 0; inputs && shape < PROFILE_MAX_SHAPES; shape++) {
        inputs = strstr(inputs, start);
        if (inputs) {
            inputs += strlen(start);
            shapes |= (unsigned)(size_class_of(strtoll(inputs, NULL, 10)) == SIZE_PREFILL) << shape;
        }
    }
    return shapes;
}

static void read_verdict(struct line_reader *reader) {
    struct profile_result *result = &read_subject(reader, true)->result;
    result->verdict = verdict_named(next_word(reader));
    const char *key = next_word(reader);
    result->input_key = *key ? key : "-";
    result->detail = reader->rest;
    result->prefill_shapes =
        prefill_shapes_among(profile_fact_value(&reader->profile->inputs, key));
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
        read_fact(reader, &profile->inputs);
    } else if (string_equal(kind, "card")) {
        profile->card = reader->rest;
        profile->capability = next_word(reader);
    } else if (string_equal(kind, "order")) {
        read_order(reader);
    } else if (string_equal(kind, "result")) {
        read_verdict(reader);
    } else if (string_equal(kind, "retry")) {
        read_subject(reader, false)->result.needs_retry = true;
    } else if (string_equal(kind, "time")) {
        read_time(reader);
    } else if (string_equal(kind, "refuses")) {
        read_refusal(reader);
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

// The report, as JSON. docs/corex-host.md describes the bridge's, and docs/cmake.md a selection's.
#include "plan/write/write.h"

#include "common/json.h"

#include <stdlib.h>

struct report_writer {
    struct arena *arena;
    struct json json;
};

static void put_text(struct report_writer *writer, const char *key, const char *value) {
    json_string(&writer->json, key, value ? without_controls(writer->arena, value, "\n\t") : NULL);
}

static void put_list(struct report_writer *writer, const char *key, const struct strings *list,
                     size_t first) {
    json_begin_array(&writer->json, key);
    for (size_t i = first; i < list->count; i++)
        put_text(writer, NULL, list->items[i]);
    json_end_array(&writer->json);
}

// Closes and opens objects, so that those named by `wanted` are the open ones.
static void move_to(struct json *json, struct strings *open, const struct strings *wanted) {
    size_t shared = 0;
    while (shared < open->count && shared < wanted->count &&
           string_equal(open->items[shared], wanted->items[shared]))
        shared++;
    for (size_t i = shared; i < open->count; i++)
        json_end_object(json);
    for (size_t i = shared; i < wanted->count; i++)
        json_begin_object(json, wanted->items[i]);
    *open = *wanted;
}

static void put_facts(struct report_writer *writer, const struct records *records) {
    struct strings open = {0};
    for (size_t i = 0; i < records->count; i++) {
        const struct strings *record = &records->items[i];
        if (!string_equal(record->items[0], "report") || record->count < 3)
            continue;
        struct strings path = strings_split(writer->arena, record->items[1], ".");
        const char *key = path.items[--path.count];
        move_to(&writer->json, &open, &path);
        if (string_equal(record->items[2], "list"))
            put_list(writer, key, record, 3);
        else if (string_equal(record->items[2], "bool"))
            json_bool(&writer->json, key, string_equal(lines_field(record, 3), "1"));
        else
            put_text(writer, key, lines_field(record, 3));
    }
    move_to(&writer->json, &open, &(struct strings){0});
}

static void put_decision(struct report_writer *writer, const struct plan_input *input,
                         const struct plan_decision *decision) {
    const struct table_candidate *pick = plan_pick(decision);
    struct plan_answer answer = pick ? input->answers[pick->index] : (struct plan_answer){0};
    struct strings fallbacks = plan_fallbacks(writer->arena, decision);
    json_begin_object(&writer->json, decision->op->name);
    if (!input->single_source)
        put_text(writer, "provider", pick ? pick->provider->name : NULL);
    put_text(writer, "symbol", pick ? pick->function : NULL);
    put_text(writer, "library", answer.library);
    put_text(writer, "mangled", answer.mangled);
    put_text(writer, "source", pick ? pick->source : NULL);
    put_text(writer, "forced_by", decision->forced.variable);
    if (!input->single_source) {
        put_text(writer, "evidence", decision->proven ? "trial" : "linked");
        put_text(writer, "reading", decision->reading);
        put_list(writer, "found_wrong", &decision->findings, 0);
        put_list(writer, "fallbacks", &fallbacks, 0);
    }
    json_begin_array(&writer->json, "rejected");
    for (size_t i = 0; i < decision->rejected.count; i++) {
        json_begin_object(&writer->json, NULL);
        put_text(writer, input->single_source ? "source" : "provider",
                 decision->rejected.items[i].name);
        put_text(writer, "reason", decision->rejected.items[i].reason);
        json_end_object(&writer->json);
    }
    json_end_array(&writer->json);
    json_end_object(&writer->json);
}

void write_report(struct text *out, const struct outcome *outcome) {
    char *bytes = NULL;
    size_t length = 0;
    struct report_writer writer = {out->arena, {.out = open_memstream(&bytes, &length)}};
    if (!writer.json.out)
        arena_exhausted();
    json_begin_object(&writer.json, NULL);
    json_integer(&writer.json, "schema", 1);
    put_facts(&writer, &outcome->facts->records);
    json_begin_object(&writer.json, "ops");
    for (size_t i = 0; i < outcome->plan.decisions.count; i++)
        put_decision(&writer, &outcome->facts->input, &outcome->plan.decisions.items[i]);
    json_end_object(&writer.json);
    json_end_object(&writer.json);
    if (fclose(writer.json.out) != 0)
        arena_exhausted();
    text_append(out, bytes, length);
    free(bytes);
}

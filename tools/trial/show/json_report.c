// The output of `ixbridge-trial --json`.
#include "judge/order.h"
#include "show/show.h"
#include "worker/compare.h"

void json_spread(struct json *json, const struct spread *spread) {
    json_number(json, "median", spread->median);
    json_number(json, "lower_quartile", spread->lower_quartile);
    json_number(json, "upper_quartile", spread->upper_quartile);
    json_number(json, "least", spread->least);
    json_number(json, "most", spread->most);
}

static void json_candidate(struct json *json, const struct trial *trial, enum operator_id op,
                           int case_index, const struct entry *entry) {
    const struct result *result = shown_result(entry, case_index);
    const char *cause = arena_copy(trial->arena, result->detail, strcspn(result->detail, ":"));
    json_begin_object(json, entry_label(trial->arena, entry));
    json_string(json, "provider", entry->provider);
    json_string(json, "symbol", entry->symbol);
    json_bool(json, "serves", has_case(entry->serving, case_index));
    json_string(json, "verdict", verdict_name(result->verdict));
    json_string(json, "cause", result->verdict == VERDICT_WRONG ? cause : NULL);
    json_string(json, "detail", result->detail);
    json_string(json, "standing", entry_standing(&trial->entries[op], entry, case_index));
    json_begin_array(json, "times");
    for (size_t shape = 0; shape < MAX_SHAPES; shape++) {
        const struct spread *spread = &result->times[shape];
        if (spread->median <= 0)
            continue;
        json_begin_object(json, NULL);
        json_integer(json, "shape", (long long)shape + 1);
        json_spread(json, spread);
        json_number(json, "bytes_per_second",
                    trial->yardsticks[op][case_index][shape].bytes / spread->median);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void json_yardstick(struct json *json, size_t shape, const struct yardstick *yardstick) {
    json_begin_object(json, NULL);
    json_integer(json, "shape", (long long)shape + 1);
    json_number(json, "bytes", yardstick->bytes);
    json_number(json, "empty_interval", yardstick->empty_seconds);
    json_number(json, "copy_bytes_per_second", yardstick->bytes / yardstick->copy_seconds);
    json_begin_array(json, "timeline");
    for (size_t i = 0; i < yardstick->stages.count; i++) {
        const struct stage *stage = &yardstick->stages.items[i];
        json_begin_object(json, NULL);
        json_string(json, "op", stage->op);
        json_string(json, "candidate", stage->candidate);
        json_number(json, "end", stage->seconds);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void json_case(struct json *json, const struct trial *trial, enum operator_id op,
                      int case_index) {
    const struct entries *entries = &trial->entries[op];
    json_begin_object(json, case_name(case_index));
    if (order_is_known(trial, op, case_index)) {
        struct entries order = order_of(trial, op, case_index);
        json_begin_array(json, "order");
        for (size_t i = 0; i < order.count; i++)
            json_string(json, NULL, order.items[i]->name);
        json_end_array(json);
    } else {
        json_string(json, "order", NULL);
    }
    json_begin_object(json, "candidates");
    for (size_t i = 0; i < entries->count; i++)
        if (has_case(entries->items[i]->chosen, case_index))
            json_candidate(json, trial, op, case_index, entries->items[i]);
    json_end_object(json);
    json_begin_array(json, "shapes");
    for (size_t shape = 0; shape < MAX_SHAPES; shape++)
        if (trial->yardsticks[op][case_index][shape].bytes > 0)
            json_yardstick(json, shape, &trial->yardsticks[op][case_index][shape]);
    json_end_array(json);
    json_end_object(json);
}

static void json_setting(struct json *json, const struct trial *trial) {
    const struct clocks *clocks = &trial->clocks;
    json_string(json, "library", trial->library);
    json_string(json, "profile_in_force", trial->profile_source);
    json_string(json, "card", clocks->card);
    json_string(json, "no_card", clocks->no_card);
    json_string(json, "host_clock", clocks->for_host);
    json_string(json, "card_clock", clocks->card ? clocks->for_card : NULL);
    json_begin_object(json, "tolerances");
    for (enum element_type type = 0; type < ELEMENT_I32; type++)
        json_number(json, element_name(type), type_tolerance(type));
    json_end_object(json);
    json_begin_array(json, "shapes");
    for (size_t i = 0; i < trial->options->shapes.count; i++)
        json_string(json, NULL, shape_text(trial->arena, &trial->options->shapes.items[i]));
    json_end_array(json);
}

void show_json(const struct trial *trial, const char *saved, bool ok, const char *error) {
    struct json json = {.out = stdout};
    json_begin_object(&json, NULL);
    json_integer(&json, "schema", 1);
    json_bool(&json, "ok", ok);
    json_string(&json, "error", error);
    json_integer(&json, "wrong", (long long)count_serving(trial, VERDICT_WRONG));
    json_integer(&json, "not_run", (long long)count_serving(trial, VERDICT_NOT_RUN));
    json_string(&json, "profile", saved);
    json_setting(&json, trial);
    json_begin_object(&json, "ops");
    for (enum operator_id op = 0; op < OPERATOR_COUNT; op++) {
        unsigned cases = chosen_cases(&trial->entries[op]);
        if (!cases)
            continue;
        json_begin_object(&json, operator_name(op));
        for (int index = 0; index < CASE_COUNT; index++)
            if (has_case(cases, index))
                json_case(&json, trial, op, index);
        json_end_object(&json);
    }
    json_end_object(&json);
    json_end_object(&json);
}

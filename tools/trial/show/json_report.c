// The output of `ixbridge-trial --json`.
#include "inputs/compare.h"
#include "judge/order.h"
#include "schema.h"
#include "show/show.h"

void json_spread(struct json *json, const struct spread *spread) {
    json_number(json, "median", spread->median);
    json_number(json, "lower_quartile", spread->lower_quartile);
    json_number(json, "upper_quartile", spread->upper_quartile);
    json_number(json, "least", spread->least);
    json_number(json, "most", spread->most);
}

static void json_refusals(struct json *json, struct size_refusals refusals) {
    json_begin_array(json, "refuses");
    for (size_t i = 0; i < refusals.count; i++) {
        const struct size_refusal *refusal = &refusals.items[i];
        json_begin_object(json, NULL);
        json_string(json, "size", refusal->size);
        json_integer(json, "least", refusal->least);
        if (refusal->most == INT64_MAX)
            json_string(json, "most", NULL);
        else
            json_integer(json, "most", refusal->most);
        json_string(json, "message", refusal->message);
        json_end_object(json);
    }
    json_end_array(json);
}

static void json_candidate(struct json *json, const struct trial *trial, enum operator_id op,
                           int case_index, const struct trial_candidate *candidate) {
    const struct profile_result *result = shown_result(candidate, case_index);
    const char *cause = arena_copy(trial->arena, result->detail, strcspn(result->detail, ":"));
    json_begin_object(json, candidate_label(trial->arena, candidate));
    json_string(json, "provider", candidate->provider);
    json_string(json, "symbol", candidate->symbol);
    json_bool(json, "serves", has_case(candidate->serving, case_index));
    json_string(json, "verdict", verdict_name(result->verdict));
    json_string(json, "cause", result->verdict == VERDICT_WRONG ? cause : NULL);
    json_string(json, "detail", result->detail);
    json_string(json, "standing", speed_rank(&trial->candidates[op], candidate, case_index));
    json_refusals(json, candidate_refusals(trial->arena, candidate, case_index));
    json_begin_array(json, "times");
    for (size_t shape = 0; shape < MAX_SHAPES; shape++) {
        const struct spread *spread = &result->times[shape];
        if (spread->median <= 0)
            continue;
        json_begin_object(json, NULL);
        json_integer(json, "shape", (long long)shape + 1);
        json_spread(json, spread);
        json_number(json, "bytes_per_second",
                    trial->baselines[op][case_index][shape].bytes / spread->median);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void json_baseline(struct json *json, size_t shape, const struct baseline *baseline) {
    json_begin_object(json, NULL);
    json_integer(json, "shape", (long long)shape + 1);
    json_number(json, "bytes", baseline->bytes);
    json_number(json, "empty_interval", baseline->empty_seconds);
    json_number(json, "copy_bytes_per_second", baseline->bytes / baseline->copy_seconds);
    json_begin_array(json, "timeline");
    for (size_t i = 0; i < baseline->stages.count; i++) {
        const struct stage *stage = &baseline->stages.items[i];
        json_begin_object(json, NULL);
        json_string(json, "op", stage->op);
        json_string(json, "candidate", stage->candidate);
        json_number(json, "end", stage->seconds);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void json_order(struct json *json, const char *key, struct order order) {
    if (!order.is_settled) {
        json_string(json, key, NULL);
        return;
    }
    json_begin_array(json, key);
    for (size_t i = 0; i < order.count; i++)
        json_string(json, NULL, order.items[i]->name);
    json_end_array(json);
}

static void json_case(struct json *json, const struct trial *trial, enum operator_id op,
                      int case_index) {
    const struct trial_candidates *candidates = &trial->candidates[op];
    json_begin_object(json, case_name(case_index));
    json_order(json, "order", order_of(trial, op, case_index, SIZE_DECODE));
    json_order(json, "prefill_order", order_of(trial, op, case_index, SIZE_PREFILL));
    json_begin_object(json, "candidates");
    for (size_t i = 0; i < candidates->count; i++)
        if (has_case(candidates->items[i]->chosen, case_index))
            json_candidate(json, trial, op, case_index, candidates->items[i]);
    json_end_object(json);
    json_begin_array(json, "shapes");
    for (size_t shape = 0; shape < MAX_SHAPES; shape++)
        if (trial->baselines[op][case_index][shape].bytes > 0)
            json_baseline(json, shape, &trial->baselines[op][case_index][shape]);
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
    json_bool(json, "non_blocking_stream", clocks->has_non_blocking_stream);
    json_bool(json, "edges", trial->shapes.with_edges);
    json_begin_object(json, "tolerances");
    for (enum element_type type = 0; type < ELEMENT_I32; type++)
        json_number(json, element_name(type), type_tolerance(type));
    json_end_object(json);
    json_begin_array(json, "shapes");
    for (size_t i = 0; i < trial->shapes.count; i++)
        json_string(json, NULL, shape_text(trial->arena, &trial->shapes.items[i]));
    json_end_array(json);
    json_begin_array(json, "not_covered");
    for (size_t i = 0; i < trial->options->not_covered.count; i++)
        json_string(json, NULL, trial->options->not_covered.items[i]);
    json_end_array(json);
}

void show_json(const struct trial *trial, const char *saved, bool ok, const char *error) {
    struct json json = schema_begin_document();
    json_bool(&json, "ok", ok);
    json_string(&json, "error", error);
    json_integer(&json, "wrong", (long long)count_serving(trial, VERDICT_WRONG));
    json_integer(&json, "not_run", (long long)count_serving(trial, VERDICT_NOT_RUN));
    json_string(&json, "profile", saved);
    json_setting(&json, trial);
    json_begin_object(&json, "ops");
    for (enum operator_id op = 0; op < OPERATOR_COUNT; op++) {
        unsigned cases = chosen_cases(&trial->candidates[op]);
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

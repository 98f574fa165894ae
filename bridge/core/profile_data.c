#include "core/profile_data.h"

const char *profile_fact_value(const struct profile_facts *facts, const char *name) {
    for (size_t i = 0; i < facts->count; i++)
        if (string_equal(facts->items[i].name, name))
            return facts->items[i].value;
    return NULL;
}

bool profile_inputs_include(const struct profile_inputs *later,
                            const struct profile_inputs *earlier) {
    return later && earlier && string_equal(later->seed, earlier->seed) &&
           later->with_edges >= earlier->with_edges && later->shape_count >= earlier->shape_count &&
           memcmp(later->shapes, earlier->shapes, earlier->shape_count * sizeof *later->shapes) ==
               0;
}

struct profile_entry profile_entry_of(struct arena *arena, const struct profile *profile,
                                      const char *op, const char *case_name,
                                      const char *candidate) {
    struct profile_entry all = {.op = op, .case_name = case_name, .candidate = candidate};
    for (size_t i = 0; i < profile->entries.count; i++) {
        const struct profile_entry *each = &profile->entries.items[i];
        if (!string_equal(each->candidate, candidate) || !string_equal(each->op, op) ||
            !string_equal(each->case_name, case_name))
            continue;
        if (all.result.verdict == VERDICT_UNTRIED ||
            (each->result.verdict == VERDICT_WRONG && all.result.verdict != VERDICT_WRONG)) {
            all.result = each->result;
            all.is_classless = each->is_classless;
        }
        for (size_t j = 0; j < each->refusals.count; j++)
            LIST_PUSH(arena, &all.refusals, each->refusals.items[j]);
    }
    return all;
}

const struct profile_order *profile_order_of(const struct profile *profile, const char *op,
                                             const char *case_name, enum size_class size_class) {
    for (size_t i = 0; i < profile->orders.count; i++) {
        const struct profile_order *each = &profile->orders.items[i];
        if (each->size_class == size_class && string_equal(each->op, op) &&
            string_equal(each->case_name, case_name))
            return each;
    }
    return NULL;
}

struct ranked_result profile_entry_ranked(const struct profile_entry *entry,
                                          enum size_class size_class) {
    const struct profile_result *result = &entry->result;
    struct ranked_result ranked = {.op = entry->op,
                                   .name = entry->candidate,
                                   .verdict = result->verdict,
                                   .input_key = result->input_key,
                                   .refused_sizes = entry->refusals.count};
    for (size_t shape = 0; shape < PROFILE_MAX_SHAPES; shape++) {
        if (entry->is_classless || !result->inputs ||
            size_class_of(result->inputs->shapes[shape].tokens) == size_class)
            ranked.times[shape] = result->times[shape];
    }
    return ranked;
}

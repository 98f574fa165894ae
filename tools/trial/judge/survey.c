#include "judge/survey.h"

#include "core/profile_parse.h"
#include "inputs/problem.h"
#include "judge/launch.h"

#include <stdlib.h>

#define FOR_EACH_CANDIDATE(candidate, trial)                                                       \
    for (enum operator_id op = 0; op < OPERATOR_COUNT; op++)                                       \
        for (size_t at = 0, count = (trial)->candidates[op].count;                                 \
             at < count && ((candidate) = (trial)->candidates[op].items[at]) != NULL; at++)

// Keeps the record's order, which unlike the library's does not change with a forced provider.
static void insert_candidate(struct arena *arena, struct trial_candidates *list,
                             struct trial_candidate *candidate) {
    LIST_PUSH(arena, list, candidate);
    for (size_t i = list->count - 1;
         i > 0 && list->items[i - 1]->built.place > candidate->built.place; i--) {
        list->items[i] = list->items[i - 1];
        list->items[i - 1] = candidate;
    }
}

static void take_candidate(struct trial *trial, const char *build_record,
                           const struct record *record) {
    enum operator_id op = operator_named(record->field[1]);
    struct trial_candidate *candidate = ARENA_NEW(trial->arena, struct trial_candidate, 1);
    if (op == OPERATOR_COUNT ||
        !record_find_candidate(build_record, record->field[2], &candidate->built))
        give_up("%s is from another release of ixbridge. Run the ixbridge-trial that came with it",
                trial->library);
    candidate->name = record->field[2];
    candidate->provider = record->field[3];
    candidate->serving = (unsigned)strtoul(record->field[4], NULL, 10);
    candidate->symbol = *record->field[5] ? record->field[5] : NULL;
    candidate->library = *record->field[6] ? record->field[6] : NULL;
    insert_candidate(trial->arena, &trial->candidates[op], candidate);
}

// A build for a stand-in SDK loads a runtime, but all its candidates take host memory.
static bool is_for_card(const struct trial *trial, bool has_runtime) {
    bool stands_in = false;
    struct trial_candidate *candidate = NULL;
    FOR_EACH_CANDIDATE(candidate, trial) {
        if (string_equal(candidate->built.memory, "cuda"))
            return true;
        stands_in |= string_equal(candidate->built.memory, "cpu") &&
                     !string_equal(candidate->built.needs, "-");
    }
    return has_runtime && !stands_in;
}

static unsigned possible_cases(enum operator_id op, const struct trial_candidate *candidate,
                               bool for_card) {
    unsigned cases = 0;
    for (int index = 0; index < CASE_COUNT; index++) {
        bool on_host = case_device(index) == IXB_DEVICE_CPU;
        bool fits = string_equal(candidate->built.memory, "any")
                        ? on_host || for_card
                        : on_host == string_equal(candidate->built.memory, "cpu");
        cases |= (unsigned)(fits && case_applies(op, index)) << index;
    }
    return cases;
}

static unsigned wanted_cases(const struct options *options, enum operator_id op) {
    if (options->operators.count && !strings_contain(&options->operators, operator_name(op)))
        return 0;
    bool is_for_attention = operator_has(op, OPERATOR_kv_cache) || op == OP_rotary_embedding;
    bool model_lacks_it = (options->lacks_attention && is_for_attention) ||
                          (options->is_dense && operator_trial(op)->needs_experts) ||
                          (options->lacks_delta_net && operator_trial(op)->use_delta_sizes);
    if (!options->operators.count && model_lacks_it)
        return 0;
    unsigned cases = 0;
    for (int index = 0; index < CASE_COUNT; index++)
        cases |= (unsigned)(!options->types.count || operator_has(op, OPERATOR_untyped) ||
                            strings_contain(&options->types, element_name(case_type(index))))
                 << index;
    return cases;
}

// Whether `name` is the candidate's provider, its source or its whole name.
static bool answers_to(const struct trial_candidate *candidate, const char *name) {
    return string_starts(candidate->name, name) && strchr("/:", candidate->name[strlen(name)]);
}

static void require_provider(const struct trial *trial, const char *name) {
    struct strings known = {0};
    struct trial_candidate *candidate = NULL;
    FOR_EACH_CANDIDATE(candidate, trial) {
        if (answers_to(candidate, name))
            return;
        strings_add_once(trial->arena, &known, candidate->provider);
    }
    give_up("this bridge has no provider or candidate named '%s'. Its providers: %s", name,
            strings_join(trial->arena, &known, " "));
}

static void choose_candidate(struct trial *trial, enum operator_id op,
                             struct trial_candidate *candidate) {
    const struct strings *names = &trial->options->providers;
    int mentions = names->count == 0;
    for (size_t i = 0; i < names->count; i++)
        mentions += answers_to(candidate, names->items[i]);
    candidate->chosen = mentions ? candidate->cases & wanted_cases(trial->options, op) : 0;
    for (int copy = 1; copy < mentions && candidate->chosen; copy++) {
        struct trial_candidate *again = ARENA_NEW(trial->arena, struct trial_candidate, 1);
        *again = *candidate;
        again->copy = copy;
        LIST_PUSH(trial->arena, &trial->candidates[op], again);
    }
}

static void choose_candidates(struct trial *trial, bool for_card) {
    for (size_t i = 0; i < trial->options->providers.count; i++)
        require_provider(trial, trial->options->providers.items[i]);
    unsigned chosen = 0;
    struct trial_candidate *candidate = NULL;
    FOR_EACH_CANDIDATE(candidate, trial) {
        candidate->cases = possible_cases(op, candidate, for_card);
        choose_candidate(trial, op, candidate);
        chosen |= candidate->chosen;
    }
    if (!chosen)
        give_up("none of those operators has one of those providers, so there is nothing to try");
}

static void settle_shapes(struct trial *trial, bool for_card) {
    const struct options *options = trial->options;
    trial->shapes = options->shapes;
    if (options->model)
        shapes_add_model_chunks(&trial->shapes);
    else if (for_card && options->shapes.with_edges)
        shapes_add_default_chunk(&trial->shapes);
    trial->input_keys = shapes_keys(trial->arena, &trial->shapes, options->seed);
    trial->input_key = trial->input_keys.items[0];
    trial->inputs = profile_parse_inputs(trial->arena, trial->input_key,
                                         shapes_text(trial->arena, &trial->shapes, options->seed));
}

static int compare_fact_names(const void *a, const void *b) {
    return strcmp(((const struct profile_fact *)a)->name, ((const struct profile_fact *)b)->name);
}

static struct answer describe_bridge(const struct trial *trial, const char *profile) {
    struct job job = launch_job(trial, "describe", 0);
    struct answer answer = launch(trial, &job, profile);
    if (!answer.finished)
        give_up("%s does not load: %s. `bridgecheck verify` on it says why", trial->library,
                answer_failure(trial->arena, &answer));
    return answer;
}

static const char *profile_fault_in(const struct answer *answer) {
    for (size_t i = 0; i < answer->records.count; i++) {
        const struct record *record = &answer->records.items[i];
        if (record_is(record, "fact") && string_equal(record->field[1], "fault"))
            return record->field[2];
    }
    return NULL;
}

void survey_bridge(struct trial *trial) {
    struct answer answer = describe_bridge(trial, NULL);
    // Under a profile that cannot be used nothing serves, and so no verdict would fail the trial.
    trial->profile_fault = profile_fault_in(&answer);
    if (trial->profile_fault)
        answer = describe_bridge(trial, "none");
    struct text record_text = {.arena = trial->arena};
    bool has_runtime = false;
    for (size_t i = 0; i < answer.records.count; i++) {
        const struct record *record = &answer.records.items[i];
        const char *key = record_is(record, "fact") ? record->field[1] : NULL;
        if (record_is(record, "record"))
            text_printf(&record_text, "%s\n", record->field[1]);
        else if (record_is(record, "candidate"))
            take_candidate(trial, text_string(&record_text), record);
        else if (record_is(record, "library"))
            LIST_PUSH(trial->arena, &trial->libraries,
                      (struct profile_fact){record->field[1], record->field[2]});
        else if (string_equal(key, "source"))
            trial->profile_source = record->field[2];
        else if (string_equal(key, "install-path"))
            trial->install_path = record->field[2];
        has_runtime |= string_equal(key, "runtime");
    }
    if (trial->libraries.count)
        qsort(trial->libraries.items, trial->libraries.count, sizeof *trial->libraries.items,
              compare_fact_names);
    trial->record = text_string(&record_text);
    bool for_card = is_for_card(trial, has_runtime);
    settle_shapes(trial, for_card);
    choose_candidates(trial, for_card);
}

#include "doctor/verdict.h"

#include <stdlib.h>

#define TRIAL_COMMAND "`cmake --build build --target trial`"

// What one provider can do for one operator.
struct standing {
    const struct table_row *ready; // NULL if it serves no call
    bool unproven;
    const char *repair; // set if the function is there, and something else keeps it out
    const char *reason;
};

// The "no" that tells most: one of this ixformer's own API, and a near miss before none.
static int telling(const struct table_row *row, const char *api) {
    bool own_api = api && row->function && string_starts(row->function, api);
    return 2 * own_api + !string_equal(row->cause, "absent");
}

static struct standing standing_alone(struct arena *arena, const struct table *table,
                                      const char *op, const char *provider, const char *api) {
    struct standing standing = {0};
    int best = -1;
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct table_row *row = &table->rows.items[i];
        if (!string_equal(row->op, op) || !string_equal(row->provider, provider) || row->partial)
            continue;
        if (!row->reason && !row->unproven)
            return (struct standing){.ready = row};
        if (!row->reason) {
            standing.unproven = true;
            standing.reason = arena_printf(
                arena, "unproven: one parameter of %s has no known meaning.", row->function);
        } else if (!standing.unproven && telling(row, api) > best) {
            best = telling(row, api);
            standing.reason = row->reason;
            standing.repair = row->mangled ? row->reason : NULL;
        }
    }
    return standing;
}

static struct standing standing_of(struct arena *arena, const struct table *table, const char *op,
                                   const char *provider, const char *api) {
    struct standing standing = standing_alone(arena, table, op, provider, api);
    if (!standing.ready || !strings_contain(&table->pair, op))
        return standing;
    for (size_t i = 0; i < table->pair.count; i++) {
        const char *partner = table->pair.items[i];
        if (!standing_alone(arena, table, partner, provider, api).ready)
            return (struct standing){
                .unproven = true,
                .reason = arena_printf(
                    arena, "unproven: it waits for %s, with which it shares the KV cache.",
                    partner)};
    }
    return standing;
}

static const char *next_step(const struct verdict *verdict, bool unproven) {
    if (unproven)
        return "Build, then run " TRIAL_COMMAND " to see whether ixformer can serve.";
    if (string_among(verdict->pick->provider, "aten host")) {
        for (size_t i = 0; i < verdict->rejected.count; i++) {
            if (string_equal(verdict->rejected.items[i].provider, "device"))
                return verdict->rejected.items[i].reason;
        }
    }
    return "Build, then run " TRIAL_COMMAND " to check its values.";
}

static struct verdict reach_verdict(struct arena *arena, const struct table *table, const char *op,
                                    const char *api) {
    struct verdict verdict = {.op = op};
    struct strings providers = {0};
    for (size_t i = 0; i < table->rows.count; i++) {
        if (string_equal(table->rows.items[i].op, op))
            strings_add_once(arena, &providers, table->rows.items[i].provider);
    }
    bool unproven = false;
    const char *repair = NULL;
    for (size_t i = 0; i < providers.count; i++) {
        const char *provider = providers.items[i];
        struct standing standing = standing_of(arena, table, op, provider, api);
        unproven |= standing.unproven;
        repair = repair ? repair : standing.repair;
        if (!standing.ready)
            LIST_PUSH(arena, &verdict.rejected, (struct rejection){provider, standing.reason});
        else if (verdict.pick)
            strings_add(arena, &verdict.fallbacks, provider);
        else
            verdict.pick = standing.ready;
    }
    if (!verdict.pick)
        abort(); // the embedded table ends each operator with a row that needs nothing
    verdict.next_step = repair ? repair : next_step(&verdict, unproven);
    return verdict;
}

struct verdicts verdicts_reach(struct arena *arena, const struct table *table, const char *api) {
    struct verdicts verdicts = {0};
    for (size_t i = 0; i < table->ops.count; i++)
        LIST_PUSH(arena, &verdicts, reach_verdict(arena, table, table->ops.items[i], api));
    return verdicts;
}

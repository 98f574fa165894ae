#include "plan/write/write.h"

#include "common/cmake_code.h"

void write_cmake_variable(struct text *out, const char *name, const char *value) {
    text_printf(out, "set(IXB_%s ", name);
    cmake_code_quote(out, value);
    text_add(out, ")\n");
}

static void set_field(struct text *out, const char *owner, const char *field, const char *value) {
    write_cmake_variable(out, arena_printf(out->arena, "%s_%s", owner, field), value);
}

static const char *id_list(struct arena *arena, const struct table_candidates *candidates) {
    struct strings ids = {0};
    for (size_t i = 0; i < candidates->count; i++)
        strings_add(arena, &ids, candidates->items[i]->id);
    return strings_join(arena, &ids, ";");
}

static const char *name_list(struct arena *arena, const struct table_providers *providers) {
    struct strings names = {0};
    for (size_t i = 0; i < providers->count; i++)
        strings_add(arena, &names, providers->items[i]->name);
    return strings_join(arena, &names, ";");
}

void write_cmake_table(struct text *out, const struct table *table) {
    struct arena *arena = out->arena;
    struct strings operators = {0};
    for (size_t i = 0; i < table->operators.count; i++) {
        const struct table_operator *op = table->operators.items[i];
        struct table_providers providers = table_providers_of(arena, &op->candidates);
        strings_add(arena, &operators, op->name);
        set_field(out, op->name, "PROVIDERS", name_list(arena, &providers));
    }
    write_cmake_variable(out, "OPERATORS", strings_join(arena, &operators, ";"));
    write_cmake_variable(out, "CANDIDATES", id_list(arena, &table->candidates));
    write_cmake_variable(out, "ALL_PROVIDERS", name_list(arena, &table->providers));
    for (size_t i = 0; i < table->candidates.count; i++) {
        const struct table_candidate *each = table->candidates.items[i];
        set_field(out, each->id, "SOURCE", each->source);
        set_field(out, each->id, "PROVIDER", each->provider->name);
        set_field(out, each->id, "FUNCTION", each->function);
        set_field(out, each->id, "TYPE",
                  each->function ? arena_printf(arena, "%s%s", each->returns, each->parameters)
                                 : "");
    }
}

void write_cmake_plan(struct text *out, const struct outcome *outcome) {
    struct arena *arena = out->arena;
    const struct plan *plan = &outcome->plan;
    const struct table_providers *all = &outcome->facts->table.providers;
    struct table_candidates compiled = {0};
    for (size_t i = 0; i < plan->decisions.count; i++) {
        const struct plan_decision *decision = &plan->decisions.items[i];
        const struct table_candidate *pick = plan_pick(decision);
        table_append(arena, &compiled, &decision->compiled);
        set_field(out, decision->op->name, "COMPILED", id_list(arena, &decision->compiled));
        set_field(out, decision->op->name, "ROUTE", id_list(arena, &decision->route));
        set_field(out, decision->op->name, "PICK", pick ? pick->id : "");
    }
    struct table_providers providers = {0};
    for (size_t rank = 0; rank < all->count; rank++)
        if (plan_compiles(plan, all->items[rank]))
            LIST_PUSH(arena, &providers, all->items[rank]);
    write_cmake_variable(out, "COMPILED", id_list(arena, &compiled));
    write_cmake_variable(out, "PROVIDERS", name_list(arena, &providers));
}

void write_cmake_prebuilt(struct text *out, const struct prebuilt_choice *choice) {
    set_field(out, "PREBUILT", "LIBRARY", choice->library);
    set_field(out, "PREBUILT", "MODULE", choice->module);
    set_field(out, "PREBUILT", "RECORD", choice->record);
    set_field(out, "PREBUILT", "NOTES", strings_join(out->arena, &choice->notes, ";"));
    set_field(out, "PREBUILT", "WATCHED", strings_join(out->arena, &choice->watched, ";"));
}

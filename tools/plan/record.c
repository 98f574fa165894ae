#include "plan/record.h"

#include "common/path.h"
#include "plan/own_sources.h"

struct strings record_words(struct arena *arena, const char *record, const char *key) {
    const char *start = arena_printf(arena, "\n%s ", key), *rest = "";
    const char *line = strstr(record, start);
    if (string_starts(record, start + 1))
        rest = record + strlen(key);
    else if (line)
        rest = line + strlen(start);
    return strings_words(arena, arena_copy(arena, rest, strcspn(rest, "\n")), " ");
}

const char *record_text(struct arena *arena, const char *record, const char *key) {
    struct strings words = record_words(arena, record, key);
    return strings_join(arena, &words, " ");
}

static void add_forced(struct text *record, const struct plan *plan) {
    struct text line = {.arena = record->arena};
    for (size_t i = 0; i < plan->decisions.count; i++) {
        const struct plan_decision *decision = &plan->decisions.items[i];
        if (decision->forced.variable)
            text_printf(&line, " %s=%s", decision->op->name, decision->forced.provider->name);
        if (decision->forced.reading)
            text_printf(&line, ":%s", decision->forced.reading);
    }
    if (line.length > 0)
        text_printf(record, "forced%s\n", text_string(&line));
}

static void add_decision(struct text *record, const struct plan_decision *decision) {
    struct arena *arena = record->arena;
    struct strings providers = {0}, ids = {0};
    for (size_t i = 0; i < decision->route.count; i++)
        strings_add_once(arena, &providers, decision->route.items[i]->provider->name);
    for (size_t i = 0; i < decision->compiled.count; i++)
        strings_add(arena, &ids, decision->compiled.items[i]->id);
    text_printf(record, "serves %s %s\n", decision->op->name, strings_join(arena, &providers, " "));
    text_printf(record, "rows %s %s\n", decision->op->name, strings_join(arena, &ids, " "));
}

static void add_candidate_lines(struct text *record, const struct facts *facts,
                                const struct table_candidate *candidate) {
    struct arena *arena = record->arena;
    const struct table_provider *provider = candidate->provider;
    const char *settings =
        lines_value(&facts->records, arena_printf(arena, "%s-settings", provider->name));
    const char *digest = own_sources_digest(arena, path_folder(arena, facts_text(facts, "table")),
                                            &facts->table, candidate, settings);
    const struct strings *readings = &candidate->readings;
    for (size_t i = 0; i == 0 || i < readings->count; i++)
        text_printf(record, "candidate %s %s%s%s %s %s %s\n", candidate->op->name, candidate->name,
                    readings->count ? ":" : "", readings->count ? readings->items[i] : "",
                    facts->memories[provider->rank], provider->needs ? provider->needs : "-",
                    digest);
}

static void add_group_line(struct text *record, const char *start,
                           const struct table_group *group) {
    text_add(record, start);
    for (size_t i = 0; i < group->members.count; i++)
        text_printf(record, " %s", group->members.items[i]->name);
    text_add(record, "\n");
}

// What core/profile_record.h reads: the compiled candidates in the table's order with the fallback
// last, and the operator's group.
static void add_profile_bindings(struct text *record, const struct facts *facts,
                                 const struct plan_decision *decision) {
    const struct table_operator *op = decision->op;
    for (int is_fallback = 0; is_fallback <= 1; is_fallback++)
        for (size_t i = 0; i < op->candidates.count; i++)
            if (op->candidates.items[i]->provider->fallback == is_fallback &&
                table_has_candidate(&decision->compiled, op->candidates.items[i]))
                add_candidate_lines(record, facts, op->candidates.items[i]);
    if (op->follows)
        add_group_line(record, arena_printf(record->arena, "follows %s", op->name), op->follows);
    if (op->group && op->group->members.items[0] == op)
        add_group_line(record, "group", op->group);
}

const char *record_of(struct arena *arena, const struct facts *facts, const struct plan *plan,
                      const char *profile_text) {
    struct text record = {.arena = arena};
    text_add(&record, facts_text(facts, "record"));
    add_forced(&record, plan);
    struct strings checksum = record_words(arena, profile_text, "checksum");
    if (checksum.count > 0)
        text_printf(&record, "profile %s\n", checksum.items[0]);
    for (size_t i = 0; i < plan->decisions.count; i++)
        add_decision(&record, &plan->decisions.items[i]);
    for (size_t i = 0; !facts->input.single_source && i < plan->decisions.count; i++)
        add_profile_bindings(&record, facts, &plan->decisions.items[i]);
    return text_string(&record);
}

static void adopt_route(struct arena *arena, const char *record, struct plan_decision *decision) {
    const struct table_operator *op = decision->op;
    struct strings providers =
        record_words(arena, record, arena_printf(arena, "serves %s", op->name));
    struct strings ids = record_words(arena, record, arena_printf(arena, "rows %s", op->name));
    decision->route = (struct table_candidates){0};
    for (size_t i = 0; i < providers.count; i++)
        for (size_t j = 0; j < op->candidates.count; j++) {
            const struct table_candidate *each = op->candidates.items[j];
            if (string_equal(each->provider->name, providers.items[i]) &&
                strings_contain(&ids, each->id))
                LIST_PUSH(arena, &decision->route, each);
        }
    struct plan_rejections rejected = {0};
    for (size_t i = 0; i < decision->rejected.count; i++)
        if (!strings_contain(&providers, decision->rejected.items[i].name))
            LIST_PUSH(arena, &rejected, decision->rejected.items[i]);
    decision->rejected = rejected;
}

void record_adopt_routes(struct arena *arena, const char *record, struct plan *plan) {
    for (size_t i = 0; i < plan->decisions.count; i++)
        adopt_route(arena, record, &plan->decisions.items[i]);
}

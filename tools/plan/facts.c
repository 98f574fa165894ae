#include "plan/facts.h"

#include "common/map.h"
#include "common/textfile.h"

enum {
    FACTS_MAX_BYTES = 64 << 20
};

const char *facts_text(const struct facts *facts, const char *kind) {
    const char *value = lines_value(&facts->records, kind);
    return value ? value : "";
}

static void read_answers(struct arena *arena, struct facts *facts) {
    const struct table_candidates *candidates = &facts->table.candidates;
    struct plan_answer *answers = ARENA_NEW(arena, struct plan_answer, candidates->count);
    struct map by_id = {0};
    for (size_t i = 0; i < candidates->count; i++)
        map_add(arena, &by_id, candidates->items[i]->id, &answers[i]);
    for (size_t i = 0; i < facts->records.count; i++) {
        const struct strings *record = &facts->records.items[i];
        struct plan_answer *answer = record->count > 1 ? map_get(&by_id, record->items[1]) : NULL;
        if (answer && string_equal(record->items[0], "usable"))
            *answer =
                (struct plan_answer){.usable = true,
                                     .library = lines_field(record, 2),
                                     .mangled = lines_field(record, 3),
                                     .in_headers = string_equal(lines_field(record, 4), "TRUE")};
        else if (answer && string_equal(record->items[0], "unusable"))
            *answer = (struct plan_answer){.reason = lines_field(record, 2),
                                           .cause = lines_field(record, 3)};
    }
    facts->input.answers = answers;
}

// Field 2 of the records of one kind, by the rank of the provider that field 1 names.
static const char **read_by_provider(struct arena *arena, const struct facts *facts,
                                     const char *kind) {
    const struct table_providers *providers = &facts->table.providers;
    const char **values = ARENA_NEW(arena, const char *, providers->count);
    for (size_t i = 0; i < facts->records.count; i++) {
        const struct strings *record = &facts->records.items[i];
        for (size_t rank = 0; string_equal(record->items[0], kind) && rank < providers->count;
             rank++)
            if (string_equal(lines_field(record, 1), providers->items[rank]->name))
                values[rank] = lines_field(record, 2);
    }
    return values;
}

static void read_input(struct arena *arena, struct facts *facts) {
    const struct records *records = &facts->records;
    facts->input = (struct plan_input){.table = &facts->table,
                                       .setting_prefix = facts_text(facts, "prefix"),
                                       .vendor_namespace = lines_value(records, "namespace"),
                                       .no_card_reason = lines_value(records, "no-card")};
    read_answers(arena, facts);
    for (size_t i = 0; i < records->count; i++) {
        const struct strings *record = &records->items[i];
        if (string_equal(record->items[0], "setting") && record->count > 2)
            LIST_PUSH(arena, &facts->input.settings,
                      (struct plan_setting){record->items[1], record->items[2]});
    }
    facts->unreachable = read_by_provider(arena, facts, "unreachable");
    facts->memories = read_by_provider(arena, facts, "memory");
    for (size_t rank = 0; rank < facts->table.providers.count; rank++)
        if (!facts->memories[rank])
            facts->memories[rank] = facts->table.providers.items[rank]->memory;
}

// CMake's words for yes ask for every operator, and so for the table's last tier.
static const char *read_card_tier(struct arena *arena, struct facts *facts) {
    const char *name = lines_value(&facts->records, "card-tier");
    struct strings names = {0};
    for (size_t i = 0; name && i < facts->table.tiers.count; i++) {
        strings_add(arena, &names, facts->table.tiers.items[i]->name);
        if (string_equal(name, names.items[i]) || string_among(name, "on yes y true 1"))
            facts->card_tier = facts->table.tiers.items[i];
    }
    if (!name || facts->card_tier)
        return NULL;
    return arena_printf(arena,
                        "IXBRIDGE_REQUIRE_DEVICE is '%s'. Set it to ON for every operator, or to "
                        "the last tier that must be on the card; the tiers are: %s.",
                        name, strings_join(arena, &names, ", "));
}

const char *facts_read(struct arena *arena, const char *path, struct facts *facts) {
    const char *error = NULL;
    const char *text = textfile_read(arena, path, FACTS_MAX_BYTES, &error);
    if (!text)
        return arena_printf(arena, "%s: %s.", path, error);
    facts->records = lines_parse(arena, text);

    path = facts_text(facts, "table");
    text = textfile_read(arena, path, TABLE_MAX_BYTES, &error);
    if (!text)
        return arena_printf(arena, "The table %s cannot be read: %s.", path, error);
    facts->table = table_parse(arena, text);
    if (facts->table.error)
        return arena_printf(arena, "%s, %s.", path, facts->table.error);
    read_input(arena, facts);
    return read_card_tier(arena, facts);
}

const char *facts_check_answers(struct arena *arena, const struct facts *facts) {
    for (size_t i = 0; i < facts->table.candidates.count; i++) {
        const struct table_candidate *candidate = facts->table.candidates.items[i];
        const struct plan_answer *answer = &facts->input.answers[i];
        if ((candidate->function || candidate->provider->needs) && !answer->usable &&
            !answer->reason)
            return arena_printf(arena, "Nothing probed %s. That is the job of %s/provider.cmake.",
                                candidate->source, candidate->provider->name);
    }
    return NULL;
}

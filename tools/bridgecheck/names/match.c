#include "names/match.h"

#include "names/demangle.h"
#include "names/index.h"
#include "names/sieve.h"
#include "read/symbol.h"

#include <fnmatch.h>

static bool cxx_glob_matches(const char *pattern, const char *name) {
    struct arena scratch = {0};
    const char *readable = demangle(&scratch, name);
    bool matches = fnmatch(pattern, readable, 0) == 0;
    if (!matches && readable != name) {
        struct signature parts = signature_parse(&scratch, readable, (struct dialect){0});
        matches = fnmatch(pattern, parts.plain_name, 0) == 0;
    }
    arena_release(&scratch);
    return matches;
}

static bool has_wanted_version(const struct object *object, uint32_t symbol,
                               const struct entry *entry) {
    const char *version = symbol_version_name(object, symbol);
    if (!symbol_is_findable(object, symbol))
        return false;
    if (entry->version && (object->defines_versions || !entry->from_script))
        return string_equal(entry->version, version);
    return entry->forbidden || symbol_is_default(object, symbol);
}

static struct matches match_glob(struct arena *arena, const struct object *object,
                                 const struct entry *entry) {
    struct matches found = {0};
    bool cxx = entry->kind == ENTRY_CXX_GLOB;
    const char *literal = arena_copy(arena, entry->name, strcspn(entry->name, "[\\"));
    struct sieve sieve = sieve_run(arena, &(struct strings){&literal, cxx, 1}, object->strings,
                                   object->strings_size);
    for (uint32_t s = 1; s < object->symbol_count; s++) {
        const char *name = symbol_name(object, s);
        if (sieve_passes(sieve, object->symbols[s].st_name) && symbol_is_export(object, s) &&
            (cxx ? cxx_glob_matches(entry->name, name) : fnmatch(entry->name, name, 0) == 0) &&
            !symbol_is_linker_made(object, s) && has_wanted_version(object, s, entry))
            LIST_PUSH(arena, &found, s);
    }
    return found;
}

static bool names_entry(const struct object *object, struct indexed_name *name,
                        const struct entry *entry) {
    if (entry->kind == ENTRY_SYMBOL)
        return string_equal(name->name, entry->name);
    const struct signature *wanted = &entry->signatures[object->machine.wide];
    // Variables at global scope are not mangled.
    if (!demangle_applies(name->name))
        return name->symbol && !wanted->parameters && string_equal(name->name, wanted->name) &&
               string_among(symbol_type(object, name->symbol), "object tls");
    return signature_accepts(wanted, index_signature(object, name));
}

struct namesakes {
    LIST_OF(const struct indexed_name *);
};

static struct namesakes find_namesakes(struct arena *arena, struct object *object,
                                       enum name_table table, const struct entry *entry) {
    const struct signature *wanted = &entry->signatures[object->machine.wide];
    bool cxx = entry->kind == ENTRY_CXX;
    struct key keys[] = {cxx ? key_of_signature(wanted) : key_of_symbol(entry->name), {"", 0}};
    size_t key_count = cxx && wanted->special && keys[0].length ? 2 : 1;
    struct namesakes found = {0};
    for (size_t i = 0; i < key_count && (cxx || entry->kind == ENTRY_SYMBOL); i++)
        for (struct indexed_name *n = index_first(object, table, keys[i]); n; n = index_next(n))
            if (names_entry(object, n, entry))
                LIST_PUSH(arena, &found, n);
    return found;
}

struct matches match_exports(struct arena *arena, struct object *object,
                             const struct entry *entry) {
    if (entry_is_glob(entry))
        return match_glob(arena, object, entry);
    struct matches found = {0};
    if (entry->kind == ENTRY_SYMBOL && !entry->forbidden) {
        bool waived = entry->from_script && !object->defines_versions;
        uint32_t symbol = symbol_find(object, entry->name, waived ? NULL : entry->version);
        if (symbol)
            LIST_PUSH(arena, &found, symbol);
        return found;
    }
    struct namesakes names = find_namesakes(arena, object, NAMES_DYNAMIC, entry);
    for (size_t i = 0; i < names.count; i++) {
        uint32_t symbol = names.items[i]->symbol;
        if (symbol_is_export(object, symbol) && has_wanted_version(object, symbol, entry))
            LIST_PUSH(arena, &found, symbol);
    }
    return found;
}

static bool is_unexported_definition(const struct object *object, uint32_t symbol) {
    return !symbol || (!symbol_is_import(object, symbol) && !symbol_is_export(object, symbol));
}

static bool any_namesake(struct object *object, enum name_table table, const struct entry *entry,
                         bool (*is_wanted)(const struct object *, uint32_t)) {
    struct arena scratch = {0};
    struct namesakes names = find_namesakes(&scratch, object, table, entry);
    bool found = false;
    for (size_t i = 0; i < names.count; i++)
        found |= is_wanted(object, names.items[i]->symbol);
    arena_release(&scratch);
    return found;
}

bool match_import(struct object *object, const struct entry *entry) {
    return any_namesake(object, NAMES_DYNAMIC, entry, symbol_is_import);
}

bool match_private(struct object *object, const struct entry *entry) {
    return any_namesake(object, NAMES_DYNAMIC, entry, is_unexported_definition) ||
           any_namesake(object, NAMES_PRIVATE, entry, is_unexported_definition);
}

#include "names/match.h"

#include "names/demangle.h"
#include "names/globs.h"
#include "names/index.h"
#include "read/symbol.h"

static bool has_wanted_version(const struct object *object, uint32_t symbol,
                               const struct entry *entry) {
    const char *version = symbol_version_name(object, symbol);
    if (!symbol_is_findable(object, symbol))
        return false;
    if (entry->version && (object->defines_versions || !entry->from_script))
        return string_equal(entry->version, version);
    return entry->forbidden || symbol_is_default(object, symbol);
}

struct matches match_versions(struct arena *arena, const struct object *object,
                              const struct entry *entry, struct matches named) {
    struct matches found = {0};
    for (size_t i = 0; i < named.count; i++)
        if (has_wanted_version(object, named.items[i], entry))
            LIST_PUSH(arena, &found, named.items[i]);
    return found;
}

static bool names_entry(const struct object *object, struct indexed_name *name,
                        const struct entry *entry) {
    if (entry->kind == ENTRY_SYMBOL)
        return string_equal(name->name, entry->name);
    const struct signature *wanted = &entry->signatures[object->machine.wide];
    // "!f(int)" does not say whether f is C or C++, so it forbids both.
    if (!demangle_applies(name->name) && wanted->parameters)
        return entry->forbidden && !entry->from_script && !string_starts(entry->name, "::") &&
               string_equal(name->name, wanted->name);
    // Variables at global scope are not mangled.
    if (!demangle_applies(name->name))
        return name->symbol && string_equal(name->name, wanted->name) &&
               string_among(symbol_type(object, name->symbol), "object tls");
    const struct signature *offered = index_signature(object, name);
    // To ld, a function's name without its parameters is no match, so it hides nothing.
    if (entry->from_script && entry->forbidden && !wanted->parameters && offered->parameters)
        return false;
    return signature_accepts(wanted, offered);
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
        return match_versions(arena, object, entry, *globs_match(arena, object, &entry, 1));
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

#include "judge/instances.h"

#include "read/relocation.h"
#include "read/symbol.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>

enum {
    DEEPEST_SCOPE = 32
};

void instances_add_imports(struct arena *arena, struct map *imported,
                           const struct libraries *libraries) {
    for (size_t i = 0; i < libraries->count; i++) {
        const struct object *object = libraries->items[i].object;
        for (uint32_t s = 1; s < object->symbol_count; s++)
            if (symbol_is_import(object, s))
                map_add(arena, imported, symbol_name(object, s), object);
    }
}

static bool is_vague(const struct object *object, uint32_t symbol) {
    unsigned binding = ELF64_ST_BIND(object->symbols[symbol].st_info);
    return (binding == STB_WEAK || binding == STB_GNU_UNIQUE) && symbol_is_export(object, symbol) &&
           string_starts(symbol_name(object, symbol), "_Z");
}

static const char *address_key(struct arena *arena, const struct object *object, uint32_t symbol) {
    return arena_printf(arena, "%llx", (unsigned long long)object->symbols[symbol].st_value);
}

// Of std:: or __gnu_cxx::, with its tables and local variables. Placement new and delete count too.
static bool is_of_standard_library(const char *name) {
    return fnmatch("_Z@(?(T[VIS]|GV)?(Z)?(N?([rVK])?([RO]))@(S[tabsiod]|9__gnu_cxx)*|n[wa]?Pv|d[la]"
                   "PvS_)",
                   name, FNM_EXTMATCH) == 0;
}

// Adds 2ix, 2ix2Op and 2ix2Op3run for _ZNK2ix2Op3runEv.
static void add_scopes(struct arena *arena, struct map *scopes, const char *name) {
    if (!string_starts(name, "_ZN"))
        return;
    const char *start = name + strlen("_ZN");
    start += strspn(start, "rVKRO");
    const char *at = start;
    for (int depth = 0; depth < DEEPEST_SCOPE && isdigit(at[*at == 'B'] & 0xff); depth++) {
        char *word = NULL;
        size_t length = strtoul(at + (*at == 'B'), &word, 10); // B starts an ABI tag
        if (strnlen(word, length) < length)
            return;
        at = word + length;
        map_add(arena, scopes, arena_copy(arena, start, (size_t)(at - start)), name);
    }
}

// gcc makes a class's vtable and typeinfo weak even if only the library with its methods has them.
static bool is_table_of_any(struct arena *arena, const struct map *scopes, const char *name) {
    if (fnmatch("_ZT[VIST]?*", name, 0) != 0)
        return false;
    const char *type = name + strlen("_ZTV");
    if (*type == 'N' && type[1])
        type = arena_copy(arena, type + 1, strlen(type) - strlen("NE"));
    return map_get(scopes, type) != NULL;
}

// An explicit instantiation is weak too, and users do count on it. But a compiler emits an implicit
// one only because the library calls it, and so it has a relocation. The two forms of a constructor
// share an address, and only one of them is called.
const bool *instances_find(struct arena *arena, const struct object *object,
                           const struct map *imported) {
    struct arena scratch = {0};
    struct map called = {0}, own_scopes = {0};
    for (uint32_t s = 1; s < object->symbol_count; s++)
        if (symbol_is_export(object, s) && !is_vague(object, s))
            add_scopes(&scratch, &own_scopes, symbol_name(object, s));
    for (struct relocation relocation = {0}; relocation_next(object, &relocation);)
        if (relocation.symbol && relocation.symbol < object->symbol_count &&
            is_vague(object, relocation.symbol))
            map_add(&scratch, &called, address_key(&scratch, object, relocation.symbol), object);
    bool is_runtime = object->soname && fnmatch("lib?(std)c++*", object->soname, FNM_EXTMATCH) == 0;
    bool *instances = ARENA_NEW(arena, bool, object->symbol_count);
    for (uint32_t s = 1; !is_runtime && s < object->symbol_count; s++)
        instances[s] = is_vague(object, s) && !map_get(imported, symbol_name(object, s)) &&
                       !is_table_of_any(&scratch, &own_scopes, symbol_name(object, s)) &&
                       (map_get(&called, address_key(&scratch, object, s)) ||
                        is_of_standard_library(symbol_name(object, s)));
    arena_release(&scratch);
    return instances;
}

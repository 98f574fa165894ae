#include "judge/instances.h"

#include "read/relocation.h"
#include "read/symbol.h"

#include <fnmatch.h>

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

// An explicit instantiation is weak too, and users do count on it. But a compiler emits an implicit
// one only because the library calls it, and so it has a relocation. The two forms of a constructor
// share an address, and only one of them is called.
const bool *instances_find(struct arena *arena, const struct object *object,
                           const struct map *imported) {
    struct arena scratch = {0};
    struct map called = {0};
    for (struct relocation relocation = {0}; relocation_next(object, &relocation);)
        if (relocation.symbol && relocation.symbol < object->symbol_count &&
            is_vague(object, relocation.symbol))
            map_add(&scratch, &called, address_key(&scratch, object, relocation.symbol), object);
    bool is_runtime = object->soname && fnmatch("lib?(std)c++*", object->soname, FNM_EXTMATCH) == 0;
    bool *instances = ARENA_NEW(arena, bool, object->symbol_count);
    for (uint32_t s = 1; !is_runtime && s < object->symbol_count; s++)
        instances[s] = is_vague(object, s) && !map_get(imported, symbol_name(object, s)) &&
                       (map_get(&called, address_key(&scratch, object, s)) ||
                        is_of_standard_library(symbol_name(object, s)));
    arena_release(&scratch);
    return instances;
}

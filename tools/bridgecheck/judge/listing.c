#include "judge/listing.h"

#include "names/demangle.h"
#include "names/sieve.h"
#include "read/symbol.h"

#include <stdlib.h>

bool listing_matches(const char *name, const struct strings *patterns) {
    for (size_t i = 0; i < patterns->count; i++)
        if (strcasestr(name, patterns->items[i]))
            return true;
    return !patterns->count;
}

static int compare_listed(const void *left, const void *right) {
    const struct listed_symbol *a = left, *b = right;
    int order = strcmp(a->demangled, b->demangled);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : strcmp(a->version ? a->version : "", b->version ? b->version : "");
}

struct listing listing_of(struct arena *arena, const struct object *object,
                          const struct strings *patterns, bool imports) {
    struct arena scratch = {0};
    struct sieve sieve = sieve_run(&scratch, patterns, object->strings, object->strings_size);
    struct listing listing = {0};
    for (uint32_t s = 1; s < object->symbol_count; s++) {
        const char *name = symbol_name(object, s);
        if (!sieve_passes(sieve, object->symbols[s].st_name) ||
            !(imports ? symbol_is_import : symbol_is_export)(object, s))
            continue;
        const char *demangled = demangle(arena, name);
        if (listing_matches(demangled, patterns))
            LIST_PUSH(arena, &listing,
                      (struct listed_symbol){name, demangled, symbol_version_name(object, s),
                                             symbol_type(object, s), symbol_binding(object, s),
                                             !imports && symbol_is_default(object, s),
                                             symbol_is_linker_made(object, s)});
    }
    arena_release(&scratch);
    if (listing.count)
        qsort(listing.items, listing.count, sizeof *listing.items, compare_listed);
    return listing;
}

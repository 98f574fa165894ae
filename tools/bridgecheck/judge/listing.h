// A library's exports or imports, filtered by text.
#ifndef JUDGE_LISTING_H
#define JUDGE_LISTING_H

#include "read/store.h"

struct listed_symbol {
    const char *name, *demangled;
    const char *version; // NULL if it has none
    const char *type, *binding;
    bool is_default; // false for name@VERSION, true for name@@VERSION and for no version
    bool linker_made;
};

struct listing {
    LIST_OF(struct listed_symbol);
};

// Sorted by demangled name. With patterns, only the symbols whose demangled name holds one of
// them, in any case.
struct listing listing_of(struct arena *arena, const struct object *object,
                          const struct strings *patterns, bool imports);
bool listing_matches(const char *name, const struct strings *patterns);

#endif

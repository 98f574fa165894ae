// Binds every import of a closure to its definition, as the loader does under RTLD_NOW.
#ifndef RESOLVE_BINDING_H
#define RESOLVE_BINDING_H

#include "resolve/closure.h"

struct reference {
    const struct loaded *by;
    uint32_t symbol;
    const struct loaded *definer; // NULL if there is none
};

// Each list keeps the references of one object together.
struct references {
    LIST_OF(struct reference);
};

struct binding {
    size_t bound;
    struct references unbound;      // not weak, and used by a relocation
    struct references thread_local; // bound references to TLS variables
    struct references unlinked;     // bound to the program's libc, which the target does not need
    struct references versionless;  // bound to the library that should have versions and has none
};

struct binding binding_resolve(const struct closure *closure);
// The symbols' names, each once.
struct strings binding_names(struct arena *arena, const struct references *references);

#endif

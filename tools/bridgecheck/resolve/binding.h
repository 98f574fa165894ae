// Binds every import of a closure to its definition, as the loader does under RTLD_NOW.
#ifndef RESOLVE_BINDING_H
#define RESOLVE_BINDING_H

#include "resolve/closure.h"

struct reference {
    const struct loaded *by;
    uint32_t symbol;
    const struct loaded *definer; // NULL if there is none
    uint32_t definition;          // the definer's symbol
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
    struct references indirect;     // bound to an IFUNC of an object that is loaded along with it
    // The variables that a program copies, and the functions whose address it fixes.
    struct references pinned;
    // Calls that go to another library than one that the caller links, or than the caller itself.
    // The system's own libraries are trusted, unless they are the target.
    struct references diverted;
};

struct binding binding_resolve(const struct closure *closure);
// The symbols' names, each once.
struct strings binding_names(struct arena *arena, const struct references *references);

#endif

// Asks the compiler for every symbol's mangled name, in one run unless a declaration fails.
#ifndef PROBE_MANGLE_H
#define PROBE_MANGLE_H

#include "probe/wanted.h"

struct compiler {
    struct job *job;
    struct strings command;
    bool in_c;
    const char *preamble; // HEADERS and PRELUDE, as code

    struct strings headers; // all that its compiles have read
    bool preamble_tried;
    const char *preamble_errors;
};

// Leaves each symbol compiled or failed. Returns why nothing can compile at all, or NULL.
const char *mangle_all(struct compiler *compiler, struct wanted_list symbols);
// Gives each symbol its mangled name or its own error, in the form that it has.
void mangle_settle(struct compiler *compiler, struct wanted_list symbols);
// The second try, for C++ symbols that only the preamble can declare.
void mangle_from_headers(struct compiler *compiler, struct wanted_list symbols);
// The first error of each symbol in a compiler's log, by its number as a string.
struct map mangle_errors_by_symbol(struct arena *arena, const char *log);

#endif

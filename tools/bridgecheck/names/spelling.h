// One spelling for each C++ type, so that declarations can be compared as strings.
#ifndef NAMES_SPELLING_H
#define NAMES_SPELLING_H

#include "common/text.h"

struct dialect {
    bool typed; // by a person: it may name parameters and use typedefs such as int64_t
    bool wide;  // for a 64-bit machine, which decides what those typedefs are
};

// Spells a run of tokens. Spacing, the place of const, default template arguments of the standard
// containers, and libstdc++'s __cxx11 namespace make no difference to the result.
const char *spelling_of(struct arena *arena, const char *const *tokens, size_t count,
                        struct dialect dialect);

#endif

// Which exports came, went or changed between two sets of libraries.
#ifndef JUDGE_DIFFERENCE_H
#define JUDGE_DIFFERENCE_H

#include "read/store.h"

struct export {
    const char *library; // its path
    const char *name, *demangled, *version;
};

struct change {
    struct export old, new; // `old` has no name if it came, `new` none if it went
    const char *cause;      // if it has both: signature, string-abi, optional-type, version, ...
};

struct changes {
    LIST_OF(struct change);
};

struct difference {
    struct changes added, removed, changed;
    struct changes moved; // the same symbol, in a library of another name
    size_t unchanged;
};

// With patterns, only the changes whose demangled names hold one of them, in any case.
struct difference difference_between(struct arena *arena, const struct libraries *old,
                                     const struct libraries *new, const struct strings *patterns);

#endif

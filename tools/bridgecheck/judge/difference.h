// Which exports came, went or changed between two sets of libraries.
#ifndef JUDGE_DIFFERENCE_H
#define JUDGE_DIFFERENCE_H

#include "read/store.h"

struct export {
    const char *library; // its path
    const char *name, *demangled, *version;
    const char *type; // as symbol_type gives it; "soname" if the name is the library's own
    uint64_t size;    // of data; 0 for a function
    bool is_default;
};

struct change {
    struct export old, new; // `old` has no name if it came, `new` none if it went
    const char *cause;      // if it has both: signature, string-abi, optional-type, version, ...
    bool breaks;            // a file that was built against the old side may fail with the new
};

struct changes {
    LIST_OF(struct change);
};

struct difference {
    struct changes added, removed, changed;
    struct changes moved; // the same symbol, in a library of another name
    size_t unchanged, breaking;
};

// With patterns, only the changes whose demangled names hold one of them, in any case.
// Unless the sides are `trees`, their two libraries are one, whatever their names.
struct difference difference_between(struct store *store, const struct libraries *old,
                                     const struct libraries *new, bool trees,
                                     const struct strings *patterns);

#endif

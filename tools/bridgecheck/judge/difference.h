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
    const char *id;         // set by excuses_apply, as are the next two
    bool ignored, known;    // by the policy, or by the baseline. Either way it fails nothing.
};

struct changes {
    LIST_OF(struct change);
};

struct difference {
    struct changes added, removed, changed;
    struct changes moved; // the same symbol, in a library of another name
    size_t unchanged;
    size_t breaking, unexcused, excused; // counted by excuses_apply
};

// One side of a comparison.
struct release_tree {
    const char *root; // the folder that its paths count from; NULL for a single file
    struct libraries libraries;
    struct libraries aliases; // their further names
};

// With patterns, only the changes whose demangled names hold one of them, in any case.
// Two single files are one library, whatever their names.
struct difference difference_between(struct store *store, const struct release_tree *old,
                                     const struct release_tree *new,
                                     const struct strings *patterns);

#endif

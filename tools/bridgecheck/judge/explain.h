// The likeliest cause of each undefined symbol.
#ifndef JUDGE_EXPLAIN_H
#define JUDGE_EXPLAIN_H

#include "names/near_miss.h"
#include "resolve/binding.h"

struct miss {
    struct reference reference;
    struct near_miss near;
    const char *other_copy; // a copy of a linked library that has the symbol, yet is no way out
    const char *root;       // the code of the finding that this is evidence for, or NULL
};

struct misses {
    LIST_OF(struct miss);
};

struct misses explain_references(const struct closure *closure, const struct references *undefined);
struct entry explain_wanted(struct reference reference);
// What to do with a file that needs a newer glibc. Loading another libc is never the answer.
const char *explain_newer_libc(const struct closure *closure, const char *needed);

#endif

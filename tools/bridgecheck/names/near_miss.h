// Why a wanted name is not there: what comes closest, and what to do about it.
#ifndef NAMES_NEAR_MISS_H
#define NAMES_NEAR_MISS_H

#include "names/entry.h"
#include "read/store.h"

struct near_miss {
    const char *cause;
    const char *library; // the path of the library that comes closest, or NULL
    const char *offered; // what it has instead, demangled, or NULL
    const char *reason;  // one clause, which names the library and what it offers
    const char *fix;
};

// Looks for the same function with another version, mangling, string ABI, optional type, C++
// library, signature, linkage or namespace. The cause is "absent" if there is none.
struct near_miss near_miss_find(struct arena *arena, const struct entry *wanted,
                                const struct libraries *libraries);
// Adds the most similar name to an "absent" miss. This reads every export, so use it sparingly.
void near_miss_suggest(struct arena *arena, const struct entry *wanted,
                       const struct libraries *libraries, struct near_miss *miss);
// The causes "hidden" and, if `imports_count`, "imported". The cause is NULL if neither holds.
struct near_miss near_miss_unexported(struct arena *arena, const struct entry *wanted,
                                      const struct libraries *libraries, bool imports_count);
// How two symbols of one function differ, as one of the causes of near_miss_find.
const char *near_miss_cause_between(struct arena *arena, const char *a, const char *b);
// The entry as a person reads it.
const char *near_miss_wanted(struct arena *arena, const struct entry *wanted);

#endif

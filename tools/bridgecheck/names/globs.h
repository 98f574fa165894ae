// Matches many globs against an object's exports in one pass.
#ifndef NAMES_GLOBS_H
#define NAMES_GLOBS_H

#include "names/match.h"

// For each entry, the exports whose names it matches, in any version; none if it is no glob.
struct matches *globs_match(struct arena *arena, const struct object *object,
                            const struct entry *const *entries, size_t count);

#endif

// Which library of a new release takes the place of which old one, and whether old users find it.
#ifndef JUDGE_SUCCESSION_H
#define JUDGE_SUCCESSION_H

#include "judge/difference.h"

// libfoo.so.1.2 and libfoo.so.2 have one stem, as do a module's builds for two Pythons.
const char *succession_stem(struct arena *arena, const char *path);
// For each new library, the old one that it takes the place of, or NULL.
const struct library **succession_find(struct arena *arena, const struct libraries *old,
                                       const struct libraries *new, bool trees);
// Adds the changes to whole libraries: to their names, places and machines, and those that are
// gone.
void succession_compare(struct store *store, const struct release_tree *old,
                        const struct release_tree *new, const struct library **predecessors,
                        struct changes *changed);

#endif

// Other copies of a loaded library, which lie later on the search path.
#ifndef JUDGE_SHADOWS_H
#define JUDGE_SHADOWS_H

#include "names/near_miss.h"
#include "resolve/closure.h"

// The need must have been met.
struct libraries shadows_of(const struct closure *closure, const struct need *need);
// Whether the copy has every symbol and version that the closure takes from the loaded one.
bool shadow_can_replace(const struct closure *closure, const struct loaded *winner,
                        const struct object *copy);
// Says that the copy has what the need lacks, and how to have it loaded.
struct near_miss shadow_explain(const struct closure *closure, const struct need *need,
                                struct library copy);

#endif

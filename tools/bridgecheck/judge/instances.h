// Instances of C++ templates and inline functions. A library exports those that the optimiser has
// not inlined, and each of its users compiles a copy of its own, so none misses one that goes.
#ifndef JUDGE_INSTANCES_H
#define JUDGE_INSTANCES_H

#include "read/store.h"

// For each of the object's symbols, whether it is such an instance. `imported` holds the names that
// some library is known to take from another.
const bool *instances_find(struct arena *arena, const struct object *object,
                           const struct map *imported);
void instances_add_imports(struct arena *arena, struct map *imported,
                           const struct libraries *libraries);

#endif

// A hash table from strings to pointers.
#ifndef COMMON_MAP_H
#define COMMON_MAP_H

#include "common/arena.h"

// Starts as {0}. Keys are not copied: they must outlive the map.
struct map {
    struct map_slot *slots;
    size_t count, capacity;
};

// NULL if the key is absent.
void *map_get(const struct map *map, const char *key);
// Keeps the value that the key already has, if any. Returns the value that it has now.
void *map_add(struct arena *arena, struct map *map, const char *key, const void *value);
// Each value in turn, in no order, and then NULL. `*position` starts as 0.
void *map_next(const struct map *map, size_t *position);

#endif

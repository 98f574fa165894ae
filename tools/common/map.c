#include "common/map.h"

#include "common/text.h"

struct map_slot {
    const char *key;
    const void *value;
    uint64_t hash;
};

// FNV-1a, folded so that the high bits reach the index.
static uint64_t key_hash(const char *key) {
    uint64_t hash = string_hash(key);
    return hash ^ (hash >> 32);
}

static struct map_slot *slot_for(const struct map *map, const char *key, uint64_t hash) {
    for (size_t at = (size_t)hash;; at++) {
        struct map_slot *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->key || (slot->hash == hash && strcmp(slot->key, key) == 0))
            return slot;
    }
}

void *map_get(const struct map *map, const char *key) {
    return map->count ? (void *)slot_for(map, key, key_hash(key))->value : NULL;
}

static void enlarge(struct arena *arena, struct map *map) {
    struct map old = *map;
    map->capacity = old.capacity ? 4 * old.capacity : 16;
    map->slots = ARENA_NEW(arena, struct map_slot, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            *slot_for(map, old.slots[i].key, old.slots[i].hash) = old.slots[i];
}

void *map_add(struct arena *arena, struct map *map, const char *key, const void *value) {
    if (4 * map->count >= 3 * map->capacity)
        enlarge(arena, map);
    uint64_t hash = key_hash(key);
    struct map_slot *slot = slot_for(map, key, hash);
    if (!slot->key) {
        *slot = (struct map_slot){key, value, hash};
        map->count++;
    }
    return (void *)slot->value;
}

void *map_next(const struct map *map, size_t *position) {
    while (*position < map->capacity)
        if (map->slots[(*position)++].key)
            return (void *)map->slots[*position - 1].value;
    return NULL;
}

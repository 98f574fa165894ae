/* Where one position's key or value lies in either cache layout. */
#ifndef IXB_HOST_KV_CACHE_H
#define IXB_HOST_KV_CACHE_H

#include "core/call.h"

#include <string.h>

/* One half of the cache. A block's head is [D / group, B, group], and its positions lie further
 * apart only in a transposed cache. */
struct cache_side {
    const struct view *view;
    int64_t block_size, head_size;
    int64_t group; /* how many elements of a position stand together */
    int64_t position_step;
};

static inline struct cache_side cache_keys(const struct kv_cache *cache) {
    const struct view *keys = &cache->keys;
    return (struct cache_side){keys, cache->block_size, cache->head_size,
                               keys->shape[keys->rank - 1], keys->stride[keys->rank - 2]};
}

static inline struct cache_side cache_values(const struct kv_cache *cache, enum kv_layout layout) {
    int64_t group = layout == KV_STD ? 1 : cache->head_size;
    int64_t step = layout == KV_STD ? 1 : cache->values.stride[2];
    return (struct cache_side){&cache->values, cache->block_size, cache->head_size, group, step};
}

/* The first element of a position. Its next group is B * group elements further. */
static inline char *cache_position(const struct cache_side *side, int64_t block, int64_t head,
                                   int64_t offset) {
    int64_t index = head * side->view->stride[1] + offset * side->position_step;
    return (char *)view_row(side->view, block) + index * element_size(side->view->type);
}

static inline void copy_runs(char *to, int64_t to_step, const char *from, int64_t from_step,
                             int64_t runs, int64_t bytes) {
    for (int64_t i = 0; i < runs; i++)
        memcpy(to + i * to_step, from + i * from_step, (size_t)bytes);
}

/* Copies one position between the cache and a dense row. */
static inline void cache_copy(const struct cache_side *side, char *to, const char *from,
                              bool into_cache) {
    int64_t bytes = side->group * element_size(side->view->type);
    int64_t runs = side->head_size / side->group;
    int64_t to_step = into_cache ? bytes * side->block_size : bytes;
    int64_t from_step = into_cache ? bytes : bytes * side->block_size;
    /* A constant size turns each memcpy into one move. */
    if (bytes == 2)
        copy_runs(to, to_step, from, from_step, runs, 2);
    else if (bytes == 4)
        copy_runs(to, to_step, from, from_step, runs, 4);
    else if (bytes == 16)
        copy_runs(to, to_step, from, from_step, runs, 16);
    else
        copy_runs(to, to_step, from, from_step, runs, bytes);
}

#endif

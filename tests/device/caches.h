/* KV caches for the tests of attention. */
#ifndef TESTS_DEVICE_CACHES_H
#define TESTS_DEVICE_CACHES_H

#include "compare.h"

#include <math.h>

struct shape {
    int64_t kv_heads, heads_per_kv, head_size, block_size;
};

/* `blocks` below 0 leaves that many unmapped. */
static inline struct kv_cache cache_of(const struct op_call *call, enum spacing spacing,
                                       struct shape shape, int64_t blocks) {
    int64_t count = blocks < 0 ? -blocks : blocks, x = 16 / element_size(call->type);
    int64_t heads = shape.kv_heads, size = shape.head_size, slots = shape.block_size;
    const int64_t hnd[] = {count, heads, slots, size}, std_values[] = {count, heads, size, slots};
    const int64_t std_keys[] = {count, heads, size / x, slots, x};
    bool is_std = call->layout == KV_STD;
    const int64_t *keys = is_std ? std_keys : hnd, *values = is_std ? std_values : hnd;
    struct kv_cache cache = {
        .blocks = count, .kv_heads = heads, .block_size = slots, .head_size = size};
    if (blocks < 0) {
        cache.keys = tensor_unmapped(call->type, 4 + is_std, keys);
        cache.values = tensor_unmapped(call->type, 4, values);
    } else {
        cache.keys = tensor_of_shape(call->type, spacing, 4 + is_std, keys);
        cache.values = tensor_of_shape(call->type, spacing, 4, values);
    }
    return cache;
}

static inline void transpose(struct kv_cache *cache) {
    cache->keys.stride[1] = cache->values.stride[1] = cache->head_size;
    cache->keys.stride[2] = cache->values.stride[2] = cache->kv_heads * cache->head_size;
}

static inline void in_both_layouts(void (*check)(enum kv_layout layout)) {
    check(KV_STD);
    check(KV_HND);
}

/* NaN from slot `first` on, in the first block of a 16-bit cache with one head. */
static inline void fill_stale_slots(const struct kv_cache *cache, enum kv_layout layout,
                                    int first) {
    const int64_t size = cache->head_size, slots = cache->block_size;
    for (int at = 0; at < size * slots; at++) {
        if ((layout == KV_STD ? at / 8 % slots : at / size) >= first)
            element_set(cache->keys.data, cache->keys.type, at, NAN);
        if ((layout == KV_STD ? at % slots : at / size) >= first)
            element_set(cache->values.data, cache->values.type, at, NAN);
    }
}

#endif

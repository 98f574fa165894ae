#include "host/kv_cache.h"
#include "host/parallel.h"

/* An item is one head of the keys or of the values, so a slot named twice keeps its last token. */
static void write_head(const void *context, int64_t item, float *spare) {
    (void)spare;
    const struct op_call *call = context;
    const struct reshape_and_cache_args *args = &call->reshape_and_cache;
    int64_t head = item / 2;
    const struct view *rows = item % 2 ? &args->value : &args->key;
    struct cache_side side =
        item % 2 ? cache_values(&args->cache, call->layout) : cache_keys(&args->cache);
    int64_t head_offset = head * side.head_size * element_size(call->type);
    const int64_t *slots = args->slots.data;
    for (int64_t token = 0; token < args->slots.shape[0]; token++) {
        int64_t slot = slots[token];
        if (slot < 0)
            continue;
        char *position =
            cache_position(&side, slot / side.block_size, head, slot % side.block_size);
        cache_copy(&side, position, (const char *)view_row(rows, token) + head_offset, true);
    }
}

static struct parallel_work plan(const struct op_call *call) {
    const struct reshape_and_cache_args *args = &call->reshape_and_cache;
    return (struct parallel_work){write_head, call, 2 * args->cache.kv_heads,
                                  2 * args->slots.shape[0] * args->cache.head_size, 0};
}

PARALLEL_KERNEL(host_reshape_and_cache, plan);

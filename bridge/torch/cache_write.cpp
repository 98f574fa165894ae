#include "torch/cache_write.h"

#include <ATen/ops/arange.h>

namespace ixb {

static void restore_block(const at::Tensor &cache, const at::Tensor &block, const at::Tensor &saved,
                          const at::Tensor &condition) {
    cache.index_copy_(0, block, saved.where(condition, cache.index_select(0, block)));
}

void write_cache(const op_call &call, CacheWriter writer) {
    const reshape_and_cache_args &args = call.reshape_and_cache;
    const int64_t capacity = args.cache.blocks * args.cache.block_size;
    at::Tensor slots = as_tensor(call, args.slots);
    slots = slots.masked_fill(slots.ge(capacity), -1);
    const auto [last_slot, donor] = slots.max(0, /*keepdim=*/true);
    const at::Tensor tokens = at::arange(slots.size(0), slots.options()).where(slots.ge(0), donor);

    const at::Tensor key_cache = as_tensor(call, args.cache.keys);
    const at::Tensor value_cache = as_tensor(call, args.cache.values);
    // The donor's block is one that this call writes anyway.
    const at::Tensor block = last_slot.clamp_min(0).floor_divide(args.cache.block_size);
    const at::Tensor saved_keys = key_cache.index_select(0, block);
    const at::Tensor saved_values = value_cache.index_select(0, block);

    CacheWrite write{as_tensor(call, args.key).index_select(0, tokens),
                     as_tensor(call, args.value).index_select(0, tokens), key_cache, value_cache,
                     slots.index_select(0, tokens).clamp_min_(0)};
    writer(call, write);

    const at::Tensor all_skipped = last_slot.lt(0);
    restore_block(key_cache, block, saved_keys, all_skipped);
    restore_block(value_cache, block, saved_values, all_skipped);
}

} // namespace ixb

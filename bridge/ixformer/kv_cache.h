// Which KV caches go to the vendor. Its writer and its reader take the same ones, since nobody
// has checked that another provider would arrange the bytes as it does.
#ifndef IXB_IXFORMER_KV_CACHE_H
#define IXB_IXFORMER_KV_CACHE_H

#include <algorithm>

#include "ixformer/operands.h"
#include "torch/cache_write.h"

namespace ixb {

// A size is never left for the vendor to refuse: one of its attention functions calls exit().
inline bool is_one_of(int64_t size, std::initializer_list<int64_t> known) {
    return std::find(known.begin(), known.end(), size) != known.end();
}

inline const char *cache_limit(const op_call &call) {
    const kv_cache &cache = *call_cache(&call);
    if (view_is_transposed(&cache.keys))
        return "a transposed KV cache";
    if (!is_plain(cache.keys) || !is_plain(cache.values))
        return "a strided or misaligned KV cache";
    // The vendor documents its attention for the 16-bit types only.
    return declines_fp32(call);
}

inline const char *infer_cache_limit(const op_call &call) {
    const kv_cache &cache = *call_cache(&call);
    if (call.layout != KV_HND)
        return "the KV layout with a key cache of rank 5";
    if (!is_one_of(cache.head_size, {64, 80, 96, 128, 160, 192, 256, 512}))
        return "a head size other than 64, 80, 96, 128, 160, 192, 256 and 512";
    if (cache.block_size % 16 != 0 || cache.block_size > 256)
        return "a block size that is not a multiple of 16 up to 256";
    return cache_limit(call);
}

inline const char *ext_cache_limit(const op_call &call) {
    const kv_cache &cache = *call_cache(&call);
    if (call.layout != KV_STD)
        return "the KV layout with a key cache of rank 4";
    if (!is_one_of(cache.head_size, {64, 128, 256}))
        return "a head size other than 64, 128 and 256";
    if (cache.block_size != 16)
        return "a block size other than 16";
    if (cache.blocks > INT32_MAX / cache.block_size)
        return "a cache with more slots than int32 can number";
    return cache_limit(call);
}

// What write_cache() does, in one launch before the writer and one after it. False if nothing was
// done.
inline bool write_cache_with_moves(const op_call &call, CacheWriter writer,
                                   at::ScalarType slot_type) {
    const reshape_and_cache_args &args = call.reshape_and_cache;
    const at::Tensor key = as_tensor(call, args.key), value = as_tensor(call, args.value),
                     slots = as_tensor(call, args.slots);
    CacheWrite write{plain_like(key), plain_like(value), as_tensor(call, args.cache.keys),
                     as_tensor(call, args.cache.values),
                     slots.new_empty(slots.sizes(), slots.options().dtype(slot_type))};
    const int64_t capacity = args.cache.blocks * args.cache.block_size;
    std::vector<Move> before{{MOVE_SLOTTED_ROWS, write.key, key, slots, 0, capacity},
                             {MOVE_SLOTTED_ROWS, write.value, value, slots, 0, capacity},
                             {MOVE_SLOTS, write.slots, {}, slots, 0, capacity}};
    std::vector<Move> after;
    for (const at::Tensor &cache : {write.key_cache, write.value_cache}) {
        const at::Tensor first_block = cache.narrow(0, 0, 1), saved = plain_like(first_block);
        before.push_back({MOVE_COPY, saved, first_block});
        after.push_back({MOVE_IF_NO_SLOT, first_block, saved, slots, 0, capacity});
    }
    if (!move_in_one_launch(call, before))
        return false;
    writer(call, write);
    if (!move_in_one_launch(call, after))
        throw std::runtime_error("a launch failed after the vendor had written to the cache");
    return true;
}

// Every revision's writer has the same parameters.
template <auto &function, at::ScalarType slot_type = at::kLong>
void vendor_write(const op_call &call) {
    const CacheWriter writer = [](const op_call & /*call*/, CacheWrite &write) {
        write.slots = write.slots.to(slot_type);
        function(write.key, write.value, write.key_cache, write.value_cache, write.slots,
                 write.key.stride(0), write.value.stride(0));
    };
    if (!write_cache_with_moves(call, writer, slot_type))
        write_cache(call, writer);
}

} // namespace ixb

#endif

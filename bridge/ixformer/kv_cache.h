// Which KV caches go to the vendor. Its writer and its reader take the same ones, since nobody
// has checked that another provider would arrange the bytes as it does.
#ifndef IXB_IXFORMER_KV_CACHE_H
#define IXB_IXFORMER_KV_CACHE_H

#include <algorithm>

#include "ixformer/operands.h"
#include "torch/cache_write.h"

namespace ixb {

inline const kv_cache &cache_of(const op_call &call) {
    if (call.op == OP_prefill_attention)
        return call.prefill_attention.cache;
    return call.op == OP_paged_attention ? call.paged_attention.cache
                                         : call.reshape_and_cache.cache;
}

// A size is never left for the vendor to refuse: one of its attention functions calls exit().
inline bool is_one_of(int64_t size, std::initializer_list<int64_t> known) {
    return std::find(known.begin(), known.end(), size) != known.end();
}

inline const char *cache_limit(const op_call &call) {
    const kv_cache &cache = cache_of(call);
    if (view_is_transposed(&cache.keys))
        return "a transposed KV cache";
    if (!is_plain(cache.keys) || !is_plain(cache.values))
        return "a strided or misaligned KV cache";
    // The vendor documents its attention for the 16-bit types only.
    return declines_fp32(call);
}

inline const char *infer_cache_limit(const op_call &call) {
    const kv_cache &cache = cache_of(call);
    if (call.layout != KV_HND)
        return "the KV layout with a key cache of rank 5";
    if (!is_one_of(cache.head_size, {64, 80, 96, 128, 160, 192, 256, 512}))
        return "a head size other than 64, 80, 96, 128, 160, 192, 256 and 512";
    if (cache.block_size % 16 != 0 || cache.block_size > 256)
        return "a block size that is not a multiple of 16 up to 256";
    return cache_limit(call);
}

inline const char *ext_cache_limit(const op_call &call) {
    const kv_cache &cache = cache_of(call);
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

// Every revision's writer has the same parameters.
template <auto &writer> void vendor_write(const op_call & /*call*/, CacheWrite &write) {
    writer(write.key, write.value, write.key_cache, write.value_cache, write.slots,
           write.key.stride(0), write.value.stride(0));
}

} // namespace ixb

#endif

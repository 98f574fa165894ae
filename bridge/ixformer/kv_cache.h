// Which KV caches go to the vendor. Its writer and its reader take the same ones, since nobody
// has checked that another provider would arrange the bytes as it does.
#ifndef IXB_IXFORMER_KV_CACHE_H
#define IXB_IXFORMER_KV_CACHE_H

#include "ixformer/operands.h"
#include "torch/cache_write.h"

namespace ixb {

inline const char *cache_limit(const op_call &call) {
    const kv_cache &cache =
        call.op == OP_paged_attention ? call.paged_attention.cache : call.reshape_and_cache.cache;
    if (!is_plain(cache.keys) || !is_plain(cache.values))
        return "a strided or misaligned KV cache";
    // The vendor documents its attention for the 16-bit types only.
    return declines_fp32(call);
}

inline const char *infer_cache_limit(const op_call &call) {
    return call.layout == KV_HND ? cache_limit(call) : "the KV layout with a key cache of rank 5";
}

inline const char *ext_cache_limit(const op_call &call) {
    return call.layout == KV_STD ? cache_limit(call) : "the KV layout with a key cache of rank 4";
}

// Every revision's writer has the same parameters.
template <auto &writer> void vendor_write(const op_call & /*call*/, CacheWrite &write) {
    writer(write.key, write.value, write.key_cache, write.value_cache, write.slots,
           write.key.stride(0), write.value.stride(0));
}

} // namespace ixb

#endif

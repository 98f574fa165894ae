// reshape_and_cache for a writer that cannot skip a slot.
//
// Finding the slots to skip would stall the stream, and could not be captured in a graph. So each
// token without a slot repeats the write of a token that has one. Where no token has one, all are
// written to block 0, which is then put back, whatever the order of the bytes in it.
#ifndef IXB_TORCH_CACHE_WRITE_H
#define IXB_TORCH_CACHE_WRITE_H

#include "torch/tensors.h"

namespace ixb {

// The key and the value are contiguous, and each slot is in the cache.
struct CacheWrite {
    at::Tensor key, value, key_cache, value_cache, slots;
};

using CacheWriter = void (*)(const op_call &call, CacheWrite &write);

void write_cache(const op_call &call, CacheWriter writer);

} // namespace ixb

#endif

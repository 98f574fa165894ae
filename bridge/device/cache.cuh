// Where an element lies within a block of the KV cache, in either layout.
#ifndef IXB_DEVICE_CACHE_CUH
#define IXB_DEVICE_CACHE_CUH

#include "device/pack.cuh"

namespace ixb {

struct Cache {
    Rows keys, values; // a row is a block
    int64_t blocks;
    int block_size, head_size;
    int head_step, slot_step; // in elements; only HND goes by the second
    bool is_hnd;

    DEVICE_INLINE int head_start(int head) const {
        return head * head_step;
    }

    // The STD layout groups a key's elements in packs, and keeps a block's packs of one rank
    // together.
    template <class T> DEVICE_INLINE int key_index(int slot, int element) const {
        constexpr int GROUP = PACK_BYTES / sizeof(T);
        return is_hnd ? slot * slot_step + element
                      : (element / GROUP * block_size + slot) * GROUP + element % GROUP;
    }

    DEVICE_INLINE int value_index(int slot, int element) const {
        return is_hnd ? slot * slot_step + element : element * block_size + slot;
    }
};

inline Cache cache_of(const op_call *call, const kv_cache &cache) {
    return {rows_of(cache.keys),         rows_of(cache.values), cache.blocks,
            (int)cache.block_size,       (int)cache.head_size,  (int)cache.values.stride[1],
            (int)cache.values.stride[2], call->layout == KV_HND};
}

// Whether a reader can move packs: along a head in HND, and along a block's positions in STD.
inline bool has_whole_packs(const op_call *call, const Cache &cache) {
    return whole_packs(call, cache.is_hnd ? cache.head_size : cache.block_size, cache.keys,
                       cache.values);
}

} // namespace ixb

#endif

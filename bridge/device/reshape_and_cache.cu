#include "device/cache.cuh"
#include "device/cells.cuh"

namespace ixb {

// A token whose slot is outside the cache is skipped.
template <class P> struct CacheCell {
    using T = typename P::Element;

    const int64_t *slots;
    Rows key, value;
    Cache cache;

    DEVICE_INLINE void operator()(int64_t token, int pack) const {
        const int64_t target = slots[token];
        if (target < 0 || target >= cache.blocks * cache.block_size)
            return;
        const int64_t block = target / cache.block_size;
        const int slot = (int)(target - block * cache.block_size);
        const int head = pack * P::WIDTH / cache.head_size,
                  element = pack * P::WIDTH % cache.head_size;
        const P keys = fetch(key.row<P>(token) + pack), values = fetch(value.row<P>(token) + pack);

        T *head_keys = cache.keys.row<T>(block) + cache.head_start(head);
        T *head_values = cache.values.row<T>(block) + cache.head_start(head);
        keys.copy_to(reinterpret_cast<P *>(head_keys + cache.key_index<T>(slot, element)));
        if (cache.is_hnd) {
            values.copy_to(reinterpret_cast<P *>(head_values + cache.value_index(slot, element)));
            return;
        }
#pragma unroll
        for (int i = 0; i < P::WIDTH; i++)
            head_values[cache.value_index(slot, element + i)] = values.get(i);
    }
};

} // namespace ixb

int device_queue_reshape_and_cache(const op_call *call) {
    using namespace ixb;
    const reshape_and_cache_args &args = call->reshape_and_cache;
    const Rows key = rows_of(args.key), value = rows_of(args.value);
    const Cache cache = cache_of(call, args.cache);
    const bool wide = whole_packs(call, cache.head_size, key, value, cache.keys, cache.values);
    return with_pack(call, wide, [&](auto pack) {
        using P = decltype(pack);
        return for_each_cell(call, args.key.shape[0], view_row_size(&args.key) / P::WIDTH,
                             CacheCell<P>{(const int64_t *)args.slots.data, key, value, cache});
    });
}

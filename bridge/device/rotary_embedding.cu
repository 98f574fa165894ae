#include "device/cells.cuh"

namespace ixb {

// A cell turns WIDTH pairs of one head, which fill two packs in either style. The key's heads
// follow the query's. A token whose position is outside the table is left as it is.
template <class P> struct RotaryCell {
    static constexpr int WIDTH = P::WIDTH;

    const int64_t *positions;
    Rows query, key, table;
    int64_t table_rows;
    int query_heads, head_packs, half_packs;
    bool is_neox, table_is_fp32;

    DEVICE_INLINE Floats<WIDTH> from_table(int64_t position, int pack) const {
        if (table_is_fp32)
            return table.load<Pack<float, WIDTH>>(position, pack);
        return table.load<P>(position, pack);
    }

    static DEVICE_INLINE void turn(float &a, float &b, float cosine, float sine) {
        const float old_a = a;
        a = old_a * cosine - b * sine;
        b = b * cosine + old_a * sine;
    }

    static DEVICE_INLINE float &among(Floats<WIDTH> &low, Floats<WIDTH> &high, int i) {
        return (i < WIDTH ? low : high).at[i % WIDTH];
    }

    DEVICE_INLINE void operator()(int64_t token, int column) const {
        const int64_t position = positions[token];
        if (position < 0 || position >= table_rows)
            return;
        const int head = column / half_packs, pack = column % half_packs;
        P *packs = head < query_heads ? query.row<P>(token) + head * head_packs
                                      : key.row<P>(token) + (head - query_heads) * head_packs;
        const int first = is_neox ? pack : 2 * pack, second = first + (is_neox ? half_packs : 1);
        auto low = unpacked(packs + first), high = unpacked(packs + second);
        const auto cosines = from_table(position, pack),
                   sines = from_table(position, half_packs + pack);
#pragma unroll
        for (int i = 0; i < WIDTH; i++) {
            if (is_neox)
                turn(low.at[i], high.at[i], cosines.at[i], sines.at[i]);
            else
                turn(among(low, high, 2 * i), among(low, high, 2 * i + 1), cosines.at[i],
                     sines.at[i]);
        }
        packed<P>(low).copy_to(packs + first);
        packed<P>(high).copy_to(packs + second);
    }
};

} // namespace ixb

int device_queue_rotary_embedding(const op_call *call) {
    using namespace ixb;
    const rotary_embedding_args &args = call->rotary_embedding;
    const Rows query = rows_of(args.query), key = rows_of(args.key),
               table = rows_of(args.cos_sin_cache);
    const int head_size = (int)args.head_size, pairs = (int)args.cos_sin_cache.shape[1] / 2;
    const int query_heads = (int)args.query.shape[1] / head_size;
    const int heads = query_heads + (key.data ? (int)args.key.shape[1] / head_size : 0);
    const bool wide = whole_packs(call, head_size, query, key) && whole_packs(call, pairs, table);
    return with_pack(call, wide, [&](auto pack) {
        using P = decltype(pack);
        const RotaryCell<P> cell = {(const int64_t *)args.positions.data,
                                    query,
                                    key,
                                    table,
                                    args.cos_sin_cache.shape[0],
                                    query_heads,
                                    head_size / P::WIDTH,
                                    pairs / P::WIDTH,
                                    args.is_neox,
                                    args.cos_sin_cache.type == ELEMENT_F32};
        return for_each_cell(call, args.query.shape[0], heads * cell.half_packs, cell);
    });
}

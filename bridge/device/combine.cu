#include "device/combine.cuh"

#include "device/cells.cuh"

namespace ixb {

template <class P> struct CombineCell {
    Rows output, terms;
    Choices choices;

    DEVICE_INLINE void operator()(int64_t token, int pack) const {
        Floats<P::WIDTH> sums = {};
#pragma unroll 4
        for (int rank = 0; rank < choices.topk; rank++) {
            if (!choices.counts(token, rank))
                continue;
            const float weight = choices.weights.row<float>(token)[rank];
            const auto values = terms.load<P>(token * choices.topk + rank, pack);
#pragma unroll
            for (int i = 0; i < P::WIDTH; i++)
                sums.at[i] += weight * values.at[i];
        }
        output.store<P>(token, pack, sums);
    }
};

cudaError_t queue_combine(const op_call *call, const view &output, Rows terms,
                          const Choices &choices) {
    const int64_t width = output.shape[1];
    return with_pack(call, whole_packs(call, width, rows_of(output), terms), [&](auto pack) {
        using P = decltype(pack);
        return for_each_cell(call, output.shape[0], width / P::WIDTH,
                             CombineCell<P>{rows_of(output), terms, choices});
    });
}

} // namespace ixb

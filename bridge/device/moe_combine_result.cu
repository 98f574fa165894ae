#include "device/cells.cuh"

namespace ixb {

template <class P> struct CombineCell {
    Rows output, input, weights;
    int topk;

    DEVICE_INLINE void operator()(int64_t token, int pack) const {
        Floats<P::WIDTH> sums = {};
#pragma unroll 4
        for (int rank = 0; rank < topk; rank++) {
            const float weight = weights.row<float>(token)[rank];
            const auto values = input.load<P>(token * topk + rank, pack);
#pragma unroll
            for (int i = 0; i < P::WIDTH; i++)
                sums.at[i] += weight * values.at[i];
        }
        output.store<P>(token, pack, sums);
    }
};

} // namespace ixb

int device_queue_moe_combine_result(const op_call *call) {
    using namespace ixb;
    const moe_combine_result_args &args = call->moe_combine_result;
    const Rows output = rows_of(args.output), input = rows_of(args.input);
    const int64_t width = args.output.shape[1];
    return with_pack(call, whole_packs(call, width, output, input), [&](auto pack) {
        using P = decltype(pack);
        const CombineCell<P> cell = {output, input, rows_of(args.weights),
                                     (int)args.weights.shape[1]};
        return for_each_cell(call, args.output.shape[0], width / P::WIDTH, cell);
    });
}

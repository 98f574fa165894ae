#include "device/cells.cuh"

namespace ixb {

template <class P> struct SiluCell {
    Rows output, input;
    int packs;

    DEVICE_INLINE void operator()(int64_t row, int pack) const {
        const auto gate = input.load<P>(row, pack);
        auto values = input.load<P>(row, packs + pack);
#pragma unroll
        for (int i = 0; i < P::WIDTH; i++)
            values.at[i] *= silu(gate.at[i]);
        output.store<P>(row, pack, values);
    }
};

} // namespace ixb

int device_queue_silu_and_mul(const op_call *call) {
    using namespace ixb;
    const silu_and_mul_args &args = call->silu_and_mul;
    const Rows output = rows_of(args.output), input = rows_of(args.input);
    const int width = (int)args.output.shape[1];
    return with_pack(call, whole_packs(call, width, output, input), [&](auto pack) {
        using P = decltype(pack);
        const int packs = width / P::WIDTH;
        return for_each_cell(call, args.output.shape[0], packs, SiluCell<P>{output, input, packs});
    });
}

#include "device/cells.cuh"
#include "device/gemm.cuh"

namespace ixb {

template <class P> struct BiasCell {
    Rows output, bias;

    DEVICE_INLINE void operator()(int64_t row, int pack) const {
        auto values = output.load<P>(row, pack);
        const auto added = bias.load<P>(0, pack);
#pragma unroll
        for (int i = 0; i < P::WIDTH; i++)
            values.at[i] += added.at[i];
        output.store<P>(row, pack, values);
    }
};

} // namespace ixb

int device_queue_linear(const op_call *call) {
    using namespace ixb;
    const linear_args &args = call->linear;
    Gemm gemm = gemm_of(args.output, args.input, args.weight);
    gemm.bias = rows_of(args.bias);
    if (!queue_library_gemm(call, gemm))
        return queue_own_gemm(call, gemm);
    if (!gemm.bias.data)
        return cudaSuccess;
    return with_pack(call, whole_packs(call, gemm.n, gemm.output, gemm.bias), [&](auto pack) {
        using P = decltype(pack);
        return for_each_cell(call, gemm.rows, gemm.n / P::WIDTH,
                             BiasCell<P>{gemm.output, gemm.bias});
    });
}

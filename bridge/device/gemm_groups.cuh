// What the candidates for group_gemm share.
#ifndef IXB_DEVICE_GEMM_GROUPS_CUH
#define IXB_DEVICE_GEMM_GROUPS_CUH

#include "device/gemm.cuh"

namespace ixb {

// Its counts are where the call has them, which may be the host.
inline Gemm gemm_of(const group_gemm_args &args) {
    Gemm all =
        gemm_of(rows_of(args.output), rows_of(args.input), args.weights, args.input.shape[0]);
    all.counts = (const int *)args.counts.data;
    all.experts = (int)args.counts.shape[0];
    all.places = (const int *)args.dst_src.data;
    all.place_count = all.rows;
    return all;
}

inline Gemm expert_gemm(const op_call *call, const Gemm &all, int expert, int first, int rows) {
    Gemm one = rows_from(all, first, rows);
    one.experts = 0;
    one.counts = nullptr;
    one.weights = {all.weights.row<char>(expert), all.k * element_size(call->type)};
    return one;
}

// One launch cuts the experts' rows into tiles, and `queue` multiplies them all in a second.
cudaError_t queue_groups(const op_call *call, GemmQueue *queue);

} // namespace ixb

#endif

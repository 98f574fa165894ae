// For configure alone: whether the compiler has this make's matrix instruction, in both types.
#include "device/matrix_unit.cuh"

namespace ixb {

template <class Unit, class T> struct ProbeJob {
    MatrixSums<Unit::PARTS> *sums;
    const MatrixTile<Unit, T> *tiles;
};

template <class Unit, class T> __global__ void matrix_probe_kernel(ProbeJob<Unit, T> job) {
    Unit::multiply(job.sums[threadIdx.x], job.tiles[0].fragment(), job.tiles[1].fragment());
}

template <class Unit, class T> cudaError_t queue_probe_of(const op_call *call, Unit, T) {
    return launch(call, matrix_probe_kernel<Unit, T>, 1, WIDEST_WARP, ProbeJob<Unit, T>());
}

cudaError_t queue_matrix_probe(const op_call *call) {
    return with_matrix_unit([&](auto unit) {
        return with_half_type(call,
                              [&](auto element) { return queue_probe_of(call, unit, element); });
    });
}

} // namespace ixb

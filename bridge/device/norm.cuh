// Both RMS norms: a block for each row. The first packs of each thread stay in registers between
// the two passes, which covers rows of 16 KiB; the rest is read again.
#ifndef IXB_DEVICE_NORM_CUH
#define IXB_DEVICE_NORM_CUH

#include "device/collective.cuh"
#include "device/pack.cuh"

namespace ixb {

constexpr int NORM_MAX_THREADS = 512;
constexpr int NORM_KEPT_PACKS = 2;

struct NormJob {
    Rows output, input, residual, weight; // residual is optional
    int64_t rows;
    int width;
    float eps;
};

template <class P>
DEVICE_INLINE Floats<P::WIDTH> norm_read(const NormJob &job, int64_t row, int pack) {
    auto values = job.input.load<P>(row, pack);
    if (job.residual.data) {
        const auto residual = job.residual.load<P>(row, pack);
#pragma unroll
        for (int i = 0; i < P::WIDTH; i++)
            values.at[i] += residual.at[i];
    }
    return values;
}

template <class P>
DEVICE_INLINE void norm_write(const NormJob &job, int64_t row, int pack, Floats<P::WIDTH> values,
                              float scale) {
    const auto weight = job.weight.load<P>(0, pack);
    if (job.residual.data)
        job.residual.store<P>(row, pack, values);
#pragma unroll
    for (int i = 0; i < P::WIDTH; i++)
        values.at[i] = values.at[i] * scale * weight.at[i];
    job.output.store<P>(row, pack, values);
}

template <int N> DEVICE_INLINE float sum_of_squares(const Floats<N> &values) {
    return dot(values, values);
}

template <class P> __global__ void __launch_bounds__(NORM_MAX_THREADS) norm_kernel(NormJob job) {
    __shared__ float team_totals[NORM_MAX_THREADS / TEAM];
    const int packs = job.width / P::WIDTH, first = (int)threadIdx.x, step = (int)blockDim.x;
    for (int64_t row = blockIdx.x; row < job.rows; row += gridDim.x) {
        Floats<P::WIDTH> kept[NORM_KEPT_PACKS] = {};
        float squares = 0.0f;
#pragma unroll
        for (int i = 0; i < NORM_KEPT_PACKS; i++) {
            if (first + i * step < packs)
                kept[i] = norm_read<P>(job, row, first + i * step);
            squares += sum_of_squares(kept[i]);
        }
        for (int pack = first + NORM_KEPT_PACKS * step; pack < packs; pack += step)
            squares += sum_of_squares(norm_read<P>(job, row, pack));

        const float scale = rsqrtf(block_sum(squares, team_totals) / (float)job.width + job.eps);
#pragma unroll
        for (int i = 0; i < NORM_KEPT_PACKS; i++)
            if (first + i * step < packs)
                norm_write<P>(job, row, first + i * step, kept[i], scale);
        for (int pack = first + NORM_KEPT_PACKS * step; pack < packs; pack += step)
            norm_write<P>(job, row, pack, norm_read<P>(job, row, pack), scale);
    }
}

inline cudaError_t queue_norm(const op_call *call, const NormJob &job) {
    const bool wide = whole_packs(call, job.width, job.output, job.input, job.residual, job.weight);
    return with_pack(call, wide, [&](auto pack) {
        using P = decltype(pack);
        const int warps = divide_up(job.width / P::WIDTH, NORM_KEPT_PACKS * WIDEST_WARP);
        return launch(call, norm_kernel<P>, grid_axis(job.rows),
                      least(warps * WIDEST_WARP, NORM_MAX_THREADS), job);
    });
}

} // namespace ixb

#endif

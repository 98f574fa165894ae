// A block for each long row, and a few lanes for each short one. The first packs of each thread
// stay in registers between the two passes, which covers rows of 1,024 packs; the rest is read
// again.
#include "device/norm.cuh"

#include "device/collective.cuh"

namespace ixb {

constexpr int NORM_MAX_THREADS = 512;
constexpr int NORM_SHORT_ROW_THREADS = 128;
constexpr int NORM_KEPT_PACKS = 2;

struct NormJob {
    Norm norm;
    int row_threads; // a power of two up to TEAM, or the whole block
};

// `Input` is the input's pack: P, or as many floats.
template <class P, class Input>
DEVICE_INLINE Floats<P::WIDTH> norm_read(const Norm &norm, int64_t row, int pack) {
    auto values = norm.input.load<Input>(row, pack);
    if (norm.residual.data) {
        const auto residual = norm.residual.load<P>(row, pack);
#pragma unroll
        for (int i = 0; i < P::WIDTH; i++)
            values.at[i] += residual.at[i];
    }
    return values;
}

template <class P>
DEVICE_INLINE void norm_write(const Norm &norm, int64_t row, int pack, Floats<P::WIDTH> values,
                              float scale) {
    const auto weight = norm.weight.load<P>(0, pack);
    if (norm.residual.data)
        norm.residual.store<P>(row, pack, values);
#pragma unroll
    for (int i = 0; i < P::WIDTH; i++)
        values.at[i] =
            values.at[i] * scale * (norm.weight_plus_one ? 1.0f + weight.at[i] : weight.at[i]);
    if (norm.gate.data) {
        const auto gate = norm.gate.load<P>(row, pack);
#pragma unroll
        for (int i = 0; i < P::WIDTH; i++)
            values.at[i] *= silu(gate.at[i]);
    }
    norm.output.store<P>(row, pack, values);
}

template <int N> DEVICE_INLINE float sum_of_squares(const Floats<N> &values) {
    return dot(values, values);
}

template <class P, class Input>
__global__ void __launch_bounds__(NORM_MAX_THREADS) norm_kernel(NormJob job) {
    __shared__ float team_totals[NORM_MAX_THREADS / TEAM];
    const Norm &norm = job.norm;
    const int step = job.row_threads, first = (int)threadIdx.x % step;
    const int64_t block_rows = (int)blockDim.x / step;
    for (int64_t base = blockIdx.x * block_rows; base < norm.rows; base += gridDim.x * block_rows) {
        // Threads past the last row still take part in the sums.
        const int64_t row = base + (int)threadIdx.x / step;
        const int packs = row < norm.rows ? norm.width / P::WIDTH : 0;
        Floats<P::WIDTH> kept[NORM_KEPT_PACKS] = {};
        float squares = 0.0f;
#pragma unroll
        for (int i = 0; i < NORM_KEPT_PACKS; i++) {
            if (first + i * step < packs)
                kept[i] = norm_read<P, Input>(norm, row, first + i * step);
            squares += sum_of_squares(kept[i]);
        }
        for (int pack = first + NORM_KEPT_PACKS * step; pack < packs; pack += step)
            squares += sum_of_squares(norm_read<P, Input>(norm, row, pack));

        squares = step <= TEAM ? team_sum(squares, step) : block_sum(squares, team_totals);
        const float scale = rsqrtf(squares / (float)norm.width + norm.eps);
#pragma unroll
        for (int i = 0; i < NORM_KEPT_PACKS; i++)
            if (first + i * step < packs)
                norm_write<P>(norm, row, first + i * step, kept[i], scale);
        for (int pack = first + NORM_KEPT_PACKS * step; pack < packs; pack += step)
            norm_write<P>(norm, row, pack, norm_read<P, Input>(norm, row, pack), scale);
    }
}

cudaError_t queue_norm(const op_call *call, const Norm &norm) {
    const bool wide = whole_packs(call, norm.width, norm.output, norm.input, norm.weight,
                                  norm.residual, norm.gate);
    return with_pack(call, wide, [&](auto pack) {
        using P = decltype(pack);
        const int wanted = divide_up(norm.width / P::WIDTH, NORM_KEPT_PACKS);
        const bool is_short = wanted <= TEAM;
        const int threads =
            is_short ? NORM_SHORT_ROW_THREADS
                     : least(divide_up(wanted, WIDEST_WARP) * WIDEST_WARP, NORM_MAX_THREADS);
        const NormJob job = {norm, is_short ? power_of_two_from(wanted) : threads};
        const auto kernel =
            norm.input_is_fp32 ? norm_kernel<P, Pack<float, P::WIDTH>> : norm_kernel<P, P>;
        return launch(call, kernel, grid_axis(norm.rows, threads / job.row_threads), threads, job);
    });
}

} // namespace ixb

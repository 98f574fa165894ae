// The experts on the portable kernels. A few tokens seldom share an expert, so they are not sorted:
// the gated product is followed by one launch for the second product and the weighted sum.
#include "device/expert_layer.cuh"

namespace ixb {

constexpr int FEW_TOKENS = 2;
constexpr int DOWN_THREADS = 256, DOWN_TEAM_COLUMNS = 4;
constexpr int DOWN_COLUMNS = DOWN_THREADS / TEAM * DOWN_TEAM_COLUMNS;

struct DownJob {
    Rows output, activated, w2;
    Choices choices;
    int tokens, hidden, intermediate;
};

// A team sums four columns of one token, with its lanes along all of that token's activations.
template <class P> DEVICE_INLINE void sum_down(const DownJob &job, int token, int first_column) {
    const Choices &choices = job.choices;
    const int packs = job.intermediate / P::WIDTH;
    float sums[DOWN_TEAM_COLUMNS] = {};
    for (int at = lane_index(); at < choices.topk * packs; at += TEAM) {
        const int rank = at / packs, pack = at % packs;
        if (!choices.counts(token, rank))
            continue;
        const P *weights = job.w2.row<P>(choices.ids.row<int>(token)[rank]) + pack;
        const auto activated = job.activated.load<P>(token * choices.topk + rank, pack);
        const float share = choices.weights.row<float>(token)[rank];
#pragma unroll
        for (int c = 0; c < DOWN_TEAM_COLUMNS; c++) {
            const int64_t column = least(first_column + c, job.hidden - 1);
            sums[c] += share * dot(activated, unpacked(weights + column * packs));
        }
    }
#pragma unroll
    for (int c = 0; c < DOWN_TEAM_COLUMNS; c++) {
        const float sum = team_sum(sums[c]);
        if (lane_index() == c && first_column + c < job.hidden)
            narrow(job.output.row<typename P::Element>(token)[first_column + c], sum);
    }
}

template <class P> __global__ void __launch_bounds__(DOWN_THREADS) down_gemm_kernel(DownJob job) {
    for (int token = (int)blockIdx.y; token < job.tokens; token += (int)gridDim.y)
        for (int column = (int)blockIdx.x * DOWN_COLUMNS; column < job.hidden;
             column += (int)gridDim.x * DOWN_COLUMNS)
            sum_down<P>(job, token, column + team_index() * DOWN_TEAM_COLUMNS);
}

static cudaError_t queue_unsorted(const op_call *call, const ExpertLayer &layer) {
    const Scratch memory(call, layer.bytes_of_rows(layer.intermediate));
    if (!memory.get())
        return cudaErrorMemoryAllocation;
    const Rows activated = {memory.get(), layer.intermediate * layer.element_bytes};
    Gemm up = layer.gated_product(activated);
    up.row_experts = (const int *)layer.args.ids.data;
    if (const cudaError_t error = queue_own_gemm(call, up))
        return error;
    const DownJob job = {rows_of(layer.args.output),
                         activated,
                         rows_of(layer.args.w2),
                         layer.choices,
                         layer.tokens,
                         layer.hidden,
                         layer.intermediate};
    const dim3 grid(grid_axis(job.hidden, DOWN_COLUMNS), grid_axis(job.tokens));
    return with_pack(call, whole_packs(call, job.intermediate, job.w2), [&](auto pack) {
        return launch(call, down_gemm_kernel<decltype(pack)>, grid, DOWN_THREADS, job);
    });
}

} // namespace ixb

int device_queue_fused_experts(const op_call *call) {
    using namespace ixb;
    const ExpertLayer layer(call);
    const bool are_few = layer.tokens <= FEW_TOKENS || layer.entries <= layer.experts / 2;
    return are_few ? queue_unsorted(call, layer) : queue_sorted(call, layer, queue_own_gemm);
}

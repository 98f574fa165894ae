// Large experts go to a library, which takes one at a time and needs the counts on the host. The
// others go to the portable kernels, all at once.
#include "device/gemm_groups.cuh"

namespace ixb {

// On a BI-V100, a bf16 product with an odd number of rows is reported to be 17 times slower. So an
// expert also takes the row after its last, which the next expert then writes again.
static cudaError_t queue_library_experts(const op_call *call, const Gemm &all, const int *counts) {
    cudaError_t error = cudaSuccess;
    for (int expert = 0, first = 0; expert < all.experts && !error; first += counts[expert++]) {
        const int spare = call->type == ELEMENT_BF16 ? counts[expert] % 2 : 0;
        const int rows = least(counts[expert] + spare, all.rows - first);
        if (rows > 0)
            error = queue_library_linear(call, expert_gemm(call, all, expert, first, rows));
    }
    return error;
}

// A library cannot scatter rows, so its results pass through scratch memory.
static cudaError_t queue_through_library(const op_call *call, const Gemm &all, const int *counts) {
    if (!all.places)
        return queue_library_experts(call, all, counts);
    const Scratch memory(call, (size_t)all.rows * all.n * element_size(call->type));
    if (!memory.get())
        return queue_groups(call, queue_own_gemm);
    const Gemm staged = unplaced(call, all, memory.get());
    const cudaError_t error = queue_library_experts(call, staged, counts);
    return error ? error : queue_placing(call, all, staged.output);
}

static bool counts_add_up(const Gemm &all, const int *counts) {
    int64_t sum = 0;
    for (int expert = 0; expert < all.experts; expert++) {
        if (counts[expert] < 0)
            return false;
        sum += counts[expert];
    }
    return sum == all.rows;
}

static cudaError_t queue_with_fetched_counts(const op_call *call, const Gemm &all) {
    int counts[DEVICE_MAX_EXPERTS];
    cudaError_t error = cudaMemcpyAsync(counts, all.counts, all.experts * sizeof *counts,
                                        cudaMemcpyDeviceToHost, stream_of(call));
    if (error == cudaSuccess)
        error = cudaStreamSynchronize(stream_of(call));
    if (error != cudaSuccess)
        return error;
    return counts_add_up(all, counts) ? queue_through_library(call, all, counts)
                                      : queue_groups(call, queue_own_gemm);
}

} // namespace ixb

int device_queue_group_gemm(const op_call *call) {
    using namespace ixb;
    const Gemm all = gemm_of(call->group_gemm);
    if (!device_library_pays(DEVICE_PORTABLE, call->type, all.rows, all.experts, all.n, all.k) ||
        !device_library_takes_groups(call))
        return queue_groups(call, queue_own_gemm);
    return call->group_gemm.counts.on_host ? queue_through_library(call, all, all.counts)
                                           : queue_with_fetched_counts(call, all);
}

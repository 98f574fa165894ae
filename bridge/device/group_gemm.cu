// A library multiplies one expert at a time, and needs the counts on the host. Counts on the device
// are fetched only where experts have many rows and the stream is known not to be captured.
// Otherwise our own kernel reads them where they are.
#include "core/scratch.h"
#include "device/gemm.cuh"

namespace ixb {

static Gemm expert_gemm(const op_call *call, const Gemm &all, int expert, int first, int rows) {
    Gemm one = all;
    one.rows = rows;
    one.counts = nullptr;
    one.input.data = all.input.row<char>(first);
    one.weights = {all.weights.row<char>(expert), all.k * element_size(call->type)};
    if (all.places)
        one.places += first;
    else
        one.output.data = all.output.row<char>(first);
    return one;
}

static cudaError_t queue_each_expert(const op_call *call, const Gemm &all, const int *counts) {
    cudaError_t error = cudaSuccess;
    for (int expert = 0, first = 0; expert < all.experts && error == cudaSuccess;
         first += counts[expert++]) {
        if (counts[expert] == 0)
            continue;
        const Gemm one = expert_gemm(call, all, expert, first, counts[expert]);
        if (one.places || !queue_library_gemm(call, one))
            error = queue_own_gemm(call, one);
    }
    return error;
}

static bool library_serves(const op_call *call, const Gemm &all) {
    const Gemm direct = all.places ? unplaced(call, all, nullptr) : all;
    return library_takes(call, expert_gemm(call, direct, 0, 0, all.rows));
}

// A library cannot scatter rows, so its results pass through scratch memory.
static cudaError_t queue_with_host_counts(const op_call *call, const Gemm &all, const int *counts) {
    const size_t bytes = (size_t)all.rows * all.n * element_size(call->type);
    void *memory = all.places && library_serves(call, all) ? scratch_acquire(call, bytes) : nullptr;
    if (!memory)
        return queue_each_expert(call, all, counts);
    const Gemm staged = unplaced(call, all, memory);
    cudaError_t error = queue_each_expert(call, staged, counts);
    if (error == cudaSuccess)
        error = queue_placing(call, all, staged.output);
    scratch_release(call, memory);
    return error;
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

static cudaError_t queue_with_device_counts(const op_call *call, const Gemm &all) {
    if (all.rows <= FEW_ROWS * all.experts || !library_serves(call, all) ||
        capture_of(stream_of(call)) != Capture::no)
        return queue_own_gemm(call, all);
    int counts[DEVICE_MAX_EXPERTS];
    cudaError_t error = cudaMemcpyAsync(counts, all.counts, all.experts * sizeof *counts,
                                        cudaMemcpyDeviceToHost, stream_of(call));
    if (error == cudaSuccess)
        error = cudaStreamSynchronize(stream_of(call));
    if (error != cudaSuccess)
        return error;
    return counts_add_up(all, counts) ? queue_with_host_counts(call, all, counts)
                                      : queue_own_gemm(call, all);
}

} // namespace ixb

int device_queue_group_gemm(const op_call *call) {
    using namespace ixb;
    const group_gemm_args &args = call->group_gemm;
    Gemm all = gemm_of(args.output, args.input, args.weights);
    all.counts = (const int *)args.counts.data;
    all.experts = (int)args.counts.shape[0];
    all.places = (const int *)args.dst_src.data;
    all.place_count = all.rows;
    return args.counts.on_host ? queue_with_host_counts(call, all, all.counts)
                               : queue_with_device_counts(call, all);
}

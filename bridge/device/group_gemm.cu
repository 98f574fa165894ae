// One launch cuts the experts' rows into tiles, and a second multiplies them all. Only a few large
// experts go to a library instead, which takes one at a time and needs the counts on the host.
#include "device/gemm.cuh"

#include <string.h>

namespace ixb {

struct TilingJob {
    ExpertRows rows;
    TileTable table;
};

__global__ void __launch_bounds__(EXPERT_THREADS) tiling_kernel(TilingJob job) {
    __shared__ int team_totals[EXPERT_TEAMS];
    job.rows.write_tiles(job.table, team_totals);
}

static cudaError_t queue_all_experts(const op_call *call, Gemm all) {
    TilingJob job = {{all.counts, all.experts, all.rows}, tile_table(all.rows, all.experts)};
    const Scratch memory(call, job.table.size * sizeof(RowTile));
    all.tiles = job.table.tiles = memory.get<RowTile>();
    const cudaError_t error =
        all.tiles ? launch(call, tiling_kernel, 1, EXPERT_THREADS, job) : cudaSuccess;
    return error ? error : queue_own_gemm(call, all);
}

// Counts reach the device as a kernel's parameters. A copy might wait, or read them too late.
constexpr int UPLOAD_COUNTS = 512;

struct UploadJob {
    int *to;
    int counts[UPLOAD_COUNTS];
};

__global__ void __launch_bounds__(UPLOAD_COUNTS) upload_kernel(UploadJob job) {
    job.to[threadIdx.x] = job.counts[threadIdx.x];
}

static cudaError_t queue_upload(const op_call *call, int *to, const int *counts, int experts) {
    cudaError_t error = cudaSuccess;
    for (int first = 0; first < experts && !error; first += UPLOAD_COUNTS) {
        UploadJob job = {to + first, {}};
        memcpy(job.counts, counts + first, least(experts - first, UPLOAD_COUNTS) * sizeof *counts);
        error = launch(call, upload_kernel, 1, UPLOAD_COUNTS, job);
    }
    return error;
}

static Gemm expert_gemm(const op_call *call, const Gemm &all, int expert, int first, int rows) {
    Gemm one = rows_from(all, first, rows);
    one.experts = 0;
    one.counts = nullptr;
    one.weights = {all.weights.row<char>(expert), all.k * element_size(call->type)};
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
    return device_library_pays(all.rows, all.experts, all.n, all.k) &&
           library_takes(call, expert_gemm(call, direct, 0, 0, all.rows));
}

// A library cannot scatter rows, so its results pass through scratch memory.
static cudaError_t queue_through_library(const op_call *call, const Gemm &all, const int *counts) {
    const Scratch memory(call,
                         all.places ? (size_t)all.rows * all.n * element_size(call->type) : 0);
    if (!memory.get())
        return queue_each_expert(call, all, counts);
    const Gemm staged = unplaced(call, all, memory.get());
    const cudaError_t error = queue_each_expert(call, staged, counts);
    return error ? error : queue_placing(call, all, staged.output);
}

static cudaError_t queue_with_host_counts(const op_call *call, Gemm all) {
    const int *counts = all.counts;
    if (library_serves(call, all))
        return queue_through_library(call, all, counts);
    const Scratch memory(call, sizeof *counts * DEVICE_MAX_EXPERTS);
    if (!memory.get())
        return queue_each_expert(call, all, counts);
    all.counts = memory.get<int>();
    const cudaError_t error = queue_upload(call, memory.get<int>(), counts, all.experts);
    return error ? error : queue_all_experts(call, all);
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

// Nothing waits for a stream that may be captured.
static cudaError_t queue_with_device_counts(const op_call *call, const Gemm &all) {
    if (!library_serves(call, all) || stream_capture(stream_of(call)) != CAPTURE_NO)
        return queue_all_experts(call, all);
    int counts[DEVICE_FEW_EXPERTS];
    cudaError_t error = cudaMemcpyAsync(counts, all.counts, all.experts * sizeof *counts,
                                        cudaMemcpyDeviceToHost, stream_of(call));
    if (error == cudaSuccess)
        error = cudaStreamSynchronize(stream_of(call));
    if (error != cudaSuccess)
        return error;
    return counts_add_up(all, counts) ? queue_through_library(call, all, counts)
                                      : queue_all_experts(call, all);
}

} // namespace ixb

int device_queue_group_gemm(const op_call *call) {
    using namespace ixb;
    const group_gemm_args &args = call->group_gemm;
    Gemm all =
        gemm_of(rows_of(args.output), rows_of(args.input), args.weights, args.input.shape[0]);
    all.counts = (const int *)args.counts.data;
    all.experts = (int)args.counts.shape[0];
    all.places = (const int *)args.dst_src.data;
    all.place_count = all.rows;
    return args.counts.on_host ? queue_with_host_counts(call, all)
                               : queue_with_device_counts(call, all);
}

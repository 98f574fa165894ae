#include "device/gemm_groups.cuh"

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

static cudaError_t queue_all_experts(const op_call *call, Gemm all, GemmQueue *queue) {
    TilingJob job = {{all.counts, all.experts, all.rows}, tile_table(all.rows, all.experts)};
    const Scratch memory(call, job.table.size * sizeof(RowTile));
    all.tiles = job.table.tiles = memory.get<RowTile>();
    const cudaError_t error =
        all.tiles ? launch(call, tiling_kernel, 1, EXPERT_THREADS, job) : cudaSuccess;
    return error ? error : queue(call, all);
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

// For counts on the host, when there is no memory to upload them to.
static cudaError_t queue_each_expert(const op_call *call, const Gemm &all, GemmQueue *queue) {
    cudaError_t error = cudaSuccess;
    for (int expert = 0, first = 0; expert < all.experts && !error; first += all.counts[expert++])
        if (all.counts[expert] > 0)
            error = queue(call, expert_gemm(call, all, expert, first, all.counts[expert]));
    return error;
}

cudaError_t queue_groups(const op_call *call, GemmQueue *queue) {
    Gemm all = gemm_of(call->group_gemm);
    if (!call->group_gemm.counts.on_host)
        return queue_all_experts(call, all, queue);
    const Scratch memory(call, sizeof *all.counts * DEVICE_MAX_EXPERTS);
    if (!memory.get())
        return queue_each_expert(call, all, queue);
    const cudaError_t error = queue_upload(call, memory.get<int>(), all.counts, all.experts);
    all.counts = memory.get<int>();
    return error ? error : queue_all_experts(call, all, queue);
}

} // namespace ixb

// Nothing waits for a stream that may be captured.
bool device_library_takes_groups(const op_call *call) {
    using namespace ixb;
    const Gemm all = gemm_of(call->group_gemm);
    const Gemm direct = all.places ? unplaced(call, all, nullptr) : all;
    return library_takes(call, expert_gemm(call, direct, 0, 0, all.rows)) &&
           (call->group_gemm.counts.on_host || stream_capture(stream_of(call)) == CAPTURE_NO);
}

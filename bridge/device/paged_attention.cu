#include "core/scratch.h"
#include "device/attention.cuh"
#include "device/cells.cuh"

namespace ixb {

constexpr int MAX_PARTS = 64;
constexpr int BLOCKS_PER_MULTIPROCESSOR = 4;

// Joins the parts of a split context.
template <class T> struct MergeCell {
    AttentionJob job;

    DEVICE_INLINE void operator()(int64_t sequence, int column) const {
        const int size = job.cache.head_size, head = column / size;
        float max = -INFINITY, sum = 0.0f, total = 0.0f;
        for (int part = 0; part < job.parts; part++)
            max = fmaxf(max, job.part_result(sequence, head, part)[size + PART_MAX]);
        for (int part = 0; part < job.parts; part++) {
            const float *result = job.part_result(sequence, head, part);
            const float share = expf(result[size + PART_MAX] - softmax_base(max));
            sum += share * result[size + PART_SUM];
            total += share * result[column % size];
        }
        narrow(job.output.row<T>(sequence)[column], normalised(total, sum));
    }
};

static AttentionJob attention_job(const op_call *call) {
    const paged_attention_args &args = call->paged_attention;
    AttentionJob job = {};
    fill_operands(job, call, args);
    job.sequences = args.query.shape[0];
    job.heads = (int)args.query.shape[1];
    job.groups_per_kv = divide_up(job.heads_per_kv, BLOCK_HEADS);
    job.groups = job.groups_per_kv * (int)args.cache.kv_heads;
    job.parts = 1;
    return job;
}

// Splits contexts until the card has enough blocks. Without memory for that, they stay whole.
static void split_contexts(const op_call *call, AttentionJob &job) {
    const int tiles = divide_up(job.max_context_len, TILE_POSITIONS);
    int multiprocessors = 0;
    if (tiles < 2 || !succeeded(cudaDeviceGetAttribute(
                         &multiprocessors, cudaDevAttrMultiProcessorCount, device_of(call))))
        return;
    const int64_t wanted =
        (int64_t)multiprocessors * BLOCKS_PER_MULTIPROCESSOR / (job.sequences * job.groups);
    const int parts = (int)least<int64_t>(wanted, least(tiles, MAX_PARTS));
    if (parts < 2)
        return;
    const size_t floats =
        (size_t)job.sequences * job.heads * parts * (job.cache.head_size + PART_EXTRAS);
    job.part_results = (float *)scratch_acquire(call, floats * sizeof(float));
    if (job.part_results)
        job.parts = parts;
}

template <class P> cudaError_t queue_attention(const op_call *call, const AttentionJob &job) {
    const dim3 grid(grid_axis(job.groups), grid_axis(job.sequences), job.parts);
    const cudaError_t error =
        job.cache.is_hnd ? launch(call, attention_kernel<P, true>, grid, ATTENTION_THREADS, job)
                         : launch(call, attention_kernel<P, false>, grid, ATTENTION_THREADS, job);
    if (error != cudaSuccess || job.parts == 1)
        return error;
    return for_each_cell(call, job.sequences, (int64_t)job.heads * job.cache.head_size,
                         MergeCell<typename P::Element>{job});
}

} // namespace ixb

int device_queue_paged_attention(const op_call *call) {
    using namespace ixb;
    AttentionJob job = attention_job(call);
    split_contexts(call, job);
    const cudaError_t error = with_pack(call, has_whole_packs(call, job.cache), [&](auto pack) {
        return queue_attention<decltype(pack)>(call, job);
    });
    if (job.part_results)
        scratch_release(call, job.part_results);
    return error;
}

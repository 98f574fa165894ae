// A stable counting sort in one launch, with no scratch memory. Every block counts all entries for
// itself, which is cheap beside a second launch, and then places its own stretch of them.
//
// An id that names no expert sorts last and is not counted, so the results are still permutations.
#include "device/experts.cuh"

namespace ixb {

constexpr int SORT_MAX_BLOCKS = 64;
static_assert(SORT_MAX_BLOCKS <= MAX_GRID_AXIS, "each stretch needs a block of its own");

struct SortJob {
    int *src_dst, *dst_src, *sizes;
    const int *ids;
    int entries, experts, entries_per_block;

    DEVICE_INLINE int bucket(int entry) const {
        const int id = ids[entry];
        return id >= 0 && id < experts ? id : experts;
    }
};

struct SortShared {
    int sizes[DEVICE_MAX_EXPERTS + 1];
    int next_row[DEVICE_MAX_EXPERTS + 1];
    int tile[EXPERT_THREADS];
    int team_totals[EXPERT_TEAMS];
};

// Sets next_row to where each bucket's first entry from `begin` on belongs.
DEVICE_INLINE void count_buckets(const SortJob &job, SortShared &shared, int begin) {
    const ExpertShare share(job.experts);
    for (int bucket = share.first; bucket < share.end; bucket++)
        shared.sizes[bucket] = shared.next_row[bucket] = 0;
    __syncthreads();
    for (int entry = (int)threadIdx.x; entry < job.entries; entry += EXPERT_THREADS)
        atomicAdd(&(entry < begin ? shared.next_row : shared.sizes)[job.bucket(entry)], 1);
    __syncthreads();

    int own_total = 0;
    for (int bucket = share.first; bucket < share.end; bucket++) {
        shared.sizes[bucket] += shared.next_row[bucket];
        own_total += shared.sizes[bucket];
    }
    int start = block_sum_before(own_total, job.entries, shared.team_totals);
    for (int bucket = share.first; bucket < share.end; bucket++) {
        shared.next_row[bucket] += start;
        start += shared.sizes[bucket];
        if (blockIdx.x == 0 && bucket < job.experts)
            job.sizes[bucket] = shared.sizes[bucket];
    }
}

DEVICE_INLINE void place_tile(const SortJob &job, SortShared &shared, int first, int count) {
    const int thread = (int)threadIdx.x;
    const int bucket = thread < count ? job.bucket(first + thread) : -1;
    shared.tile[thread] = bucket;
    __syncthreads();
    if (bucket >= 0) {
        int row = shared.next_row[bucket];
        for (int earlier = 0; earlier < thread; earlier++)
            row += shared.tile[earlier] == bucket;
        job.src_dst[first + thread] = row;
        job.dst_src[row] = first + thread;
    }
    __syncthreads();
    if (bucket >= 0)
        atomicAdd(&shared.next_row[bucket], 1);
}

__global__ void __launch_bounds__(EXPERT_THREADS) sort_kernel(SortJob job) {
    __shared__ SortShared shared;
    const int begin = (int)blockIdx.x * job.entries_per_block;
    const int end = least(begin + job.entries_per_block, job.entries);
    count_buckets(job, shared, begin);
    for (int first = begin; first < end; first += EXPERT_THREADS)
        place_tile(job, shared, first, least(end - first, EXPERT_THREADS));
}

} // namespace ixb

int device_queue_moe_gen_idx(const op_call *call) {
    using namespace ixb;
    const moe_gen_idx_args &args = call->moe_gen_idx;
    const int entries = (int)args.expert_ids.shape[0];
    const int tiles = entries ? divide_up(entries, EXPERT_THREADS * SORT_MAX_BLOCKS) : 1;
    const SortJob job = {(int *)args.src_dst.data,
                         (int *)args.dst_src.data,
                         (int *)args.expert_sizes.data,
                         (const int *)args.expert_ids.data,
                         entries,
                         (int)args.expert_sizes.shape[0],
                         tiles * EXPERT_THREADS};
    return launch(call, sort_kernel, grid_axis(entries, job.entries_per_block), EXPERT_THREADS,
                  job);
}

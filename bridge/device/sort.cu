// One block sorts a short list by itself. A long one is cut into stretches, and takes three
// launches: each block counts its stretch, one block adds those counts up, and each block places
// its stretch.
#include "device/sort.cuh"

namespace ixb {

constexpr int SORT_MAX_BLOCKS = 64;
constexpr int ONE_BLOCK_ENTRIES = 2048;
static_assert(SORT_MAX_BLOCKS <= MAX_GRID_AXIS, "each stretch needs a block of its own");

enum SortStep {
    SORT_COUNT = 1,
    SORT_ADD_UP = 2,
    SORT_PLACE = 4,
};

struct SortJob {
    Sort sort;
    int steps, stretches, stretch_entries;
    // [stretches, experts + 1], if there are several: each stretch's counts, and later its first
    // rows.
    int *between_steps;

    DEVICE_INLINE int bucket(int entry) const {
        const int id = sort.ids[entry];
        return id >= 0 && id < sort.experts ? id : sort.experts;
    }

    DEVICE_INLINE int &kept(int stretch, int of_bucket) const {
        return between_steps[stretch * (sort.experts + 1) + of_bucket];
    }
};

struct SortShared {
    int sizes[DEVICE_MAX_EXPERTS + 1];
    int next_row[DEVICE_MAX_EXPERTS + 1];
    int batch[EXPERT_THREADS];
    int team_totals[EXPERT_TEAMS];
};

DEVICE_INLINE void count_stretch(const SortJob &job, SortShared &shared, int begin, int end) {
    const ExpertShare share(job.sort.experts);
    for (int bucket = share.first; bucket < share.end; bucket++)
        shared.sizes[bucket] = 0;
    __syncthreads();
    for (int entry = begin + (int)threadIdx.x; entry < end; entry += EXPERT_THREADS)
        atomicAdd(&shared.sizes[job.bucket(entry)], 1);
    __syncthreads();
    for (int bucket = share.first; job.between_steps && bucket < share.end; bucket++)
        job.kept((int)blockIdx.x, bucket) = shared.sizes[bucket];
}

// Turns counts into first rows.
DEVICE_INLINE void add_up_counts(const SortJob &job, SortShared &shared) {
    const Sort &sort = job.sort;
    const ExpertShare share(sort.experts);
    const int kept_stretches = job.between_steps ? job.stretches : 0;
    int own_total = 0;
    for (int bucket = share.first; bucket < share.end; bucket++) {
        int size = job.between_steps ? 0 : shared.sizes[bucket];
        for (int stretch = 0; stretch < kept_stretches; stretch++)
            size += job.kept(stretch, bucket);
        shared.sizes[bucket] = size;
        own_total += size;
    }
    int start = block_sum_before(own_total, sort.entries, shared.team_totals);
    for (int bucket = share.first; bucket < share.end; bucket++) {
        shared.next_row[bucket] = start;
        for (int stretch = 0, row = start; stretch < kept_stretches; stretch++) {
            const int count = job.kept(stretch, bucket);
            job.kept(stretch, bucket) = row;
            row += count;
        }
        start += shared.sizes[bucket];
        if (sort.sizes && bucket < sort.experts)
            sort.sizes[bucket] = shared.sizes[bucket];
    }
    if (sort.table.tiles)
        ExpertRows{shared.sizes, sort.experts, sort.entries}.write_tiles(sort.table,
                                                                         shared.team_totals);
}

DEVICE_INLINE void place_batch(const SortJob &job, SortShared &shared, int first, int count) {
    const int thread = (int)threadIdx.x;
    const int bucket = thread < count ? job.bucket(first + thread) : -1;
    shared.batch[thread] = bucket;
    __syncthreads();
    if (bucket >= 0) {
        int row = shared.next_row[bucket];
        for (int earlier = 0; earlier < thread; earlier++)
            row += shared.batch[earlier] == bucket;
        if (job.sort.src_dst)
            job.sort.src_dst[first + thread] = row;
        job.sort.dst_src[row] = first + thread;
    }
    __syncthreads();
    if (bucket >= 0)
        atomicAdd(&shared.next_row[bucket], 1);
}

__global__ void __launch_bounds__(EXPERT_THREADS) sort_kernel(SortJob job) {
    __shared__ SortShared shared;
    const int begin = (int)blockIdx.x * job.stretch_entries;
    const int end = least(begin + job.stretch_entries, job.sort.entries);
    if (job.steps & SORT_COUNT)
        count_stretch(job, shared, begin, end);
    if (job.steps & SORT_ADD_UP)
        add_up_counts(job, shared);
    if (!(job.steps & SORT_PLACE))
        return;
    const ExpertShare share(job.sort.experts);
    for (int bucket = share.first; job.between_steps && bucket < share.end; bucket++)
        shared.next_row[bucket] = job.kept((int)blockIdx.x, bucket);
    for (int first = begin; first < end; first += EXPERT_THREADS)
        place_batch(job, shared, first, least(end - first, EXPERT_THREADS));
}

// Without scratch memory, one block sorts a list of any length.
cudaError_t queue_sort(const op_call *call, const Sort &sort) {
    const size_t bytes = sizeof(int) * SORT_MAX_BLOCKS * (sort.experts + 1);
    const Scratch memory(call, sort.entries > ONE_BLOCK_ENTRIES ? bytes : 0);
    SortJob job = {sort, SORT_COUNT | SORT_ADD_UP | SORT_PLACE, 1, sort.entries, memory.get<int>()};
    if (!job.between_steps)
        return launch(call, sort_kernel, 1, EXPERT_THREADS, job);

    job.stretch_entries =
        divide_up(sort.entries, EXPERT_THREADS * SORT_MAX_BLOCKS) * EXPERT_THREADS;
    job.stretches = divide_up(sort.entries, job.stretch_entries);
    cudaError_t error = cudaSuccess;
    for (job.steps = SORT_COUNT; job.steps <= SORT_PLACE && !error; job.steps *= 2)
        error = launch(call, sort_kernel, job.steps == SORT_ADD_UP ? 1 : job.stretches,
                       EXPERT_THREADS, job);
    return error;
}

} // namespace ixb

// Decode attention. A block serves up to eight query heads that share a KV head, so the cache is
// read once for all of them. It walks its part of the context in tiles, with a running softmax.
//
// Loops over heads skip the unused ones with `continue`: clang 16 unrolls no loop that has a
// `break`.
//
// A position whose block number is outside the cache is left out of the softmax.
#ifndef IXB_DEVICE_ATTENTION_CUH
#define IXB_DEVICE_ATTENTION_CUH

#include "device/attention_operands.cuh"
#include "device/collective.cuh"
#include "device/softmax.cuh"

namespace ixb {

constexpr int ATTENTION_THREADS = 256;
constexpr int TILE_POSITIONS = ATTENTION_THREADS;     // a thread looks up each position
constexpr int BLOCK_HEADS = ATTENTION_THREADS / TEAM; // a team does each head's softmax
static_assert(DEVICE_MAX_HEAD_SIZE <= ATTENTION_THREADS, "a thread writes each element of a head");

// What a part of a split context leaves for each head: its weighted values, then these.
enum {
    PART_MAX,
    PART_SUM,
    PART_EXTRAS
};

struct AttentionJob : AttentionOperands {
    int64_t sequences;
    int heads, groups_per_kv, groups;
    int parts;
    float *part_results; // [sequences, heads, parts, head size + PART_EXTRAS], if parts > 1

    DEVICE_INLINE float *part_result(int64_t sequence, int head, int part) const {
        return part_results +
               ((sequence * heads + head) * parts + part) * (cache.head_size + PART_EXTRAS);
    }
};

struct alignas(PACK_BYTES) AttentionShared {
    float query[BLOCK_HEADS][DEVICE_MAX_HEAD_SIZE];
    float weights[BLOCK_HEADS][TILE_POSITIONS]; // scores at first
    float column_sums[ATTENTION_THREADS * PACK_BYTES / 2];
    float max[BLOCK_HEADS], sum[BLOCK_HEADS], rescale[BLOCK_HEADS];
    int block[TILE_POSITIONS]; // -1 where there is no position to attend to
    int slot[TILE_POSITIONS];
};

template <class P, bool HND> struct AttentionBlock {
    using T = typename P::Element;
    static constexpr int WIDTH = P::WIDTH;
    // These make neighbouring threads read neighbouring bytes. HND keeps a position's elements
    // together, so several lanes share a key, and a value pack holds several columns. STD keeps
    // positions together.
    static constexpr int KEY_LANES = HND ? 4 : 1;
    static constexpr int PACK_COLUMNS = HND ? WIDTH : 1;
    static constexpr int PACK_POSITIONS = HND ? 1 : WIDTH;

    const AttentionJob &job;
    AttentionShared &shared;
    Cache cache;
    int64_t sequence;
    int thread, first_head, heads, head_start, length;
    // A thread sums one group of columns over one slice of the positions.
    int slices, slice, column;
    float sums[BLOCK_HEADS][PACK_COLUMNS];

    DEVICE_INLINE AttentionBlock(const AttentionJob &whole, AttentionShared &memory, int64_t seq,
                                 int group)
        : job(whole), shared(memory), cache(whole.cache), sequence(seq),
          thread((int)threadIdx.x), sums{} {
        cache.is_hnd = HND; // now a constant
        const int kv_head = group / job.groups_per_kv,
                  skipped = group % job.groups_per_kv * BLOCK_HEADS;
        first_head = kv_head * job.heads_per_kv + skipped;
        heads = least(job.heads_per_kv - skipped, BLOCK_HEADS);
        head_start = cache.head_start(kv_head);
        length = clamped(job.context_lens[sequence], 0, job.max_context_len);

        const int column_groups = cache.head_size / PACK_COLUMNS;
        slices = ATTENTION_THREADS / column_groups;
        slice = HND ? thread / column_groups : thread % slices;
        column = (HND ? thread % column_groups : thread / slices) * PACK_COLUMNS;
    }

    DEVICE_INLINE bool has_columns() const {
        return slice < slices && column < cache.head_size;
    }

    DEVICE_INLINE void begin() {
        const T *query = job.query.row<T>(sequence) + first_head * cache.head_size;
        if (thread < cache.head_size)
            for (int head = 0; head < heads; head++)
                shared.query[head][thread] = widen(query[head * cache.head_size + thread]);
        if (thread < BLOCK_HEADS) {
            shared.max[thread] = -INFINITY;
            shared.sum[thread] = 0.0f;
        }
    }

    DEVICE_INLINE void look_up(int first, int count) {
        int block = -1;
        if (thread < count)
            block = job.block_tables.row<int>(sequence)[(first + thread) / cache.block_size];
        shared.block[thread] = block >= 0 && block < cache.blocks ? block : -1;
        shared.slot[thread] = (first + thread) % cache.block_size;
    }

    // This lane's share of each head's product with the key at `position`.
    DEVICE_INLINE Floats<BLOCK_HEADS> key_products(int position) const {
        Floats<BLOCK_HEADS> products = {};
        if (shared.block[position] < 0)
            return products;
        const T *keys = cache.keys.row<T>(shared.block[position]) + head_start;
        const int slot = shared.slot[position];
#pragma unroll 4
        for (int at = thread % KEY_LANES * WIDTH; at < cache.head_size; at += KEY_LANES * WIDTH) {
            const auto key =
                unpacked(reinterpret_cast<const P *>(keys + cache.key_index<T>(slot, at)));
#pragma unroll
            for (int head = 0; head < BLOCK_HEADS; head++)
                if (head < heads)
                    products.at[head] += dot(key, shared_floats<WIDTH>(&shared.query[head][at]));
        }
        return products;
    }

    DEVICE_INLINE void score(int count) {
        for (int base = 0; base < count; base += ATTENTION_THREADS / KEY_LANES) {
            const int position = base + thread / KEY_LANES;
            const auto products = key_products(position);
#pragma unroll
            for (int head = 0; head < BLOCK_HEADS; head++) {
                if (head >= heads)
                    continue;
                const float product = team_sum(products.at[head], KEY_LANES);
                if (thread % KEY_LANES == 0)
                    shared.weights[head][position] = product;
            }
        }
    }

    // Turns scores into weights, and moves each head's running maximum and sum on.
    DEVICE_INLINE void soften(int first) {
        const int head = team_index();
        const bool active = head < heads;
        const float slope = active && job.slopes ? job.slopes[first_head + head] : 0.0f;
        const float old_max = shared.max[head];
        float max = old_max, sum = 0.0f;
        float *weights = shared.weights[head];
        for (int at = lane_index(); active && at < TILE_POSITIONS; at += TEAM) {
            const float bias = slope * (float)(first + at - (length - 1));
            weights[at] = shared.block[at] < 0 ? -INFINITY : weights[at] * job.scale + bias;
            max = fmaxf(max, weights[at]);
        }
        max = team_max(max);
        for (int at = lane_index(); active && at < TILE_POSITIONS; at += TEAM) {
            weights[at] = expf(weights[at] - softmax_base(max));
            sum += weights[at];
        }
        sum = team_sum(sum);
        if (lane_index() == 0) {
            shared.rescale[head] = expf(old_max - softmax_base(max));
            shared.sum[head] = shared.sum[head] * shared.rescale[head] + sum;
            shared.max[head] = max;
        }
    }

    DEVICE_INLINE void add_values(int position, int count) {
        const T *values = cache.values.row<T>(shared.block[position]) + head_start;
        auto value = unpacked(
            reinterpret_cast<const P *>(values + cache.value_index(shared.slot[position], column)));
        // Slots past the context may hold NaN, which a weight of zero would not hide.
#pragma unroll
        for (int i = 1; i < PACK_POSITIONS; i++)
            if (position + i >= count)
                value.at[i] = 0.0f;
#pragma unroll
        for (int head = 0; head < BLOCK_HEADS; head++) {
            if (head >= heads)
                continue;
            const auto weights = shared_floats<PACK_POSITIONS>(&shared.weights[head][position]);
#pragma unroll
            for (int i = 0; i < WIDTH; i++)
                sums[head][i % PACK_COLUMNS] += weights.at[i % PACK_POSITIONS] * value.at[i];
        }
    }

    DEVICE_INLINE void accumulate(int count) {
#pragma unroll
        for (int head = 0; head < BLOCK_HEADS; head++)
#pragma unroll
            for (int i = 0; i < PACK_COLUMNS; i++)
                sums[head][i] *= shared.rescale[head];
#pragma unroll 4
        for (int position = slice * PACK_POSITIONS; position < count;
             position += slices * PACK_POSITIONS)
            if (shared.block[position] >= 0)
                add_values(position, count);
    }

    DEVICE_INLINE void write(int head, int part) const {
        float total = 0.0f;
        for (int other = 0; other < slices; other++)
            total += shared.column_sums[other * cache.head_size + thread];
        if (job.parts == 1) {
            T *output = job.output.row<T>(sequence) + (first_head + head) * cache.head_size;
            narrow(output[thread], normalised(total, shared.sum[head]));
            return;
        }
        float *result = job.part_result(sequence, first_head + head, part);
        result[thread] = total;
        if (thread == 0) {
            result[cache.head_size + PART_MAX] = shared.max[head];
            result[cache.head_size + PART_SUM] = shared.sum[head];
        }
    }

    DEVICE_INLINE void finish(int part) {
#pragma unroll
        for (int head = 0; head < BLOCK_HEADS; head++) {
            if (head >= heads)
                continue;
#pragma unroll
            for (int i = 0; i < PACK_COLUMNS; i++)
                if (has_columns())
                    shared.column_sums[slice * cache.head_size + column + i] = sums[head][i];
            __syncthreads();
            if (thread < cache.head_size)
                write(head, part);
            __syncthreads();
        }
    }

    // Parts divide the true length, so a loose max_context_len does not leave them uneven.
    DEVICE_INLINE void run(int part) {
        const int span = divide_up(divide_up(length, job.parts), TILE_POSITIONS) * TILE_POSITIONS;
        const int end = least((part + 1) * span, length);
        begin();
        for (int first = part * span; first < end; first += TILE_POSITIONS) {
            const int count = least(end - first, TILE_POSITIONS);
            look_up(first, count);
            __syncthreads();
            score(count);
            __syncthreads();
            soften(first);
            __syncthreads();
            if (has_columns())
                accumulate(count);
            __syncthreads();
        }
        finish(part);
    }
};

template <class P, bool HND>
__global__ void __launch_bounds__(ATTENTION_THREADS) attention_kernel(AttentionJob job) {
    __shared__ AttentionShared shared;
    for (int64_t sequence = blockIdx.y; sequence < job.sequences; sequence += gridDim.y)
        for (int group = (int)blockIdx.x; group < job.groups; group += (int)gridDim.x)
            AttentionBlock<P, HND>(job, shared, sequence, group).run((int)blockIdx.z);
}

} // namespace ixb

#endif

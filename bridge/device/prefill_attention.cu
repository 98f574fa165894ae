// A block takes 64 query rows of one sequence that share a KV head; a row is one head of one token.
// It walks the context 64 positions at a time with a running softmax, so it needs no memory of its
// own. Both products go through slabs, and the sums stay in registers.
//
// A position whose block number is outside the cache is left out of the softmax.
#include "device/cache.cuh"
#include "device/collective.cuh"
#include "device/sequences.cuh"
#include "device/slab.cuh"
#include "device/softmax.cuh"

namespace ixb {

constexpr int PREFILL_POSITIONS = SLAB_ROWS;
constexpr int POSITION_SLABS = PREFILL_POSITIONS / SLAB_DEPTH;
constexpr int HEAD_PATCHES = DEVICE_MAX_HEAD_SIZE / SLAB_ROWS;

struct PrefillJob {
    Rows output, query, block_tables;
    const int *context_lens;
    const float *slopes; // optional
    Batch batch;
    Cache cache;
    float scale;
    int kv_heads, heads_per_kv, max_context_len;
};

struct PrefillShared {
    Slab operands[POSITION_SLABS]; // queries and keys, and later values
    Slab weights[POSITION_SLABS];
    int block[PREFILL_POSITIONS]; // -1 where there is no position to attend to
    int slot[PREFILL_POSITIONS];
};

template <class P> struct PrefillBlock {
    using T = typename P::Element;

    const PrefillJob &job;
    PrefillShared &shared;
    const SlabShare share;
    const int sequence, kv_head, first_row, rows;
    const TokenRange tokens;
    const int past;               // positions before the first query's
    float max[PATCH], sum[PATCH]; // each thread sums its own columns until the end
    Patch totals[HEAD_PATCHES];

    DEVICE_INLINE PrefillBlock(const PrefillJob &whole, PrefillShared &memory, int seq,
                               TokenRange range, int head, int tile)
        : job(whole), shared(memory), share((int)threadIdx.x), sequence(seq), kv_head(head),
          first_row(tile * SLAB_ROWS),
          rows(least(range.count * whole.heads_per_kv - first_row, SLAB_ROWS)), tokens(range),
          past(clamped(whole.context_lens[seq], 0, whole.max_context_len) - range.count),
          max{-INFINITY, -INFINITY, -INFINITY, -INFINITY}, sum{}, totals{} {}

    // A row past the last stands for the last.
    DEVICE_INLINE int token_of(int row) const {
        return (first_row + least(row, rows - 1)) / job.heads_per_kv;
    }

    DEVICE_INLINE int head_of(int row) const {
        return kv_head * job.heads_per_kv + (first_row + least(row, rows - 1)) % job.heads_per_kv;
    }

    DEVICE_INLINE T *row_of(Rows tensor, int row) const {
        return tensor.row<T>(tokens.first + token_of(row)) + head_of(row) * job.cache.head_size;
    }

    DEVICE_INLINE void look_up(int first, int end) const {
        const int at = (int)threadIdx.x, size = job.cache.block_size;
        if (at >= PREFILL_POSITIONS)
            return;
        const int block =
            first + at < end ? job.block_tables.row<int>(sequence)[(first + at) / size] : -1;
        shared.block[at] = block >= 0 && block < job.cache.blocks ? block : -1;
        shared.slot[at] = (first + at) % size;
    }

    DEVICE_INLINE const T *head_in(Rows cache, int position) const {
        return cache.row<T>(shared.block[position]) + job.cache.head_start(kv_head);
    }

    DEVICE_INLINE Run<P> key_run(int position, int first) const {
        Run<P> run = {};
#pragma unroll
        for (int i = 0; i < RUN; i += P::WIDTH)
            if (shared.block[position] >= 0 && first + i < job.cache.head_size)
                run.load(i, head_in(job.cache.keys, position) +
                                job.cache.key_index<T>(shared.slot[position], first + i));
        return run;
    }

    DEVICE_INLINE void score(Patch &scores) const {
        const T *query = row_of(job.query, share.staged_row);
        for (int depth = 0; depth < job.cache.head_size; depth += SLAB_DEPTH) {
            const int first = depth + share.staged_depth;
            shared.operands[0].stage(share, Run<P>::of(query, first, job.cache.head_size));
            shared.operands[1].stage(share, key_run(share.staged_row, first));
            __syncthreads();
            if (share.patch_row < rows)
                add_slabs(shared.operands[0], shared.operands[1], share, scores);
            __syncthreads();
        }
    }

    // Turns scores into weights, and moves each row's running maximum and sums on.
    DEVICE_INLINE void soften(Patch &scores, int first) {
#pragma unroll
        for (int r = 0; r < PATCH; r++) {
            const int own_position = past + token_of(share.patch_row + r);
            const float slope = job.slopes ? job.slopes[head_of(share.patch_row + r)] : 0.0f;
            float top = max[r];
#pragma unroll
            for (int c = 0; c < PATCH; c++) {
                const int ahead = first + share.patch_column + c - own_position;
                const bool is_seen = ahead <= 0 && shared.block[share.patch_column + c] >= 0;
                scores[r][c] =
                    is_seen ? scores[r][c] * job.scale + slope * (float)ahead : -INFINITY;
                top = fmaxf(top, scores[r][c]);
            }
            top = team_max(top, PATCHES_ACROSS);
            const float rescale = expf(max[r] - softmax_base(top));
            max[r] = top;
            sum[r] *= rescale;
#pragma unroll
            for (int c = 0; c < PATCH; c++) {
                scores[r][c] = expf(scores[r][c] - softmax_base(top));
                sum[r] += scores[r][c];
            }
#pragma unroll
            for (int at = 0; at < HEAD_PATCHES * PATCH; at++)
                totals[at / PATCH][r][at % PATCH] *= rescale;
        }
#pragma unroll
        for (int c = 0; c < PATCH; c++) {
            const int position = share.patch_column + c;
            const float column[PATCH] = {scores[0][c], scores[1][c], scores[2][c], scores[3][c]};
            store_floats<PATCH>(
                shared.weights[position / SLAB_DEPTH].at(position % SLAB_DEPTH, share.patch_row),
                column);
        }
    }

    // A run lies along the elements in HND, and along the positions in STD. Slots past the context
    // may hold NaN, which a weight of zero would not hide, so they are staged as zeros.
    DEVICE_INLINE void stage_values(Slab &slab, int first_position, int first_element) const {
        constexpr int HND_RUNS = SLAB_ROWS / RUN;
        const bool is_hnd = job.cache.is_hnd;
        const int depth = is_hnd ? (int)threadIdx.x / HND_RUNS : share.staged_depth;
        const int row = is_hnd ? (int)threadIdx.x % HND_RUNS * RUN : share.staged_row;
        Run<P> run = {};
#pragma unroll
        for (int i = 0; i < RUN; i += P::WIDTH) {
            const int position = first_position + depth + (is_hnd ? 0 : i);
            const int element = first_element + row + (is_hnd ? i : 0);
            if (shared.block[position] >= 0 && element < job.cache.head_size)
                run.load(i, head_in(job.cache.values, position) +
                                job.cache.value_index(shared.slot[position], element));
        }
        float values[RUN];
#pragma unroll
        for (int i = 0; i < RUN; i++)
            values[i] = is_hnd || shared.block[first_position + depth + i] >= 0 ? run[i] : 0.0f;
        if (is_hnd) {
            store_floats<RUN>(slab.at(depth, row), values);
            return;
        }
#pragma unroll
        for (int i = 0; i < RUN; i++)
            *slab.at(depth + i, row) = values[i];
    }

    DEVICE_INLINE void accumulate() {
#pragma unroll
        for (int patch = 0; patch < HEAD_PATCHES; patch++) {
            if (patch * SLAB_ROWS >= job.cache.head_size)
                continue;
#pragma unroll 1
            for (int slab = 0; slab < POSITION_SLABS; slab++)
                stage_values(shared.operands[slab], slab * SLAB_DEPTH, patch * SLAB_ROWS);
            __syncthreads();
#pragma unroll 1
            for (int slab = 0; share.patch_row < rows && slab < POSITION_SLABS; slab++)
                add_slabs(shared.weights[slab], shared.operands[slab], share, totals[patch]);
            __syncthreads();
        }
    }

    DEVICE_INLINE void write() const {
#pragma unroll
        for (int r = 0; r < PATCH; r++) {
            const float factor = normalised(1.0f, team_sum(sum[r], PATCHES_ACROSS));
            T *output = row_of(job.output, share.patch_row + r);
#pragma unroll
            for (int at = 0; at < HEAD_PATCHES * PATCH; at++) {
                const int element = at / PATCH * SLAB_ROWS + share.patch_column + at % PATCH;
                if (share.patch_row + r < rows && element < job.cache.head_size)
                    narrow(output[element], totals[at / PATCH][r][at % PATCH] * factor);
            }
        }
    }

    DEVICE_INLINE void run() {
        const int end = past + token_of(rows - 1) + 1;
        for (int first = 0; first < end; first += PREFILL_POSITIONS) {
            look_up(first, end);
            __syncthreads();
            Patch scores = {};
            score(scores);
            soften(scores, first);
            accumulate();
        }
        write();
    }
};

// A sequence's last tiles see the most positions, so they start first.
template <class P>
__global__ void __launch_bounds__(SLAB_THREADS) prefill_attention_kernel(PrefillJob job) {
    __shared__ PrefillShared shared;
    for (int sequence = (int)blockIdx.y; sequence < job.batch.sequences;
         sequence += (int)gridDim.y) {
        const TokenRange tokens = job.batch.tokens_of(sequence);
        const int tiles = divide_up(tokens.count * job.heads_per_kv, SLAB_ROWS);
        for (int at = (int)blockIdx.x; at < tiles * job.kv_heads; at += (int)gridDim.x)
            PrefillBlock<P>(job, shared, sequence, tokens, at % job.kv_heads,
                            tiles - 1 - at / job.kv_heads)
                .run();
    }
}

static PrefillJob prefill_job(const op_call *call) {
    const prefill_attention_args &args = call->prefill_attention;
    PrefillJob job = {};
    job.output = rows_of(args.output);
    job.query = rows_of(args.query);
    job.block_tables = rows_of(args.block_tables);
    job.context_lens = (const int *)args.context_lens.data;
    job.slopes = (const float *)args.alibi_slopes.data;
    job.batch = batch_of(args.starts, args.query);
    job.cache = cache_of(call, args.cache);
    job.scale = (float)args.scale;
    job.kv_heads = (int)args.cache.kv_heads;
    job.heads_per_kv = (int)args.query.shape[1] / job.kv_heads;
    job.max_context_len = (int)args.max_context_len;
    return job;
}

} // namespace ixb

int device_queue_prefill_attention(const op_call *call) {
    using namespace ixb;
    const PrefillJob job = prefill_job(call);
    const int64_t tiles =
        divide_up(call->prefill_attention.max_query_len * job.heads_per_kv, SLAB_ROWS);
    const dim3 grid(grid_axis(tiles * job.kv_heads), grid_axis(job.batch.sequences));
    const bool wide = has_whole_packs(call, job.cache) && starts_on_packs(job.query);
    return with_pack(call, wide, [&](auto pack) {
        return launch(call, prefill_attention_kernel<decltype(pack)>, grid, SLAB_THREADS, job);
    });
}

// The portable prefill: 64 rows by 64 positions at a time. Both products go through slabs, and the
// sums stay in registers.
#include "device/collective.cuh"
#include "device/prefill.cuh"
#include "device/slab.cuh"

namespace ixb {

static_assert(PREFILL_THREADS == SLAB_THREADS, "the block stages one slab");
constexpr int PREFILL_POSITIONS = SLAB_ROWS;
constexpr int POSITION_SLABS = PREFILL_POSITIONS / SLAB_DEPTH;
constexpr int HEAD_PATCHES = DEVICE_MAX_HEAD_SIZE / SLAB_ROWS;

struct PrefillShared {
    Slab operands[POSITION_SLABS]; // queries and keys, and later values
    Slab weights[POSITION_SLABS];
    int block[PREFILL_POSITIONS]; // -1 where there is no position to attend to
    int slot[PREFILL_POSITIONS];
};

template <class P> struct PrefillBlock {
    using T = typename P::Element;
    using Shared = PrefillShared;
    static constexpr int ROWS = SLAB_ROWS;

    const QueryTile tile;
    const PrefillJob &job;
    PrefillShared &shared;
    const SlabShare share;
    float max[PATCH], sum[PATCH]; // each thread sums its own columns until the end
    Patch totals[HEAD_PATCHES];

    DEVICE_INLINE PrefillBlock(const QueryTile &own, PrefillShared &memory)
        : tile(own), job(own.job), shared(memory), share((int)threadIdx.x),
          max{-INFINITY, -INFINITY, -INFINITY, -INFINITY}, sum{}, totals{} {}

    DEVICE_INLINE void look_up(int first, int end) const {
        const int at = (int)threadIdx.x;
        if (at >= PREFILL_POSITIONS)
            return;
        shared.block[at] = tile.block_of(first + at, end);
        shared.slot[at] = (first + at) % job.cache.block_size;
    }

    DEVICE_INLINE const T *head_in(Rows cache, int position) const {
        return tile.head_in<T>(cache, shared.block[position]);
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
        const T *query = tile.row_of<T>(job.query, share.staged_row);
        for (int depth = 0; depth < job.cache.head_size; depth += SLAB_DEPTH) {
            const int first = depth + share.staged_depth;
            shared.operands[0].stage(share, Run<P>::of(query, first, job.cache.head_size));
            shared.operands[1].stage(share, key_run(share.staged_row, first));
            __syncthreads();
            if (share.patch_row < tile.rows)
                add_slabs(shared.operands[0], shared.operands[1], share, scores);
            __syncthreads();
        }
    }

    // Turns scores into weights, and moves each row's running maximum and sums on.
    DEVICE_INLINE void soften(Patch &scores, int first) {
#pragma unroll
        for (int r = 0; r < PATCH; r++) {
            const int own_position = tile.position_of(share.patch_row + r);
            const float slope = tile.slope_of(share.patch_row + r);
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
            for (int slab = 0; share.patch_row < tile.rows && slab < POSITION_SLABS; slab++)
                add_slabs(shared.weights[slab], shared.operands[slab], share, totals[patch]);
            __syncthreads();
        }
    }

    DEVICE_INLINE void write() const {
#pragma unroll
        for (int r = 0; r < PATCH; r++) {
            const float factor = normalised(1.0f, team_sum(sum[r], PATCHES_ACROSS));
            T *output = tile.row_of<T>(job.output, share.patch_row + r);
#pragma unroll
            for (int at = 0; at < HEAD_PATCHES * PATCH; at++) {
                const int element = at / PATCH * SLAB_ROWS + share.patch_column + at % PATCH;
                if (share.patch_row + r < tile.rows && element < job.cache.head_size)
                    narrow(output[element], totals[at / PATCH][r][at % PATCH] * factor);
            }
        }
    }

    DEVICE_INLINE void run() {
        const int end = tile.seen();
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

} // namespace ixb

int device_queue_prefill_attention(const op_call *call) {
    using namespace ixb;
    const PrefillJob job = prefill_job(call);
    const bool wide = has_whole_packs(call, job.cache) && starts_on_packs(job.query);
    return with_pack(call, wide, [&](auto pack) {
        return queue_prefill<PrefillBlock<decltype(pack)>>(call, job);
    });
}

// Prefill on the matrix units. Each warp keeps 16 rows' queries and sums in registers. The block
// brings one sheet of keys and one of values at a time into shared memory: it loads the values
// during the softmax, and the next keys during the second product. For that product, the softmax's
// weights are rounded to the call's type.
#include "device/matrix_unit.cuh"
#include "device/prefill.cuh"

namespace ixb {

static_assert(PREFILL_THREADS == MATRIX_THREADS, "the block stages one sheet");

// Scores are kept in this unit, so that each weight is one exp2f.
constexpr float LOG2_E = 1.44269504f;

template <class Unit, class T, int HEAD, bool HND> struct MatrixPrefillBlock {
    static constexpr int ROWS = MATRIX_THREADS / Unit::LANES * TILE_SIDE, PARTS = Unit::PARTS;
    static constexpr int POSITIONS = SHEET_ELEMENTS / HEAD;
    static constexpr int HEAD_TILES = HEAD / TILE_SIDE, POSITION_TILES = POSITIONS / TILE_SIDE;
    // With two rows of 256, a lane's queries and sums would overflow NVIDIA's 255 registers. So the
    // last tiles of its queries wait in shared memory.
    static constexpr int PARKED_TILES = HEAD * PARTS > 256 ? 3 : 0;
    static constexpr int KEPT_TILES = HEAD_TILES - PARKED_TILES;
    using Sums = MatrixSums<PARTS>;
    using Operand = Fragment<T, PARTS>;
    using WideRun = Run<WidePack<T>>;
    // A line is one position's key or value, but in STD's values it is one element of them all.
    using ByPosition = SheetShare<Unit, HEAD>;
    using ByElement = SheetShare<Unit, POSITIONS>;

    // Needed too seldom to be worth registers.
    struct RowFacts {
        T *output; // null past the tile's last row
        int position;
        float slope;
    };

    struct Shared {
        RowFacts rows[ROWS];
        MatrixTile<Unit, T> keys[POSITION_TILES][HEAD_TILES], values[POSITION_TILES][HEAD_TILES];
        Quad<T> parked[PARKED_TILES * PARTS * MATRIX_THREADS + 1]; // an array may not be empty
        int is_cached[POSITIONS / RUN]; // eight positions lie in one block of the cache
    };

    const QueryTile tile;
    Cache cache;
    Shared &shared;
    const int end;
    Operand queries[KEPT_TILES];
    Sums totals[HEAD_TILES];
    float max[PARTS], sum[PARTS]; // each lane sums its own columns until the end

    DEVICE_INLINE MatrixPrefillBlock(const QueryTile &own, Shared &memory)
        : tile(own), cache(own.job.cache), shared(memory), end(own.seen()), totals{}, sum{} {
        cache.is_hnd = HND; // now a constant
        const int noted = (int)threadIdx.x;
        if (noted < ROWS)
            shared.rows[noted] = {noted < tile.rows ? tile.row_of<T>(tile.job.output, noted)
                                                    : nullptr,
                                  tile.position_of(noted), tile.slope_of(noted) * LOG2_E};
#pragma unroll
        for (int part = 0; part < PARTS; part++) {
            max[part] = -INFINITY;
            const Quad<T> *query = own_quads(tile.row_of<T>(tile.job.query, row(part)));
#pragma unroll
            for (int at = 0; at < HEAD_TILES; at++, query += LINE_QUADS)
                query->copy_to(query_quad(at, part));
        }
    }

    static DEVICE_INLINE int row(int part) {
        return matrix_warp<Unit>() * TILE_SIDE + Unit::row_of(matrix_lane<Unit>(), part);
    }

    static DEVICE_INLINE int own_quad() {
        return Unit::quad_of(matrix_lane<Unit>());
    }

    static DEVICE_INLINE Quad<T> *own_quads(T *head) {
        return reinterpret_cast<Quad<T> *>(head) + own_quad();
    }

    DEVICE_INLINE Quad<T> *query_quad(int at, int part) {
        return at < KEPT_TILES
                   ? &queries[at].parts[part]
                   : &shared.parked[((at - KEPT_TILES) * PARTS + part) * MATRIX_THREADS +
                                    threadIdx.x];
    }

    // Slots past the context may hold NaN, which a weight of zero would not hide: they become
    // zeros. Returns whether the thread's positions have a block in the cache.
    DEVICE_INLINE bool fetch_by_position(Rows side, int first, SheetRuns<T> &runs) const {
        const ByPosition share;
        const int lowest = first + share.line(0), block = tile.block_of(lowest, end);
        const int slot = lowest % cache.block_size;
#pragma unroll
        for (int i = 0; i < QUAD_SIZE; i++) {
            const int further = Unit::member(0, i);
            runs.of_line[i] = {};
            if (block >= 0 && lowest + further < end)
                runs.of_line[i] = WideRun::of(tile.head_in<T>(side, block) +
                                                  cache.key_index<T>(slot + further, share.first()),
                                              0, RUN);
        }
        return block >= 0;
    }

    DEVICE_INLINE void fetch_values(int first, SheetRuns<T> &runs) const {
        if (HND) {
            fetch_by_position(cache.values, first, runs);
            return;
        }
        const ByElement share;
        const int lowest = first + share.first(), block = tile.block_of(lowest, end);
        const int slot = lowest % cache.block_size;
#pragma unroll
        for (int i = 0; i < QUAD_SIZE; i++) {
            runs.of_line[i] = {};
            if (block >= 0)
                runs.of_line[i] = WideRun::of(tile.head_in<T>(cache.values, block) +
                                                  cache.value_index(slot, share.line(i)),
                                              0, RUN);
        }
    }

    DEVICE_INLINE void stage_keys(const SheetRuns<T> &runs, bool is_cached) const {
        const ByPosition share;
        share.stage_columns(shared.keys[share.line_tile()][share.run_tile()], runs);
        if (share.run == 0 && share.line(0) % RUN == 0)
            shared.is_cached[share.line(0) / RUN] = is_cached;
    }

    DEVICE_INLINE void stage_values(int first, SheetRuns<T> &runs) const {
        if (HND) {
            const ByPosition share;
            share.stage_depths(shared.values[share.line_tile()][share.run_tile()], runs);
            return;
        }
        const ByElement share;
        const int used = end - first - share.first();
        if (used < RUN) {
#pragma unroll
            for (int i = 0; i < QUAD_SIZE; i++)
                runs.of_line[i] = runs.of_line[i].with_zeros_from(used);
        }
        share.stage_columns(shared.values[share.run_tile()][share.line_tile()], runs);
    }

    // Turns a row's scores into weights, and moves its running maximum and sums on.
    DEVICE_INLINE void soften(Sums (&scores)[POSITION_TILES], int part, int first) {
        const float scale = tile.job.scale * LOG2_E;
        const int position = shared.rows[row(part)].position;
        const float slope = shared.rows[row(part)].slope;
        float top = max[part];
#pragma unroll
        for (int at = 0; at < POSITION_TILES; at++) {
            const int quad = at * LINE_QUADS + own_quad();
            const int ahead = first + quad * QUAD_SIZE - position;
            const int last_seen = shared.is_cached[quad * QUAD_SIZE / RUN] ? -ahead : -1;
#pragma unroll
            for (int i = 0; i < QUAD_SIZE; i++) {
                float &own = scores[at].parts[part].at[i];
                own = i <= last_seen ? own * scale + slope * ((float)ahead + (float)i) : -INFINITY;
                top = fmaxf(top, own);
            }
        }
        top = row_max<Unit>(top);
        const float rescale = exp2f(max[part] - softmax_base(top));
        max[part] = top;
        sum[part] *= rescale;
#pragma unroll
        for (int at = 0; at < POSITION_TILES * QUAD_SIZE; at++) {
            float &weight = scores[at / QUAD_SIZE].parts[part].at[at % QUAD_SIZE];
            weight = exp2f(weight - softmax_base(top));
            sum[part] += weight;
        }
#pragma unroll
        for (int at = 0; at < HEAD_TILES * QUAD_SIZE; at++)
            totals[at / QUAD_SIZE].parts[part].at[at % QUAD_SIZE] *= rescale;
    }

    DEVICE_INLINE void score(Sums (&scores)[POSITION_TILES]) {
#pragma unroll
        for (int element = 0; element < HEAD_TILES; element++) {
            Operand query;
#pragma unroll
            for (int part = 0; part < PARTS; part++)
                query_quad(element, part)->copy_to(&query.parts[part]);
#pragma unroll
            for (int at = 0; at < POSITION_TILES; at++)
                Unit::multiply(scores[at], query, shared.keys[at][element].fragment());
        }
    }

    DEVICE_INLINE void weigh(Sums (&scores)[POSITION_TILES], int first,
                             Operand (&weights)[POSITION_TILES]) {
#pragma unroll
        for (int part = 0; part < PARTS; part++) {
            soften(scores, part, first);
#pragma unroll
            for (int at = 0; at < POSITION_TILES; at++)
                weights[at].parts[part] = packed<Quad<T>>(scores[at].parts[part]);
        }
    }

    DEVICE_INLINE void accumulate(const Operand (&weights)[POSITION_TILES]) {
#pragma unroll
        for (int at = 0; at < SHEET_TILES; at++) {
            const int position = at / HEAD_TILES, element = at % HEAD_TILES;
            Unit::multiply(totals[element], weights[position],
                           shared.values[position][element].fragment());
        }
    }

    DEVICE_INLINE void write() const {
#pragma unroll
        for (int part = 0; part < PARTS; part++) {
            const float factor = normalised(1.0f, row_sum<Unit>(sum[part]));
            T *output = shared.rows[row(part)].output;
            if (!output)
                continue;
#pragma unroll
            for (int at = 0; at < HEAD_TILES; at++) {
                Floats<QUAD_SIZE> values = totals[at].parts[part];
#pragma unroll
                for (int i = 0; i < QUAD_SIZE; i++)
                    values.at[i] *= factor;
                packed<Quad<T>>(values).copy_to(own_quads(output) + at * LINE_QUADS);
            }
        }
    }

    // Keys are staged while no warp reads keys, and values while none reads values. So two barriers
    // serve a step. The first and the last barrier guard the rows' facts.
    DEVICE_INLINE void run() {
        const bool has_rows = matrix_warp<Unit>() * TILE_SIDE < tile.rows;
        SheetRuns<T> runs;
        bool is_cached = fetch_by_position(cache.keys, 0, runs);
        __syncthreads();
        for (int first = 0; first < end; first += POSITIONS) {
            stage_keys(runs, is_cached);
            __syncthreads();
            Sums scores[POSITION_TILES] = {};
            if (has_rows)
                score(scores);
            fetch_values(first, runs);
            Operand weights[POSITION_TILES] = {};
            if (has_rows)
                weigh(scores, first, weights);
            stage_values(first, runs);
            __syncthreads();
            is_cached = fetch_by_position(cache.keys, first + POSITIONS, runs);
            if (has_rows)
                accumulate(weights);
        }
        write();
        __syncthreads();
    }
};

template <class Unit, class T, int HEAD>
cudaError_t queue_matrix_heads(const op_call *call, const PrefillJob &job) {
    return job.cache.is_hnd ? queue_prefill<MatrixPrefillBlock<Unit, T, HEAD, true>>(call, job)
                            : queue_prefill<MatrixPrefillBlock<Unit, T, HEAD, false>>(call, job);
}

template <class Unit, class T> cudaError_t queue_matrix_prefill(const op_call *call) {
    const PrefillJob job = prefill_job(call);
    if (job.cache.head_size == 64)
        return queue_matrix_heads<Unit, T, 64>(call, job);
    return job.cache.head_size == 128 ? queue_matrix_heads<Unit, T, 128>(call, job)
                                      : queue_matrix_heads<Unit, T, 256>(call, job);
}

} // namespace ixb

int device_queue_prefill_attention_matrix(const op_call *call) {
    using namespace ixb;
    return with_matrix_unit([&](auto unit) {
        return with_half_type(call, [&](auto element) {
            return queue_matrix_prefill<decltype(unit), decltype(element)>(call);
        });
    });
}

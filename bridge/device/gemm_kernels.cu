// Our own GEMM: one kernel for a few rows at a time, and a tiled one for many. A block looks its
// rows and their expert up on the device, so a grouped product needs no wait.
#include "device/gemm.cuh"
#include "device/slab.cuh"

namespace ixb {

constexpr int GEMM_THREADS = SLAB_THREADS;
constexpr int NARROW_ROWS = 4;

struct GemmJob {
    Gemm gemm;
    int tiles;
};

template <int ROWS> DEVICE_INLINE RowTile find_tile(const Gemm &gemm, int index) {
    if (gemm.tiles)
        return gemm.tiles[index];
    if (gemm.row_experts)
        return {index, 1, gemm.row_experts[index]};
    if (gemm.counts)
        return ExpertRows{gemm.counts, gemm.experts, gemm.rows}.walk_to_tile(index, ROWS);
    return {index * ROWS, least(gemm.rows - index * ROWS, ROWS), 0};
}

// A tile's operands. A row or a column past the last stands for the last, so that loads need no
// test. In a gated product, each gate's column is followed by its factor's.
template <class T> struct TileOperands {
    const Gemm &gemm;
    RowTile tile;

    DEVICE_INLINE bool has_weights() const {
        return !gemm.experts || (tile.expert >= 0 && tile.expert < gemm.experts);
    }

    DEVICE_INLINE int depth() const {
        return has_weights() ? gemm.k : 0;
    }

    DEVICE_INLINE const T *input(int tile_row) const {
        const int row = tile.first + least(tile_row, tile.count - 1);
        return gemm.input.row<T>((gemm.sources ? gemm.sources[row] : row) / gemm.repeats);
    }

    DEVICE_INLINE const T *weights(int column) const {
        column = least(column, gemm.n - 1);
        const int64_t row = gemm.gated ? column / 2 + column % 2 * (gemm.n / 2) : column;
        if (!gemm.experts)
            return gemm.weights.row<T>(row);
        return gemm.weights.row<T>(has_weights() ? tile.expert : 0) + row * gemm.k;
    }

    // `next` is the sum of the column that follows.
    DEVICE_INLINE void write(int tile_row, int column, float sum, float next) const {
        if (tile_row >= tile.count || column >= gemm.n || (gemm.gated && column % 2))
            return;
        const int place = gemm.place_of(tile.first + tile_row);
        if (place < 0)
            return;
        if (gemm.gated)
            sum = silu(sum) * next;
        if (gemm.bias.data)
            sum += widen(gemm.bias.row<T>(0)[column]);
        narrow(gemm.output.row<T>(place)[gemm.gated ? column / 2 : column], sum);
    }
};

// A team streams four rows of weights, with its lanes along k, past up to four input rows.
template <class P> struct NarrowProduct {
    using T = typename P::Element;
    static constexpr int ROWS = NARROW_ROWS, TEAM_COLUMNS = 4;
    static constexpr int COLUMNS = TEAM_COLUMNS * GEMM_THREADS / TEAM;
    struct Shared {};

    static DEVICE_INLINE void run(const TileOperands<T> &operands, int block_column, Shared &) {
        const int first_column = block_column + team_index() * TEAM_COLUMNS;
        const int rows = operands.tile.count, packs = operands.depth() / P::WIDTH;
        const P *inputs[ROWS], *columns[TEAM_COLUMNS];
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            inputs[r] = reinterpret_cast<const P *>(operands.input(r));
#pragma unroll
        for (int c = 0; c < TEAM_COLUMNS; c++)
            columns[c] = reinterpret_cast<const P *>(operands.weights(first_column + c));

        float sums[ROWS][TEAM_COLUMNS] = {};
        for (int pack = lane_index(); pack < packs; pack += TEAM) {
            Floats<P::WIDTH> weights[TEAM_COLUMNS];
#pragma unroll
            for (int c = 0; c < TEAM_COLUMNS; c++)
                weights[c] = unpacked(columns[c] + pack);
#pragma unroll
            for (int r = 0; r < ROWS; r++) {
                if (r >= rows)
                    continue;
                const auto input = unpacked(inputs[r] + pack);
#pragma unroll
                for (int c = 0; c < TEAM_COLUMNS; c++)
                    sums[r][c] += dot(input, weights[c]);
            }
        }

        float own = 0.0f;
#pragma unroll
        for (int at = 0; at < ROWS * TEAM_COLUMNS; at++) {
            if (at / TEAM_COLUMNS >= rows)
                continue;
            const float sum = team_sum(sums[at / TEAM_COLUMNS][at % TEAM_COLUMNS]);
            own = at == lane_index() ? sum : own;
        }
        operands.write(lane_index() / TEAM_COLUMNS, first_column + lane_index() % TEAM_COLUMNS, own,
                       partner_value(own, 1));
    }
};

// The next slabs are loaded while the present ones are multiplied.
template <class P> struct TiledProduct {
    using T = typename P::Element;
    static constexpr int ROWS = SLAB_ROWS, COLUMNS = SLAB_ROWS;
    struct Shared {
        Slab input, weights;
    };

    static DEVICE_INLINE void run(const TileOperands<T> &operands, int block_column,
                                  Shared &shared) {
        const SlabShare share((int)threadIdx.x);
        const T *input_row = operands.input(share.staged_row);
        const T *weight_row = operands.weights(block_column + share.staged_row);
        const int k = operands.depth();
        auto input = Run<P>::of(input_row, share.staged_depth, k);
        auto weights = Run<P>::of(weight_row, share.staged_depth, k);
        Patch sums = {};
        for (int depth = 0; depth < k; depth += SLAB_DEPTH) {
            shared.input.stage(share, input);
            shared.weights.stage(share, weights);
            __syncthreads();
            input = Run<P>::of(input_row, depth + SLAB_DEPTH + share.staged_depth, k);
            weights = Run<P>::of(weight_row, depth + SLAB_DEPTH + share.staged_depth, k);
            if (share.patch_row < operands.tile.count)
                add_slabs(shared.input, shared.weights, share, sums);
            __syncthreads();
        }
#pragma unroll
        for (int at = 0; at < PATCH * PATCH; at++)
            operands.write(share.patch_row + at / PATCH,
                           block_column + share.patch_column + at % PATCH,
                           sums[at / PATCH][at % PATCH], sums[at / PATCH][at % PATCH | 1]);
    }
};

// Row tiles vary fastest, so that those which share weights run together and find them cached.
template <class Product> __global__ void __launch_bounds__(GEMM_THREADS) gemm_kernel(GemmJob job) {
    __shared__ typename Product::Shared shared;
    for (int index = (int)blockIdx.x; index < job.tiles; index += (int)gridDim.x) {
        const RowTile tile = find_tile<Product::ROWS>(job.gemm, index);
        if (tile.count == 0)
            return;
        for (int column = (int)blockIdx.y * Product::COLUMNS; column < job.gemm.n;
             column += (int)gridDim.y * Product::COLUMNS)
            Product::run({job.gemm, tile}, column, shared);
    }
}

template <class Product> cudaError_t queue_product(const op_call *call, const GemmJob &job) {
    return launch(call, gemm_kernel<Product>,
                  dim3(grid_axis(job.tiles), grid_axis(job.gemm.n, Product::COLUMNS)), GEMM_THREADS,
                  job);
}

// Each expert may leave one tile partly filled, and no tile is empty.
TileTable tile_table(int rows, int experts) {
    const int tile_rows =
        rows <= DEVICE_FEW_ROWS * (experts ? experts : 1) ? NARROW_ROWS : SLAB_ROWS;
    return {nullptr, least(divide_up(rows, tile_rows) + experts, rows), tile_rows};
}

cudaError_t queue_own_gemm(const op_call *call, const Gemm &gemm) {
    const TileTable table = gemm.row_experts ? TileTable{nullptr, gemm.rows, NARROW_ROWS}
                                             : tile_table(gemm.rows, gemm.experts);
    const GemmJob job = {gemm, table.size};
    return with_pack(call, whole_packs(call, gemm.k, gemm.input, gemm.weights), [&](auto pack) {
        using P = decltype(pack);
        return table.tile_rows == NARROW_ROWS ? queue_product<NarrowProduct<P>>(call, job)
                                              : queue_product<TiledProduct<P>>(call, job);
    });
}

} // namespace ixb

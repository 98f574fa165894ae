// The portable products: one for a few rows at a time, and a tiled one for many.
#include "device/gemm_tiles.cuh"
#include "device/slab.cuh"

namespace ixb {

static_assert(GEMM_THREADS == SLAB_THREADS && GEMM_TILE_ROWS == SLAB_ROWS, "a slab is a tile");
constexpr int NARROW_ROWS = 4;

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

TileTable tile_table(int rows, int experts) {
    const int tile_rows =
        device_rows_are_few(rows, experts ? experts : 1) ? NARROW_ROWS : GEMM_TILE_ROWS;
    return {nullptr, most_tiles(rows, experts, tile_rows), tile_rows};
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

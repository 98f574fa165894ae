// Our own GEMM: one kernel for a few rows at a time, and a tiled one for many. Blocks find their
// expert from the counts on the device, so a grouped product is one launch and needs no wait.
#include "device/cells.cuh"
#include "device/experts.cuh"
#include "device/gemm.cuh"

namespace ixb {

// Rows that share their weights. No weights means that the rows become zeros.
struct RowTile {
    int first, count;
    const char *weights;
    int64_t weight_pitch;
};

struct TileSearch {
    RowTile found;
    int team_totals[EXPERT_TEAMS];
};

// How many rows `expert` has, if they start at row `first`.
DEVICE_INLINE int rows_of_expert(const Gemm &gemm, int expert, int first) {
    const int left = gemm.rows - first;
    return expert < gemm.experts ? clamped(gemm.counts[expert], 0, left) : left;
}

// Each expert's rows are cut into tiles of ROWS. Past the last tile, the count is not positive.
template <class T, int ROWS>
DEVICE_INLINE RowTile find_tile(const Gemm &gemm, int index, TileSearch &search) {
    if (!gemm.counts)
        return {index * ROWS, least(gemm.rows - index * ROWS, ROWS), gemm.weights.data,
                gemm.weights.pitch};

    const ExpertShare share(gemm.experts);
    int own_rows = 0, own_tiles = 0;
    for (int expert = share.first; expert < share.end; expert++)
        own_rows += rows_of_expert(gemm, expert, own_rows);
    const int first_row = block_sum_before(own_rows, gemm.rows, search.team_totals);
    if (threadIdx.x == 0)
        search.found.count = 0;
    for (int expert = share.first, row = first_row; expert < share.end; expert++) {
        const int count = rows_of_expert(gemm, expert, row);
        own_tiles += divide_up(count, ROWS);
        row += count;
    }
    int tile = index - block_sum_before(own_tiles, gemm.rows, search.team_totals);
    for (int expert = share.first, row = first_row; expert < share.end && tile >= 0; expert++) {
        const int count = rows_of_expert(gemm, expert, row), tiles = divide_up(count, ROWS);
        if (tile < tiles)
            search.found = {row + tile * ROWS, least(count - tile * ROWS, ROWS),
                            expert < gemm.experts ? gemm.weights.row<char>(expert) : nullptr,
                            (int64_t)gemm.k * (int64_t)sizeof(T)};
        tile -= tiles;
        row += count;
    }
    __syncthreads();
    return search.found;
}

template <class P> DEVICE_INLINE const P *weight_row(const RowTile &tile, int column) {
    return reinterpret_cast<const P *>(tile.weights + column * tile.weight_pitch);
}

template <class T>
DEVICE_INLINE void write_result(const Gemm &gemm, int row, int column, float sum) {
    const int place = gemm.place_of(row);
    if (place < 0 || column >= gemm.n)
        return;
    const float bias = gemm.bias.data ? widen(gemm.bias.row<T>(0)[column]) : 0.0f;
    narrow(gemm.output.row<T>(place)[column], sum + bias);
}

// A team streams four rows of weights, with its lanes along k, past up to four input rows.
template <class P> struct NarrowProduct {
    using T = typename P::Element;
    static constexpr int ROWS = 4, TEAM_COLUMNS = 4, COLUMNS = TEAM_COLUMNS * EXPERT_TEAMS;
    struct Shared {
        TileSearch search;
    };

    static DEVICE_INLINE void add_pack(const Gemm &gemm, const RowTile &tile, int first_column,
                                       int pack, float (&sums)[ROWS][TEAM_COLUMNS]) {
        Floats<P::WIDTH> weights[TEAM_COLUMNS];
#pragma unroll
        for (int c = 0; c < TEAM_COLUMNS; c++)
            weights[c] = unpacked(weight_row<P>(tile, least(first_column + c, gemm.n - 1)) + pack);
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            if (r >= tile.count)
                continue;
            const auto input = gemm.input.load<P>(tile.first + r, pack);
#pragma unroll
            for (int c = 0; c < TEAM_COLUMNS; c++)
                sums[r][c] += dot(input, weights[c]);
        }
    }

    static DEVICE_INLINE void run(const Gemm &gemm, const RowTile &tile, int block_column,
                                  Shared &) {
        const int first_column = block_column + team_index() * TEAM_COLUMNS;
        const int packs = tile.weights ? gemm.k / P::WIDTH : 0;
        float sums[ROWS][TEAM_COLUMNS] = {};
        for (int pack = lane_index(); pack < packs; pack += TEAM)
            add_pack(gemm, tile, first_column, pack, sums);
        float own = 0.0f;
#pragma unroll
        for (int at = 0; at < ROWS * TEAM_COLUMNS; at++) {
            if (at / TEAM_COLUMNS >= tile.count)
                continue;
            const float sum = team_sum(sums[at / TEAM_COLUMNS][at % TEAM_COLUMNS]);
            own = at == lane_index() ? sum : own;
        }
        if (lane_index() / TEAM_COLUMNS < tile.count)
            write_result<T>(gemm, tile.first + lane_index() / TEAM_COLUMNS,
                            first_column + lane_index() % TEAM_COLUMNS, own);
    }
};

// A 64 by 64 tile through shared memory; each thread sums a patch of 4 by 4.
template <class P> struct TiledProduct {
    using T = typename P::Element;
    static constexpr int ROWS = 64, COLUMNS = 64, DEPTH = 32, PATCH = 4;
    static_assert(ROWS == COLUMNS && ROWS * COLUMNS == PATCH * PATCH * EXPERT_THREADS,
                  "one patch each");
    using Slab = float[DEPTH][ROWS + PATCH]; // padded against bank conflicts
    struct alignas(PACK_BYTES) Shared {
        Slab input, weights;
        TileSearch search;
    };

    // Copies `count` rows, transposed, from element `depth` on. What lies outside them is zero.
    static DEVICE_INLINE void stage(Slab &slab, const char *rows, int64_t pitch, int count,
                                    int depth, int k) {
        constexpr int ROW_PACKS = DEPTH / P::WIDTH;
        for (int at = (int)threadIdx.x; at < ROWS * ROW_PACKS; at += EXPERT_THREADS) {
            const int row = at / ROW_PACKS, element = at % ROW_PACKS * P::WIDTH;
            Floats<P::WIDTH> values = {};
            if (row < count && depth + element < k)
                values = unpacked(reinterpret_cast<const P *>(rows + row * pitch) +
                                  (depth + element) / P::WIDTH);
#pragma unroll
            for (int i = 0; i < P::WIDTH; i++)
                slab[element + i][row] = values.at[i];
        }
    }

    static DEVICE_INLINE void add_slabs(const Shared &shared, int row, int column,
                                        float (&sums)[PATCH][PATCH]) {
#pragma unroll 8
        for (int depth = 0; depth < DEPTH; depth++) {
            const auto input = shared_floats<PATCH>(&shared.input[depth][row]);
            const auto weights = shared_floats<PATCH>(&shared.weights[depth][column]);
#pragma unroll
            for (int at = 0; at < PATCH * PATCH; at++)
                sums[at / PATCH][at % PATCH] += input.at[at / PATCH] * weights.at[at % PATCH];
        }
    }

    static DEVICE_INLINE void run(const Gemm &gemm, const RowTile &tile, int block_column,
                                  Shared &shared) {
        const int row = (int)threadIdx.x / (COLUMNS / PATCH) * PATCH;
        const int column = (int)threadIdx.x % (COLUMNS / PATCH) * PATCH;
        float sums[PATCH][PATCH] = {};
        for (int depth = 0; tile.weights && depth < gemm.k; depth += DEPTH) {
            stage(shared.input, gemm.input.row<char>(tile.first), gemm.input.pitch, tile.count,
                  depth, gemm.k);
            stage(shared.weights, weight_row<char>(tile, block_column), tile.weight_pitch,
                  gemm.n - block_column, depth, gemm.k);
            __syncthreads();
            if (row < tile.count)
                add_slabs(shared, row, column, sums);
            __syncthreads();
        }
#pragma unroll
        for (int at = 0; at < PATCH * PATCH; at++)
            if (row + at / PATCH < tile.count)
                write_result<T>(gemm, tile.first + row + at / PATCH,
                                block_column + column + at % PATCH, sums[at / PATCH][at % PATCH]);
    }
};

// Row tiles vary fastest, so that those which share weights run together and find them cached.
template <class Product> __global__ void __launch_bounds__(EXPERT_THREADS) gemm_kernel(Gemm gemm) {
    __shared__ typename Product::Shared shared;
    for (int index = (int)blockIdx.x;; index += (int)gridDim.x) {
        const RowTile tile =
            find_tile<typename Product::T, Product::ROWS>(gemm, index, shared.search);
        if (tile.count <= 0)
            return;
        for (int column = (int)blockIdx.y * Product::COLUMNS; column < gemm.n;
             column += (int)gridDim.y * Product::COLUMNS)
            Product::run(gemm, tile, column, shared);
        if ((int)gridDim.x < MAX_GRID_AXIS)
            return; // the grid has a block for every tile
    }
}

template <class Product> cudaError_t queue_product(const op_call *call, const Gemm &gemm) {
    // Each expert may leave one tile partly filled, and no tile is empty.
    const int spare = gemm.counts ? gemm.experts : 0;
    const int tiles = least(divide_up(gemm.rows, Product::ROWS) + spare, gemm.rows);
    return launch(call, gemm_kernel<Product>,
                  dim3(grid_axis(tiles), grid_axis(gemm.n, Product::COLUMNS)), EXPERT_THREADS,
                  gemm);
}

cudaError_t queue_own_gemm(const op_call *call, const Gemm &gemm) {
    const bool few = gemm.rows <= FEW_ROWS * (gemm.counts ? gemm.experts : 1);
    return with_pack(call, whole_packs(call, gemm.k, gemm.input, gemm.weights), [&](auto pack) {
        using P = decltype(pack);
        return few ? queue_product<NarrowProduct<P>>(call, gemm)
                   : queue_product<TiledProduct<P>>(call, gemm);
    });
}

template <class P> struct PlaceCell {
    Gemm gemm;
    Rows products;

    DEVICE_INLINE void operator()(int64_t row, int pack) const {
        const int place = gemm.place_of((int)row);
        if (place >= 0)
            products.row<P>(row)[pack].copy_to(gemm.output.row<P>(place) + pack);
    }
};

cudaError_t queue_placing(const op_call *call, const Gemm &gemm, Rows products) {
    return with_pack(call, whole_packs(call, gemm.n, gemm.output), [&](auto pack) {
        using P = decltype(pack);
        return for_each_cell(call, gemm.rows, gemm.n / P::WIDTH, PlaceCell<P>{gemm, products});
    });
}

} // namespace ixb

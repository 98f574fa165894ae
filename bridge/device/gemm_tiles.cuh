// The kernel of all our own products. A block looks its rows and their expert up on the device, so
// a grouped product needs no wait. How it then multiplies is up to a Product:
//   ROWS, COLUMNS                     the output that a block makes at a time
//   Shared                            its shared memory
//   run(operands, column, shared)     makes that output, from `column` on
#ifndef IXB_DEVICE_GEMM_TILES_CUH
#define IXB_DEVICE_GEMM_TILES_CUH

#include "device/gemm.cuh"

namespace ixb {

constexpr int GEMM_THREADS = 256;
constexpr int GEMM_TILE_ROWS = 64; // unless the rows are few

// Each expert may leave one tile partly filled, and no tile is empty.
inline int most_tiles(int rows, int experts, int tile_rows) {
    return least(divide_up(rows, tile_rows) + experts, rows);
}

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

} // namespace ixb

#endif

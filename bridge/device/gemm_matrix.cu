// The product on the matrix units: 64 rows by 128 columns, 64 deep at a time. The next operands are
// loaded while the present ones are multiplied.
#include "device/gemm_tiles.cuh"
#include "device/matrix_unit.cuh"

namespace ixb {

static_assert(GEMM_THREADS == MATRIX_THREADS, "the block stages one sheet");

template <class Unit, class T> struct MatrixProduct {
    static constexpr int ROWS = GEMM_TILE_ROWS, DEPTH = 64, COLUMNS = SHEET_ELEMENTS / DEPTH;
    static constexpr int DEPTH_TILES = DEPTH / TILE_SIDE;
    // The warps form two rows.
    static constexpr int WARP_ROWS = ROWS / TILE_SIDE / 2;
    static constexpr int WARP_COLUMNS = COLUMNS / TILE_SIDE / (MATRIX_THREADS / Unit::LANES / 2);
    static constexpr int INPUT_RUNS = ROWS * DEPTH / RUN / MATRIX_THREADS;
    using Share = SheetShare<Unit, DEPTH>;
    using Sums = MatrixSums<Unit::PARTS>;
    using WideRun = Run<WidePack<T>>;

    struct Shared {
        MatrixTile<Unit, T> input[ROWS / TILE_SIDE][DEPTH_TILES];
        MatrixTile<Unit, T> weights[COLUMNS / TILE_SIDE][DEPTH_TILES];
    };

    // What a thread brings from the tensors.
    struct Loads {
        const Share share;
        const T *input_rows[INPUT_RUNS], *weight_rows[QUAD_SIZE];
        WideRun input[INPUT_RUNS];
        SheetRuns<T> weights;

        DEVICE_INLINE int input_row(int i) const {
            return share.quad + i * (ROWS / INPUT_RUNS);
        }

        DEVICE_INLINE Loads(const TileOperands<T> &operands, int block_column) {
#pragma unroll
            for (int i = 0; i < INPUT_RUNS; i++)
                input_rows[i] = operands.input(input_row(i));
#pragma unroll
            for (int i = 0; i < QUAD_SIZE; i++)
                weight_rows[i] = operands.weights(block_column + share.line(i));
        }

        DEVICE_INLINE void fetch(int depth, int k) {
#pragma unroll
            for (int i = 0; i < INPUT_RUNS; i++)
                input[i] = WideRun::of(input_rows[i], depth + share.first(), k);
#pragma unroll
            for (int i = 0; i < QUAD_SIZE; i++)
                weights.of_line[i] = WideRun::of(weight_rows[i], depth + share.first(), k);
        }

        DEVICE_INLINE void stage(Shared &shared) const {
#pragma unroll
            for (int i = 0; i < INPUT_RUNS; i++)
                shared.input[input_row(i) / TILE_SIDE][share.run_tile()].stage_row(
                    input_row(i) % TILE_SIDE, share.run % LINE_RUNS, input[i]);
            share.stage_columns(shared.weights[share.line_tile()][share.run_tile()], weights);
        }
    };

    static DEVICE_INLINE int row_tile(int r) {
        return matrix_warp<Unit>() % 2 * WARP_ROWS + r;
    }

    static DEVICE_INLINE int column_tile(int c) {
        return matrix_warp<Unit>() / 2 * WARP_COLUMNS + c;
    }

    static DEVICE_INLINE void add(const Shared &shared, Sums (&sums)[WARP_ROWS][WARP_COLUMNS]) {
#pragma unroll
        for (int depth = 0; depth < DEPTH_TILES; depth++) {
            Fragment<T, Unit::PARTS> rows[WARP_ROWS];
#pragma unroll
            for (int r = 0; r < WARP_ROWS; r++)
                rows[r] = shared.input[row_tile(r)][depth].fragment();
#pragma unroll
            for (int c = 0; c < WARP_COLUMNS; c++) {
                const auto columns = shared.weights[column_tile(c)][depth].fragment();
#pragma unroll
                for (int r = 0; r < WARP_ROWS; r++)
                    Unit::multiply(sums[r][c], rows[r], columns);
            }
        }
    }

    // In a gated product, a lane's four sums are two gates, each followed by its factor.
    static DEVICE_INLINE void write(const Gemm &gemm, int place, int column,
                                    const Floats<QUAD_SIZE> &sums) {
        if (place < 0 || column >= gemm.n)
            return;
        if (gemm.gated)
            gemm.output.store<Pack<T, 2>>(
                place, column / QUAD_SIZE,
                {{silu(sums.at[0]) * sums.at[1], silu(sums.at[2]) * sums.at[3]}});
        else
            gemm.output.store<Quad<T>>(place, column / QUAD_SIZE, sums);
    }

    static DEVICE_INLINE void run(const TileOperands<T> &operands, int block_column,
                                  Shared &shared) {
        const RowTile &tile = operands.tile;
        const int k = operands.depth(), lane = matrix_lane<Unit>();
        Loads loads(operands, block_column);
        loads.fetch(0, k);
        Sums sums[WARP_ROWS][WARP_COLUMNS] = {};
        for (int depth = 0; depth < k; depth += DEPTH) {
            loads.stage(shared);
            __syncthreads();
            loads.fetch(depth + DEPTH, k);
            if (row_tile(0) * TILE_SIDE < tile.count)
                add(shared, sums);
            __syncthreads();
        }
        const int own_column = block_column + Unit::quad_of(lane) * QUAD_SIZE;
#pragma unroll
        for (int at = 0; at < WARP_ROWS * Unit::PARTS; at++) {
            const int r = at / Unit::PARTS, part = at % Unit::PARTS;
            const int row = row_tile(r) * TILE_SIDE + Unit::row_of(lane, part);
            const int place = row < tile.count ? operands.gemm.place_of(tile.first + row) : -1;
#pragma unroll
            for (int c = 0; c < WARP_COLUMNS; c++)
                write(operands.gemm, place, own_column + column_tile(c) * TILE_SIDE,
                      sums[r][c].parts[part]);
        }
    }
};

cudaError_t queue_matrix_gemm(const op_call *call, const Gemm &gemm) {
    const GemmJob job = {gemm, most_tiles(gemm.rows, gemm.experts, GEMM_TILE_ROWS)};
    return with_matrix_unit([&](auto unit) {
        return with_half_type(call, [&](auto element) {
            return queue_product<MatrixProduct<decltype(unit), decltype(element)>>(call, job);
        });
    });
}

} // namespace ixb

// Products on a card's matrix units, in the same terms for every make.
//
// A warp computes sums[row][column] += rows[row][depth] * columns[column][depth], each index
// running to 16. A quad is four 16-bit elements. A lane holds four neighbouring depths of the row
// operand and four neighbouring columns of the sums, in each of its rows. So the sums of one
// product are the row operand of the next, and no lane has to pass them on.
//
// A unit says how its make deals the rest out:
//   LANES, PARTS            the warp's width, and the quads that a lane has of each operand
//   row_of(lane, part)      a lane's rows
//   quad_of(lane)           which four depths, and which four columns of the sums, are a lane's
//   ROW_PARTNER             lanes that differ by xor with this, or with twice this, share their
//   rows QUADS_ALONG_DEPTH       whether the column operand's quads run along depth, or across
//   columns member(quad, i)         where along that axis a quad's element i lies; quads 0 and 1
//   fill the
//                           first eight places
//   row_slot(row, quad), column_slot(line, quad)
//                           a quad's place in a tile; `line` counts along the other axis
//   multiply(sums, rows, columns)
// member() and the slots only move their arguments' bits about. So a thread works out one address,
// and reaches its others by constant offsets, which saves registers.
#ifndef IXB_DEVICE_MATRIX_CUH
#define IXB_DEVICE_MATRIX_CUH

#include "device/collective.cuh"
#include "device/pack.cuh"

namespace ixb {

constexpr int MATRIX_THREADS = 256, TILE_SIDE = 16, QUAD_SIZE = 4;
constexpr int LINE_QUADS = TILE_SIDE / QUAD_SIZE, LINE_RUNS = TILE_SIDE / RUN;

template <class T> using Quad = Pack<T, QUAD_SIZE>;

// A lane's share of an operand, and of the sums.
template <class T, int PARTS> struct Fragment { Quad<T> parts[PARTS]; };
template <int PARTS> struct MatrixSums { Floats<QUAD_SIZE> parts[PARTS]; };

template <class Unit> DEVICE_INLINE int matrix_lane() {
    return (int)(threadIdx.x % Unit::LANES);
}

template <class Unit> DEVICE_INLINE int matrix_warp() {
    return (int)(threadIdx.x / Unit::LANES);
}

// Both go over the four lanes that share a row.
template <class Unit> DEVICE_INLINE float row_max(float value) {
    value = fmaxf(value, partner_value(value, Unit::ROW_PARTNER));
    return fmaxf(value, partner_value(value, 2 * Unit::ROW_PARTNER));
}

template <class Unit> DEVICE_INLINE float row_sum(float value) {
    value += partner_value(value, Unit::ROW_PARTNER);
    return value + partner_value(value, 2 * Unit::ROW_PARTNER);
}

// One operand in shared memory. Its quads lie in the order of the lanes, so a warp reads them with
// no bank conflict. The spare quad moves the next tile to other banks, for the threads that stage.
template <class Unit, class T> struct MatrixTile {
    Quad<T> slots[TILE_SIDE * LINE_QUADS + 1];

    DEVICE_INLINE Fragment<T, Unit::PARTS> fragment() const {
        Fragment<T, Unit::PARTS> own;
#pragma unroll
        for (int part = 0; part < Unit::PARTS; part++)
            slots[part * Unit::LANES + matrix_lane<Unit>()].copy_to(&own.parts[part]);
        return own;
    }

    // For a row operand. `half` says whether the run is the first or the second of its row.
    DEVICE_INLINE void stage_row(int row, int half, const Run<WidePack<T>> &run) {
#pragma unroll
        for (int first = 0; first < RUN; first += QUAD_SIZE) {
            Quad<T> quad = {};
#pragma unroll
            for (int i = 0; i < QUAD_SIZE; i++)
                quad.set(i, run.get(first + i));
            quad.copy_to(&slots[Unit::row_slot(row, (half * RUN + first) / QUAD_SIZE)]);
        }
    }
};

// What one thread brings of the column operand: the same run of four lines of a tensor. The block
// then has SHEET_ELEMENTS in all, in lines of LENGTH.
constexpr int SHEET_ELEMENTS = MATRIX_THREADS * QUAD_SIZE * RUN;
constexpr int SHEET_TILES = SHEET_ELEMENTS / (TILE_SIDE * TILE_SIDE);

template <class T> struct SheetRuns { Run<WidePack<T>> of_line[QUAD_SIZE]; };

// Neighbouring threads take neighbouring runs. A thread's lines lie within one group of eight.
template <class Unit, int LENGTH> struct SheetShare {
    int run, quad;

    DEVICE_INLINE SheetShare()
        : run((int)(threadIdx.x % (LENGTH / RUN))), quad((int)(threadIdx.x / (LENGTH / RUN))) {}

    DEVICE_INLINE int first() const {
        return run * RUN;
    }

    DEVICE_INLINE int line(int i) const {
        return line_tile() * TILE_SIDE + Unit::member(quad % LINE_QUADS, i);
    }

    DEVICE_INLINE int line_tile() const {
        return quad / LINE_QUADS;
    }

    DEVICE_INLINE int run_tile() const {
        return run / LINE_RUNS;
    }

    // For a tensor whose lines are the product's columns, as weights and keys are.
    template <class T>
    DEVICE_INLINE void stage_columns(MatrixTile<Unit, T> &tile, const SheetRuns<T> &runs) const {
        if (Unit::QUADS_ALONG_DEPTH)
            stage_along(tile, runs);
        else
            stage_across(tile, runs);
    }

    // For a tensor that has a line for each depth.
    template <class T>
    DEVICE_INLINE void stage_depths(MatrixTile<Unit, T> &tile, const SheetRuns<T> &runs) const {
        if (Unit::QUADS_ALONG_DEPTH)
            stage_across(tile, runs);
        else
            stage_along(tile, runs);
    }

  private:
    // Each run makes two quads.
    template <class T>
    DEVICE_INLINE void stage_along(MatrixTile<Unit, T> &tile, const SheetRuns<T> &runs) const {
        Quad<T> *own =
            &tile.slots[Unit::column_slot(Unit::member(quad % LINE_QUADS, 0), run % LINE_RUNS * 2)];
#pragma unroll
        for (int at = 0; at < QUAD_SIZE * 2; at++) {
            Quad<T> made = {};
#pragma unroll
            for (int i = 0; i < QUAD_SIZE; i++)
                made.set(i, runs.of_line[at / 2].get(Unit::member(at % 2, i)));
            made.copy_to(own + Unit::column_slot(Unit::member(0, at / 2), at % 2));
        }
    }

    // Each quad has one element of every run.
    template <class T>
    DEVICE_INLINE void stage_across(MatrixTile<Unit, T> &tile, const SheetRuns<T> &runs) const {
        Quad<T> *own = &tile.slots[Unit::column_slot(run % LINE_RUNS * RUN, quad % LINE_QUADS)];
#pragma unroll
        for (int at = 0; at < RUN; at++) {
            Quad<T> made = {};
#pragma unroll
            for (int i = 0; i < QUAD_SIZE; i++)
                made.set(i, runs.of_line[i].get(at));
            made.copy_to(own + Unit::column_slot(at, 0));
        }
    }
};

// Calls `queue` with an element of the call's type, which is 16 bits wide.
template <class Queue> cudaError_t with_half_type(const op_call *call, Queue queue) {
    return call->type == ELEMENT_F16 ? queue(__half()) : queue(Bfloat());
}

} // namespace ixb

#endif

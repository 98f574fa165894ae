// output = input x transpose(weight), for linear, group_gemm and fused_experts.
#ifndef IXB_DEVICE_GEMM_CUH
#define IXB_DEVICE_GEMM_CUH

#include "device/experts.cuh"
#include "device/pack.cuh"

namespace ixb {

// All pointers are to device memory.
struct Gemm {
    Rows output, input;
    Rows weights; // a row is one expert's dense [n, k], or [k] if there are no experts
    Rows bias;    // optional
    int rows, n, k;

    // With experts, the first of these that is set says whose each row is. A row of no expert
    // becomes zeros.
    int experts;
    const RowTile *tiles;   // as tile_table() lays them out
    const int *row_experts; // an id for each row
    const int *counts;      // as in ExpertRows

    // Optional: where each row goes. A row with no valid place is dropped.
    const int *places;
    int place_count;

    // Row r multiplies input row sources[r] / repeats; without sources, r / repeats.
    const int *sources;
    int repeats;

    // The weights are n / 2 gates and then n / 2 factors, and the output is silu(gate) * factor.
    bool gated;

    DEVICE_INLINE int place_of(int row) const {
        const int place = places ? places[row] : row;
        return !places || (place >= 0 && place < place_count) ? place : -1;
    }
};

// `weights` is [n, k], or [experts, n, k].
inline Gemm gemm_of(Rows output, Rows input, const view &weights, int64_t rows) {
    Gemm gemm = {};
    gemm.output = output;
    gemm.input = input;
    gemm.weights = rows_of(weights);
    gemm.rows = (int)rows;
    gemm.n = (int)weights.shape[weights.rank - 2];
    gemm.k = (int)weights.shape[weights.rank - 1];
    gemm.repeats = 1;
    return gemm;
}

inline Gemm gemm_of(const linear_args &args) {
    Gemm gemm =
        gemm_of(rows_of(args.output), rows_of(args.input), args.weight, args.input.shape[0]);
    gemm.bias = rows_of(args.bias);
    return gemm;
}

// `count` of the product's rows, from row `first` on.
inline Gemm rows_from(Gemm gemm, int first, int count) {
    gemm.rows = count;
    gemm.input.data = gemm.input.row<char>(first);
    if (gemm.places)
        gemm.places += first;
    else
        gemm.output.data = gemm.output.row<char>(first);
    return gemm;
}

// The same product with its rows left in order, in `memory`.
inline Gemm unplaced(const op_call *call, Gemm gemm, void *memory) {
    gemm.output = {(char *)memory, gemm.n * element_size(call->type)};
    gemm.places = nullptr;
    return gemm;
}

// Copies `products`, the output of unplaced(), to the places that `gemm` has for them.
cudaError_t queue_placing(const op_call *call, const Gemm &gemm, Rows products);

// The table that our own kernels want for so many rows and experts, still without memory.
TileTable tile_table(int rows, int experts);

using GemmQueue = cudaError_t(const op_call *call, const Gemm &gemm);

// Our portable kernels, which take every Gemm in one launch.
GemmQueue queue_own_gemm;

// One launch on the matrix units, for 16-bit tensors of whole packs. It takes no bias and no
// row_experts, and a table of tiles only if the rows are not few.
GemmQueue queue_matrix_gemm;

// Whether a toolkit library is known to take this type and these shapes.
bool library_takes(const op_call *call, const Gemm &gemm);

// For a Gemm with no option but a bias. False if the product is still to be done.
bool queue_library_gemm(const op_call *call, const Gemm &gemm);

// The same, but on our own kernels if no library serves.
cudaError_t queue_library_linear(const op_call *call, const Gemm &gemm);

} // namespace ixb

#endif

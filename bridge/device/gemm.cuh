// output = input x transpose(weight), for linear and group_gemm.
#ifndef IXB_DEVICE_GEMM_CUH
#define IXB_DEVICE_GEMM_CUH

#include "device/pack.cuh"

namespace ixb {

// Up to this many rows for each expert, a product is bound by reading the weights.
constexpr int FEW_ROWS = 8;

struct Gemm {
    Rows output, input;
    Rows weights; // a row is one expert's dense [n, k], or [k] if there are no counts
    Rows bias;    // optional
    int rows, n, k;

    // Optional, on the device. A negative count is 0, and rows past the counts' sum become zeros.
    const int *counts;
    int experts;

    // Optional, on the device: where each row goes. A row with no valid place is dropped.
    const int *places;
    int place_count;

    DEVICE_INLINE int place_of(int row) const {
        const int place = places ? places[row] : row;
        return !places || (place >= 0 && place < place_count) ? place : -1;
    }
};

inline Gemm gemm_of(const view &output, const view &input, const view &weights) {
    Gemm gemm = {};
    gemm.output = rows_of(output);
    gemm.input = rows_of(input);
    gemm.weights = rows_of(weights);
    gemm.rows = (int)input.shape[0];
    gemm.n = (int)output.shape[1];
    gemm.k = (int)input.shape[1];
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

// Our own kernels, which take every Gemm.
cudaError_t queue_own_gemm(const op_call *call, const Gemm &gemm);

// Whether a toolkit library is known to take this type and these shapes.
bool library_takes(const op_call *call, const Gemm &gemm);

// For a Gemm without counts or places; ignores its bias. False if the product is still to be done.
bool queue_library_gemm(const op_call *call, const Gemm &gemm);

} // namespace ixb

#endif

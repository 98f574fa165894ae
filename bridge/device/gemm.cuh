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

    __device__ int place_of(int row) const {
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

// Our own kernels, which take every Gemm.
cudaError_t queue_own_gemm(const op_call *call, const Gemm &gemm);

// Whether a toolkit library is known to take this type and these shapes.
bool library_takes(const op_call *call, const Gemm &gemm);

// For a Gemm without counts; ignores its bias and places. False if no library queued the product.
bool queue_library_gemm(const op_call *call, const Gemm &gemm);

} // namespace ixb

#endif

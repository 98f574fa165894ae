// On a BI-V100, a bf16 product with an odd number of rows is reported to leave the matrix units,
// and to be 17 times slower. Here the library gets an even number, and our own kernel the last row.
// That reads the weights twice, so this ranks after linear.cu and serves where a trial finds it
// faster.
#include "device/gemm.cuh"

int device_queue_linear_even_rows(const op_call *call) {
    using namespace ixb;
    const Gemm gemm = gemm_of(call->linear);
    const cudaError_t error = queue_library_linear(call, rows_from(gemm, 0, gemm.rows - 1));
    return error ? error : queue_own_gemm(call, rows_from(gemm, gemm.rows - 1, 1));
}

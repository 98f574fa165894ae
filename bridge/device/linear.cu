// One row only streams the weights. On a BI-V100, a plain kernel is reported to do that several
// times as fast as cuBLAS. linear_library.cu lets a trial find otherwise.
#include "device/gemm.cuh"

int device_queue_linear(const op_call *call) {
    using namespace ixb;
    const Gemm gemm = gemm_of(call->linear);
    return gemm.rows == 1 ? queue_own_gemm(call, gemm) : queue_library_linear(call, gemm);
}

// One row through a GEMM library. It ranks after linear.cu, so it serves only where a trial has
// found it faster.
#include "device/gemm.cuh"

int device_queue_linear_library(const op_call *call) {
    return ixb::queue_library_linear(call, ixb::gemm_of(call->linear));
}

#include "device/gemm_groups.cuh"

int device_queue_group_gemm_matrix(const op_call *call) {
    return ixb::queue_groups(call, ixb::queue_matrix_gemm);
}

#include "device/expert_layer.cuh"

int device_queue_fused_experts_matrix(const op_call *call) {
    using namespace ixb;
    return queue_sorted(call, ExpertLayer(call), queue_matrix_gemm);
}

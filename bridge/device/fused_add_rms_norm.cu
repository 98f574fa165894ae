#include "device/norm.cuh"

int device_queue_fused_add_rms_norm(const op_call *call) {
    using namespace ixb;
    const fused_add_rms_norm_args &args = call->fused_add_rms_norm;
    Norm norm = norm_of(args.input, args.input, args.weight, (float)args.eps);
    norm.residual = rows_of(args.residual);
    return queue_norm(call, norm);
}

#include "device/norm.cuh"

int device_queue_fused_add_rms_norm(const op_call *call) {
    using namespace ixb;
    const fused_add_rms_norm_args &args = call->fused_add_rms_norm;
    const Rows input = rows_of(args.input);
    return queue_norm(call, {input, input, rows_of(args.residual), rows_of(args.weight),
                             args.input.shape[0], (int)args.input.shape[1], (float)args.eps});
}

#include "device/norm.cuh"

int device_queue_gated_rms_norm(const op_call *call) {
    using namespace ixb;
    const gated_rms_norm_args &args = call->gated_rms_norm;
    Norm norm = norm_of(args.output, args.input, args.weight, (float)args.eps);
    norm.gate = rows_of(args.gate);
    return queue_norm(call, norm);
}

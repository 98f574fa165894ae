#include "device/norm.cuh"

int device_queue_gemma_rms_norm(const op_call *call) {
    using namespace ixb;
    const gemma_rms_norm_args &args = call->gemma_rms_norm;
    Norm norm = norm_of(args.output, args.input, args.weight, (float)args.eps);
    norm.residual = rows_of(args.residual);
    norm.weight_plus_one = true;
    return queue_norm(call, norm);
}

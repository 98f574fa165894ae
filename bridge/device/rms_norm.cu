#include "device/norm.cuh"

int device_queue_rms_norm(const op_call *call) {
    using namespace ixb;
    const rms_norm_args &args = call->rms_norm;
    return queue_norm(call, norm_of(args.output, args.input, args.weight, (float)args.eps));
}

#include "device/norm.cuh"

int device_queue_rms_norm(const op_call *call) {
    using namespace ixb;
    const rms_norm_args &args = call->rms_norm;
    return queue_norm(call,
                      {rows_of(args.output), rows_of(args.input), Rows(), rows_of(args.weight),
                       args.input.shape[0], (int)args.input.shape[1], (float)args.eps});
}

#include "device/combine.cuh"

int device_queue_moe_combine_result(const op_call *call) {
    using namespace ixb;
    const moe_combine_result_args &args = call->moe_combine_result;
    return queue_combine(call, args.output, rows_of(args.input),
                         choices_of(args.weights, args.ids, args.experts));
}

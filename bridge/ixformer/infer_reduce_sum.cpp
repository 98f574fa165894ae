#include "ixformer/operands.h"

namespace ixb {

static const char *reduce_sum_limit(const op_call &call) {
    return call.moe_combine_result.ids.data != nullptr ? "terms that are left out"
                                                       : declines_fp32(call);
}

IXB_TORCH_KERNEL(ixformer_infer_reduce_sum, reduce_sum_limit) {
    const moe_combine_result_args &args = call.moe_combine_result;
    Operands in(call);
    const at::Tensor terms =
        in.plain_input(args.input).view({args.weights.shape[0], args.weights.shape[1], -1});
    const at::Tensor output = in.result(args.output);
    const StdOptional weights = in.optional_input(args.weights), no_mask, no_residual;
    in.prepare();
    ixformer::infer::moe_output_reduce_sum(output, terms, weights, no_mask, no_residual,
                                           /*scaling_factor=*/1.0);
    in.deliver();
}

} // namespace ixb

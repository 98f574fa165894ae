#include "ixformer/operands.h"

namespace ixb {

IXB_TORCH_KERNEL(ixformer_infer_reduce_sum, declines_fp32) {
    const moe_combine_result_args &args = call.moe_combine_result;
    const at::Tensor terms =
        plain_input(call, args.input).view({args.weights.shape[0], args.weights.shape[1], -1});
    const Result output(call, args.output);
    const StdOptional no_mask, no_residual;
    ixformer::infer::moe_output_reduce_sum(output.tensor, terms, optional_input(call, args.weights),
                                           no_mask, no_residual, /*scaling_factor=*/1.0);
    output.deliver();
}

} // namespace ixb

#include "aten/formulas.h"

namespace ixb {

IXB_TORCH_KERNEL(aten_moe_combine_result, takes_any_call) {
    const moe_combine_result_args &args = call.moe_combine_result;
    const at::Tensor weights = as_tensor(call, args.weights).unsqueeze(2);
    const at::Tensor terms = as_fp32(call, args.input).view({weights.size(0), weights.size(1), -1});
    as_tensor(call, args.output).copy_(terms.mul(weights).sum(1));
}

} // namespace ixb

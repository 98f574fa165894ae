#include "aten/formulas.h"

namespace ixb {

IXB_TORCH_KERNEL(aten_moe_combine_result, takes_any_call) {
    const moe_combine_result_args &args = call.moe_combine_result;
    const at::Tensor weights = as_tensor(call, args.weights).unsqueeze(2);
    const at::Tensor terms =
        as_fp32(call, args.input).view({weights.size(0), weights.size(1), -1}).mul(weights);
    if (args.ids.data != nullptr) {
        const at::Tensor ids = as_tensor(call, args.ids).unsqueeze(2);
        terms.masked_fill_(ids.lt(0).logical_or_(ids.ge(args.experts)), 0);
    }
    as_tensor(call, args.output).copy_(terms.sum(1));
}

} // namespace ixb

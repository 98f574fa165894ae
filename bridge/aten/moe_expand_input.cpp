#include "aten/formulas.h"

namespace ixb {

IXB_TORCH_KERNEL(aten_moe_expand_input, takes_any_call) {
    const moe_expand_input_args &args = call.moe_expand_input;
    const at::Tensor tokens =
        safe_indices(call, args.dst_src, args.output.shape[0]).floor_divide(args.topk);
    as_tensor(call, args.output).copy_(as_tensor(call, args.input).index_select(0, tokens));
}

} // namespace ixb

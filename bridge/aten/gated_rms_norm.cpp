#include "aten/formulas.h"

namespace ixb {

IXB_TORCH_KERNEL(aten_gated_rms_norm, takes_any_call) {
    const gated_rms_norm_args &args = call.gated_rms_norm;
    const at::Tensor norm =
        rms_normalised(as_fp32(call, args.input), as_fp32(call, args.weight), args.eps);
    as_tensor(call, args.output).copy_(norm.mul_(silu_of(as_fp32(call, args.gate))));
}

} // namespace ixb

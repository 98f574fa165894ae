#include "aten/formulas.h"

namespace ixb {

IXB_TORCH_KERNEL(aten_fused_add_rms_norm, takes_any_call) {
    const fused_add_rms_norm_args &args = call.fused_add_rms_norm;
    const at::Tensor sum = as_fp32(call, args.input).add(as_fp32(call, args.residual));
    as_tensor(call, args.input).copy_(rms_normalised(sum, as_fp32(call, args.weight), args.eps));
    as_tensor(call, args.residual).copy_(sum);
}

} // namespace ixb

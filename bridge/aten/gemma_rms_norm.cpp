#include "aten/formulas.h"

namespace ixb {

IXB_TORCH_KERNEL(aten_gemma_rms_norm, takes_any_call) {
    const gemma_rms_norm_args &args = call.gemma_rms_norm;
    at::Tensor rows = as_fp32(call, args.input);
    if (args.residual.data != nullptr) {
        rows = rows.add(as_fp32(call, args.residual));
        as_tensor(call, args.residual).copy_(rows);
    }
    as_tensor(call, args.output)
        .copy_(rms_normalised(rows, as_fp32(call, args.weight).add(1), args.eps));
}

} // namespace ixb

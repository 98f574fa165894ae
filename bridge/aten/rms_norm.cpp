#include "aten/formulas.h"

namespace ixb {

IXB_TORCH_KERNEL(aten_rms_norm, takes_any_call) {
    const rms_norm_args &args = call.rms_norm;
    as_tensor(call, args.output)
        .copy_(rms_normalised(as_fp32(call, args.input), as_fp32(call, args.weight), args.eps));
}

} // namespace ixb

#include "ixformer/norm.h"

namespace ixb {

IXB_TORCH_KERNEL(ixformer_ext_rms_norm, declines_fp32) {
    Norm in(call);
    ixformer_torch_ext::rms_norm_forward(in.input, in.weight, in.output, call.rms_norm.eps);
    in.deliver();
}

} // namespace ixb

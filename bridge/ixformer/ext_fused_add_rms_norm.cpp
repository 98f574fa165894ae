#include "ixformer/norm.h"

namespace ixb {

// Here eps comes before alpha; in ixformer::infer it comes after.
IXB_TORCH_KERNEL(ixformer_ext_fused_add_rms_norm, declines_fp32) {
    InPlaceNorm in(call);
    ixformer_torch_ext::fused_add_rms_norm_forward(in.input, in.residual, in.weight,
                                                   call.fused_add_rms_norm.eps, residual_alpha);
    in.deliver();
}

} // namespace ixb

#include "ixformer/norm.h"

namespace ixb {

// With no outputs, this revision works in place.
IXB_TORCH_KERNEL(ixformer_infer_residual_rms_norm_r2, takes_any_call) {
    InPlaceNorm in(call);
    StdOptional no_output, no_residual_output, no_bias;
    ixformer::infer::residual_rms_norm(in.input, in.residual, in.weight, no_output,
                                       no_residual_output, no_bias, residual_alpha,
                                       call.fused_add_rms_norm.eps, /*is_post=*/false);
    in.deliver();
}

} // namespace ixb

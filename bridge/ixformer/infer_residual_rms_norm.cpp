#include "ixformer/norm.h"

namespace ixb {

// This revision is not known to let its outputs alias its inputs.
IXB_TORCH_KERNEL(ixformer_infer_residual_rms_norm, takes_any_call) {
    const fused_add_rms_norm_args &args = call.fused_add_rms_norm;
    at::Tensor input = plain_input(call, args.input);
    at::Tensor residual = plain_input(call, args.residual);
    at::Tensor weight = plain_input(call, args.weight);
    Result norm(call, args.input, Access::write_apart);
    Result sum(call, args.residual, Access::write_apart);
    const StdOptional no_bias;
    ixformer::infer::residual_rms_norm(input, residual, weight, norm.tensor, sum.tensor, no_bias,
                                       residual_alpha, args.eps, /*is_post=*/false);
    norm.deliver();
    sum.deliver();
}

} // namespace ixb

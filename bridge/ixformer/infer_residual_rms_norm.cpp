#include "ixformer/norm.h"

namespace ixb {

// This revision is not known to let its outputs alias its inputs.
IXB_TORCH_KERNEL(ixformer_infer_residual_rms_norm, takes_any_call) {
    const fused_add_rms_norm_args &args = call.fused_add_rms_norm;
    Operands in(call);
    at::Tensor input = in.plain_input(args.input);
    at::Tensor residual = in.plain_input(args.residual);
    at::Tensor weight = in.plain_input(args.weight);
    at::Tensor norm = in.result(args.input, Access::write_apart);
    at::Tensor sum = in.result(args.residual, Access::write_apart);
    const StdOptional no_bias;
    in.prepare();
    ixformer::infer::residual_rms_norm(input, residual, weight, norm, sum, no_bias, residual_alpha,
                                       args.eps, /*is_post=*/false);
    in.deliver();
}

} // namespace ixb

#include "ixformer/norm.h"

namespace ixb {

IXB_TORCH_KERNEL(ixformer_infer_rms_norm, takes_any_call) {
    Norm in(call);
    const StdOptional no_bias;
    ixformer::infer::rms_norm(in.input, in.weight, in.output, no_bias, call.rms_norm.eps);
    in.deliver();
}

} // namespace ixb

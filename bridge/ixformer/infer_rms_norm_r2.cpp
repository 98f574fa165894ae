#include "ixformer/norm.h"

namespace ixb {

IXB_TORCH_KERNEL(ixformer_infer_rms_norm_r2, takes_any_call) {
    Norm in(call);
    StdOptional no_bias; // not const, which picks this revision's overload
    ixformer::infer::rms_norm(in.input, in.weight, in.output, no_bias, call.rms_norm.eps);
    in.deliver();
}

} // namespace ixb

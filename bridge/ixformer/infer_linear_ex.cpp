#include "ixformer/linear.h"

namespace ixb {

IXB_TORCH_KERNEL(ixformer_infer_linear_ex, linear_ex_limit) {
    Linear<> in(call);
    const StdOptional no_bias;
    in.deliver_returned(
        ixformer::infer::ixformer_linear_ex(in.input, in.weight, no_bias, in.output));
}

} // namespace ixb

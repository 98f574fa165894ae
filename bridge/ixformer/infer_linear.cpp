#include "ixformer/linear.h"

namespace ixb {

IXB_TORCH_KERNEL(ixformer_infer_linear, linear_limit) {
    constexpr int64_t no_activation = -1;
    Linear in(call);
    in.output.deliver(ixformer::infer::ixformer_linear(in.input, in.weight, no_activation,
                                                       optional_input(call, call.linear.bias),
                                                       in.output.tensor, /*persistent=*/false));
}

} // namespace ixb

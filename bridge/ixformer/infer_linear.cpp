#include "ixformer/linear.h"

namespace ixb {

IXB_TORCH_KERNEL(ixformer_infer_linear, linear_limit) {
    constexpr int64_t no_activation = -1;
    Linear<> in(call);
    in.deliver_returned(ixformer::infer::ixformer_linear(in.input, in.weight, no_activation,
                                                         in.bias, in.output, /*persistent=*/false));
}

} // namespace ixb

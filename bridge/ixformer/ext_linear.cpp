#include "ixformer/linear.h"

namespace ixb {

IXB_TORCH_KERNEL(ixformer_ext_linear, linear_limit) {
    Linear<c10::optional<at::Tensor>> in(call);
    in.deliver_returned(
        ixformer_torch_ext::ixformer_linear(in.input, in.weight, in.bias, in.output));
}

} // namespace ixb

#include "ixformer/linear.h"

namespace ixb {

IXB_TORCH_KERNEL(ixformer_ext_linear, linear_limit) {
    Linear in(call);
    const auto bias = optional_input<c10::optional<at::Tensor>>(call, call.linear.bias);
    in.output.deliver(
        ixformer_torch_ext::ixformer_linear(in.input, in.weight, bias, in.output.tensor));
}

} // namespace ixb

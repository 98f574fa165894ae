#include "aten/formulas.h"

namespace ixb {

IXB_TORCH_KERNEL(aten_linear, takes_any_call) {
    const linear_args &args = call.linear;
    multiply_into(as_tensor(call, args.output), as_tensor(call, args.input),
                  as_tensor(call, args.weight),
                  args.bias.data == nullptr ? at::Tensor() : as_tensor(call, args.bias));
}

} // namespace ixb

#include "aten/formulas.h"

#include <ATen/ops/silu.h>

namespace ixb {

IXB_TORCH_KERNEL(aten_silu_and_mul, takes_any_call) {
    const silu_and_mul_args &args = call.silu_and_mul;
    const int64_t width = args.output.shape[1];
    const at::Tensor input = as_fp32(call, args.input);
    const at::Tensor gate = at::silu(input.narrow(1, 0, width));
    as_tensor(call, args.output).copy_(gate.mul_(input.narrow(1, width, width)));
}

} // namespace ixb

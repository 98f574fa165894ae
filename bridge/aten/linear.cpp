#include "aten/formulas.h"

namespace ixb {

IXB_TORCH_KERNEL(aten_linear, takes_any_call) {
    const linear_args &args = call.linear;
    const at::Tensor input = gemm_operand(as_tensor(call, args.input));
    const at::Tensor weight = gemm_operand(as_tensor(call, args.weight)).t();
    const at::Tensor output = as_tensor(call, args.output);
    if (args.bias.data == nullptr)
        output.copy_(input.mm(weight));
    else
        output.copy_(gemm_operand(as_tensor(call, args.bias)).addmm(input, weight));
}

} // namespace ixb

#include "ixformer/activation.h"

namespace ixb {

IXB_TORCH_KERNEL(ixformer_ext_silu_and_mul, takes_any_call) {
    Activation in(call);
    ixformer_torch_ext::silu_and_mul_forward(in.input, in.output);
    in.deliver();
}

} // namespace ixb

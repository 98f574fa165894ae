#include "ixformer/activation.h"

namespace ixb {

IXB_TORCH_KERNEL(ixformer_infer_silu_and_mul, takes_any_call) {
    Activation in(call);
    ixformer::infer::silu_and_mul(in.input, in.output);
    in.deliver();
}

} // namespace ixb

#include "ixformer/linear.h"

namespace ixb {

// The third parameter is a bias or an output. Left empty, it is right either way.
IXB_TORCH_KERNEL(ixformer_ext_linear_ex, linear_ex_limit) {
    Linear<> in(call);
    const at::Tensor product = ixformer_torch_ext::ixformer_linear_ex(in.input, in.weight, {});
    if (!product.defined())
        throw std::runtime_error("ixformer_linear_ex returned no tensor");
    in.deliver_returned(product);
}

} // namespace ixb

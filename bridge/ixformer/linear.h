// The operands of linear.
#ifndef IXB_IXFORMER_LINEAR_H
#define IXB_IXFORMER_LINEAR_H

#include "core/wide_product.h"
#include "ixformer/operands.h"

namespace ixb {

inline const char *linear_limit(const op_call &call) {
    if (call.linear.weight.shape[0] > WIDEST_LIBRARY_PRODUCT)
        return "a product wider than 131,072, which CoreX's cuBLAS got wrong";
    return is_plain(call.linear.weight) ? declines_fp32(call) : "a strided or misaligned weight";
}

// The vendor's own rule for choosing ixformer_linear_ex.
inline const char *linear_ex_limit(const op_call &call) {
    const linear_args &args = call.linear;
    if (const char *reason = linear_limit(call))
        return reason;
    if (args.input.shape[0] != 1 || args.bias.data != nullptr)
        return "several rows, or a bias";
    if (args.weight.shape[1] % 32 != 0 || args.weight.shape[0] % 2 != 0)
        return "an input width that 32 does not divide, or an odd output width";
    return nullptr;
}

struct Linear {
    explicit Linear(const op_call &call)
        : input(plain_input(call, call.linear.input)), weight(as_tensor(call, call.linear.weight)),
          output(call, call.linear.output) {}

    at::Tensor input, weight;
    Result output;
};

} // namespace ixb

#endif

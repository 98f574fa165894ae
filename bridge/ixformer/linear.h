// The operands of linear.
#ifndef IXB_IXFORMER_LINEAR_H
#define IXB_IXFORMER_LINEAR_H

#include "core/wide_product.h"
#include "ixformer/operands.h"

namespace ixb {

inline const char *linear_limit(const op_call &call) {
    if (call.linear.weight.shape[0] > WIDEST_LIBRARY_PRODUCT)
        return "a product wider than 131,072, which CoreX's cuBLAS got wrong";
    // The vendor's own vLLM keeps these counts away from this function, and does not say why.
    const int64_t rows = call.linear.input.shape[0];
    if (rows == 8192 || rows == 15360 || rows == 16384)
        return "8,192, 15,360 or 16,384 rows, which the vendor's vLLM avoids";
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

template <class Optional = StdOptional> struct Linear : Operands {
    explicit Linear(const op_call &call)
        : Operands(call), input(plain_input(call.linear.input)),
          weight(as_tensor(call, call.linear.weight)), output(result(call.linear.output)),
          target(as_tensor(call, call.linear.output)),
          bias(optional_input<Optional>(call.linear.bias)) {
        prepare();
    }

    // The function returns its result, which need not be the tensor that it was given.
    void deliver_returned(const at::Tensor &returned) const {
        if (!returned.defined() || returned.data_ptr() == output.data_ptr())
            deliver();
        else
            target.copy_(returned.reshape(target.sizes()));
    }

    at::Tensor input, weight, output, target;
    Optional bias;
};

} // namespace ixb

#endif

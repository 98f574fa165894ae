// The operands of silu_and_mul.
#ifndef IXB_IXFORMER_ACTIVATION_H
#define IXB_IXFORMER_ACTIVATION_H

#include "ixformer/operands.h"

namespace ixb {

struct Activation {
    explicit Activation(const op_call &call)
        : input(plain_input(call, call.silu_and_mul.input)),
          output(call, call.silu_and_mul.output) {}

    at::Tensor input;
    Result output;
};

} // namespace ixb

#endif

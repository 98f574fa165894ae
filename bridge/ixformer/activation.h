// The operands of silu_and_mul.
#ifndef IXB_IXFORMER_ACTIVATION_H
#define IXB_IXFORMER_ACTIVATION_H

#include "ixformer/operands.h"

namespace ixb {

struct Activation : Operands {
    explicit Activation(const op_call &call)
        : Operands(call), input(plain_input(call.silu_and_mul.input)),
          output(result(call.silu_and_mul.output)) {
        prepare();
    }

    at::Tensor input, output;
};

} // namespace ixb

#endif

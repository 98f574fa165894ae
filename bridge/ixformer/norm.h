// The operands of the two norms.
#ifndef IXB_IXFORMER_NORM_H
#define IXB_IXFORMER_NORM_H

#include "ixformer/operands.h"

namespace ixb {

// The vendor scales the residual by this before it adds it.
constexpr double residual_alpha = 1.0;

struct Norm : Operands {
    explicit Norm(const op_call &call)
        : Operands(call), input(plain_input(call.rms_norm.input)),
          weight(plain_input(call.rms_norm.weight)),
          output(result(call.rms_norm.output, call.rms_norm.output.data == call.rms_norm.input.data
                                                  ? Access::write_apart
                                                  : Access::write)) {
        prepare();
    }

    at::Tensor input, weight, output;
};

// For the revisions that are known to work in place.
struct InPlaceNorm : Operands {
    explicit InPlaceNorm(const op_call &call)
        : Operands(call), input(result(call.fused_add_rms_norm.input, Access::update)),
          residual(result(call.fused_add_rms_norm.residual, Access::update)),
          weight(plain_input(call.fused_add_rms_norm.weight)) {
        prepare();
    }

    at::Tensor input, residual, weight;
};

} // namespace ixb

#endif

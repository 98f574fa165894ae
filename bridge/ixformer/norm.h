// The operands of the two norms.
#ifndef IXB_IXFORMER_NORM_H
#define IXB_IXFORMER_NORM_H

#include "ixformer/operands.h"

namespace ixb {

// The vendor scales the residual by this before it adds it.
constexpr double residual_alpha = 1.0;

struct Norm {
    explicit Norm(const op_call &call)
        : input(plain_input(call, call.rms_norm.input)),
          weight(plain_input(call, call.rms_norm.weight)),
          output(call, call.rms_norm.output,
                 call.rms_norm.output.data == call.rms_norm.input.data ? Access::write_apart
                                                                       : Access::write) {}

    at::Tensor input, weight;
    Result output;
};

// For the revisions that are known to work in place.
struct InPlaceNorm {
    explicit InPlaceNorm(const op_call &call)
        : input(call, call.fused_add_rms_norm.input, Access::update),
          residual(call, call.fused_add_rms_norm.residual, Access::update),
          weight(plain_input(call, call.fused_add_rms_norm.weight)) {}

    void deliver() const {
        input.deliver();
        residual.deliver();
    }

    Result input, residual;
    at::Tensor weight;
};

} // namespace ixb

#endif

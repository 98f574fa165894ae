// Checked views as ATen tensors.
#ifndef IXB_TORCH_TENSORS_H
#define IXB_TORCH_TENSORS_H

#include <ATen/core/Tensor.h>

#include "core/call.h"

namespace ixb {

c10::Device device_of(const op_call &call);

// Shares the view's memory.
at::Tensor as_tensor(const op_call &call, const view &source);

// For a tensor whose rows are dense, or none.
view view_of(const at::Tensor &tensor);

// The same tensor where it is fp32 already, so the result must not be written to.
inline at::Tensor as_fp32(const op_call &call, const view &source) {
    return as_tensor(call, source).to(at::kFloat);
}

// fp32 heads, normalised as the delta rule does.
inline at::Tensor unit_heads(const at::Tensor &heads) {
    return heads.mul(heads.square().sum(-1, /*keepdim=*/true).add_(DELTA_RULE_NORM_EPS).rsqrt_());
}

// The rows of each expert, in host memory. Counts on a device cost a synchronisation, and are
// checked here for the first time. They sum to the rows: the last expert takes the skipped ones.
at::Tensor host_counts(const op_call &call);

} // namespace ixb

#endif

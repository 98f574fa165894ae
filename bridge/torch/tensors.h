// Checked views as ATen tensors.
#ifndef IXB_TORCH_TENSORS_H
#define IXB_TORCH_TENSORS_H

#include <ATen/core/Tensor.h>

#include "core/call.h"

namespace ixb {

c10::Device device_of(const op_call &call);

// Shares the view's memory.
at::Tensor as_tensor(const op_call &call, const view &source);

// The same tensor where it is fp32 already, so the result must not be written to.
inline at::Tensor as_fp32(const op_call &call, const view &source) {
    return as_tensor(call, source).to(at::kFloat);
}

// The rows of each expert, in host memory. Counts on a device cost a synchronisation, and are
// checked here for the first time. They sum to the rows: the last expert takes the skipped ones.
at::Tensor host_counts(const op_call &call);

} // namespace ixb

#endif

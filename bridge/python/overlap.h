#ifndef IXB_PYTHON_OVERLAP_H
#define IXB_PYTHON_OVERLAP_H

#include <ATen/core/Tensor.h>

namespace ixb::python {

// Whether any byte lies in both. Slices of a fused tensor interleave, and share none.
bool share_memory(const at::Tensor &one, const at::Tensor &other);

} // namespace ixb::python

#endif

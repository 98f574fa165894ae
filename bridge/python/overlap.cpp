#include "python/overlap.h"

#include <algorithm>
#include <vector>

namespace ixb::python {

static int64_t start_of(const at::Tensor &tensor) {
    return reinterpret_cast<intptr_t>(tensor.data_ptr());
}

static int64_t end_of(const at::Tensor &tensor) {
    int64_t last = 0;
    for (int64_t axis = 0; axis < tensor.dim(); axis++)
        last += (tensor.size(axis) - 1) * tensor.stride(axis);
    return start_of(tensor) + (last + 1) * tensor.element_size();
}

// The entries of `marks`, one for each byte from `origin` on, that stand for the tensor's bytes.
static at::Tensor marks_of(const at::Tensor &tensor, const at::Tensor &marks, int64_t origin) {
    std::vector<int64_t> sizes = tensor.sizes().vec(), strides = tensor.strides().vec();
    for (int64_t &stride : strides)
        stride *= tensor.element_size();
    sizes.push_back(tensor.element_size());
    strides.push_back(1);
    return marks.as_strided(sizes, strides, start_of(tensor) - origin);
}

bool share_memory(const at::Tensor &one, const at::Tensor &other) {
    if (one.numel() == 0 || other.numel() == 0 || one.device() != other.device() ||
        end_of(one) <= start_of(other) || end_of(other) <= start_of(one))
        return false;
    const int64_t origin = std::min(start_of(one), start_of(other));
    const int64_t bytes = std::max(end_of(one), end_of(other)) - origin;
    const at::Tensor marks = one.new_zeros({bytes}, at::device(at::kCPU).dtype(at::kBool));
    marks_of(one, marks, origin).fill_(true);
    return marks_of(other, marks, origin).any().item<bool>();
}

} // namespace ixb::python

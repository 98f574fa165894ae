// Tensors in the only form that the vendor is known to take: contiguous, and aligned for
// vector loads. Rows of tokens are copied into that form; weights and caches are too large to
// copy, so a call whose are not in it is declined.
#ifndef IXB_IXFORMER_OPERANDS_H
#define IXB_IXFORMER_OPERANDS_H

#include <cstdint>
#include <optional>
#include <string>

#include "torch/barrier.h"
#include "torch/tensors.h"

#include "ixformer/prototypes.h"

namespace ixb {

using StdOptional = std::optional<at::Tensor>;

inline bool is_plain(const view &source) {
    constexpr uintptr_t vector_bytes = 16;
    return view_is_contiguous(&source) &&
           reinterpret_cast<uintptr_t>(source.data) % vector_bytes == 0;
}

inline at::Tensor plain_input(const op_call &call, const view &source) {
    at::Tensor tensor = as_tensor(call, source);
    return is_plain(source) ? tensor : tensor.clone(at::MemoryFormat::Contiguous);
}

// The two vendor APIs differ in their optional type.
template <class Optional = StdOptional>
Optional optional_input(const op_call &call, const view &source) {
    return source.data == nullptr ? Optional() : Optional(plain_input(call, source));
}

enum class Access : uint8_t {
    write,
    update,      // the vendor reads it first
    write_apart, // the caller's memory is also an input
};

// What the vendor writes to: the caller's memory if it can be, else a copy until deliver().
class Result {
  public:
    Result(const op_call &call, const view &target, Access access = Access::write)
        : target_(as_tensor(call, target)) {
        if (access == Access::update)
            tensor = plain_input(call, target);
        else if (access == Access::write && is_plain(target))
            tensor = target_;
        else
            tensor = target_.new_empty(target_.sizes());
    }

    void deliver() const {
        deliver(tensor);
    }

    // For a function that returns its result, which need not be the tensor that it was given.
    void deliver(const at::Tensor &returned) const {
        const at::Tensor &result = returned.defined() ? returned : tensor;
        if (result.data_ptr() != target_.data_ptr())
            target_.copy_(result.reshape(target_.sizes()));
    }

    at::Tensor tensor;

  private:
    at::Tensor target_;
};

inline const char *declines_fp32(const op_call &call) {
    return call.type == ELEMENT_F32 ? "fp32" : nullptr;
}

} // namespace ixb

#endif

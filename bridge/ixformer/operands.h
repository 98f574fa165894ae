// Tensors in the only form that the vendor is known to take: contiguous, and aligned for
// vector loads. Rows of tokens are copied into that form; weights and caches are too large to
// copy, so a call whose are not in it is declined.
#ifndef IXB_IXFORMER_OPERANDS_H
#define IXB_IXFORMER_OPERANDS_H

#include <cstdint>
#include <optional>
#include <string>

#include "ixformer/moves.h"
#include "torch/barrier.h"

#include "ixformer/prototypes.h"

namespace ixb {

using StdOptional = std::optional<at::Tensor>;

inline bool is_plain(const view &source) {
    constexpr uintptr_t vector_bytes = 16;
    return view_is_contiguous(&source) &&
           reinterpret_cast<uintptr_t>(source.data) % vector_bytes == 0;
}

inline at::Tensor plain_like(const at::Tensor &tensor) {
    return tensor.new_empty(tensor.sizes());
}

enum class Access : uint8_t {
    write,
    update,      // the vendor reads it first
    write_apart, // the caller's memory is also an input
};

// Makes one vendor call's tensors, and collects the moves that they need. Inputs hold their values
// after prepare(), and the caller has the results after deliver().
class Operands {
  public:
    explicit Operands(const op_call &call) : call_(call) {}

    // Returns the move's target.
    at::Tensor before(const Move &move) {
        return before_.emplace_back(move).to;
    }

    void after(const Move &move) {
        after_.push_back(move);
    }

    at::Tensor plain_input(const view &source) {
        at::Tensor tensor = as_tensor(call_, source);
        return is_plain(source) ? tensor : before({MOVE_COPY, plain_like(tensor), tensor});
    }

    // The two vendor APIs differ in their optional type.
    template <class Optional = StdOptional> Optional optional_input(const view &source) {
        return source.data == nullptr ? Optional() : Optional(plain_input(source));
    }

    // Those rows of `source`, with zeros for a negative one.
    at::Tensor gathered(const at::Tensor &source, const at::Tensor &rows) {
        std::vector<int64_t> shape = source.sizes().vec();
        shape[0] = rows.size(0);
        return before({MOVE_GATHER, source.new_empty(shape), source, rows});
    }

    // What the vendor writes to: the caller's memory if it can be, and else a copy.
    at::Tensor result(const view &target, Access access = Access::write) {
        at::Tensor tensor = as_tensor(call_, target);
        if (access != Access::write_apart && is_plain(target))
            return tensor;
        at::Tensor copy = access == Access::update ? plain_input(target) : plain_like(tensor);
        after({MOVE_COPY, tensor, copy});
        return copy;
    }

    // A result in which `rule` replaces the rows whose guide is not positive.
    at::Tensor corrected_result(const view &target, move_rule rule, const at::Tensor &guide) {
        const at::Tensor tensor = as_tensor(call_, target);
        at::Tensor written = is_plain(target) ? tensor : plain_like(tensor);
        after({rule, tensor, written, guide});
        return written;
    }

    void prepare() const {
        run_moves(call_, before_);
    }

    void deliver() const {
        run_moves(call_, after_);
    }

  private:
    const op_call &call_;
    std::vector<Move> before_, after_;
};

inline const char *declines_fp32(const op_call &call) {
    return call.type == ELEMENT_F32 ? "fp32" : nullptr;
}

} // namespace ixb

#endif

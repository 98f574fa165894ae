// The tensors of one call, described for the C API. A tensor is copied only where the API cannot
// describe its strides or take its index type.
#ifndef IXB_PYTHON_OPERANDS_H
#define IXB_PYTHON_OPERANDS_H

#include "python/argument.h"

#include <array>

namespace ixb::python {

// The C API takes evenly spaced rows, each of which is dense.
struct Form {
    int64_t row_rank;  // how many of the last axes make a row
    bool merge_others; // for a parameter that has just one leading axis in C
};

namespace form {
constexpr Form rows{1, false};
constexpr Form merged_rows{1, true};
constexpr Form matrices{2, false};
constexpr Form merged_matrices{2, true};
constexpr Form dense{INT64_MAX, false};
} // namespace form

// torch's current stream of a card.
ixb_stream current_stream(c10::DeviceIndex card);

class Operands {
  public:
    const ixb_tensor *read(const Argument &argument, Form form = form::rows);
    // Converts from another integer type, or from another float type.
    const ixb_tensor *read_as(at::ScalarType type, const Argument &argument, Form form);
    // The same, with all axes taken as one.
    const ixb_tensor *read_flat(at::ScalarType type, const Argument &argument);
    // Booleans or integers, as int32.
    const ixb_tensor *read_flags(const Argument &argument);
    const ixb_tensor *update(const Argument &argument, Form form = form::rows);
    // The call updates `source`'s values, and `target` gets the result.
    const ixb_tensor *update_from(const Argument &target, const Argument &source);
    // `target`, which must be like `model`, becomes zeros if the call succeeds.
    void update_to_zeros(const Argument &target, const Argument &model);
    // A cache is never copied: the library refuses one that it cannot take.
    const ixb_tensor *read_cache(const Argument &argument);
    const ixb_tensor *update_cache(const Argument &argument);
    // A new, contiguous tensor.
    const ixb_tensor *result(const at::Tensor &tensor, Form form = form::rows);

    // Calls an operator of the C API with torch's current stream after `values`.
    template <class Operator, class... Values> void run(Operator function, Values... values) {
        ixb_stream stream = cuda_device_ < 0 ? nullptr : current_stream(cuda_device_);
        PyThreadState *released = is_long() ? PyEval_SaveThread() : nullptr;
        const ixb_status status = function(values..., stream);
        if (released != nullptr)
            PyEval_RestoreThread(released);
        finish(status);
    }

  private:
    struct Operand {
        ixb_tensor descriptor;
        int64_t merged_shape[3], merged_strides[3];
        at::Tensor copy;                     // what the descriptor points to, if defined
        const at::Tensor *updated = nullptr; // the caller's tensor, if the call writes to it
    };

    Operand &add(const char *name, const at::Tensor &tensor, Form form);
    Operand &add_copy(const char *name, at::Tensor copy, Form form);
    Operand &add_describable(const char *name, const at::Tensor &tensor, Form form);
    const ixb_tensor *deliver_to(const Argument &target, Operand &operand);
    bool is_long() const;
    void finish(ixb_status status);

    std::array<Operand, 10> operands_;
    size_t count_ = 0;
    int64_t elements_ = 0;
    c10::DeviceIndex cuda_device_ = -1;
};

} // namespace ixb::python

#endif

#include "python/operands.h"

#include <c10/core/impl/LocalDispatchKeySet.h>
#include <c10/util/accumulate.h>

#include "core/config.h"
#include "python/overlap.h"

#if IXB_HAVE_TORCH_CUDA
#include <c10/cuda/CUDAStream.h>
#endif

namespace ixb::python {

static ixb_dtype dtype_of(const char *name, at::ScalarType type) {
    switch (type) {
    case at::kFloat:
        return {IXB_TYPE_FLOAT, 32, 1};
    case at::kHalf:
        return {IXB_TYPE_FLOAT, 16, 1};
    case at::kBFloat16:
        return {IXB_TYPE_BFLOAT, 16, 1};
    case at::kInt:
        return {IXB_TYPE_INT, 32, 1};
    case at::kLong:
        return {IXB_TYPE_INT, 64, 1};
    default:
        refuse(PyExc_TypeError,
               "%s has type %s; the operators take float32, float16, bfloat16, int32 and int64",
               name, c10::toString(type));
    }
}

// The distance from one row to the next, or -1 if the rows are not dense and evenly spaced.
static int64_t row_spacing(const at::Tensor &tensor, int64_t row_rank) {
    const at::IntArrayRef sizes = tensor.sizes(), strides = tensor.strides();
    const int64_t rank = tensor.dim();
    int64_t spacing = -1, span = 1;
    for (int64_t axis = rank - 1; axis >= 0; axis--) {
        if (sizes[axis] == 1)
            continue;
        if (spacing < 0 && rank - axis > row_rank && strides[axis] >= span)
            spacing = span = strides[axis];
        if (strides[axis] != span)
            return -1;
        span *= sizes[axis];
    }
    return spacing < 0 ? span : spacing;
}

static bool repeats_elements(const at::Tensor &tensor) {
    for (int64_t axis = 0; axis < tensor.dim(); axis++)
        if (tensor.stride(axis) == 0 && tensor.size(axis) > 1)
            return true;
    return false;
}

static void merge_leading_axes(const at::Tensor &tensor, int64_t row_rank, int64_t *shape,
                               int64_t *strides) {
    const int64_t leading = tensor.dim() - row_rank;
    shape[0] = c10::multiply_integers(tensor.sizes().slice(0, leading));
    strides[0] = row_spacing(tensor, row_rank);
    for (int64_t axis = 0; axis < row_rank; axis++) {
        shape[axis + 1] = tensor.size(leading + axis);
        strides[axis + 1] = tensor.stride(leading + axis);
    }
}

Operands::Operand &Operands::add(const char *name, const at::Tensor &tensor, Form form) {
    Operand &operand = operands_.at(count_++);
    ixb_tensor &descriptor = operand.descriptor;
    descriptor.dtype = dtype_of(name, tensor.scalar_type());
    descriptor.data = tensor.data_ptr();
    descriptor.byte_offset = 0;
    descriptor.device = {IXB_DEVICE_CPU, 0};
    if (tensor.is_cuda()) {
        cuda_device_ = tensor.device().index();
        descriptor.device = {IXB_DEVICE_CUDA, cuda_device_};
    }
    descriptor.ndim = static_cast<int32_t>(tensor.dim());
    descriptor.shape = const_cast<int64_t *>(tensor.sizes().data());
    descriptor.strides = const_cast<int64_t *>(tensor.strides().data());
    if (form.merge_others && tensor.dim() > form.row_rank + 1) {
        merge_leading_axes(tensor, form.row_rank, operand.merged_shape, operand.merged_strides);
        descriptor.ndim = static_cast<int32_t>(form.row_rank + 1);
        descriptor.shape = operand.merged_shape;
        descriptor.strides = operand.merged_strides;
    }
    if (tensor.is_contiguous())
        descriptor.strides = nullptr;
    elements_ += tensor.numel();
    return operand;
}

Operands::Operand &Operands::add_copy(const char *name, at::Tensor copy, Form form) {
    Operand &operand = add(name, copy, form);
    operand.copy = std::move(copy);
    return operand;
}

Operands::Operand &Operands::add_describable(const char *name, const at::Tensor &tensor,
                                             Form form) {
    // A lazily negated view holds the opposite of its values.
    if (!tensor.is_neg() && (tensor.is_contiguous() || row_spacing(tensor, form.row_rank) >= 0))
        return add(name, tensor, form);
    return add_copy(name, tensor.clone(at::MemoryFormat::Contiguous), form);
}

const ixb_tensor *Operands::read(const Argument &argument, Form form) {
    return &add_describable(argument.name, argument.tensor(), form).descriptor;
}

// The argument in `type` if it is of the same kind. Else as it is, for the library to refuse.
static at::Tensor converted(const Argument &argument, at::ScalarType type) {
    const at::Tensor &tensor = argument.tensor();
    const at::ScalarType given = tensor.scalar_type();
    const bool same_kind = at::isFloatingType(type)
                               ? at::isFloatingType(given)
                               : at::isIntegralType(given, /*includeBool=*/false);
    if (given == type || !same_kind)
        return tensor;
    if (at::isFloatingType(type) || given == at::kInt || tensor.element_size() < 4)
        return tensor.to(type);
    // Clamped, so that no index wraps around into its range.
    at::Tensor wide = tensor.to(at::kLong);
    if (given != at::kLong) // it is unsigned
        wide = wide.masked_fill(wide.lt(0), INT64_MAX);
    return type == at::kLong ? wide : wide.clamp(INT32_MIN, INT32_MAX).to(type);
}

const ixb_tensor *Operands::read_as(at::ScalarType type, const Argument &argument, Form form) {
    if (argument.tensor().scalar_type() == type)
        return read(argument, form);
    return &add_copy(argument.name, converted(argument, type).contiguous(), form).descriptor;
}

const ixb_tensor *Operands::read_flat(at::ScalarType type, const Argument &argument) {
    constexpr Form flat{0, true};
    if (argument.tensor().is_contiguous() && !argument.tensor().is_neg())
        return read_as(type, argument, flat);
    const at::Tensor copy = converted(argument, type).clone(at::MemoryFormat::Contiguous);
    return &add_copy(argument.name, copy, flat).descriptor;
}

const ixb_tensor *Operands::read_flags(const Argument &argument) {
    if (argument.tensor().scalar_type() != at::kBool)
        return read_flat(at::kInt, argument);
    return &add_copy(argument.name, argument.tensor().to(at::kInt).flatten(), form::dense)
                .descriptor;
}

const ixb_tensor *Operands::deliver_to(const Argument &target, Operand &operand) {
    const at::Tensor &tensor = target.tensor();
    if (!tensor.is_contiguous() && repeats_elements(tensor))
        refuse(PyExc_ValueError, "%s is written to, so it cannot be an expanded view", target.name);
    // Where the library sees only a copy, it cannot tell.
    for (size_t index = 0; index < count_; index++) {
        const Operand &other = operands_[index];
        if (other.updated != nullptr && (operand.copy.defined() || other.copy.defined()) &&
            share_memory(*other.updated, tensor))
            refuse(PyExc_ValueError, "%s overlaps another tensor that the call writes to",
                   target.name);
    }
    operand.updated = &tensor;
    return &operand.descriptor;
}

const ixb_tensor *Operands::update(const Argument &argument, Form form) {
    return deliver_to(argument, add_describable(argument.name, argument.tensor(), form));
}

static void check_alike(const Argument &target, const Argument &model) {
    if (target.tensor().scalar_type() != model.tensor().scalar_type())
        refuse(PyExc_TypeError, "%s must have the type of %s", target.name, model.name);
    if (target.tensor().sizes() != model.tensor().sizes() ||
        target.tensor().device() != model.tensor().device())
        refuse(PyExc_ValueError, "%s must have the shape and device of %s", target.name,
               model.name);
}

const ixb_tensor *Operands::update_from(const Argument &target, const Argument &source) {
    check_alike(target, source);
    if (target.tensor().is_set_to(source.tensor()))
        return update(target);
    const at::Tensor copy = source.tensor().clone(at::MemoryFormat::Contiguous);
    return deliver_to(target, add_copy(source.name, copy, form::rows));
}

void Operands::update_to_zeros(const Argument &target, const Argument &model) {
    check_alike(target, model);
    const at::Tensor zeros = target.tensor().new_zeros(target.tensor().sizes());
    deliver_to(target, add_copy(target.name, zeros, form::rows));
}

const ixb_tensor *Operands::read_cache(const Argument &argument) {
    return &add(argument.name, argument.tensor(), form::dense).descriptor;
}

const ixb_tensor *Operands::update_cache(const Argument &argument) {
    return deliver_to(argument, add(argument.name, argument.tensor(), form::dense));
}

const ixb_tensor *Operands::result(const at::Tensor &tensor, Form form) {
    return &add("the result", tensor, form).descriptor;
}

ixb_stream current_stream([[maybe_unused]] c10::DeviceIndex card) {
#if IXB_HAVE_TORCH_CUDA
    return c10::cuda::getCurrentCUDAStream(card).stream();
#else
    refuse(PyExc_RuntimeError, "this module was built without CUDA's headers, so it cannot find "
                               "torch's stream. Configure again with CoreX_ROOT or CUDA_HOME set");
#endif
}

// Taking the GIL back from a busy thread costs milliseconds, which a short call should not pay.
// A call on a device is as long as the queue that it may wait for.
bool Operands::is_long() const {
    constexpr int64_t few_microseconds = 1 << 14;
    return cuda_device_ >= 0 || elements_ > few_microseconds;
}

static void copy_without_autograd(const at::Tensor &target, const at::Tensor &source) {
    const c10::impl::ExcludeDispatchKeyGuard guard(
        c10::autograd_dispatch_keyset_with_ADInplaceOrView);
    target.copy_(source);
}

void Operands::finish(ixb_status status) {
    if (status != IXB_OK)
        throw LibraryFailure{status};
    for (size_t index = 0; index < count_; index++) {
        const Operand &operand = operands_[index];
        if (operand.updated == nullptr)
            continue;
        if (operand.copy.defined())
            copy_without_autograd(*operand.updated, operand.copy);
        // So that autograd notices if it had saved the old values.
        if (!operand.updated->is_inference())
            operand.updated->unsafeGetTensorImpl()->bump_version();
    }
}

} // namespace ixb::python

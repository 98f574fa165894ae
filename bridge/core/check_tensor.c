/* Reads one tensor descriptor into a view, trusting nothing in it. */
#include "core/check.h"

#include <inttypes.h>

/* Far above any real memory, and low enough that no offset in bytes can overflow. */
#define MAX_SPAN ((int64_t)1 << 56)

static bool read_type(ixb_dtype dtype, enum element_type *type) {
    static const ixb_dtype known[] = {
        [ELEMENT_F32] = {IXB_TYPE_FLOAT, 32, 1},   [ELEMENT_F16] = {IXB_TYPE_FLOAT, 16, 1},
        [ELEMENT_BF16] = {IXB_TYPE_BFLOAT, 16, 1}, [ELEMENT_I32] = {IXB_TYPE_INT, 32, 1},
        [ELEMENT_I64] = {IXB_TYPE_INT, 64, 1},
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (known[i].code == dtype.code && known[i].bits == dtype.bits && dtype.lanes == 1) {
            *type = (enum element_type)i;
            return true;
        }
    return false;
}

static void take_type(struct check *check, struct view *view, const char *name, ixb_dtype dtype,
                      unsigned form) {
    bool known = read_type(dtype, &view->type);
    bool sets_type = (form & CALL_TYPE) && !check->type_source;
    unsigned allowed =
        (form & FP32 ? 1U << ELEMENT_F32 : 0) | (form & INT32 ? 1U << ELEMENT_I32 : 0) |
        (form & INT64 ? 1U << ELEMENT_I64 : 0) | (form & CALL_TYPE ? 1U << check->call.type : 0);
    if (sets_type || (form & ANY_FLOAT))
        allowed = (1U << FLOAT_TYPE_COUNT) - 1;
    if (known && (allowed >> view->type & 1)) {
        if (sets_type) {
            check->call.type = view->type;
            check->type_source = name;
        }
        return;
    }
    const char *given = known ? element_name(view->type) : "of a type that the bridge lacks";
    if (sets_type || (form & ANY_FLOAT))
        check_fail(check, IXB_INVALID_TYPE, "%s is %s, but must be fp32, fp16 or bf16", name,
                   given);
    else if (form & CALL_TYPE)
        check_fail(check, IXB_INVALID_TYPE, "%s is %s, but must be %s, as %s is%s", name, given,
                   element_name(check->call.type), check->type_source,
                   (form & FP32) && check->call.type != ELEMENT_F32 ? ", or fp32" : "");
    else
        check_fail(check, IXB_INVALID_TYPE, "%s is %s, but must be %s", name, given,
                   element_name((enum element_type)__builtin_ctz(allowed)));
}

static const char *device_name(ixb_device device) {
    return device.device_type == IXB_DEVICE_CPU ? "cpu" : "cuda";
}

static void take_device(struct check *check, struct view *view, const char *name, ixb_device device,
                        unsigned form) {
    view->on_host = device.device_type == IXB_DEVICE_CPU;
    if (view->on_host)
        device.device_id = 0;
    ixb_device *ours = &check->call.device;
    if ((!view->on_host && device.device_type != IXB_DEVICE_CUDA) || device.device_id < 0)
        check_fail(check, IXB_INVALID_ARGUMENT,
                   "%s is on device %d of type %d, but must be on the CPU (1) or a card (2)", name,
                   device.device_id, device.device_type);
    else if (check->operand_count == 0)
        *ours = device;
    else if ((device.device_type != ours->device_type || device.device_id != ours->device_id) &&
             !(view->on_host && (form & HOST_OR_DEVICE)))
        check_fail(check, IXB_INVALID_ARGUMENT, "%s is on %s:%d, but %s is on %s:%d", name,
                   device_name(device), device.device_id, check->operands[0].name,
                   device_name(*ours), ours->device_id);
}

/* How many of the last axes make up one row, or -1 if the rank does not suit the form. */
static int row_axes(struct check *check, const char *name, const ixb_tensor *tensor,
                    unsigned form) {
    int exact = (int)(form >> RANK_SHIFT & 7);
    int axes = exact ? exact - 1 : form & HEAD_ROWS ? 2 : form & ROWS ? 1 : 0;
    if (exact && tensor->ndim != exact)
        check_fail(check, IXB_INVALID_ARGUMENT, "%s has %d axes, but needs %d", name, tensor->ndim,
                   exact);
    else if (tensor->ndim < axes || tensor->ndim > TENSOR_MAX_RANK)
        check_fail(check, IXB_INVALID_ARGUMENT, "%s has %d axes, but needs %d to %d", name,
                   tensor->ndim, axes, TENSOR_MAX_RANK);
    else if (tensor->ndim > 0 && !tensor->shape)
        check_fail(check, IXB_INVALID_ARGUMENT, "%s has a null shape", name);
    return check->status == IXB_OK ? axes : -1;
}

static void take_extents(struct check *check, const char *name, const ixb_tensor *tensor, int lead,
                         unsigned form) {
    int64_t span = 1;
    for (int axis = 0; axis < tensor->ndim; axis++) {
        int64_t extent = tensor->shape[axis];
        int64_t least = axis < lead || (form & MAY_HAVE_NO_COLUMNS) ? 0 : 1;
        if (extent < least)
            check_fail(check, IXB_INVALID_ARGUMENT,
                       "%s has %" PRId64 " on axis %d, but needs at least %" PRId64, name, extent,
                       axis, least);
        else if (__builtin_mul_overflow(span, extent ? extent : 1, &span) || span > MAX_SPAN)
            check_fail(check, IXB_INVALID_ARGUMENT, "%s has more than 2^56 elements", name);
    }
}

/* The axis that has changed places with the next one in memory, as the form allows; or 0. */
static int swapped_axis(const ixb_tensor *tensor, unsigned form) {
    int axis = form & MAY_BE_TRANSPOSED ? 1 : form & MAY_BE_KEY_MAJOR ? 2 : 0;
    bool is_swapped = axis && tensor->strides && tensor->shape[axis] > 1 &&
                      tensor->shape[axis + 1] > 1 &&
                      tensor->strides[axis] < tensor->strides[axis + 1];
    return is_swapped ? axis : 0;
}

/* What is written into a copy never reaches the caller's tensor. */
static const char *layout_advice(unsigned form) {
    if (form & WRITTEN)
        return "it is written in place, so allocate it with that stride";
    return form & LONG_LIVED ? "allocate it with that stride" : "pass a contiguous copy";
}

/* The distance between rows, after checking that rows are dense and evenly spaced. */
static int64_t row_stride(struct check *check, const char *name, const ixb_tensor *tensor, int lead,
                          int64_t row_size, unsigned form) {
    int swapped = swapped_axis(tensor, form);
    int64_t stride = row_size;
    int64_t expected = 1;
    bool spacing_is_free = lead < tensor->ndim;
    for (int place = tensor->ndim - 1; place >= 0; place--) {
        bool is_moved = swapped && (place == swapped || place == swapped + 1);
        int axis = is_moved ? 2 * swapped + 1 - place : place;
        if (tensor->shape[axis] == 1)
            continue;
        int64_t given = tensor->strides[axis];
        if (axis < lead && spacing_is_free && given >= row_size) {
            expected = stride = given;
            spacing_is_free = false;
        }
        if (given != expected) {
            check_fail(check, IXB_INVALID_ARGUMENT,
                       "%s has stride %" PRId64 " on axis %d, but needs %s%" PRId64 "; %s", name,
                       given, axis, axis < lead && spacing_is_free ? "at least " : "", expected,
                       layout_advice(form));
            break;
        }
        if (__builtin_mul_overflow(expected, tensor->shape[axis], &expected) ||
            expected > MAX_SPAN) {
            check_fail(check, IXB_INVALID_ARGUMENT, "%s spans more than 2^56 elements", name);
            break;
        }
    }
    return stride;
}

static void take_layout(struct check *check, struct view *view, const char *name,
                        const ixb_tensor *tensor, int lead, unsigned form) {
    int64_t rows = 1;
    for (int axis = 0; axis < lead; axis++)
        rows *= tensor->shape[axis];
    view->rank = 1 + tensor->ndim - lead;
    int64_t row_size = 1;
    for (int axis = view->rank - 1; axis > 0; axis--) {
        view->shape[axis] = tensor->shape[lead + axis - 1];
        view->stride[axis] = row_size;
        row_size *= view->shape[axis];
    }
    view->shape[0] = rows;
    view->stride[0] = row_size;
    if (form & HEAD_ROWS)
        *view = view_matrix(NULL, view->type, view->on_host, rows, row_size);
    if (rows == 0 || row_size == 0)
        return;
    if (tensor->strides)
        view->stride[0] = row_stride(check, name, tensor, lead, row_size, form);
    int swapped = swapped_axis(tensor, form);
    if (swapped) {
        view->stride[swapped] = view->stride[swapped + 1];
        view->stride[swapped + 1] *= view->shape[swapped];
    }

    uint64_t room = UINTPTR_MAX - (uintptr_t)tensor->data;
    uint64_t size = (uint64_t)element_size(view->type);
    if (!tensor->data)
        check_fail(check, IXB_INVALID_ARGUMENT, "%s has a null data pointer", name);
    else if (tensor->byte_offset > room ||
             (uint64_t)rows * (uint64_t)view->stride[0] * size > room - tensor->byte_offset)
        check_fail(check, IXB_INVALID_ARGUMENT, "%s reaches past the end of memory", name);
    else if (((uintptr_t)tensor->data + tensor->byte_offset) & (size - 1))
        check_fail(check, IXB_INVALID_ARGUMENT, "%s is not aligned to its %d-byte elements", name,
                   (int)size);
    else
        view->data = (char *)tensor->data + tensor->byte_offset;
}

void check_take(struct check *check, struct view *view, const char *name, const ixb_tensor *tensor,
                unsigned form) {
    if (check->status != IXB_OK || (!tensor && (form & OPTIONAL)))
        return;
    if (!tensor) {
        check_fail(check, IXB_INVALID_ARGUMENT, "%s is a null pointer", name);
        return;
    }
    struct view taken = {0};
    take_type(check, &taken, name, tensor->dtype, form);
    take_device(check, &taken, name, tensor->device, form);
    int axes = row_axes(check, name, tensor, form);
    if (check->status == IXB_OK)
        take_extents(check, name, tensor, tensor->ndim - axes, form);
    if (check->status == IXB_OK)
        take_layout(check, &taken, name, tensor, tensor->ndim - axes, form);
    if (check->status != IXB_OK)
        return;
    *view = taken;
    check->operands[check->operand_count++] =
        (struct operand){name, tensor, view, (form & WRITTEN) != 0};
}

#include "core/check.h"

#include "core/dispatch.h"
#include "core/error.h"
#include "core/overlap.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct shape_text {
    char text[TENSOR_MAX_RANK * 22 + 3];
};

static struct shape_text shape_text(const ixb_tensor *tensor) {
    struct shape_text shape = {"["};
    size_t used = 1;
    for (int axis = 0; axis < tensor->ndim; axis++)
        used += (size_t)snprintf(shape.text + used, sizeof shape.text - used, "%s%" PRId64,
                                 axis ? ", " : "", tensor->shape[axis]);
    shape.text[used] = ']';
    return shape;
}

void check_begin(struct check *check, enum operator_id op, ixb_stream stream) {
    memset(check, 0, sizeof *check);
    check->call.op = op;
    check->call.stream = stream;
    dispatch_forget_last();
}

void check_fail(struct check *check, ixb_status status, const char *format, ...) {
    if (check->status != IXB_OK)
        return;
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    check->status = call_fail(&check->call, status, "%s", message);
}

const struct operand *check_operand(const struct check *check, const struct view *view) {
    for (int i = 0; i < check->operand_count; i++)
        if (check->operands[i].view == view)
            return &check->operands[i];
    return NULL;
}

static void fail_shape(struct check *check, const struct view *view, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

static void fail_shape(struct check *check, const struct view *view, const char *format, ...) {
    const struct operand *operand = check_operand(check, view);
    if (!operand)
        return;
    char need[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(need, sizeof need, format, arguments);
    va_end(arguments);
    check_fail(check, IXB_INVALID_ARGUMENT, "%s has shape %s, but needs %s", operand->name,
               shape_text(operand->tensor).text, need);
}

void check_extent(struct check *check, const struct view *view, int axis, int64_t wanted,
                  const char *meaning) {
    if (view->shape[axis] == wanted)
        return;
    if (view->rank == 1)
        fail_shape(check, view, "%" PRId64 " elements (%s)", wanted, meaning);
    else if (view->rank == 2)
        fail_shape(check, view, "%" PRId64 " %s (%s)", wanted, axis ? "columns" : "rows", meaning);
    else
        fail_shape(check, view, "%" PRId64 " on axis %d (%s)", wanted, axis, meaning);
}

void check_same_rows(struct check *check, const struct view *view, const struct view *model) {
    const struct operand *ours = check_operand(check, view);
    const struct operand *theirs = check_operand(check, model);
    if (!ours || !theirs)
        return;
    bool same = view->shape[0] == model->shape[0];
    if (ours->tensor->ndim == theirs->tensor->ndim)
        for (int axis = 0; axis < ours->tensor->ndim - 1; axis++)
            same = same && ours->tensor->shape[axis] == theirs->tensor->shape[axis];
    if (!same)
        fail_shape(check, view, "the leading axes of %s, which is %s", theirs->name,
                   shape_text(theirs->tensor).text);
}

void check_not_empty(struct check *check, const struct view *view) {
    if (view->shape[0] == 0)
        fail_shape(check, view, "at least 1 on its first axis");
}

void check_contiguous(struct check *check, const struct view *view) {
    const struct operand *operand = check_operand(check, view);
    if (operand && !view_is_contiguous(view))
        check_fail(check, IXB_INVALID_ARGUMENT,
                   "%s has gaps between its rows; pass a contiguous copy", operand->name);
}

void check_finite(struct check *check, const char *name, double value) {
    if (!isfinite(value))
        check_fail(check, IXB_INVALID_ARGUMENT, "%s is %g, but must be finite", name, value);
}

int64_t check_take_starts(struct check *check, struct view *view, const ixb_tensor *starts,
                          int64_t tokens) {
    check_take(check, view, "starts", starts, INT32 | RANK(1));
    if (view->shape[0] < 1 + (tokens > 0))
        fail_shape(check, view, "an element for each sequence, and one more");
    if (tokens > INT32_MAX)
        check_fail(check, IXB_INVALID_ARGUMENT,
                   "starts cannot number more than 2^31 - 1 tokens; split the batch");
    return view->shape[0] - 1;
}

static void check_overlap(struct check *check, const struct operand *written,
                          const struct operand *other) {
    if (written->view->on_host != other->view->on_host ||
        !views_overlap(written->view, other->view))
        return;
    bool may_coincide = written->view == check->in_place[0] && other->view == check->in_place[1];
    if (may_coincide && views_coincide(written->view, other->view))
        return;
    check_fail(check, IXB_INVALID_ARGUMENT, "%s overlaps %s; give it memory of its own%s",
               written->name, other->name, may_coincide ? ", or pass the very same tensor" : "");
}

ixb_status check_finish(struct check *check, bool has_work) {
    for (int i = 0; i < check->operand_count && check->status == IXB_OK; i++)
        for (int j = 0; j < check->operand_count && check->operands[i].written; j++)
            if (i != j)
                check_overlap(check, &check->operands[i], &check->operands[j]);
    if (check->status != IXB_OK || !has_work)
        return check->status;
    return dispatch(&check->call);
}

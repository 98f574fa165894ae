/* Turns a caller's arguments into an op_call.
 *
 * The first fault sticks, and every later step does nothing, so an operator's checks read as a
 * plain list. A view that was not taken has only zero extents. */
#ifndef IXB_CHECK_H
#define IXB_CHECK_H

#include "core/call.h"

enum {
    CHECK_MAX_OPERANDS = 10,
    TENSOR_MAX_RANK = 8,
};

/* What an argument must be: one or more types, one shape, and any of the uses. */
enum form {
    CALL_TYPE = 1 << 0, /* the first such tensor sets the call's type, and the rest match it */
    ANY_FLOAT = 1 << 1,
    FP32 = 1 << 2,
    INT32 = 1 << 3,
    INT64 = 1 << 4,

    FLAT = 1 << 5,      /* any contiguous shape, seen as [count] */
    ROWS = 1 << 6,      /* [..., width], seen as [rows, width] */
    HEAD_ROWS = 1 << 7, /* [..., heads, D], seen as [rows, heads * D] */
    RANK_SHIFT = 8,     /* see RANK() */

    WRITTEN = 1 << 12,
    OPTIONAL = 1 << 13,
    HOST_OR_DEVICE = 1 << 14,
    MAY_HAVE_NO_COLUMNS = 1 << 15,
    LONG_LIVED = 1 << 16,        /* a cache: a copy would not follow later writes */
    MAY_BE_TRANSPOSED = 1 << 17, /* see view_is_transposed(); only with RANK(4) */
    MAY_BE_KEY_MAJOR = 1 << 18,  /* see view_is_key_major(); only with RANK(4) */
};

/* Exactly `rank` axes. */
#define RANK(rank) ((rank) << RANK_SHIFT)

struct operand {
    const char *name;
    const ixb_tensor *tensor;
    const struct view *view;
    bool written;
};

struct check {
    struct op_call call;
    ixb_status status;
    struct operand operands[CHECK_MAX_OPERANDS];
    int operand_count;
    const char *type_source;        /* the argument that set the call's type */
    const struct view *in_place[2]; /* an output and an input that may be the same tensor */
};

void check_begin(struct check *check, enum operator_id op, ixb_stream stream);

/* `view` lies in check->call. The first tensor taken sets the call's device. */
void check_take(struct check *check, struct view *view, const char *name, const ixb_tensor *tensor,
                unsigned form);

void check_fail(struct check *check, ixb_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The argument that a view was taken from, or NULL if it was not. */
const struct operand *check_operand(const struct check *check, const struct view *view);

/* Requires view->shape[axis] == wanted; `meaning` says where that number comes from. */
void check_extent(struct check *check, const struct view *view, int axis, int64_t wanted,
                  const char *meaning);

/* Requires the leading axes of `view` to be those of `model`. */
void check_same_rows(struct check *check, const struct view *view, const struct view *model);

/* Requires at least one index on the first axis, which is otherwise free to be empty. */
void check_not_empty(struct check *check, const struct view *view);

/* Requires the rows of `view` to lie back to back. */
void check_contiguous(struct check *check, const struct view *view);

void check_finite(struct check *check, const char *name, double value);

/* Takes the `starts` of a batch of `tokens` tokens. Returns how many sequences it has. */
int64_t check_take_starts(struct check *check, struct view *view, const ixb_tensor *starts,
                          int64_t tokens);

/* Checks overlaps, then runs the call if all is well and it has any tokens. */
ixb_status check_finish(struct check *check, bool has_work);

#endif

/* The copies and small corrections that surround a vendor's call. Any mix of them is one launch. */
#ifndef IXB_DEVICE_MOVES_H
#define IXB_DEVICE_MOVES_H

#include "core/call.h"

#ifdef __cplusplus
extern "C" {
#endif

/* How each row of `to` follows from `from`. A tensor of rank 1 is one row. */
enum move_rule {
    MOVE_COPY,
    MOVE_ZEROS,
    /* The guide is int32. A row whose guide is not positive becomes zeros, or NaN. */
    MOVE_OR_ZEROS,
    MOVE_OR_NAN,
    /* The guide is int64, with valid rows of the other tensor. A negative one gives zeros, or drops
     * its row. */
    MOVE_GATHER,
    MOVE_SCATTER,
    /* Into int32: the values, clamped from `low` to `high`; each index, divided by `high`. */
    MOVE_CLAMP,
    MOVE_QUOTIENTS,
    /* Into fp32. A row whose softmax is NaN becomes zeros. Sets the int32 guide to 0 for such a
     * row, and else to 1. */
    MOVE_LOGITS,
    /* Normalises each head of [N, heads, D] as the delta rule does. */
    MOVE_UNIT_HEADS,
    /* For torch/cache_write.h's way to skip a token. The guide is the int64 slots, which are valid
     * below `high`. A token without one stands for the last that has one; if none has, for token 0
     * in slot 0. The first rule moves the tokens' rows, the second their slots into int32 or int64,
     * and the third copies only if no token has a slot. */
    MOVE_SLOTTED_ROWS,
    MOVE_SLOTS,
    MOVE_IF_NO_SLOT,
};

struct move {
    enum move_rule rule;
    struct view to, from, guide; /* `to` is `from`, or overlaps nothing that any move reads */
    int64_t low, high;
};

enum {
    MAX_MOVES = 6
};

/* False if the launch failed, and so did nothing. */
bool device_move(const struct op_call *call, const struct move *moves, int count);

#ifdef __cplusplus
}
#endif

#endif

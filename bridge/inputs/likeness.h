// A small input that is like a real call, in all that decides which code the call reaches. The
// first-call check runs a candidate once for each likeness that it meets.
#ifndef IXB_INPUTS_LIKENESS_H
#define IXB_INPUTS_LIKENESS_H

#include "core/call.h"
#include "inputs/input.h"

enum {
    MAX_OPERANDS = 10,
    FORM_ALIGNMENT = 16, // the widest load of any kernel
};

// What a check may cost. tests/first_call/benchmark.c turns these into time and memory.
#define LIKE_ROWS INT64_C(128)
#define LIKE_ELEMENTS (INT64_C(1) << 17) // of an output
#define LIKE_PRODUCTS (INT64_C(1) << 25)
#define LIKE_WEIGHT_BYTES (INT64_C(3) << 20)

enum form_trait {
    FORM_ABSENT = 1 << 0,
    FORM_STRIDED = 1 << 1,
    FORM_TRANSPOSED = 1 << 2,
    FORM_FP32 = 1 << 3,    // though the call has another type
    FORM_ON_HOST = 1 << 4, // though the call is on a card
    FORM_KEY_MAJOR = 1 << 5,
};

// How one tensor lies in memory. Zeros mean contiguous and aligned.
struct operand_form {
    uint8_t traits;
    // Of its start, and of the distance between strided rows: 0, or the largest power of two that
    // divides it, if that is under FORM_ALIGNMENT.
    uint8_t misalignment, row_misalignment;
};

// It is compared by its bytes, so it has no padding.
struct likeness {
    struct shape shape;
    int64_t option;                          // its meaning is the operator's own
    struct operand_form forms[MAX_OPERANDS]; // in the order in which `make` adds the operands
    bool flag;                               // the operator's one flag
    bool in_place;                           // the first two operands are one tensor
};

_Static_assert(sizeof(struct likeness) == sizeof(struct shape) + 40, "a likeness has padding");

static inline uint8_t like_misalignment(uintptr_t bytes) {
    return (uint8_t)(bytes & -bytes & (FORM_ALIGNMENT - 1));
}

static inline struct operand_form like_form(const struct op_call *call, const struct view *view) {
    // moe_gen_idx alone has tensors with no elements, which may have no data though they are given.
    if (!view->data)
        return (struct operand_form){call->op == OP_moe_gen_idx ? 0 : FORM_ABSENT, 0, 0};
    struct operand_form form = {0, like_misalignment((uintptr_t)view->data), 0};
    if (!view_is_contiguous(view)) {
        form.traits = FORM_STRIDED;
        form.row_misalignment =
            like_misalignment((uintptr_t)(view->stride[0] * element_size(view->type)));
    }
    if (view_is_transposed(view))
        form.traits |= FORM_TRANSPOSED;
    if (view_is_key_major(view))
        form.traits |= FORM_KEY_MAJOR;
    if (view->type == ELEMENT_F32 && call->type != ELEMENT_F32)
        form.traits |= FORM_FP32;
    if (view->on_host && call->device.device_type != IXB_DEVICE_CPU)
        form.traits |= FORM_ON_HOST;
    return form;
}

// Takes the forms of the call's views, listed in the order in which `make` adds the operands.
#define LIKE_OPERANDS(like, call, ...)                                                             \
    do {                                                                                           \
        const struct view *const views[] = {__VA_ARGS__};                                          \
        for (size_t i = 0; i < sizeof views / sizeof(void *); i++)                                 \
            (like)->forms[i] = like_form(call, views[i]);                                          \
    } while (0)

static inline int64_t like_least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

// The least power of two that is no less than `count`.
static inline int64_t like_power(int64_t count) {
    return count <= 1 ? 1 : INT64_C(1) << (64 - __builtin_clzll((uint64_t)count - 1));
}

// How many items of size `each` fit in `room`: a power of two from 1 to `most`, which is one too.
static inline int64_t like_room(int64_t room, int64_t each, int64_t most) {
    return like_least(like_power(room / each + 1) / 2 + (room < each), most);
}

// A count that lies between the same powers of two, and is odd if `count` is. So 9, 11, 13 and 15
// all give 15, while 16 stays 16. A count above `most` is treated as one just under it.
static inline int64_t like_count(int64_t count, int64_t most) {
    int64_t power = like_power(count);
    if (count <= 4 || (count == power && count <= most))
        return count;
    power = like_least(power, most);
    return power < 8 ? 4 - count % 2 : power - 2 + count % 2;
}

// A width of at most `most`, a power of two, that leaves the same remainder in a kernel's tiles.
static inline int64_t like_width(int64_t width, int64_t most) {
    int64_t tile = like_least((most + 1) / 2, 128);
    return width <= most ? width : most - tile + ((width - 1) & (tile - 1)) + 1;
}

// The input on which `op`, the KV cache's writer or its reader, is checked with the call's cache.
// `like` starts as zeros.
void like_cache_partner(const struct op_call *call, enum operator_id op, struct likeness *like);

#endif

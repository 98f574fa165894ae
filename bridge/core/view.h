/* A tensor that has passed its checks, in the form that providers take. */
#ifndef IXB_VIEW_H
#define IXB_VIEW_H

#include "ixbridge.h"

enum element_type {
    ELEMENT_F32,
    ELEMENT_F16,
    ELEMENT_BF16,
    ELEMENT_I32,
    ELEMENT_I64,
};

enum {
    FLOAT_TYPE_COUNT = 3,
    VIEW_MAX_RANK = 5,
};

/* Only stride[0] is free: it is at least the size of one row, and the other axes are dense.
 * (A KV cache may be transposed, and a recurrent state key-major.) Data is aligned to its element
 * size and no further. */
struct view {
    void *data; /* NULL for an optional tensor that was left out */
    enum element_type type;
    int rank;
    bool on_host;
    int64_t shape[VIEW_MAX_RANK];
    int64_t stride[VIEW_MAX_RANK]; /* in elements */
};

static inline int64_t element_size(enum element_type type) {
    if (type == ELEMENT_I64)
        return 8;
    return type == ELEMENT_F16 || type == ELEMENT_BF16 ? 2 : 4;
}

static inline const char *element_name(enum element_type type) {
    static const char *const names[] = {"fp32", "fp16", "bf16", "int32", "int64"};
    return names[type];
}

/* The elements under one index of the first axis. */
static inline int64_t view_row_size(const struct view *view) {
    int64_t size = 1;
    for (int axis = 1; axis < view->rank; axis++)
        size *= view->shape[axis];
    return size;
}

static inline bool view_is_contiguous(const struct view *view) {
    return view->stride[0] == view_row_size(view);
}

/* Whether axes 1 and 2 of a KV cache have changed places in memory. Its blocks are still dense. */
static inline bool view_is_transposed(const struct view *view) {
    return view->rank == 4 && view->stride[1] < view->stride[2];
}

/* Whether the last two axes of a recurrent state have changed places in memory, so that each head
 * lies as [Dk, Dv]. Its heads are still dense. */
static inline bool view_is_key_major(const struct view *view) {
    return view->rank == 4 && view->stride[2] < view->stride[3];
}

static inline void *view_row(const struct view *view, int64_t row) {
    return (char *)view->data + row * view->stride[0] * element_size(view->type);
}

/* Where element `column` of a row lies. */
static inline void *view_element(const struct view *view, int64_t row, int64_t column) {
    return (char *)view_row(view, row) + column * element_size(view->type);
}

/* A contiguous matrix. */
static inline struct view view_matrix(void *data, enum element_type type, bool on_host,
                                      int64_t rows, int64_t width) {
    struct view view = {data, type, 2, on_host, {rows, width}, {width, 1}};
    return view;
}

#endif

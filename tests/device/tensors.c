#define _GNU_SOURCE
#include "tensors.h"

#include "host/scalar.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MAX_SPANS = 4096
};

struct span spans[MAX_SPANS];
int span_count;

static struct {
    void *memory;
    size_t mapped_bytes; /* 0 if it came from malloc */
} owned[MAX_SPANS];
static int owned_count;

static int64_t random_below(int64_t limit) {
    static uint64_t state = 0x9e3779b97f4a7c15u;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (int64_t)(state >> 24) % limit;
}

double element_get(const void *data, enum element_type type, int64_t index) {
    switch (type) {
    case ELEMENT_F16:
        return from_f16(((const uint16_t *)data)[index]);
    case ELEMENT_BF16:
        return from_bf16(((const uint16_t *)data)[index]);
    case ELEMENT_I32:
        return ((const int32_t *)data)[index];
    case ELEMENT_I64:
        return (double)((const int64_t *)data)[index];
    default:
        return ((const float *)data)[index];
    }
}

void element_set(void *data, enum element_type type, int64_t index, double value) {
    if (type == ELEMENT_F32)
        ((float *)data)[index] = (float)value;
    else if (type == ELEMENT_I32)
        ((int32_t *)data)[index] = (int32_t)value;
    else if (type == ELEMENT_I64)
        ((int64_t *)data)[index] = (int64_t)value;
    else
        ((uint16_t *)data)[index] = (type == ELEMENT_F16 ? to_f16 : to_bf16)((float)value);
}

void row_fill(const struct view *tensor, int64_t row, double value) {
    for (int64_t at = 0; at < view_row_size(tensor); at++)
        element_set(view_row(tensor, row), tensor->type, at, value);
}

void tensor_scale(const struct view *tensor, double factor) {
    for (int64_t row = 0; row < tensor->shape[0]; row++) {
        void *data = view_row(tensor, row);
        for (int64_t at = 0; at < view_row_size(tensor); at++)
            element_set(data, tensor->type, at, factor * element_get(data, tensor->type, at));
    }
}

static void add_span(void *data, int64_t count, enum element_type type) {
    assert(span_count < MAX_SPANS);
    spans[span_count++] = (struct span){data, count, type, false};
    for (int64_t at = 0; at < count; at++)
        element_set(data, type, at, (double)(random_below(20001) - 10000) / 10000);
}

static void *own(void *memory, size_t mapped_bytes) {
    assert(memory && memory != MAP_FAILED && owned_count < MAX_SPANS);
    owned[owned_count].memory = memory;
    owned[owned_count++].mapped_bytes = mapped_bytes;
    return memory;
}

static struct view dense_view(enum element_type type, int rank, const int64_t *shape) {
    struct view view = {.type = type, .rank = rank};
    int64_t stride = 1;
    for (int axis = rank - 1; axis >= 0; stride *= shape[axis--]) {
        view.shape[axis] = shape[axis];
        view.stride[axis] = stride;
    }
    return view;
}

static void reserve(struct view *view) {
    size_t bytes = view->shape[0] * view->stride[0] * element_size(view->type);
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    view->data = own(mmap(NULL, bytes, PROT_NONE, flags, -1, 0), bytes);
}

struct view tensor_unmapped(enum element_type type, int rank, const int64_t *shape) {
    struct view view = dense_view(type, rank, shape);
    reserve(&view);
    return view;
}

void tensor_map_row(const struct view *tensor, int64_t row) {
    char *start = view_row(tensor, row);
    size_t into_page = (uintptr_t)start % (uintptr_t)getpagesize();
    size_t bytes = into_page + view_row_size(tensor) * element_size(tensor->type);
    if (mprotect(start - into_page, bytes, PROT_READ | PROT_WRITE) != 0)
        abort();
    add_span(start, view_row_size(tensor), tensor->type);
}

struct view tensor_of_shape(enum element_type type, enum spacing spacing, int rank,
                            const int64_t *shape) {
    struct view view = dense_view(type, rank, shape);
    int64_t row = view_row_size(&view);
    if (rank > 1 && spacing == FAR) {
        view.stride[0] = ((int64_t)1 << 31) + 64;
        reserve(&view);
        for (int64_t at = 0; at < shape[0]; at++)
            tensor_map_row(&view, at);
        return view;
    }
    if (rank > 1 && spacing != DENSE)
        view.stride[0] = spacing == ODD ? (row + 2) | 1 : (row / 8 + 2) * 8;
    int64_t skipped = spacing == ODD;
    int64_t count = skipped + (shape[0] ? (shape[0] - 1) * view.stride[0] + row : 0);
    char *memory = own(malloc(count ? count * element_size(type) : 1), 0);
    add_span(memory, count, type);
    view.data = memory + skipped * element_size(type);
    return view;
}

struct view random_indices(enum element_type type, int64_t count, int64_t limit) {
    struct view view = TENSOR(type, DENSE, count);
    spans[span_count - 1].is_index = true;
    for (int64_t at = 0; at < count; at++)
        element_set(view.data, type, at, (double)random_below(limit));
    return view;
}

struct view distinct_indices(enum element_type type, int64_t count, int64_t limit) {
    struct view view = random_indices(type, count, limit);
    bool *taken = own(calloc(limit, sizeof *taken), 0);
    for (int64_t at = 0; at < count; at++) {
        int64_t value = random_below(limit);
        while (taken[value])
            value = (value + 1) % limit;
        taken[value] = true;
        element_set(view.data, type, at, (double)value);
    }
    return view;
}

struct view index_matrix(int64_t rows, int64_t width, int64_t limit) {
    return view_matrix(random_indices(ELEMENT_I32, rows * width, limit).data, ELEMENT_I32, false,
                       rows, width);
}

struct view starts_of(const int32_t *lengths, int count) {
    struct view view = random_indices(ELEMENT_I32, count + 1, 1);
    int32_t *starts = view.data;
    for (int at = 0; at < count; at++)
        starts[at + 1] = starts[at] + lengths[at];
    return view;
}

void scramble_starts(const struct view *starts) {
    int32_t *values = starts->data;
    const int64_t tokens = values[starts->shape[0] - 1];
    for (int64_t at = 0; at < starts->shape[0]; at++) {
        const int64_t choices[] = {INT32_MIN, INT32_MAX, tokens + 1, random_below(tokens),
                                   random_below(tokens)};
        values[at] = (int32_t)choices[random_below(sizeof choices / sizeof *choices)];
    }
}

void tensors_free(void) {
    for (int at = 0; at < owned_count; at++) {
        if (owned[at].mapped_bytes)
            munmap(owned[at].memory, owned[at].mapped_bytes);
        else
            free(owned[at].memory);
    }
    owned_count = span_count = 0;
}

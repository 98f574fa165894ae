/* Seeded tensors in "device" memory, each of exactly its size, so that ASan sees any overrun. */
#ifndef TESTS_DEVICE_TENSORS_H
#define TESTS_DEVICE_TENSORS_H

#include "core/view.h"

enum spacing {
    DENSE,
    PADDED, /* rows lie apart, and still start on 16 bytes */
    ODD,    /* nothing starts on 16 bytes */
    FAR,    /* rows lie over 2^31 elements apart, with nothing mapped between them */
    SPACING_COUNT,
};

/* A stretch of memory that a call may read or write. */
struct span {
    void *data;
    int64_t count;
    enum element_type type;
    bool is_index; /* an input that a test may change after the reference has run */
};

extern struct span spans[];
extern int span_count;

struct view tensor_of_shape(enum element_type type, enum spacing spacing, int rank,
                            const int64_t *shape);

/* Filled with values from -1 to 1. */
#define TENSOR(type, spacing, ...)                                                                 \
    tensor_of_shape(type, spacing, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t),             \
                    (int64_t[]){__VA_ARGS__})

/* Dense, of any size, with no row mapped yet. */
struct view tensor_unmapped(enum element_type type, int rank, const int64_t *shape);
void tensor_map_row(const struct view *tensor, int64_t row);

/* Values from 0 to below `limit`. */
struct view random_indices(enum element_type type, int64_t count, int64_t limit);
/* `count` different values from 0 to below `limit`. */
struct view distinct_indices(enum element_type type, int64_t count, int64_t limit);

/* int32 and contiguous, with values from 0 to below `limit`. */
struct view index_matrix(int64_t rows, int64_t width, int64_t limit);
/* Where each of `count` sequences starts, and then where the last ends. */
struct view starts_of(const int32_t *lengths, int count);
/* Puts any values there: in and out of range, and in no order. */
void scramble_starts(const struct view *starts);

double element_get(const void *data, enum element_type type, int64_t index);
void element_set(void *data, enum element_type type, int64_t index, double value);
void row_fill(const struct view *tensor, int64_t row, double value);
void tensor_scale(const struct view *tensor, double factor);

/* Frees every tensor made so far. */
void tensors_free(void);

#endif

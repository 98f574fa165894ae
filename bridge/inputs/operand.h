// One tensor of a call, inside a larger buffer. All bytes outside the tensor are guards.
#ifndef IXB_INPUTS_OPERAND_H
#define IXB_INPUTS_OPERAND_H

#include "common/arena.h"
#include "core/view.h"
#include "host/scalar.h"

enum use {
    USE_READ,
    USE_WRITE,
    USE_UPDATE,
};

struct operand {
    const char *name; // NULL for an optional tensor that is left out
    enum use use;
    enum element_type type;
    int rank;
    int64_t shape[VIEW_MAX_RANK], strides[VIEW_MAX_RANK];
    int64_t row_size;     // the elements under one index of the first axis
    size_t offset, bytes; // of the first element in the buffer; of the whole buffer
    double share;         // how much of it a call touches
    bool stays_on_host;
    bool is_transposed; // a call gets axes 1 and 2 of its dense rows the other way round
    char *before;       // the buffer as a call gets it
    char *wanted;       // as the host reference leaves it
    void *live;         // where a candidate works on it
    void *staged;       // a copy of `before` on the card, or NULL
};

struct placement {
    int64_t first_row;    // of the buffer
    int64_t gap;          // in elements, between rows
    int64_t misalignment; // in bytes, before the first row
};

// Completes an operand whose name, use, type, rank and shape are set. Outputs start as NaN, or -1.
void operand_lay_out(struct arena *arena, struct operand *operand, struct placement placement,
                     unsigned char guard);
ixb_tensor operand_tensor(struct operand *operand, char *buffer, int32_t device_type);

// Elements are numbered as if the tensor were contiguous.
void operand_set(struct operand *operand, int64_t element, double value);
double operand_get(const struct operand *operand, const char *buffer, int64_t element);
// Seeded values, evenly spread from `least` to `most`.
void operand_fill(struct operand *operand, uint64_t *random, double least, double most);

static inline double element_value(const void *row, enum element_type type, int64_t index) {
    if (type == ELEMENT_F32)
        return ((const float *)row)[index];
    if (type == ELEMENT_I32)
        return ((const int32_t *)row)[index];
    if (type == ELEMENT_I64)
        return (double)((const int64_t *)row)[index];
    uint16_t bits = ((const uint16_t *)row)[index];
    return type == ELEMENT_F16 ? from_f16(bits) : from_bf16(bits);
}

// From 0 to limit - 1.
int64_t random_below(uint64_t *random, int64_t limit);
// 0 to count - 1, shuffled.
int64_t *random_order(struct arena *arena, uint64_t *random, int64_t count);

#endif

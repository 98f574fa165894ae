#include "inputs/operand.h"

#include <string.h>

enum {
    GUARD_BYTES = 4096,
    // A large tensor is made of runs from random places in a pool, which is many times faster.
    POOL_ELEMENTS = 8191,
    RUN_ELEMENTS = 509,
};

// SplitMix64.
static uint64_t random_bits(uint64_t *random) {
    uint64_t bits = *random += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

int64_t random_below(uint64_t *random, int64_t limit) {
    return (int64_t)(random_bits(random) % (uint64_t)limit);
}

int64_t *random_order(struct arena *arena, uint64_t *random, int64_t count) {
    int64_t *order = ARENA_NEW(arena, int64_t, (size_t)count);
    for (int64_t i = 0; i < count; i++) {
        int64_t other = random_below(random, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}

static size_t element_offset(const struct operand *operand, int64_t element) {
    int64_t index = element / operand->row_size * operand->strides[0] + element % operand->row_size;
    return operand->offset + (size_t)(index * element_size(operand->type));
}

void operand_lay_out(struct arena *arena, struct operand *operand, struct placement placement,
                     unsigned char guard) {
    int64_t size = element_size(operand->type);
    operand->row_size = 1;
    for (int axis = operand->rank - 1; axis > 0; axis--) {
        operand->strides[axis] = operand->row_size;
        operand->row_size *= operand->shape[axis];
    }
    operand->strides[0] = operand->row_size + (operand->rank > 1 ? placement.gap : 0);
    if (operand->is_transposed) {
        operand->strides[1] = operand->shape[3];
        operand->strides[2] = operand->shape[1] * operand->shape[3];
    }
    int64_t pitch = operand->strides[0] * size;
    // A write of one row too many should land in the guard.
    size_t tail = GUARD_BYTES + (operand->rank <= 3 && pitch < 1 << 20 ? (size_t)pitch : 0);
    operand->offset = GUARD_BYTES + (size_t)(placement.first_row * pitch + placement.misalignment);
    operand->bytes = operand->offset + (size_t)(operand->shape[0] * pitch) + tail;
    operand->share = 1;
    operand->before = memset(arena_array(arena, operand->bytes, 1), guard, operand->bytes);
    for (int64_t row = 0; operand->use == USE_WRITE && row < operand->shape[0]; row++)
        memset(operand->before + operand->offset + row * pitch, 0xff,
               (size_t)(operand->row_size * size));
}

ixb_tensor operand_tensor(struct operand *operand, char *buffer, int32_t device_type) {
    static const uint8_t codes[] = {IXB_TYPE_FLOAT, IXB_TYPE_FLOAT, IXB_TYPE_BFLOAT, IXB_TYPE_INT,
                                    IXB_TYPE_INT};
    ixb_dtype dtype = {codes[operand->type], (uint8_t)(8 * element_size(operand->type)), 1};
    return (ixb_tensor){buffer + operand->offset,
                        {device_type, 0},
                        operand->rank,
                        dtype,
                        operand->shape,
                        operand->strides,
                        0};
}

static void store_element(void *place, enum element_type type, double value) {
    if (type == ELEMENT_F32)
        *(float *)place = (float)value;
    else if (type == ELEMENT_I32)
        *(int32_t *)place = (int32_t)value;
    else if (type == ELEMENT_I64)
        *(int64_t *)place = (int64_t)value;
    else
        *(uint16_t *)place = type == ELEMENT_F16 ? to_f16((float)value) : to_bf16((float)value);
}

void operand_set(struct operand *operand, int64_t element, double value) {
    store_element(operand->before + element_offset(operand, element), operand->type, value);
}

double operand_get(const struct operand *operand, const char *buffer, int64_t element) {
    return element_value(buffer + element_offset(operand, element), operand->type, 0);
}

void operand_fill(struct operand *operand, uint64_t *random, double least, double most) {
    int64_t size = element_size(operand->type);
    int64_t count = operand->shape[0] * operand->row_size;
    int64_t pooled = count < POOL_ELEMENTS ? count : POOL_ELEMENTS;
    _Alignas(float) char pool[POOL_ELEMENTS * sizeof(float)];
    for (int64_t i = 0; i < pooled; i++) {
        double fraction = (double)(random_bits(random) >> 40) * 0x1p-24;
        store_element(pool + i * size, operand->type, least + fraction * (most - least));
    }
    for (int64_t done = 0, run = 0; done < count; done += run) {
        run = operand->row_size - done % operand->row_size;
        run = run < RUN_ELEMENTS ? run : RUN_ELEMENTS;
        int64_t start = count == pooled ? done : random_below(random, pooled - run);
        memcpy(operand->before + element_offset(operand, done), pool + start * size,
               (size_t)(run * size));
    }
}

/* Both makes' matrix instructions. Where a lane's elements lie is written here from the makers'
 * tables, and shares nothing with the kernels: a wrong lane there is a wrong value here.
 *
 * NVIDIA's is in the PTX manual, under "Matrix Fragments for mma.m16n8k16 with floating point
 * type". Iluvatar's is in FlyDSL's MmaAtom.cpp and in the SDK's iluvatar_mma.hpp. */
#include "card.h"
#include "cuda_fp16.h"

enum {
    SIDE = 16
};

struct place {
    unsigned row, column;
};

static struct place ivcore_operand(unsigned lane, unsigned i) {
    return (struct place){2 * (lane / 16) + (i & 1) + 8 * (i >> 1), lane % 16};
}

static struct place ivcore_sum(unsigned lane, unsigned i) {
    return (struct place){lane / 16 + 4 * i, lane % 16};
}

static struct place nvidia_a(unsigned lane, unsigned i) {
    bool is_upper = i < 2 || (i >= 4 && i < 6);
    return (struct place){(lane >> 2) + (is_upper ? 0 : 8),
                          lane % 4 * 2 + (i & 1) + (i < 4 ? 0 : 8)};
}

static struct place nvidia_b(unsigned lane, unsigned i) {
    return (struct place){lane % 4 * 2 + (i & 1) + (i < 2 ? 0 : 8), lane >> 2};
}

static struct place nvidia_sum(unsigned lane, unsigned i) {
    return (struct place){(lane >> 2) + (i < 2 ? 0 : 8), lane % 4 * 2 + (i & 1)};
}

static const struct layout {
    unsigned lanes, a_elements;
    struct place (*a)(unsigned, unsigned), (*b)(unsigned, unsigned), (*sum)(unsigned, unsigned);
} layouts[] = {
    [EMULATION_IVCORE_MAD] = {64, 4, ivcore_operand, ivcore_operand, ivcore_sum},
    [EMULATION_NVIDIA_MMA] = {32, 8, nvidia_a, nvidia_b, nvidia_sum},
};

static float value_of(uint16_t bits, bool is_bf16) {
    const uint32_t wide = (uint32_t)bits << 16;
    float value;
    memcpy(&value, &wide, sizeof value);
    return is_bf16 ? value : __half2float((__half){bits});
}

bool matrix_multiply(struct emulation_fragments *const *lanes, unsigned count) {
    const struct layout *layout = &layouts[lanes[0]->instruction];
    if (count != layout->lanes)
        return false;
    float a[SIDE][SIDE] = {{0}}, b[SIDE][SIDE] = {{0}}, product[SIDE][SIDE] = {{0}};
    for (unsigned lane = 0; lane < count; lane++) {
        for (unsigned i = 0; i < layout->a_elements; i++) {
            const struct place at = layout->a(lane, i);
            a[at.row][at.column] = value_of(lanes[lane]->a[i], lanes[lane]->is_bf16);
        }
        for (unsigned i = 0; i < 4; i++) {
            const struct place at = layout->b(lane, i);
            b[at.row][at.column] = value_of(lanes[lane]->b[i], lanes[lane]->is_bf16);
        }
    }
    for (unsigned row = 0; row < SIDE; row++)
        for (unsigned k = 0; k < SIDE; k++)
            for (unsigned column = 0; column < SIDE; column++)
                product[row][column] += a[row][k] * b[k][column];
    for (unsigned lane = 0; lane < count; lane++) {
        for (unsigned i = 0; i < 4; i++) {
            const struct place at = layout->sum(lane, i);
            lanes[lane]->sums[i] += product[at.row][at.column];
        }
    }
    emulation_counts.matrix_instructions++;
    return true;
}

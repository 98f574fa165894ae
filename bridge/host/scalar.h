/* Conversions and exp without branches or calls, so that loops over them vectorise. */
#ifndef IXB_HOST_SCALAR_H
#define IXB_HOST_SCALAR_H

#include <math.h>
#include <stdint.h>

union float_bits {
    float value;
    uint32_t bits;
};

static inline uint32_t bits_of(float value) {
    return (union float_bits){.value = value}.bits;
}

static inline float float_of(uint32_t bits) {
    return (union float_bits){.bits = bits}.value;
}

enum {
    F32_INFINITY = 0x7f800000,
    F16_INFINITY = 0x7c00,
    F16_LEAST_NORMAL = 0x0400,
    F16_DROPPED_BITS = 13,
    F16_REBIAS = (127 - 15) << 23,
};

static inline float from_bf16(uint16_t value) {
    return float_of((uint32_t)value << 16);
}

/* Shifts right, rounding to nearest and ties to even. */
static inline uint32_t shift_rounding(uint32_t bits, int shift) {
    return (bits + (1U << (shift - 1)) - 1 + (bits >> shift & 1)) >> shift;
}

static inline uint16_t to_bf16(float value) {
    uint32_t bits = bits_of(value);
    uint32_t quiet_nan = bits >> 16 | 0x40;
    return (uint16_t)((bits & 0x7fffffff) > F32_INFINITY ? quiet_nan : shift_rounding(bits, 16));
}

static inline float from_f16(uint16_t value) {
    uint32_t size = value & 0x7fffU;
    uint32_t normal = (size << F16_DROPPED_BITS) + F16_REBIAS;
    uint32_t special = size << F16_DROPPED_BITS | F32_INFINITY;
    uint32_t tiny = bits_of((float)(int32_t)size * 0x1p-24F);
    uint32_t bits = size >= F16_INFINITY ? special : normal;
    bits = size < F16_LEAST_NORMAL ? tiny : bits;
    return float_of(bits | (uint32_t)(value & 0x8000U) << 16);
}

static inline uint16_t to_f16(float value) {
    uint32_t size = bits_of(value) & 0x7fffffff;
    uint32_t normal = shift_rounding(size - F16_REBIAS, F16_DROPPED_BITS);
    /* At 0.5, one step of an fp32 is one step of a subnormal fp16, so the addition rounds. */
    uint32_t tiny = bits_of(float_of(size) + 0.5F) - bits_of(0.5F);
    uint32_t bits = normal > F16_INFINITY ? F16_INFINITY : normal;
    bits = size < bits_of(0x1p-14F) ? tiny : bits;
    bits = size > F32_INFINITY ? F16_INFINITY | 0x200 : bits;
    return (uint16_t)(bits | (bits_of(value) >> 16 & 0x8000));
}

/* Within 2 units in the last place. Gives 0 below -87 and infinity above 88, and keeps NaN. */
static inline float quick_exp(float x) {
    /* x = n ln 2 + r. Adding 1.5 * 2^23 leaves the rounded n in the low bits. */
    float shifted = x * 0x1.715476p+0F + 0x1.8p23F;
    float n = shifted - 0x1.8p23F;
    float r = x - n * 0x1.62e4p-1F - n * 0x1.7f7d1cp-20F;
    float series = 1.0F / 720 + r * (1.0F / 5040);
    series = 1.0F / 6 + r * (1.0F / 24 + r * (1.0F / 120 + r * series));
    series = 1 + r * (1 + r * (0.5F + r * series));
    float result = series * float_of((bits_of(shifted) + 127) << 23);
    result = x < -87 ? 0 : result;
    return x > 88 ? INFINITY : result;
}

#endif

/* Test fixture: half precision as a storage type, with no arithmetic. */
#ifndef EMULATION_CUDA_FP16_H
#define EMULATION_CUDA_FP16_H

#include <stdint.h>
#include <string.h>

typedef struct __half {
    uint16_t bits;
} __half;

static inline float __half2float(__half half) {
    uint32_t magnitude = half.bits & 0x7fffu;
    uint32_t bits = (magnitude << 13) + ((magnitude >= 0x7c00u ? 224u : 112u) << 23);
    float value;
    memcpy(&value, &bits, sizeof value);
    if (magnitude < 0x400u)
        value = (float)magnitude / 16777216.0f;
    return half.bits & 0x8000u ? -value : value;
}

/* Rounds to nearest, ties to even. */
static inline __half __float2half(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint32_t magnitude = bits & 0x7fffffffu, rounded;
    if (magnitude >= 0x47800000u) {
        rounded = magnitude > 0x7f800000u ? 0x7e00u : 0x7c00u;
    } else if (magnitude >= 0x38800000u) {
        rounded = (magnitude - (112u << 23) + 0xfffu + (magnitude >> 13 & 1)) >> 13;
    } else {
        /* Above one half, floats are as far apart as subnormal halves are. */
        float shifted = 0.5f + (value < 0 ? -value : value);
        memcpy(&rounded, &shifted, sizeof rounded);
        rounded &= 0x7ffu;
    }
    __half half = {(uint16_t)((bits >> 16 & 0x8000u) | rounded)};
    return half;
}

#endif

/* Test fixture: see cuda_runtime.h in this folder. The conversions are instructions, as in CoreX.
 */
#pragma once

#include "cuda_runtime.h"

struct __half {
    unsigned short bits;
};

__device__ __forceinline__ float __half2float(__half half) {
    const __fp16 value = __builtin_bit_cast(__fp16, half.bits);
    return value;
}

__device__ __forceinline__ __half __float2half(float value) {
    const __fp16 rounded = value;
    return {__builtin_bit_cast(unsigned short, rounded)};
}

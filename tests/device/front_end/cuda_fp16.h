/* Test fixture: see cuda_runtime.h in this folder. */
#pragma once

#include "cuda_runtime.h"

class __half {
    unsigned short bits;
};

__device__ float __half2float(__half half) __asm__("toolkit_half_to_float");
__device__ __half __float2half(float value) __asm__("toolkit_float_to_half");

/* Test fixture: enough of CUDA's header for upstream clang to compile device code as far as IR.
 * CoreX's compiler shares that front end. A kernel may call only what is declared here. */
#pragma once

#include <cuda_runtime_api.h>
#include <math.h>

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(threads) __attribute__((launch_bounds(threads)))

#include <__clang_cuda_builtin_vars.h>

struct dim3 {
    unsigned x, y, z;
    dim3(unsigned first = 1, unsigned second = 1, unsigned third = 1);
};

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t dynamic_shared_bytes, cudaStream_t stream);

__device__ float expf(float value) __asm__("toolkit_expf");
__device__ float exp2f(float value) __asm__("toolkit_exp2f");
__device__ float fmaxf(float a, float b) __asm__("toolkit_fmaxf");
__device__ float rsqrtf(float value) __asm__("toolkit_rsqrtf");
__device__ int atomicAdd(int *address, int value) __asm__("toolkit_atomic_add");
__device__ int __shfl_xor_sync(unsigned lanes, int value, int mask) __asm__("toolkit_shuffle_int");
__device__ float __shfl_xor_sync(unsigned lanes, float value, int mask) __asm__("toolkit_shuffle");

/* CoreX's builtins. Its CUTLASS passes them vectors of integers, and its wmma vectors of floats. */
#ifdef FRONT_END_FLOAT_OPERANDS
typedef __fp16 front_end_f16x4 __attribute__((vector_size(8)));
typedef __bf16 front_end_bf16x4 __attribute__((vector_size(8)));
#else
typedef unsigned short front_end_f16x4 __attribute__((ext_vector_type(4)));
typedef front_end_f16x4 front_end_bf16x4;
#endif
typedef float front_end_f32x4 __attribute__((ext_vector_type(4)));
__device__ front_end_f32x4 __ivcorex_matrix_mad_f32x4_f16x4(
    front_end_f16x4 a, front_end_f16x4 b, front_end_f32x4 c) __asm__("toolkit_mad_f16");
__device__ front_end_f32x4 __ivcorex_matrix_mad_f32x4_bf16x4(
    front_end_bf16x4 a, front_end_bf16x4 b, front_end_f32x4 c) __asm__("toolkit_mad_bf16");

__device__ __forceinline__ float __uint_as_float(unsigned bits) {
    return __builtin_bit_cast(float, bits);
}

__device__ __forceinline__ unsigned __float_as_uint(float value) {
    return __builtin_bit_cast(unsigned, value);
}

/* What clang turns the launch syntax into. */
extern "C" int cudaConfigureCall(dim3 grid, dim3 block, size_t shared = 0, cudaStream_t stream = 0);
extern "C" int __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0,
                                           cudaStream_t stream = 0);

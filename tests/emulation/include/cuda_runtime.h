/* Test fixture: CUDA C++ as plain C++. Only the subset that the kernels may use is here. */
#ifndef EMULATION_CUDA_RUNTIME_H
#define EMULATION_CUDA_RUNTIME_H

#include "cuda_runtime_api.h"

#ifdef __cplusplus
#include "emulation.h"

#include <math.h>
#include <string.h>

/* gcc's ASan guards a function's static arrays only if the function has internal linkage. */
#define __global__ static
#define __shared__ static
#define __device__
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(threads)

#define threadIdx (emulation_position.thread)
#define blockIdx (emulation_position.block)
#define blockDim (emulation_position.block_size)
#define gridDim (emulation_position.grid_size)

#define __syncthreads() emulation_barrier(__LINE__)
#define __shfl_xor_sync(lanes, value, mask) emulation::shuffle_xor(lanes, value, mask, __LINE__)

/* Builtins of CoreX's compiler. */
#define __ivcorex_matrix_mad_f32x4_f16x4(a, b, c) emulation::matrix_mad(false, a, b, c, __LINE__)
#define __ivcorex_matrix_mad_f32x4_bf16x4(a, b, c) emulation::matrix_mad(true, a, b, c, __LINE__)

/* Drops the `(const void *)` before the kernel's name, since calling it takes its type. */
#define cudaLaunchKernel(kernel, ...) emulation::launch(EMULATION_DROP_CAST kernel, __VA_ARGS__)
#define EMULATION_DROP_CAST(type)

#ifndef EMULATION_ARCHITECTURES
#define EMULATION_ARCHITECTURES nullptr
#endif

struct dim3 : emulation_index {
    dim3(unsigned first = 1, unsigned second = 1, unsigned third = 1)
        : emulation_index{first, second, third} {}
};

namespace emulation {

template <class To, class From> To same_bits(From from) {
    static_assert(sizeof(To) == sizeof(From), "both must be 32 bits wide");
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

template <class T> T shuffle_xor(uint64_t lanes, T value, unsigned mask, int line) {
    return same_bits<T>(emulation_shuffle_xor(lanes, same_bits<uint32_t>(value), mask, line));
}

using FourHalves = uint16_t __attribute__((vector_size(8)));
using FourFloats = float __attribute__((vector_size(16)));

inline FourFloats matrix_mad(bool is_bf16, FourHalves a, FourHalves b, FourFloats sums, int line) {
    emulation_fragments own = {EMULATION_IVCORE_MAD, is_bf16, {}, {}, {}};
    memcpy(own.a, &a, sizeof a);
    memcpy(own.b, &b, sizeof b);
    memcpy(own.sums, &sums, sizeof sums);
    emulation_multiply(&own, line);
    memcpy(&sums, own.sums, sizeof sums);
    return sums;
}

template <class Argument> void run(void (*kernel)(), const void *argument) {
    reinterpret_cast<void (*)(Argument)>(kernel)(*static_cast<const Argument *>(argument));
}

template <class Argument>
cudaError_t launch(void (*kernel)(Argument), dim3 grid, dim3 block, void **arguments,
                   size_t dynamic_shared_bytes, cudaStream_t stream) {
    static_assert(sizeof(Argument) <= 4096, "a kernel's parameters are limited to 4 KiB");
    const emulation_launch work = {run<Argument>,
                                   reinterpret_cast<void (*)()>(kernel),
                                   arguments[0],
                                   sizeof(Argument),
                                   grid,
                                   block,
                                   EMULATION_ARCHITECTURES};
    return dynamic_shared_bytes ? cudaErrorInvalidValue : emulation_queue(&work, stream);
}

/* The stand-in compiler writes `kernel<<<grid, block>>>(a, b)` as
 * `chevrons([](auto... all) { kernel(all...); }, grid, block)(a, b)`. */
template <class Call> void call_kernel(void (*)(), const void *call) {
    (*static_cast<const Call *>(call))();
}

template <class Kernel>
auto chevrons(Kernel kernel, dim3 grid, dim3 block, size_t dynamic_shared_bytes = 0,
              cudaStream_t stream = nullptr) {
    return [=](auto... arguments) {
        const auto call = [=] { kernel(arguments...); };
        /* No kernel here has dynamic shared memory; an empty grid makes asking for it an error. */
        const emulation_launch work = {call_kernel<decltype(call)>,
                                       nullptr,
                                       &call,
                                       sizeof call,
                                       dynamic_shared_bytes ? dim3(0) : grid,
                                       block,
                                       EMULATION_ARCHITECTURES};
        emulation_queue(&work, stream);
    };
}

} // namespace emulation

inline float __uint_as_float(unsigned bits) {
    return emulation::same_bits<float>(bits);
}

inline unsigned __float_as_uint(float value) {
    return emulation::same_bits<unsigned>(value);
}

inline float rsqrtf(float value) {
    return 1.0f / sqrtf(value);
}

/* One thread runs at a time. */
inline int atomicAdd(int *address, int value) {
    *address += value;
    return *address - value;
}

#endif
#endif

// How kernels read and write tensors: in packs of 16 bytes where the layout allows, else one
// element at a time. All arithmetic is in fp32.
#ifndef IXB_DEVICE_PACK_CUH
#define IXB_DEVICE_PACK_CUH

#include "device/launch.cuh"

#include <cuda_fp16.h>

namespace ixb {

constexpr int PACK_BYTES = 16;

// CUDA 10.2 has no such type.
struct Bfloat {
    unsigned short bits;
};

__device__ inline float widen(float value) {
    return value;
}

__device__ inline float widen(__half value) {
    return __half2float(value);
}

__device__ inline float widen(Bfloat value) {
    return __uint_as_float((unsigned)value.bits << 16);
}

__device__ inline void narrow(float &to, float value) {
    to = value;
}

__device__ inline void narrow(__half &to, float value) {
    to = __float2half(value);
}

// To nearest, ties to even. Rounding a NaN could carry into the sign.
__device__ inline void narrow(Bfloat &to, float value) {
    const unsigned bits = __float_as_uint(value);
    const bool is_nan = (bits & 0x7fffffffu) > 0x7f800000u;
    to.bits = (unsigned short)(is_nan ? 0x7fc0u : (bits + 0x7fffu + (bits >> 16 & 1)) >> 16);
}

template <class T, int N>
struct alignas(sizeof(T) * N < PACK_BYTES ? sizeof(T) * N : PACK_BYTES) Pack {
    using Element = T;
    static constexpr int WIDTH = N;
    T elements[N];
};

template <int N> struct Floats { float at[N]; };

// By value, so that the pack is fetched in one piece.
template <class T, int N> __device__ inline Floats<N> unpacked(Pack<T, N> pack) {
    Floats<N> values;
#pragma unroll
    for (int i = 0; i < N; i++)
        values.at[i] = widen(pack.elements[i]);
    return values;
}

template <class P> __device__ inline P packed(const Floats<P::WIDTH> &values) {
    P pack;
#pragma unroll
    for (int i = 0; i < P::WIDTH; i++)
        narrow(pack.elements[i], values.at[i]);
    return pack;
}

// N floats of shared memory, from an index that is a multiple of N.
template <int N> __device__ inline Floats<N> shared_floats(const float *first) {
    return unpacked(*reinterpret_cast<const Pack<float, N> *>(first));
}

template <int N> __device__ inline float dot(const Floats<N> &a, const Floats<N> &b) {
    float sum = a.at[0] * b.at[0];
#pragma unroll
    for (int i = 1; i < N; i++)
        sum += a.at[i] * b.at[i];
    return sum;
}

// A tensor as a kernel sees it.
struct Rows {
    char *data;
    int64_t pitch; // bytes from one row to the next

    template <class P> __host__ __device__ P *row(int64_t index) const {
        return reinterpret_cast<P *>(data + index * pitch);
    }
    template <class P> __device__ Floats<P::WIDTH> load(int64_t index, int pack) const {
        return unpacked(row<P>(index)[pack]);
    }
    template <class P>
    __device__ void store(int64_t index, int pack, const Floats<P::WIDTH> &values) const {
        row<P>(index)[pack] = packed<P>(values);
    }
};

inline Rows rows_of(const view &tensor) {
    if (!tensor.data)
        return {nullptr, 0};
    const bool one_row = tensor.rank == 1 || tensor.shape[0] == 1;
    return {(char *)tensor.data, one_row ? 0 : tensor.stride[0] * element_size(tensor.type)};
}

inline bool starts_on_packs(Rows rows) {
    return (uintptr_t)rows.data % PACK_BYTES == 0 && rows.pitch % PACK_BYTES == 0;
}

// Whether runs of `length` elements, in each of these tensors, consist of whole packs.
template <class... Tensors>
bool whole_packs(const op_call *call, int64_t length, Tensors... tensors) {
    bool whole = length * element_size(call->type) % PACK_BYTES == 0;
    const Rows all[] = {tensors...};
    for (const Rows &rows : all)
        whole = whole && starts_on_packs(rows);
    return whole;
}

template <class T, class Queue> cudaError_t with_width(bool wide, Queue queue) {
    return wide ? queue(Pack<T, PACK_BYTES / sizeof(T)>()) : queue(Pack<T, 1>());
}

// Calls `queue` with a pack of the call's type; only the pack's type matters.
template <class Queue> cudaError_t with_pack(const op_call *call, bool wide, Queue queue) {
    if (call->type == ELEMENT_F16)
        return with_width<__half>(wide, queue);
    return call->type == ELEMENT_BF16 ? with_width<Bfloat>(wide, queue)
                                      : with_width<float>(wide, queue);
}

} // namespace ixb

#endif

// How kernels read and write tensors: in packs of LOAD_BYTES where the layout allows, else one
// element at a time. All arithmetic is in fp32.
#ifndef IXB_DEVICE_PACK_CUH
#define IXB_DEVICE_PACK_CUH

#include "device/architecture.cuh"
#include "device/launch.cuh"

#include <cuda_fp16.h>

namespace ixb {

// Tensors count as packed if they are aligned to this, whatever the width of a load.
constexpr int PACK_BYTES = DEVICE_PACK_BYTES;

// CUDA 10.2 has no such type.
struct Bfloat {
    unsigned short bits;
};

DEVICE_INLINE float widen(float value) {
    return value;
}

DEVICE_INLINE float widen(__half value) {
    return __half2float(value);
}

DEVICE_INLINE float widen(Bfloat value) {
    return __uint_as_float((unsigned)value.bits << 16);
}

DEVICE_INLINE void narrow(float &to, float value) {
    to = value;
}

DEVICE_INLINE void narrow(__half &to, float value) {
    to = __float2half(value);
}

// To nearest, ties to even. Rounding a NaN could carry into the sign.
DEVICE_INLINE void narrow(Bfloat &to, float value) {
    const unsigned bits = __float_as_uint(value);
    const bool is_nan = (bits & 0x7fffffffu) > 0x7f800000u;
    to.bits = (unsigned short)(is_nan ? 0x7fc0u : (bits + 0x7fffu + (bits >> 16 & 1)) >> 16);
}

// clang takes a struct apart and moves each member by itself, but keeps a vector whole. nvcc has no
// vectors, and keeps an aligned struct whole.
#ifdef __NVCC__
template <int BYTES> struct WordsOf {
    struct alignas(BYTES) Type {
        unsigned at[BYTES / 4];

        DEVICE_INLINE unsigned &operator[](int i) {
            return at[i];
        }
        DEVICE_INLINE unsigned operator[](int i) const {
            return at[i];
        }
    };
};
#else
template <int BYTES> struct WordsOf;
template <> struct WordsOf<4> { using Type = unsigned __attribute__((vector_size(4), may_alias)); };
template <> struct WordsOf<8> { using Type = unsigned __attribute__((vector_size(8), may_alias)); };
template <> struct WordsOf<16> {
    using Type = unsigned __attribute__((vector_size(16), may_alias));
};
#endif

template <class To, class From> DEVICE_INLINE To same_bits(From from) {
    static_assert(sizeof(To) == sizeof(From), "only the type changes");
    To to;
    __builtin_memcpy((void *)&to, (const void *)&from, sizeof to);
    return to;
}

// The unsigned integer that is as wide as an element.
template <class T> struct BitsOf { using Type = unsigned short; };
template <> struct BitsOf<float> { using Type = unsigned; };

// Elements are shifted in and out of the words: a pack that is also read as an array of elements
// would be kept in local memory.
template <class T, int N> struct Pack {
    using Element = T;
    using Bits = typename BitsOf<T>::Type;
    static constexpr int WIDTH = N, PER_WORD = 4 / sizeof(T);
    static constexpr int PER_PIECE = N * sizeof(T) < LOAD_BYTES ? N : LOAD_BYTES / sizeof(T);
    typename WordsOf<PER_PIECE * sizeof(T)>::Type pieces[N / PER_PIECE];

    DEVICE_INLINE T get(int i) const {
        const unsigned word = pieces[i / PER_PIECE][i % PER_PIECE / PER_WORD];
        return same_bits<T>((Bits)(word >> i % PER_WORD * 16));
    }
    // Into a pack that started as zeros.
    DEVICE_INLINE void set(int i, T value) {
        const unsigned bits = same_bits<Bits>(value);
        pieces[i / PER_PIECE][i % PER_PIECE / PER_WORD] |= bits << i % PER_WORD * 16;
    }
    DEVICE_INLINE void copy_to(Pack *to) const {
#pragma unroll
        for (int i = 0; i < N / PER_PIECE; i++)
            to->pieces[i] = pieces[i];
    }
};

template <class T> struct Pack<T, 1> {
    using Element = T;
    static constexpr int WIDTH = 1;
    T element;

    DEVICE_INLINE T get(int) const {
        return element;
    }
    DEVICE_INLINE void set(int, T value) {
        element = value;
    }
    DEVICE_INLINE void copy_to(Pack *to) const {
        to->element = element;
    }
};

template <class T> using WidePack = Pack<T, LOAD_BYTES / sizeof(T)>;

// Packs leave and reach memory only through fetch() and copy_to(), which move them whole.
template <class P> DEVICE_INLINE P fetch(const P *from) {
    P pack;
    from->copy_to(&pack);
    return pack;
}

template <int N> struct Floats { float at[N]; };

template <class P> DEVICE_INLINE Floats<P::WIDTH> unpacked(const P *from) {
    const P pack = fetch(from);
    Floats<P::WIDTH> values;
#pragma unroll
    for (int i = 0; i < P::WIDTH; i++)
        values.at[i] = widen(pack.get(i));
    return values;
}

template <class P> DEVICE_INLINE P packed(const Floats<P::WIDTH> &values) {
    P pack = {};
#pragma unroll
    for (int i = 0; i < P::WIDTH; i++) {
        typename P::Element element;
        narrow(element, values.at[i]);
        pack.set(i, element);
    }
    return pack;
}

// N floats of shared memory, from an index that is a multiple of N.
template <int N> DEVICE_INLINE Floats<N> shared_floats(const float *first) {
    return unpacked(reinterpret_cast<const Pack<float, N> *>(first));
}

// N floats, to an index that is a multiple of N.
template <int N> DEVICE_INLINE void store_floats(float *first, const float *values) {
    Pack<float, N> pack = {};
#pragma unroll
    for (int i = 0; i < N; i++)
        pack.set(i, values[i]);
    pack.copy_to(reinterpret_cast<Pack<float, N> *>(first));
}

template <int N> DEVICE_INLINE float dot(const Floats<N> &a, const Floats<N> &b) {
    float sum = a.at[0] * b.at[0];
#pragma unroll
    for (int i = 1; i < N; i++)
        sum += a.at[i] * b.at[i];
    return sum;
}

DEVICE_INLINE float silu(float value) {
    return value / (1.0f + expf(-value));
}

// Eight neighbouring elements, so that a kernel can lay out its work alike for every pack. They
// stay packed until they are used, which lets the loads run ahead.
constexpr int RUN = 8;

template <class P> struct Run {
    P packs[RUN / P::WIDTH];

    // The pack that starts at the run's element `i`.
    DEVICE_INLINE void load(int i, const typename P::Element *from) {
        reinterpret_cast<const P *>(from)->copy_to(&packs[i / P::WIDTH]);
    }

    // Elements `first` and on of `row`, with zeros from `end` on.
    static DEVICE_INLINE Run of(const typename P::Element *row, int first, int end) {
        Run run = {};
#pragma unroll
        for (int i = 0; i < RUN; i += P::WIDTH)
            if (first + i < end)
                run.load(i, row + first + i);
        return run;
    }

    DEVICE_INLINE typename P::Element get(int i) const {
        return packs[i / P::WIDTH].get(i % P::WIDTH);
    }

    DEVICE_INLINE float operator[](int i) const {
        return widen(get(i));
    }

    DEVICE_INLINE Run with_zeros_from(int end) const {
        Run run = {};
#pragma unroll
        for (int i = 0; i < RUN; i++)
            run.packs[i / P::WIDTH].set(i % P::WIDTH, i < end ? get(i) : typename P::Element());
        return run;
    }
};

// A tensor as a kernel sees it.
struct Rows {
    char *data;
    int64_t pitch; // bytes from one row to the next

    template <class P> __host__ DEVICE_INLINE P *row(int64_t index) const {
        return reinterpret_cast<P *>(data + index * pitch);
    }
    template <class P> DEVICE_INLINE Floats<P::WIDTH> load(int64_t index, int pack) const {
        return unpacked(row<P>(index) + pack);
    }
    template <class P>
    DEVICE_INLINE void store(int64_t index, int pack, const Floats<P::WIDTH> &values) const {
        packed<P>(values).copy_to(row<P>(index) + pack);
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
    return wide ? queue(WidePack<T>()) : queue(Pack<T, 1>());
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

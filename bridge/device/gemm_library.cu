// GEMM through the toolkit. Both libraries are column-major, where a row-major matrix reads as its
// transpose: so they are asked for weight (transposed) x input, with m as the output's width.
#include "core/wide_product.h"
#include "device/cells.cuh"
#include "device/gemm.cuh"

#include <limits.h>
#include <pthread.h>

#ifdef IXB_DEVICE_CUINFER
#include <ixinfer.h>
#endif
#ifdef IXB_DEVICE_CUBLAS
#include <cublas_v2.h>
#endif

namespace ixb {

#if defined(IXB_DEVICE_CUINFER) || defined(IXB_DEVICE_CUBLAS)

constexpr int MAX_DEVICES = 64;

struct ColumnMajor {
    cudaDataType_t type;
    bool valid;
    int64_t lda, ldb, ldc;
    float one, zero;
};

static ColumnMajor column_major(const op_call *call, const Gemm &gemm) {
    const int64_t size = element_size(call->type);
    ColumnMajor form = {call->type == ELEMENT_F16 ? CUDA_R_16F : CUDA_R_32F,
                        device_of(call) < MAX_DEVICES,
                        gemm.n == 1 ? gemm.k : gemm.weights.pitch / size,
                        gemm.rows == 1 ? gemm.k : gemm.input.pitch / size,
                        gemm.rows == 1 ? gemm.n : gemm.output.pitch / size,
                        1.0f,
                        0.0f};
    if (call->type == ELEMENT_BF16) {
#ifdef IXB_DEVICE_BF16
        form.type = CUDA_R_16BF;
#else
        form.valid = false;
#endif
    }
    form.valid = form.valid && form.lda <= INT_MAX && form.ldb <= INT_MAX && form.ldc <= INT_MAX;
    return form;
}

// One handle for each device, made on first use and kept: at exit the runtime may be gone already.
template <class Handle> struct Handles {
    pthread_mutex_t lock;
    Handle of_device[MAX_DEVICES];

    // Making a handle allocates, which would spoil a graph that is being captured.
    template <class Create, class Use> bool with(const op_call *call, Create create, Use use) {
        pthread_mutex_lock(&lock);
        Handle &handle = of_device[device_of(call)];
        if (!handle && !is_being_captured(stream_of(call)) && create(&handle) != 0)
            handle = nullptr;
        const bool queued = handle && use(handle);
        pthread_mutex_unlock(&lock);
        if (!queued)
            (void)cudaGetLastError();
        return queued;
    }
};

#endif

#ifdef IXB_DEVICE_CUINFER

// Only what the vendor's own callers are seen to pass: dense, aligned matrices of a half type,
// and no bias.
static bool cuinfer_takes(const op_call *call, const Gemm &gemm) {
    const ColumnMajor form = column_major(call, gemm);
    return form.valid && call->type != ELEMENT_F32 && form.lda == gemm.k && form.ldb == gemm.k &&
           form.ldc == gemm.n && !gemm.bias.data &&
           whole_packs(call, gemm.k, gemm.input, gemm.weights) &&
           whole_packs(call, gemm.n, gemm.output);
}

static bool cuinfer_gemm(const op_call *call, const Gemm &gemm) {
    static Handles<cuinferHandle_t> handles = {PTHREAD_MUTEX_INITIALIZER, {}};
    const ColumnMajor form = column_major(call, gemm);
    return handles.with(call, cuinferCreate, [&](cuinferHandle_t handle) {
        return cuinferCustomGemm(handle, stream_of(call), CUINFER_POINTER_MODE_HOST, CUINFER_OP_T,
                                 CUINFER_OP_N, gemm.n, gemm.rows, gemm.k, &form.one,
                                 gemm.weights.data, form.type, (int)form.lda, 0, gemm.input.data,
                                 form.type, (int)form.ldb, 0, &form.zero, gemm.output.data,
                                 form.type, (int)form.ldc, 0, 1, CUDA_R_32F, CUDA_R_32F, nullptr,
                                 nullptr, CUINFER_BLAS_GEMM_CUSTOM_NONE) == CUINFER_STATUS_SUCCESS;
    });
}

#endif

#ifdef IXB_DEVICE_CUBLAS

// The most fp32 sums that wait in scratch memory to be rounded: 128 MiB.
constexpr int MOST_STAGED_SUMS = 1 << 25;

// Writes sums + bias, rounded once. Either may be absent.
template <class P> struct RoundingCell {
    Rows output, sums, bias;

    DEVICE_INLINE void operator()(int64_t row, int pack) const {
        Floats<P::WIDTH> values = {};
        if (sums.data)
            values = sums.load<Pack<float, P::WIDTH>>(row, pack);
        if (bias.data) {
            const auto added = bias.load<P>(0, pack);
#pragma unroll
            for (int i = 0; i < P::WIDTH; i++)
                values.at[i] += added.at[i];
        }
        output.store<P>(row, pack, values);
    }
};

static bool queue_rounding(const op_call *call, const Gemm &gemm, Rows sums) {
    const bool wide = whole_packs(call, gemm.n, gemm.output, gemm.bias);
    return succeeded(with_pack(call, wide, [&](auto pack) {
        using P = decltype(pack);
        return for_each_cell(call, gemm.rows, gemm.n / P::WIDTH,
                             RoundingCell<P>{gemm.output, sums, gemm.bias});
    }));
}

// Whatever its compute type, cuBLAS may split k and add the parts in the output's type. Version 11
// brought a mode that forbids it; the second overload serves headers without that mode.
template <class Mode>
auto forbid_narrow_sums(cublasHandle_t handle, Mode *)
    -> decltype(Mode::CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION, true) {
    return cublasSetMathMode(handle, Mode::CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION) ==
           CUBLAS_STATUS_SUCCESS;
}

inline bool forbid_narrow_sums(cublasHandle_t, const void *) {
    return false;
}

// result = product + kept * result
static bool cublas_multiply(const op_call *call, cublasHandle_t handle, const Gemm &gemm,
                            void *result, cudaDataType_t result_type, int64_t ldc, float kept) {
    const ColumnMajor form = column_major(call, gemm);
    // Version 10 uses matrix units only when asked, and would then round fp32 inputs to fp16.
    const cublasGemmAlgo_t algorithm =
        call->type == ELEMENT_F32 ? CUBLAS_GEMM_DEFAULT : CUBLAS_GEMM_DEFAULT_TENSOR_OP;
    return cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, gemm.n, gemm.rows, gemm.k, &form.one,
                        gemm.weights.data, form.type, (int)form.lda, gemm.input.data, form.type,
                        (int)form.ldb, &kept, result, result_type, (int)ldc, CUDA_R_32F,
                        algorithm) == CUBLAS_STATUS_SUCCESS;
}

// The bias goes into the output first, so that the library adds it before it rounds.
static bool cublas_into_output(const op_call *call, cublasHandle_t handle, const Gemm &gemm) {
    const ColumnMajor form = column_major(call, gemm);
    return (!gemm.bias.data || queue_rounding(call, gemm, {})) &&
           cublas_multiply(call, handle, gemm, gemm.output.data, form.type, form.ldc,
                           gemm.bias.data ? 1.0f : 0.0f);
}

// With an fp32 output, the library has no narrower type to add in. Only the last band of rows may
// be odd.
static bool cublas_through_fp32(const op_call *call, cublasHandle_t handle, const Gemm &gemm) {
    const int band_rows = least(divide_up(MOST_STAGED_SUMS / 2, gemm.n) * 2, gemm.rows);
    const int64_t pitch = gemm.n * (int64_t)sizeof(float);
    const Scratch memory(call, band_rows * pitch);
    bool queued = memory.get() != nullptr;
    for (int first = 0; queued && first < gemm.rows; first += band_rows) {
        const Gemm band = rows_from(gemm, first, least(gemm.rows - first, band_rows));
        queued = cublas_multiply(call, handle, band, memory.get(), CUDA_R_32F, gemm.n, 0.0f) &&
                 queue_rounding(call, band, {memory.get(), pitch});
    }
    return queued;
}

static bool cublas_gemm(const op_call *call, const Gemm &gemm) {
    static Handles<cublasHandle_t> handles = {PTHREAD_MUTEX_INITIALIZER, {}};
    return handles.with(call, cublasCreate, [&](cublasHandle_t handle) {
        if (cublasSetStream(handle, stream_of(call)) != CUBLAS_STATUS_SUCCESS)
            return false;
        return call->type == ELEMENT_F32 || forbid_narrow_sums(handle, (cublasMath_t *)nullptr)
                   ? cublas_into_output(call, handle, gemm)
                   : cublas_through_fp32(call, handle, gemm);
    });
}

static bool cublas_takes(const op_call *call, const Gemm &gemm) {
    return column_major(call, gemm).valid;
}

#endif

struct GemmLibrary {
    bool (*takes)(const op_call *call, const Gemm &gemm);
    bool (*queue)(const op_call *call, const Gemm &gemm);
};

// Best first. Not const, or clang would copy it to the device.
static GemmLibrary libraries[] = {
#ifdef IXB_DEVICE_CUINFER
    {cuinfer_takes, cuinfer_gemm},
#endif
#ifdef IXB_DEVICE_CUBLAS
    {cublas_takes, cublas_gemm},
#endif
    {nullptr, nullptr}};

bool library_takes(const op_call *call, const Gemm &gemm) {
    for (const GemmLibrary *library = libraries; library->takes; library++)
        if (library->takes(call, gemm))
            return true;
    return false;
}

static bool queue_whole(const op_call *call, const Gemm &gemm) {
    for (const GemmLibrary *library = libraries; library->takes; library++)
        if (library->takes(call, gemm) && library->queue(call, gemm))
            return true;
    return false;
}

template <class P> struct PlaceCell {
    Gemm gemm;
    Rows products;

    DEVICE_INLINE void operator()(int64_t row, int pack) const {
        const int place = gemm.place_of((int)row);
        if (place >= 0)
            products.row<P>(row)[pack].copy_to(gemm.output.row<P>(place) + pack);
    }
};

cudaError_t queue_placing(const op_call *call, const Gemm &gemm, Rows products) {
    return with_pack(call, whole_packs(call, gemm.n, gemm.output), [&](auto pack) {
        using P = decltype(pack);
        return for_each_cell(call, gemm.rows, gemm.n / P::WIDTH, PlaceCell<P>{gemm, products});
    });
}

// Each piece is a dense product in scratch memory, since nobody knows whether it is the width or
// the output's pitch that goes wrong. One row has no pitch, and needs no copy.
static bool queue_piece(const op_call *call, const Gemm &piece) {
    if (piece.rows == 1)
        return queue_whole(call, piece);
    const Scratch memory(call, (size_t)piece.rows * piece.n * element_size(call->type));
    const Gemm staged = unplaced(call, piece, memory.get());
    return memory.get() && queue_whole(call, staged) &&
           succeeded(queue_placing(call, piece, staged.output));
}

bool queue_library_gemm(const op_call *call, const Gemm &gemm) {
#ifdef __NVCC__
    const int widest = gemm.n;
#else
    const int widest = WIDEST_LIBRARY_PRODUCT;
#endif
    if (gemm.n <= widest || !library_takes(call, gemm))
        return queue_whole(call, gemm);
    for (int first = 0; first < gemm.n; first += widest) {
        Gemm piece = gemm;
        piece.n = least(gemm.n - first, widest);
        piece.weights.data = gemm.weights.row<char>(first);
        piece.output.data += first * element_size(call->type);
        if (piece.bias.data)
            piece.bias.data += first * element_size(call->type);
        if (!queue_piece(call, piece))
            return false;
    }
    return true;
}

cudaError_t queue_library_linear(const op_call *call, const Gemm &gemm) {
    return queue_library_gemm(call, gemm) ? cudaSuccess : queue_own_gemm(call, gemm);
}

} // namespace ixb

bool device_library_takes_linear(const op_call *call) {
    return ixb::library_takes(call, ixb::gemm_of(call->linear));
}

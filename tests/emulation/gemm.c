#include "gemm.h"

#include "cuda_fp16.h"

#include <math.h>
#include <stdlib.h>

static size_t offset_of(const struct matrix *matrix, size_t row, size_t column) {
    return matrix->transposed ? column + row * matrix->leading : row + column * matrix->leading;
}

static float load(const struct matrix *matrix, size_t row, size_t column) {
    size_t at = offset_of(matrix, row, column);
    if (matrix->type == CUDA_R_32F)
        return ((const float *)matrix->data)[at];
    if (matrix->type == CUDA_R_16F)
        return __half2float(((const __half *)matrix->data)[at]);
    uint32_t bits = (uint32_t)((const uint16_t *)matrix->data)[at] << 16;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static void store(const struct matrix *matrix, size_t row, size_t column, float value) {
    size_t at = offset_of(matrix, row, column);
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    if (matrix->type == CUDA_R_32F)
        ((float *)matrix->data)[at] = value;
    else if (matrix->type == CUDA_R_16F)
        ((__half *)matrix->data)[at] = __float2half(value);
    else
        ((uint16_t *)matrix->data)[at] = (bits + 0x7fffu + (bits >> 16 & 1)) >> 16;
}

static void gemm_run(void (*unused)(void), const void *argument) {
    (void)unused;
    const struct gemm *gemm = argument;
    size_t m = gemm->m, n = gemm->n, k = gemm->k;
    /* As is reported of CoreX 3.2: no error, but zeros and NaN. Either number may be the cause. */
    bool too_wide =
        gemm->a.type == CUDA_R_16BF && (m > 131072 || (n > 1 && gemm->c.leading > 131072));
    float *b = calloc(k * (n + 1), sizeof *b);
    if (!b)
        abort();
    float *a_row = b + k * n;
    for (size_t at = 0; at < k * n; at++)
        b[at] = load(&gemm->b, at % k, at / k);
    for (size_t row = 0; row < m; row++) {
        for (size_t inner = 0; inner < k; inner++)
            a_row[inner] = load(&gemm->a, row, inner);
        for (size_t column = 0; column < n; column++) {
            float kept = gemm->beta == 0 ? 0 : gemm->beta * load(&gemm->c, row, column);
            float sum = 0;
            for (size_t inner = 0; inner < k; inner++) {
                if (gemm->splits_k && inner == k / 2) {
                    store(&gemm->c, row, column, sum);
                    sum = load(&gemm->c, row, column);
                }
                sum += a_row[inner] * b[column * k + inner];
            }
            float wrong = row % 2 ? NAN : 0;
            store(&gemm->c, row, column, too_wide ? wrong : gemm->alpha * sum + kept);
        }
    }
    free(b);
}

static bool holds(const struct matrix *matrix, int rows, int columns) {
    return rows > 0 && columns > 0 && matrix->leading >= (matrix->transposed ? columns : rows);
}

struct gemm_context *gemm_context_create(void) {
    void *memory;
    if (cudaMalloc(&memory, sizeof(struct gemm_context)) != cudaSuccess)
        return NULL;
    struct gemm_context *context = memory;
    *context = (struct gemm_context){0};
    cudaGetDevice(&context->device);
    return context;
}

bool gemm_queue(const struct gemm_context *context, const struct gemm *gemm, cudaStream_t stream) {
    int device;
    if (emulation_settings.gemm_refuses || cudaGetDevice(&device) || device != context->device)
        return false;
    if (!holds(&gemm->a, gemm->m, gemm->k) || !holds(&gemm->b, gemm->k, gemm->n) ||
        !holds(&gemm->c, gemm->m, gemm->n) || gemm->a.type != gemm->b.type)
        return false;
    __atomic_add_fetch(&emulation_counts.library_gemms, 1, __ATOMIC_RELAXED);
    __atomic_add_fetch(&emulation_counts.odd_library_gemms, gemm->n % 2, __ATOMIC_RELAXED);
    struct emulation_launch launch = emulation_single_thread(gemm_run, gemm, sizeof *gemm);
    return emulation_queue(&launch, stream) == cudaSuccess;
}

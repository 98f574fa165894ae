/* Compiled with leave to reorder additions, without which no sum vectorises. */
#include "host/vector.h"

enum {
    TILE = 4,
#if defined(__AVX2__)
    FEW_ROWS = 32,
#else
    FEW_ROWS = 8,
#endif
};

static float sum(const float *in, int64_t n) {
    float total = 0;
    for (int64_t i = 0; i < n; i++)
        total += in[i];
    return total;
}

static float dot(const float *a, const float *b, int64_t n) {
    float total = 0;
    for (int64_t i = 0; i < n; i++)
        total += a[i] * b[i];
    return total;
}

/* `rows` is a constant at each call, so the inner loops unroll and the totals stay in registers. */
static inline __attribute__((always_inline)) void dot_tile(float *out, int64_t out_stride,
                                                           const float *a, int64_t a_stride,
                                                           int rows, const float *b,
                                                           int64_t b_stride, int64_t width) {
    float totals[TILE][TILE] = {{0}};
    for (int64_t k = 0; k < width; k++)
        for (int i = 0; i < rows; i++)
            for (int j = 0; j < TILE; j++)
                totals[i][j] += a[i * a_stride + k] * b[j * b_stride + k];
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < TILE; j++)
            out[i * out_stride + j] = totals[i][j];
}

static void dot_rows(float *out, int64_t out_stride, struct float_rows a, struct float_rows b,
                     int64_t width) {
    int64_t j = 0;
    for (; j + TILE <= b.count; j += TILE) {
        const float *tile = b.data + j * b.stride;
        int64_t i = 0;
        for (; i + TILE <= a.count; i += TILE)
            dot_tile(&out[i * out_stride + j], out_stride, a.data + i * a.stride, a.stride, TILE,
                     tile, b.stride, width);
        for (; i < a.count; i++)
            dot_tile(&out[i * out_stride + j], out_stride, a.data + i * a.stride, a.stride, 1, tile,
                     b.stride, width);
    }
    for (; j < b.count; j++)
        for (int64_t i = 0; i < a.count; i++)
            out[i * out_stride + j] = dot(a.data + i * a.stride, b.data + j * b.stride, width);
}

static void add_weighted(float *restrict total, const float *weights, struct float_rows rows,
                         int64_t width) {
    int64_t row = 0;
    for (; row + TILE <= rows.count; row += TILE)
        for (int64_t k = 0; k < width; k++)
            for (int i = 0; i < TILE; i++)
                total[k] += weights[row + i] * rows.data[(row + i) * rows.stride + k];
    for (; row < rows.count; row++)
        for (int64_t k = 0; k < width; k++)
            total[k] += weights[row] * rows.data[row * rows.stride + k];
}

const struct vector_sums VECTOR_NAME(vector_sums, VECTOR_SET) = {sum, dot, dot_rows, add_weighted,
                                                                 FEW_ROWS};

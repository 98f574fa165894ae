#include "host/lanes.h"
#include "host/scalar.h"
#include "host/vector.h"

static void widen(float *out, const uint16_t *in, enum element_type type, int64_t n) {
    int64_t i = 0;
    if (type == ELEMENT_F16) {
#ifdef HAVE_LANES
        for (; i + LANES <= n; i += LANES)
            lanes_store(out + i, lanes_from_f16(in + i));
#endif
        for (; i < n; i++)
            out[i] = from_f16(in[i]);
    } else {
        for (; i < n; i++)
            out[i] = from_bf16(in[i]);
    }
}

static void narrow(uint16_t *out, const float *in, enum element_type type, int64_t n) {
    int64_t i = 0;
    if (type == ELEMENT_F16) {
#ifdef HAVE_LANES
        for (; i + LANES <= n; i += LANES)
            lanes_to_f16(out + i, lanes_load(in + i));
#endif
        for (; i < n; i++)
            out[i] = to_f16(in[i]);
    } else {
        for (; i < n; i++)
            out[i] = to_bf16(in[i]);
    }
}

static void add(float *out, const float *a, const float *b, int64_t n) {
    for (int64_t i = 0; i < n; i++)
        out[i] = a[i] + b[i];
}

static void scale_by(float *out, const float *in, float factor, const float *weight, int64_t n) {
    for (int64_t i = 0; i < n; i++)
        out[i] = in[i] * factor * weight[i];
}

static void silu_mul(float *out, const float *gate, const float *up, int64_t n) {
    for (int64_t i = 0; i < n; i++)
        out[i] = gate[i] / (1 + quick_exp(-gate[i])) * up[i];
}

static void exp_shifted(float *out, const float *in, float shift, int64_t n) {
    for (int64_t i = 0; i < n; i++)
        out[i] = quick_exp(in[i] - shift);
}

static inline void rotate(float *first, float *second, float cosine, float sine) {
    float a = *first;
    float b = *second;
    *first = a * cosine - b * sine;
    *second = b * cosine + a * sine;
}

static void rotate_halves(float *restrict head, const float *restrict cos_sin, int64_t pairs) {
    for (int64_t i = 0; i < pairs; i++)
        rotate(&head[i], &head[pairs + i], cos_sin[i], cos_sin[pairs + i]);
}

static void rotate_neighbours(float *restrict head, const float *restrict cos_sin, int64_t pairs) {
    for (int64_t i = 0; i < pairs; i++)
        rotate(&head[2 * i], &head[2 * i + 1], cos_sin[i], cos_sin[pairs + i]);
}

static void add_products(float *restrict sums, const float *a, const float *b, int64_t n) {
    for (int64_t i = 0; i < n; i++)
        sums[i] += a[i] * b[i];
}

static void decay_and_add(float *restrict matrix, float decay, const float *restrict column,
                          int64_t rows, const float *restrict row, int64_t width) {
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < width; j++)
            matrix[i * width + j] = matrix[i * width + j] * decay + column[i] * row[j];
}

static inline void deinterleave_any(float *restrict rows, int64_t stride,
                                    const float *restrict dense, int64_t count, int64_t n) {
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < count; j++)
            rows[j * stride + i] = dense[i * count + j];
}

static inline void interleave_any(float *restrict dense, const float *restrict rows, int64_t stride,
                                  int64_t count, int64_t n) {
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < count; j++)
            dense[i * count + j] = rows[j * stride + i];
}

/* Only a constant count vectorises. Models convolve with 4 taps, and so keep 3 inputs. */
static void deinterleave(float *rows, int64_t stride, const float *dense, int64_t count,
                         int64_t n) {
    if (count == 3)
        deinterleave_any(rows, stride, dense, 3, n);
    else if (count == 4)
        deinterleave_any(rows, stride, dense, 4, n);
    else
        deinterleave_any(rows, stride, dense, count, n);
}

static void interleave(float *dense, const float *rows, int64_t stride, int64_t count, int64_t n) {
    if (count == 3)
        interleave_any(dense, rows, stride, 3, n);
    else
        interleave_any(dense, rows, stride, count, n);
}

const struct vector_maps VECTOR_NAME(vector_maps, VECTOR_SET) = {
    widen,        narrow,        add,           scale_by,
    silu_mul,     exp_shifted,   rotate_halves, rotate_neighbours,
    add_products, decay_and_add, deinterleave,  interleave,
};

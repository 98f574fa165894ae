/* The host provider's inner loops. Their three sources are compiled once for each
 * instruction set, and the best set that the CPU has is chosen when the library loads. */
#ifndef IXB_HOST_VECTOR_H
#define IXB_HOST_VECTOR_H

#include "core/view.h"

/* Element by element. An output may be the very same row as an input. */
struct vector_maps {
    void (*widen)(float *out, const uint16_t *in, enum element_type type, int64_t n);
    void (*narrow)(uint16_t *out, const float *in, enum element_type type, int64_t n);
    void (*add)(float *out, const float *a, const float *b, int64_t n);
    void (*scale_by)(float *out, const float *in, float factor, const float *weight, int64_t n);
    void (*silu_mul)(float *out, const float *gate, const float *up, int64_t n);
    void (*exp_shifted)(float *out, const float *in, float shift, int64_t n); /* exp(in - shift) */
    /* `pairs` pairs; cos_sin holds that many cosines, then that many sines. */
    void (*rotate_halves)(float *head, const float *cos_sin, int64_t pairs);
    void (*rotate_neighbours)(float *head, const float *cos_sin, int64_t pairs);

    /* In these, the output overlaps no input. */
    void (*add_products)(float *sums, const float *a, const float *b, int64_t n);
    /* matrix [rows, width] = matrix * decay + the outer product of column and row. */
    void (*decay_and_add)(float *matrix, float decay, const float *column, int64_t rows,
                          const float *row, int64_t width);
    /* Between a dense [n, count] and `count` rows of n elements, which lie `stride` apart. */
    void (*deinterleave)(float *rows, int64_t stride, const float *dense, int64_t count, int64_t n);
    void (*interleave)(float *dense, const float *rows, int64_t stride, int64_t count, int64_t n);
};

struct float_rows {
    const float *data;
    int64_t count, stride;
};

/* Sums, in whatever order suits the instruction set. */
struct vector_sums {
    float (*sum)(const float *in, int64_t n);
    float (*dot)(const float *a, const float *b, int64_t n);
    /* out[i * out_stride + j] = dot(row i of a, row j of b), over `width` elements. */
    void (*dot_rows)(float *out, int64_t out_stride, struct float_rows a, struct float_rows b,
                     int64_t width);
    /* sum += the rows, each times its weight. */
    void (*add_weighted)(float *sum, const float *weights, struct float_rows rows, int64_t width);
    /* Up to this many input rows, dot_rows beats BLAS, which first packs the weights. */
    int64_t few_rows;
};

struct any_rows {
    const void *data;
    int64_t count, stride;
};

/* dot_rows with 16-bit weights as its second side. */
struct vector_product {
    /* Adds to `out`, and spoils its rows up to the next multiple of 4. NULL in a set without one.
     */
    void (*dot_rows)(float *out, int64_t out_stride, struct any_rows inputs,
                     struct any_rows weights, int64_t width);
    bool takes_floats; /* whether the inputs are fp32, or of the weights' type */
    bool beats_blas;   /* at any number of rows, and not only at vector_sums' few */
};

struct vector_products {
    struct vector_product f16, bf16;
};

extern const struct vector_maps vector_maps_baseline, vector_maps_avx2, vector_maps_avx512;
extern const struct vector_sums vector_sums_baseline, vector_sums_avx2, vector_sums_avx512;
extern const struct vector_products vector_products_baseline, vector_products_avx2,
    vector_products_avx512;
extern const struct vector_products vector_products_avx512_bf16; /* if IXB_HAVE_AVX512_BF16 */

/* The chosen set. */
extern const struct vector_maps *vector_maps;
extern const struct vector_sums *vector_sums;
extern const struct vector_products *vector_products;

/* Pastes the instruction set that a source is being compiled for onto a table's name. */
#define VECTOR_PASTE(name, set) name##_##set
#define VECTOR_NAME(name, set) VECTOR_PASTE(name, set)

/* `n` elements as fp32: the elements themselves if they are that, else a copy in `spare`. */
static inline const float *floats_read(const void *data, enum element_type type, int64_t n,
                                       float *spare) {
    if (type == ELEMENT_F32)
        return data;
    vector_maps->widen(spare, data, type, n);
    return spare;
}

/* Where to compute values that floats_write will then store at `data`. */
static inline float *floats_target(void *data, enum element_type type, float *spare) {
    return type == ELEMENT_F32 ? data : spare;
}

static inline void floats_write(void *data, enum element_type type, const float *values,
                                int64_t n) {
    if (type != ELEMENT_F32)
        vector_maps->narrow(data, values, type, n);
    else if (data != values)
        __builtin_memcpy(data, values, (size_t)n * sizeof *values);
}

#endif

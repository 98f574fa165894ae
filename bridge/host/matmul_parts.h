/* What the two ways to a product share: our own loops, and BLAS. */
#ifndef IXB_HOST_MATMUL_PARTS_H
#define IXB_HOST_MATMUL_PARTS_H

#include "core/scratch.h"
#include "host/matmul.h"
#include "host/vector.h"

/* If IXB_HAVE_CBLAS. */
bool matmul_fits_blas(const struct matmul *matmul);
ixb_status matmul_run_blas(const struct op_call *call, const struct matmul *matmul);

static inline int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

/* Its data is NULL where there is no memory. */
static inline struct view new_floats(const struct op_call *call, int64_t rows, int64_t width) {
    size_t bytes = 0;
    bool fits = !__builtin_mul_overflow(rows, (size_t)width * sizeof(float), &bytes);
    return view_matrix(fits ? scratch_acquire(call, bytes) : NULL, ELEMENT_F32, true, rows, width);
}

static inline ixb_status fail_memory(const struct op_call *call) {
    return call_fail(call, IXB_OUT_OF_MEMORY, "no memory for fp32 copies of the operands");
}

/* `count` rows of a 16-bit matrix, from `first` on, as dense fp32 rows. */
static inline void widen_rows(float *to, const struct view *from, int64_t first, int64_t count) {
    int64_t width = from->shape[1];
    for (int64_t i = 0; i < count; i++)
        vector_maps->widen(to + i * width, view_row(from, first + i), from->type, width);
}

/* Where the results of an input row go, from `column` on. */
static inline void *output_at(const struct matmul *matmul, int64_t row, int64_t column) {
    char *start = view_row(&matmul->output, matmul->output_rows ? matmul->output_rows[row] : row);
    return start + column * element_size(matmul->output.type);
}

/* `count` elements of the bias as fp32, from `column` on; NULL without a bias. */
static inline const float *bias_at(const struct matmul *matmul, int64_t column, int64_t count,
                                   float *spare) {
    const struct view *bias = &matmul->bias;
    if (!bias->data)
        return NULL;
    return floats_read((char *)bias->data + column * element_size(bias->type), bias->type, count,
                       spare);
}

static inline void store_sums(void *output, enum element_type type, float *sums, const float *bias,
                              int64_t count) {
    if (bias)
        vector_maps->add(sums, sums, bias, count);
    floats_write(output, type, sums, count);
}

#endif

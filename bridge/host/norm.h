/* The step that both norms share. */
#ifndef IXB_HOST_NORM_H
#define IXB_HOST_NORM_H

#include "host/vector.h"

#include <math.h>

/* Stores the norm of `row` at `output`. `spare` holds two rows, and `row` may be its first. */
static inline void norm_store(void *output, const float *row, const struct view *weight, double eps,
                              float *spare) {
    int64_t width = weight->shape[0];
    float mean_square = vector_sums->dot(row, row, width) / (float)width;
    const float *weights = floats_read(weight->data, weight->type, width, spare + width);
    float *out = floats_target(output, weight->type, spare);
    vector_maps->scale_by(out, row, 1 / sqrtf(mean_square + (float)eps), weights, width);
    floats_write(output, weight->type, out, width);
}

#endif

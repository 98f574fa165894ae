#include "host/norm.h"
#include "host/parallel.h"

/* The norm is of the sum before it is rounded, as in the vendor's reference. */
static void add_and_norm_row(const void *context, int64_t row, float *spare) {
    const struct fused_add_rms_norm_args *args = context;
    enum element_type type = args->input.type;
    int64_t width = args->input.shape[1];
    void *input = view_row(&args->input, row);
    void *residual = view_row(&args->residual, row);
    float *sum = floats_target(residual, type, spare);
    vector_maps->add(sum, floats_read(residual, type, width, spare),
                     floats_read(input, type, width, spare + width), width);
    floats_write(residual, type, sum, width);
    norm_store(input, sum, &args->weight, args->eps, spare);
}

static struct parallel_work plan(const struct op_call *call) {
    const int64_t *shape = call->fused_add_rms_norm.input.shape;
    return (struct parallel_work){add_and_norm_row, &call->fused_add_rms_norm, shape[0],
                                  3 * shape[1], 2 * shape[1]};
}

PARALLEL_KERNEL(host_fused_add_rms_norm, plan);

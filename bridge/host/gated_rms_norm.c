#include "host/norm.h"
#include "host/parallel.h"

static void norm_row(const void *context, int64_t row, float *spare) {
    const struct gated_rms_norm_args *args = context;
    enum element_type type = args->output.type;
    int64_t width = args->input.shape[1];
    const float *weights = floats_read(args->weight.data, type, width, spare + width);
    struct view wide_weight = {(void *)weights, ELEMENT_F32, 1, true, {width}, {1}};
    norm_store(spare, floats_read(view_row(&args->input, row), args->input.type, width, spare),
               &wide_weight, args->eps, spare);
    vector_maps->silu_mul(
        spare, floats_read(view_row(&args->gate, row), type, width, spare + width), spare, width);
    floats_write(view_row(&args->output, row), type, spare, width);
}

static struct parallel_work plan(const struct op_call *call) {
    const int64_t *shape = call->gated_rms_norm.input.shape;
    return (struct parallel_work){norm_row, &call->gated_rms_norm, shape[0], 3 * shape[1],
                                  2 * shape[1]};
}

PARALLEL_KERNEL(host_gated_rms_norm, plan);

#include "host/norm.h"
#include "host/parallel.h"

static void norm_row(const void *context, int64_t row, float *spare) {
    const struct rms_norm_args *args = context;
    const struct view *input = &args->input;
    const float *in = floats_read(view_row(input, row), input->type, input->shape[1], spare);
    norm_store(view_row(&args->output, row), in, &args->weight, args->eps, spare);
}

static struct parallel_work plan(const struct op_call *call) {
    const int64_t *shape = call->rms_norm.input.shape;
    return (struct parallel_work){norm_row, &call->rms_norm, shape[0], 2 * shape[1], 2 * shape[1]};
}

PARALLEL_KERNEL(host_rms_norm, plan);

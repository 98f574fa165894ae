#include "host/parallel.h"

#include <string.h>

static void copy_row(const void *context, int64_t row, float *spare) {
    (void)spare;
    const struct moe_expand_input_args *args = context;
    int64_t token = ((const int32_t *)args->dst_src.data)[row] / args->topk;
    memcpy(view_row(&args->output, row), view_row(&args->input, token),
           (size_t)(args->input.shape[1] * element_size(args->input.type)));
}

static struct parallel_work plan(const struct op_call *call) {
    const int64_t *shape = call->moe_expand_input.output.shape;
    return (struct parallel_work){copy_row, &call->moe_expand_input, shape[0], shape[1], 0};
}

PARALLEL_KERNEL(host_moe_expand_input, plan);

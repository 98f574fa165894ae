#include "host/parallel.h"
#include "host/vector.h"

#include <string.h>

static void combine_token(const void *context, int64_t token, float *spare) {
    const struct moe_combine_result_args *args = context;
    const struct view *input = &args->input;
    int64_t width = input->shape[1];
    int64_t topk = args->weights.shape[1];
    const float *weights = view_row(&args->weights, token);
    void *output = view_row(&args->output, token);
    float *sum = floats_target(output, input->type, spare);
    memset(sum, 0, (size_t)width * sizeof *sum);
    const int32_t *ids = args->ids.data ? view_row(&args->ids, token) : NULL;
    /* fp32 rows need no widening, so they can all go in one pass. */
    int64_t step = input->type == ELEMENT_F32 && !ids ? topk : 1;
    for (int64_t k = 0; k < topk; k += step) {
        if (ids && ids[k] < 0)
            continue;
        const float *rows =
            floats_read(view_row(input, token * topk + k), input->type, width, spare + width);
        vector_sums->add_weighted(sum, weights + k,
                                  (struct float_rows){rows, step, input->stride[0]}, width);
    }
    floats_write(output, input->type, sum, width);
}

static struct parallel_work plan(const struct op_call *call) {
    const struct moe_combine_result_args *args = &call->moe_combine_result;
    int64_t width = args->output.shape[1];
    return (struct parallel_work){combine_token, args, args->output.shape[0],
                                  args->weights.shape[1] * width, 2 * width};
}

PARALLEL_KERNEL(host_moe_combine_result, plan);

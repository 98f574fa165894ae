#include "host/matmul.h"

static ixb_status multiply_expert(const struct op_call *call, int64_t expert, int64_t first,
                                  int64_t count) {
    const struct group_gemm_args *args = &call->group_gemm;
    const struct view *weights = &args->weights;
    struct matmul matmul = {
        .output = args->output,
        .input = args->input,
        .weight = view_matrix(view_row(weights, expert), call->type, true, weights->shape[1],
                              weights->shape[2]),
    };
    matmul.input.data = view_row(&args->input, first);
    matmul.input.shape[0] = count;
    if (args->dst_src.data)
        matmul.output_rows = view_row(&args->dst_src, first);
    else
        matmul.output.data = view_row(&args->output, first);
    return matmul_run(call, &matmul);
}

static ixb_status run(const struct op_call *call, int reading) {
    (void)reading;
    const int32_t *counts = call->group_gemm.counts.data;
    ixb_status status = IXB_OK;
    int64_t first = 0;
    for (int64_t expert = 0; expert < call->group_gemm.counts.shape[0] && status == IXB_OK;
         first += counts[expert++])
        if (counts[expert] > 0)
            status = multiply_expert(call, expert, first, counts[expert]);
    return status;
}

IXB_KERNEL(host_group_gemm) = {.run = run};

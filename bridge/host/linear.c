#include "host/matmul.h"

static ixb_status run(const struct op_call *call, int reading) {
    (void)reading;
    const struct linear_args *args = &call->linear;
    struct matmul matmul = {args->output, args->input, args->weight, args->bias, NULL};
    return matmul_run(call, &matmul);
}

IXB_KERNEL(host_linear) = {.run = run};

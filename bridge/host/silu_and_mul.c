#include "host/parallel.h"
#include "host/vector.h"

static void gate_row(const void *context, int64_t row, float *spare) {
    const struct silu_and_mul_args *args = context;
    enum element_type type = args->input.type;
    int64_t width = args->output.shape[1];
    const float *in = floats_read(view_row(&args->input, row), type, 2 * width, spare);
    void *output = view_row(&args->output, row);
    float *out = floats_target(output, type, spare);
    vector_maps->silu_mul(out, in, in + width, width);
    floats_write(output, type, out, width);
}

static struct parallel_work plan(const struct op_call *call) {
    const struct view *input = &call->silu_and_mul.input;
    return (struct parallel_work){gate_row, &call->silu_and_mul, input->shape[0],
                                  2 * input->shape[1], input->shape[1]};
}

PARALLEL_KERNEL(host_silu_and_mul, plan);

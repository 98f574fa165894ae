#include "core/scratch.h"
#include "host/norm.h"
#include "host/parallel.h"

struct gemma_norm {
    const struct gemma_rms_norm_args *args;
    struct view factors; /* fp32 [H]: 1 + weight */
};

static void norm_row(const void *context, int64_t row, float *spare) {
    const struct gemma_norm *norm = context;
    const struct gemma_rms_norm_args *args = norm->args;
    enum element_type type = args->input.type;
    int64_t width = args->input.shape[1];
    const float *values = floats_read(view_row(&args->input, row), type, width, spare);
    if (args->residual.data) {
        void *residual = view_row(&args->residual, row);
        float *sum = floats_target(residual, type, spare);
        vector_maps->add(sum, floats_read(residual, type, width, spare + width), values, width);
        floats_write(residual, type, sum, width);
        values = sum;
    }
    void *output = view_row(&args->output, row);
    float *result = floats_target(output, type, spare);
    norm_store(result, values, &norm->factors, args->eps, spare);
    floats_write(output, type, result, width);
}

static ixb_status run(const struct op_call *call, int reading) {
    (void)reading;
    const struct gemma_rms_norm_args *args = &call->gemma_rms_norm;
    int64_t width = args->input.shape[1];
    float *factors = scratch_acquire(call, (size_t)width * sizeof *factors);
    if (!factors)
        return call_fail(call, IXB_OUT_OF_MEMORY, "no memory for an fp32 copy of weight");
    const float *weights = floats_read(args->weight.data, call->type, width, factors);
    for (int64_t i = 0; i < width; i++)
        factors[i] = 1 + weights[i];
    struct gemma_norm norm = {args, {factors, ELEMENT_F32, 1, true, {width}, {1}}};
    ixb_status status = parallel_run(
        call, (struct parallel_work){norm_row, &norm, args->input.shape[0], 3 * width, 2 * width});
    scratch_release(call, factors);
    return status;
}

IXB_KERNEL(host_gemma_rms_norm) = {.run = run};

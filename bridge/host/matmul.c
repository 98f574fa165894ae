#include "host/matmul_parts.h"
#include "host/parallel.h"

#include <string.h>

enum {
    STRIP_ROWS = 64, /* weight rows that one item multiplies */
    INPUT_ROWS = 64, /* input rows that it multiplies them with: these stay in the cache */
    STRIP_SUMS = STRIP_ROWS * INPUT_ROWS,
};

struct product {
    const struct matmul *matmul;
    struct vector_product loop; /* without its dot_rows, the weights are fp32 or are widened */
    struct view input;          /* of the type that the loop takes */
};

static struct vector_product loop_for(enum element_type type) {
    if (type == ELEMENT_F32)
        return (struct vector_product){.takes_floats = true};
    return type == ELEMENT_F16 ? vector_products->f16 : vector_products->bf16;
}

static int64_t strip_count(const struct view *weight) {
    return (weight->shape[0] + STRIP_ROWS - 1) / STRIP_ROWS;
}

static struct any_rows rows_of(const struct view *view, int64_t first, int64_t most) {
    return (struct any_rows){view_row(view, first), smaller(most, view->shape[0] - first),
                             view->stride[0]};
}

static struct float_rows as_floats(struct any_rows rows) {
    return (struct float_rows){rows.data, rows.count, rows.stride};
}

/* `spare` holds the sums, and then the strip's weights if they have to be widened. */
static void multiply_strip(const void *context, int64_t item, float *spare) {
    const struct product *product = context;
    const struct matmul *matmul = product->matmul;
    const struct view *weight = &matmul->weight;
    int64_t depth = weight->shape[1];
    int64_t row = item / strip_count(weight) * INPUT_ROWS;
    int64_t column = item % strip_count(weight) * STRIP_ROWS;
    struct any_rows inputs = rows_of(&product->input, row, INPUT_ROWS);
    struct any_rows weights = rows_of(weight, column, STRIP_ROWS);
    float *sums = spare;
    if (product->loop.dot_rows) {
        memset(sums, 0, (size_t)inputs.count * STRIP_ROWS * sizeof *sums);
        product->loop.dot_rows(sums, STRIP_ROWS, inputs, weights, depth);
    } else {
        if (weight->type != ELEMENT_F32) {
            widen_rows(spare + STRIP_SUMS, weight, column, weights.count);
            weights = (struct any_rows){spare + STRIP_SUMS, weights.count, depth};
        }
        vector_sums->dot_rows(sums, STRIP_ROWS, as_floats(inputs), as_floats(weights), depth);
    }
    float widened_bias[STRIP_ROWS];
    const float *bias = bias_at(matmul, column, weights.count, widened_bias);
    for (int64_t i = 0; i < inputs.count; i++)
        store_sums(output_at(matmul, row + i, column), weight->type, sums + i * STRIP_ROWS, bias,
                   weights.count);
}

static ixb_status multiply_in_strips(const struct op_call *call, const struct product *product) {
    const struct view *weight = &product->matmul->weight;
    int64_t rows = product->input.shape[0];
    int64_t strip = STRIP_ROWS * weight->shape[1];
    int64_t items = (rows + INPUT_ROWS - 1) / INPUT_ROWS * strip_count(weight);
    bool widens_weights = weight->type != ELEMENT_F32 && !product->loop.dot_rows;
    return parallel_run(call, (struct parallel_work){multiply_strip, product, items,
                                                     strip * smaller(rows, INPUT_ROWS),
                                                     STRIP_SUMS + (widens_weights ? strip : 0)});
}

ixb_status matmul_run(const struct op_call *call, const struct matmul *matmul) {
    const struct view *input = &matmul->input;
    struct product product = {matmul, loop_for(call->type), *input};
#ifdef IXB_HAVE_CBLAS
    if (!call->is_reference && !product.loop.beats_blas &&
        input->shape[0] > vector_sums->few_rows && matmul_fits_blas(matmul))
        return matmul_run_blas(call, matmul);
#endif
    if (call->type == ELEMENT_F32 || !product.loop.takes_floats)
        return multiply_in_strips(call, &product);
    product.input = new_floats(call, input->shape[0], input->shape[1]);
    if (!product.input.data)
        return fail_memory(call);
    widen_rows(product.input.data, input, 0, input->shape[0]);
    ixb_status status = multiply_in_strips(call, &product);
    scratch_release(call, product.input.data);
    return status;
}

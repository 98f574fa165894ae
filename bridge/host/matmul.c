#include "host/matmul.h"

#include "core/scratch.h"
#include "host/parallel.h"
#include "host/vector.h"

#include <limits.h>

#ifdef IXB_HAVE_CBLAS
#include <cblas.h>
#endif

enum {
    STRIP_ROWS = 16,  /* weight rows that one item multiplies */
    INPUT_ROWS = 64,  /* input rows that it multiplies them with: these stay in the cache */
    PANEL_ROWS = 512, /* weight rows that are widened for one BLAS call */
};

struct product {
    const struct matmul *matmul;
    struct view input, sums; /* fp32 [m, k] and [m, n] */
    bool by_blas;
};

static int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

/* BLAS's threads spin between its calls, and one of ours that is woken beside them waits out a time
 * slice. So the copies around those calls claim no cost, which keeps them on the calling thread. */
static int64_t copy_cost(const struct product *product, int64_t width) {
    return product->by_blas ? 0 : width;
}

struct widening {
    struct view to, from;
};

static void widen_row(const void *context, int64_t row, float *spare) {
    (void)spare;
    const struct widening *job = context;
    vector_maps->widen(view_row(&job->to, row), view_row(&job->from, row), job->from.type,
                       job->from.shape[1]);
}

static ixb_status widen_rows(const struct op_call *call, const struct product *product,
                             struct view to, struct view from) {
    struct widening job = {to, from};
    int64_t cost = copy_cost(product, from.shape[1]);
    return parallel_run(call, (struct parallel_work){widen_row, &job, from.shape[0], cost, 0});
}

static struct view new_floats(const struct op_call *call, int64_t rows, int64_t width) {
    size_t bytes = 0;
    bool fits = !__builtin_mul_overflow(rows, (size_t)width * sizeof(float), &bytes);
    return view_matrix(fits ? scratch_acquire(call, bytes) : NULL, ELEMENT_F32, true, rows, width);
}

static ixb_status fail_memory(const struct op_call *call) {
    return call_fail(call, IXB_OUT_OF_MEMORY, "no memory for fp32 copies of the operands");
}

static int64_t strip_count(const struct view *weight) {
    return (weight->shape[0] + STRIP_ROWS - 1) / STRIP_ROWS;
}

static void multiply_strip(const void *context, int64_t item, float *spare) {
    const struct product *product = context;
    const struct view *weight = &product->matmul->weight;
    int64_t depth = weight->shape[1];
    int64_t row = item / strip_count(weight) * INPUT_ROWS;
    int64_t column = item % strip_count(weight) * STRIP_ROWS;
    struct float_rows inputs = {view_row(&product->input, row),
                                smaller(INPUT_ROWS, product->input.shape[0] - row),
                                product->input.stride[0]};
    struct float_rows weights = {view_row(weight, column),
                                 smaller(STRIP_ROWS, weight->shape[0] - column), weight->stride[0]};
    if (weight->type != ELEMENT_F32) {
        for (int64_t i = 0; i < weights.count; i++)
            vector_maps->widen(spare + i * depth, view_row(weight, column + i), weight->type,
                               depth);
        weights = (struct float_rows){spare, weights.count, depth};
    }
    vector_sums->dot_rows((float *)view_row(&product->sums, row) + column, product->sums.stride[0],
                          inputs, weights, depth);
}

static ixb_status multiply_in_strips(const struct op_call *call, const struct product *product) {
    const struct view *weight = &product->matmul->weight;
    int64_t rows = product->input.shape[0];
    int64_t strip = STRIP_ROWS * weight->shape[1];
    int64_t items = (rows + INPUT_ROWS - 1) / INPUT_ROWS * strip_count(weight);
    return parallel_run(call, (struct parallel_work){multiply_strip, product, items,
                                                     strip * smaller(rows, INPUT_ROWS),
                                                     weight->type == ELEMENT_F32 ? 0 : strip});
}

#ifdef IXB_HAVE_CBLAS
static bool suits_blas(const struct product *product) {
    const struct view *views[] = {&product->input, &product->sums, &product->matmul->weight};
    for (size_t i = 0; i < 3; i++)
        if (views[i]->shape[0] > INT_MAX || views[i]->stride[0] > INT_MAX)
            return false;
    return product->input.shape[0] > vector_sums->few_rows;
}

static void blas_columns(const struct product *product, const struct view *weights, int64_t first) {
    const struct view *input = &product->input;
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)input->shape[0],
                (int)weights->shape[0], (int)input->shape[1], 1, input->data, (int)input->stride[0],
                weights->data, (int)weights->stride[0], 0, (float *)product->sums.data + first,
                (int)product->sums.stride[0]);
}

static ixb_status multiply_with_blas(const struct op_call *call, const struct product *product) {
    const struct view *weight = &product->matmul->weight;
    if (weight->type == ELEMENT_F32) {
        blas_columns(product, weight, 0);
        return IXB_OK;
    }
    struct view panel = new_floats(call, smaller(PANEL_ROWS, weight->shape[0]), weight->shape[1]);
    ixb_status status = panel.data ? IXB_OK : fail_memory(call);
    for (int64_t first = 0; first < weight->shape[0] && status == IXB_OK; first += PANEL_ROWS) {
        struct view part = *weight;
        part.data = view_row(weight, first);
        part.shape[0] = panel.shape[0] = smaller(PANEL_ROWS, weight->shape[0] - first);
        status = widen_rows(call, product, panel, part);
        if (status == IXB_OK)
            blas_columns(product, &panel, first);
    }
    scratch_release(call, panel.data);
    return status;
}
#endif

static ixb_status multiply(const struct op_call *call, const struct product *product) {
#ifdef IXB_HAVE_CBLAS
    if (product->by_blas)
        return multiply_with_blas(call, product);
#endif
    return multiply_in_strips(call, product);
}

static void store_row(const void *context, int64_t row, float *spare) {
    const struct product *product = context;
    const struct matmul *matmul = product->matmul;
    enum element_type type = matmul->output.type;
    int64_t width = product->sums.shape[1];
    float *sums = view_row(&product->sums, row);
    if (matmul->bias.data)
        vector_maps->add(sums, sums, floats_read(matmul->bias.data, type, width, spare), width);
    int64_t output_row = matmul->output_rows ? matmul->output_rows[row] : row;
    floats_write(view_row(&matmul->output, output_row), type, sums, width);
}

ixb_status matmul_run(const struct op_call *call, const struct matmul *matmul) {
    int64_t rows = matmul->input.shape[0];
    int64_t width = matmul->weight.shape[0];
    bool widens = call->type != ELEMENT_F32;
    bool sums_apart = widens || matmul->output_rows;
    struct product product = {
        matmul, widens ? new_floats(call, rows, matmul->input.shape[1]) : matmul->input,
        sums_apart ? new_floats(call, rows, width) : matmul->output, false};
#ifdef IXB_HAVE_CBLAS
    product.by_blas = suits_blas(&product);
#endif
    ixb_status status = product.input.data && product.sums.data ? IXB_OK : fail_memory(call);
    if (status == IXB_OK && widens)
        status = widen_rows(call, &product, product.input, matmul->input);
    if (status == IXB_OK)
        status = multiply(call, &product);
    if (status == IXB_OK && (sums_apart || matmul->bias.data))
        status = parallel_run(call, (struct parallel_work){store_row, &product, rows,
                                                           copy_cost(&product, width), width});
    if (widens)
        scratch_release(call, product.input.data);
    if (sums_apart)
        scratch_release(call, product.sums.data);
    return status;
}

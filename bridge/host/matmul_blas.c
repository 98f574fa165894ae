/* BLAS's threads spin between its calls, and one of ours that is woken beside them waits out a time
 * slice. So the copies around those calls stay on the calling thread. */
#include "host/matmul_parts.h"

#ifdef IXB_HAVE_CBLAS
#include <cblas.h>
#include <limits.h>

enum {
    PANEL_ROWS = 512 /* 16-bit weight rows that are widened for one call */
};

bool matmul_fits_blas(const struct matmul *matmul) {
    const struct view *views[] = {&matmul->input, &matmul->output, &matmul->weight};
    for (size_t i = 0; i < 3; i++)
        if (views[i]->shape[0] > INT_MAX || views[i]->stride[0] > INT_MAX)
            return false;
    return true;
}

static void multiply_floats(float *sums, int64_t stride, const struct view *input,
                            const struct view *weights) {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)input->shape[0],
                (int)weights->shape[0], (int)input->shape[1], 1, input->data, (int)input->stride[0],
                weights->data, (int)weights->stride[0], 0, sums, (int)stride);
}

static ixb_status multiply(const struct op_call *call, const struct matmul *matmul,
                           const struct view *sums) {
    const struct view *weight = &matmul->weight;
    if (weight->type == ELEMENT_F32) {
        multiply_floats(sums->data, sums->stride[0], &matmul->input, weight);
        return IXB_OK;
    }
    struct view input = new_floats(call, matmul->input.shape[0], weight->shape[1]);
    struct view panel = new_floats(call, smaller(PANEL_ROWS, weight->shape[0]), weight->shape[1]);
    ixb_status status = input.data && panel.data ? IXB_OK : fail_memory(call);
    if (status == IXB_OK)
        widen_rows(input.data, &matmul->input, 0, input.shape[0]);
    for (int64_t first = 0; first < weight->shape[0] && status == IXB_OK; first += PANEL_ROWS) {
        panel.shape[0] = smaller(PANEL_ROWS, weight->shape[0] - first);
        widen_rows(panel.data, weight, first, panel.shape[0]);
        multiply_floats((float *)sums->data + first, sums->stride[0], &input, &panel);
    }
    scratch_release(call, panel.data);
    scratch_release(call, input.data);
    return status;
}

ixb_status matmul_run_blas(const struct op_call *call, const struct matmul *matmul) {
    int64_t rows = matmul->input.shape[0];
    int64_t width = matmul->weight.shape[0];
    bool sums_apart = call->type != ELEMENT_F32 || matmul->output_rows;
    /* One more row holds the bias. */
    struct view sums = sums_apart ? new_floats(call, rows + 1, width) : matmul->output;
    if (!sums.data)
        return fail_memory(call);
    ixb_status status = multiply(call, matmul, &sums);
    const float *bias = bias_at(matmul, 0, width, sums_apart ? view_row(&sums, rows) : NULL);
    for (int64_t row = 0; row < rows && status == IXB_OK; row++)
        store_sums(output_at(matmul, row, 0), call->type, view_row(&sums, row), bias, width);
    if (sums_apart)
        scratch_release(call, sums.data);
    return status;
}
#endif

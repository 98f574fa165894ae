/* The entry points that work row by row: the activation, the norms and linear. */
#include "core/check.h"

#include <math.h>

static void check_like_input(struct check *check, const struct view *other,
                             const struct view *input) {
    check_same_rows(check, other, input);
    check_extent(check, other, 1, input->shape[1], "the width of input");
}

static void check_norm(struct check *check, const struct view *input, const struct view *other,
                       const struct view *weight, double eps) {
    check_like_input(check, other, input);
    check_extent(check, weight, 0, input->shape[1], "the width of input");
    if (!isfinite(eps) || eps < 0)
        check_fail(check, IXB_INVALID_ARGUMENT, "eps is %g, but must be finite and not negative",
                   eps);
}

ixb_status ixb_silu_and_mul(const ixb_tensor *output, const ixb_tensor *input, ixb_stream stream) {
    struct check check;
    check_begin(&check, OP_silu_and_mul, stream);
    struct silu_and_mul_args *args = &check.call.silu_and_mul;
    check_take(&check, &args->input, "input", input, CALL_TYPE | ROWS);
    check_take(&check, &args->output, "output", output, CALL_TYPE | ROWS | WRITTEN);
    int64_t half = (args->input.shape[1] + 1) / 2;
    check_extent(&check, &args->input, 1, 2 * half, "two equal halves");
    check_same_rows(&check, &args->output, &args->input);
    check_extent(&check, &args->output, 1, half, "half the width of input");
    return check_finish(&check, args->input.shape[0] > 0);
}

ixb_status ixb_rms_norm(const ixb_tensor *output, const ixb_tensor *input, const ixb_tensor *weight,
                        double eps, ixb_stream stream) {
    struct check check;
    check_begin(&check, OP_rms_norm, stream);
    struct rms_norm_args *args = &check.call.rms_norm;
    check_take(&check, &args->input, "input", input, CALL_TYPE | ROWS);
    check_take(&check, &args->output, "output", output, CALL_TYPE | ROWS | WRITTEN);
    check_take(&check, &args->weight, "weight", weight, CALL_TYPE | RANK(1));
    check_norm(&check, &args->input, &args->output, &args->weight, eps);
    args->eps = eps;
    check.in_place[0] = &args->output;
    check.in_place[1] = &args->input;
    return check_finish(&check, args->input.shape[0] > 0);
}

ixb_status ixb_fused_add_rms_norm(const ixb_tensor *input, const ixb_tensor *residual,
                                  const ixb_tensor *weight, double eps, ixb_stream stream) {
    struct check check;
    check_begin(&check, OP_fused_add_rms_norm, stream);
    struct fused_add_rms_norm_args *args = &check.call.fused_add_rms_norm;
    check_take(&check, &args->input, "input", input, CALL_TYPE | ROWS | WRITTEN);
    check_take(&check, &args->residual, "residual", residual, CALL_TYPE | ROWS | WRITTEN);
    check_take(&check, &args->weight, "weight", weight, CALL_TYPE | RANK(1));
    check_norm(&check, &args->input, &args->residual, &args->weight, eps);
    args->eps = eps;
    return check_finish(&check, args->input.shape[0] > 0);
}

ixb_status ixb_gated_rms_norm(const ixb_tensor *output, const ixb_tensor *input,
                              const ixb_tensor *gate, const ixb_tensor *weight, double eps,
                              ixb_stream stream) {
    struct check check;
    check_begin(&check, OP_gated_rms_norm, stream);
    struct gated_rms_norm_args *args = &check.call.gated_rms_norm;
    check_take(&check, &args->gate, "gate", gate, CALL_TYPE | ROWS);
    check_take(&check, &args->input, "input", input, CALL_TYPE | FP32 | ROWS);
    check_take(&check, &args->output, "output", output, CALL_TYPE | ROWS | WRITTEN);
    check_take(&check, &args->weight, "weight", weight, CALL_TYPE | RANK(1));
    check_norm(&check, &args->input, &args->output, &args->weight, eps);
    check_like_input(&check, &args->gate, &args->input);
    args->eps = eps;
    if (args->input.type == args->output.type) {
        check.in_place[0] = &args->output;
        check.in_place[1] = &args->input;
    }
    return check_finish(&check, args->input.shape[0] > 0);
}

ixb_status ixb_gemma_rms_norm(const ixb_tensor *output, const ixb_tensor *input,
                              const ixb_tensor *weight, double eps, const ixb_tensor *residual,
                              ixb_stream stream) {
    struct check check;
    check_begin(&check, OP_gemma_rms_norm, stream);
    struct gemma_rms_norm_args *args = &check.call.gemma_rms_norm;
    check_take(&check, &args->input, "input", input, CALL_TYPE | ROWS);
    check_take(&check, &args->output, "output", output, CALL_TYPE | ROWS | WRITTEN);
    check_take(&check, &args->weight, "weight", weight, CALL_TYPE | RANK(1));
    check_take(&check, &args->residual, "residual", residual,
               CALL_TYPE | ROWS | WRITTEN | OPTIONAL);
    check_norm(&check, &args->input, &args->output, &args->weight, eps);
    check_like_input(&check, &args->residual, &args->input);
    args->eps = eps;
    check.in_place[0] = &args->output;
    check.in_place[1] = &args->input;
    return check_finish(&check, args->input.shape[0] > 0);
}

ixb_status ixb_linear(const ixb_tensor *output, const ixb_tensor *input, const ixb_tensor *weight,
                      const ixb_tensor *bias, ixb_stream stream) {
    struct check check;
    check_begin(&check, OP_linear, stream);
    struct linear_args *args = &check.call.linear;
    check_take(&check, &args->input, "input", input, CALL_TYPE | ROWS);
    check_take(&check, &args->output, "output", output, CALL_TYPE | ROWS | WRITTEN);
    check_take(&check, &args->weight, "weight", weight, CALL_TYPE | RANK(2));
    check_take(&check, &args->bias, "bias", bias, CALL_TYPE | RANK(1) | OPTIONAL);
    check_extent(&check, &args->weight, 1, args->input.shape[1], "the width of input");
    check_same_rows(&check, &args->output, &args->input);
    check_extent(&check, &args->output, 1, args->weight.shape[0], "the rows of weight");
    check_extent(&check, &args->bias, 0, args->weight.shape[0], "the rows of weight");
    return check_finish(&check, args->input.shape[0] > 0);
}

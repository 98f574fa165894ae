/* The entry points of the mixture-of-experts layer and of each of its steps. */
#include "core/check_indices.h"

#include <inttypes.h>

/* Tokens times top-k, or 0 after a fault. Row numbers travel as int32. */
static int64_t expanded_rows(struct check *check, const char *name, int64_t tokens, int64_t topk) {
    int64_t rows = 0;
    if (__builtin_mul_overflow(tokens, topk, &rows) || rows > INT32_MAX)
        check_fail(check, IXB_INVALID_ARGUMENT,
                   "%s expands to more than 2^31 - 1 rows; split the batch", name);
    return check->status == IXB_OK ? rows : 0;
}

static void check_topk(struct check *check, const char *what, int64_t topk, int64_t experts) {
    if (topk < 1 || topk > experts || experts > INT32_MAX)
        check_fail(check, IXB_INVALID_ARGUMENT,
                   "%s is %" PRId64 ", but must be from 1 to the %" PRId64
                   " experts, of which there may be 2^31 - 1",
                   what, topk, experts);
}

ixb_status ixb_topk_softmax(const ixb_tensor *topk_weights, const ixb_tensor *topk_ids,
                            const ixb_tensor *gating_output, bool renormalize, ixb_stream stream) {
    struct check check;
    check_begin(&check, OP_topk_softmax, stream);
    struct topk_softmax_args *args = &check.call.topk_softmax;
    check_take(&check, &args->gating, "gating_output", gating_output, CALL_TYPE | ROWS);
    check_take(&check, &args->weights, "topk_weights", topk_weights, FP32 | ROWS | WRITTEN);
    check_take(&check, &args->ids, "topk_ids", topk_ids, INT32 | ROWS | WRITTEN);
    check_same_rows(&check, &args->weights, &args->gating);
    check_same_rows(&check, &args->ids, &args->gating);
    check_topk(&check, "the width of topk_weights", args->weights.shape[1], args->gating.shape[1]);
    check_extent(&check, &args->ids, 1, args->weights.shape[1], "the width of topk_weights");
    args->renormalize = renormalize;
    return check_finish(&check, args->gating.shape[0] > 0);
}

ixb_status ixb_moe_gen_idx(const ixb_tensor *src_dst, const ixb_tensor *dst_src,
                           const ixb_tensor *expert_sizes, const ixb_tensor *expert_ids,
                           ixb_stream stream) {
    struct check check;
    check_begin(&check, OP_moe_gen_idx, stream);
    struct moe_gen_idx_args *args = &check.call.moe_gen_idx;
    check_take(&check, &args->expert_ids, "expert_ids", expert_ids, INT32 | FLAT);
    check_take(&check, &args->src_dst, "src_dst", src_dst, INT32 | FLAT | WRITTEN);
    check_take(&check, &args->dst_src, "dst_src", dst_src, INT32 | FLAT | WRITTEN);
    check_take(&check, &args->expert_sizes, "expert_sizes", expert_sizes,
               INT32 | RANK(1) | WRITTEN);
    int64_t rows = expanded_rows(&check, "expert_ids", args->expert_ids.shape[0], 1);
    check_extent(&check, &args->src_dst, 0, rows, "one for each of expert_ids");
    check_extent(&check, &args->dst_src, 0, rows, "one for each of expert_ids");
    check_not_empty(&check, &args->expert_sizes);
    check_index_range(&check, &args->expert_ids, 0, args->expert_sizes.shape[0],
                      "the experts of expert_sizes");
    return check_finish(&check, true);
}

ixb_status ixb_moe_expand_input(const ixb_tensor *output, const ixb_tensor *input,
                                const ixb_tensor *src_dst, const ixb_tensor *dst_src, int64_t topk,
                                ixb_stream stream) {
    struct check check;
    check_begin(&check, OP_moe_expand_input, stream);
    struct moe_expand_input_args *args = &check.call.moe_expand_input;
    check_take(&check, &args->input, "input", input, CALL_TYPE | ROWS);
    check_take(&check, &args->output, "output", output, CALL_TYPE | ROWS | WRITTEN);
    check_take(&check, &args->src_dst, "src_dst", src_dst, INT32 | FLAT | OPTIONAL);
    check_take(&check, &args->dst_src, "dst_src", dst_src, INT32 | FLAT);
    if (topk < 1)
        check_fail(&check, IXB_INVALID_ARGUMENT, "topk is %" PRId64 ", but must be at least 1",
                   topk);
    int64_t rows = expanded_rows(&check, "input", args->input.shape[0], topk);
    check_extent(&check, &args->output, 0, rows, "the rows of input times topk");
    check_extent(&check, &args->output, 1, args->input.shape[1], "the width of input");
    check_extent(&check, &args->src_dst, 0, rows, "the rows of input times topk");
    check_extent(&check, &args->dst_src, 0, rows, "the rows of input times topk");
    check_permutation(&check, &args->dst_src, &args->src_dst);
    args->topk = topk;
    return check_finish(&check, rows > 0);
}

ixb_status ixb_group_gemm(const ixb_tensor *output, const ixb_tensor *input,
                          const ixb_tensor *weights, const ixb_tensor *tokens_per_expert,
                          const ixb_tensor *dst_src, ixb_stream stream) {
    struct check check;
    check_begin(&check, OP_group_gemm, stream);
    struct group_gemm_args *args = &check.call.group_gemm;
    check_take(&check, &args->input, "input", input, CALL_TYPE | ROWS);
    check_take(&check, &args->output, "output", output, CALL_TYPE | ROWS | WRITTEN);
    check_take(&check, &args->weights, "weights", weights, CALL_TYPE | RANK(3));
    check_take(&check, &args->counts, "tokens_per_expert", tokens_per_expert,
               INT32 | RANK(1) | HOST_OR_DEVICE);
    check_take(&check, &args->dst_src, "dst_src", dst_src, INT32 | FLAT | OPTIONAL);
    int64_t rows = expanded_rows(&check, "input", args->input.shape[0], 1);
    check_not_empty(&check, &args->weights);
    check_extent(&check, &args->weights, 2, args->input.shape[1], "the width of input");
    check_extent(&check, &args->output, 0, rows, "the rows of input");
    check_extent(&check, &args->output, 1, args->weights.shape[1], "axis 1 of weights");
    check_extent(&check, &args->counts, 0, args->weights.shape[0], "the experts of weights");
    check_extent(&check, &args->dst_src, 0, rows, "the rows of input");
    check_counts(&check, &args->counts, rows);
    check_permutation(&check, &args->dst_src, NULL);
    return check_finish(&check, rows > 0);
}

ixb_status ixb_moe_combine_result(const ixb_tensor *output, const ixb_tensor *input,
                                  const ixb_tensor *topk_weights, ixb_stream stream) {
    struct check check;
    check_begin(&check, OP_moe_combine_result, stream);
    struct moe_combine_result_args *args = &check.call.moe_combine_result;
    check_take(&check, &args->input, "input", input, CALL_TYPE | ROWS);
    check_take(&check, &args->output, "output", output, CALL_TYPE | ROWS | WRITTEN);
    check_take(&check, &args->weights, "topk_weights", topk_weights, FP32 | ROWS);
    int64_t topk = args->weights.shape[1];
    int64_t rows = expanded_rows(&check, "topk_weights", args->weights.shape[0], topk);
    check_extent(&check, &args->input, 0, rows, "one for each of topk_weights");
    if (check.status == IXB_OK && input->ndim > 2 && input->shape[input->ndim - 2] != topk)
        check_fail(&check, IXB_INVALID_ARGUMENT,
                   "input has %" PRId64 " rows a token, but topk_weights has %" PRId64 " weights",
                   input->shape[input->ndim - 2], topk);
    check_same_rows(&check, &args->output, &args->weights);
    check_extent(&check, &args->output, 1, args->input.shape[1], "the width of input");
    return check_finish(&check, rows > 0);
}

static void check_layer(struct check *check, const struct view *output, const struct view *hidden,
                        const struct view *w13, const struct view *w2) {
    int64_t width = hidden->shape[1];
    check_same_rows(check, output, hidden);
    check_extent(check, output, 1, width, "the width of hidden_states");
    check_extent(check, w13, 2, width, "the width of hidden_states");
    check_extent(check, w2, 1, width, "the width of hidden_states");
    check_extent(check, w13, 1, 2 * w2->shape[2], "twice the last axis of w2");
    check->in_place[0] = output;
    check->in_place[1] = hidden;
}

ixb_status ixb_fused_moe_forward(const ixb_tensor *output, const ixb_tensor *hidden_states,
                                 const ixb_tensor *router_logits, const ixb_tensor *w13,
                                 const ixb_tensor *w2, int64_t topk, bool renormalize,
                                 ixb_stream stream) {
    struct check check;
    check_begin(&check, OP_fused_moe_forward, stream);
    struct fused_moe_forward_args *args = &check.call.fused_moe_forward;
    check_take(&check, &args->hidden, "hidden_states", hidden_states, CALL_TYPE | ROWS);
    check_take(&check, &args->output, "output", output, CALL_TYPE | ROWS | WRITTEN);
    check_take(&check, &args->logits, "router_logits", router_logits, ANY_FLOAT | ROWS);
    check_take(&check, &args->w13, "w13", w13, CALL_TYPE | RANK(3));
    check_take(&check, &args->w2, "w2", w2, CALL_TYPE | RANK(3));
    int64_t experts = args->logits.shape[1];
    check_layer(&check, &args->output, &args->hidden, &args->w13, &args->w2);
    check_same_rows(&check, &args->logits, &args->hidden);
    check_extent(&check, &args->w13, 0, experts, "the width of router_logits");
    check_extent(&check, &args->w2, 0, experts, "the width of router_logits");
    check_topk(&check, "topk", topk, experts);
    int64_t rows = expanded_rows(&check, "hidden_states", args->hidden.shape[0], topk);
    args->topk = topk;
    args->renormalize = renormalize;
    return check_finish(&check, rows > 0);
}

/* Returns whether an id may name no expert, which on a device cannot be ruled out. */
static bool check_expert_ids(struct check *check, const struct view *ids, int64_t experts) {
    if (check->status != IXB_OK || !ids->on_host)
        return true;
    const int32_t *id = ids->data;
    bool skips = false;
    for (int64_t i = 0; i < ids->shape[0] * ids->shape[1] && check->status == IXB_OK; i++) {
        skips |= id[i] < 0;
        if (id[i] < -1 || id[i] >= experts)
            check_fail(check, IXB_OUT_OF_RANGE,
                       "topk_ids[%" PRId64 "][%" PRId64 "] is %d, neither -1 nor from 0 to %" PRId64
                       " (the experts of w13)",
                       i / ids->shape[1], i % ids->shape[1], id[i], experts - 1);
    }
    return skips;
}

ixb_status ixb_fused_experts(const ixb_tensor *output, const ixb_tensor *hidden_states,
                             const ixb_tensor *w13, const ixb_tensor *w2,
                             const ixb_tensor *topk_weights, const ixb_tensor *topk_ids,
                             ixb_stream stream) {
    struct check check;
    check_begin(&check, OP_fused_experts, stream);
    struct fused_experts_args *args = &check.call.fused_experts;
    check_take(&check, &args->hidden, "hidden_states", hidden_states, CALL_TYPE | ROWS);
    check_take(&check, &args->output, "output", output, CALL_TYPE | ROWS | WRITTEN);
    check_take(&check, &args->w13, "w13", w13, CALL_TYPE | RANK(3));
    check_take(&check, &args->w2, "w2", w2, CALL_TYPE | RANK(3));
    check_take(&check, &args->weights, "topk_weights", topk_weights, FP32 | ROWS);
    check_take(&check, &args->ids, "topk_ids", topk_ids, INT32 | ROWS);
    int64_t topk = args->weights.shape[1];
    check_layer(&check, &args->output, &args->hidden, &args->w13, &args->w2);
    check_not_empty(&check, &args->w13);
    check_extent(&check, &args->w2, 0, args->w13.shape[0], "the experts of w13");
    check_same_rows(&check, &args->weights, &args->hidden);
    check_same_rows(&check, &args->ids, &args->hidden);
    check_extent(&check, &args->ids, 1, topk, "the width of topk_weights");
    check_contiguous(&check, &args->ids);
    int64_t rows = expanded_rows(&check, "hidden_states", args->hidden.shape[0], topk);
    args->may_skip = check_expert_ids(&check, &args->ids, args->w13.shape[0]);
    return check_finish(&check, rows > 0);
}

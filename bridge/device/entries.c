/* The provider's tables, and its limits. They are in C because clang copies a CUDA source's
 * constant tables into the device image, where the host functions that they name are undefined. */
#include "device/entries.h"

#include "core/kernel.h"
#include "core/scratch.h"
#include "device/picked.h"

static int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

/* The largest number that the operator's kernels keep in an int. */
static int64_t largest_extent(const struct op_call *call) {
    switch (call->op) {
    case OP_silu_and_mul:
        return call->silu_and_mul.input.shape[1];
    case OP_rms_norm:
        return call->rms_norm.input.shape[1];
    case OP_fused_add_rms_norm:
        return call->fused_add_rms_norm.input.shape[1];
    case OP_rotary_embedding: {
        const struct rotary_embedding_args *args = &call->rotary_embedding;
        return args->query.shape[1] + (args->key.data ? args->key.shape[1] : 0);
    }
    case OP_reshape_and_cache:
        return view_row_size(&call->reshape_and_cache.cache.keys);
    case OP_paged_attention: {
        const struct paged_attention_args *args = &call->paged_attention;
        return larger(larger(view_row_size(&args->query), view_row_size(&args->cache.keys)),
                      args->max_context_len);
    }
    case OP_topk_softmax:
        return call->topk_softmax.gating.shape[1];
    case OP_moe_gen_idx:
        return call->moe_gen_idx.expert_ids.shape[0];
    case OP_moe_expand_input:
        return larger(call->moe_expand_input.output.shape[0],
                      call->moe_expand_input.output.shape[1]);
    case OP_group_gemm: {
        const struct group_gemm_args *args = &call->group_gemm;
        return larger(args->input.shape[0], larger(args->input.shape[1], args->output.shape[1]));
    }
    case OP_moe_combine_result:
        return larger(call->moe_combine_result.output.shape[1],
                      call->moe_combine_result.weights.shape[1]);
    case OP_linear:
        return larger(call->linear.input.shape[0],
                      larger(call->linear.input.shape[1], call->linear.output.shape[1]));
    default:
        return 0;
    }
}

static const char *declines(const struct op_call *call) {
    if ((call->op == OP_moe_gen_idx &&
         call->moe_gen_idx.expert_sizes.shape[0] > DEVICE_MAX_EXPERTS) ||
        (call->op == OP_group_gemm && call->group_gemm.counts.shape[0] > DEVICE_MAX_EXPERTS))
        return "more than 1,024 experts";
    if (call->op == OP_paged_attention &&
        call->paged_attention.cache.head_size > DEVICE_MAX_HEAD_SIZE)
        return "a head size above 256";
    if (largest_extent(call) > DEVICE_MAX_EXTENT)
        return "a row, cache block, context or batch of 2^30 or more";
    return NULL;
}

#define DEFINE_KERNEL(op)                                                                          \
    static ixb_status run_##op(const struct op_call *call, int reading) {                          \
        (void)reading;                                                                             \
        return device_run(call, device_queue_##op);                                                \
    }                                                                                              \
    IXB_KERNEL(device_##op) = {run_##op, declines};

IXB_DEVICE_PICKED(DEFINE_KERNEL)

const struct scratch_allocator device_allocator = {device_acquire, device_release};

/* The sizes of a call, under the names that the trial gives them. A profile uses them to say which
 * calls a candidate refuses. */
#ifndef IXB_ROUTE_SIZES_H
#define IXB_ROUTE_SIZES_H

#include "core/call.h"

#include <string.h>

struct call_size {
    enum operator_id op;
    const char *name;
    size_t offset; /* of an int64_t in struct op_call */
};

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define CALL_SIZE(op, name, member)                                                                \
    { OP_##op, #name, offsetof(struct op_call, op.member) }
/* NOLINTEND(bugprone-macro-parentheses) */

/* NULL if the operator's calls have no such size. A refusal that depends on a size which is not
 * listed here cannot be routed around, so the trial counts it as wrong. */
static inline const struct call_size *call_size_find(enum operator_id op, const char *name) {
    static const struct call_size sizes[] = {
        CALL_SIZE(silu_and_mul, tokens, output.shape[0]),
        CALL_SIZE(silu_and_mul, intermediate, output.shape[1]),
        CALL_SIZE(rms_norm, tokens, input.shape[0]),
        CALL_SIZE(rms_norm, hidden, input.shape[1]),
        CALL_SIZE(fused_add_rms_norm, tokens, input.shape[0]),
        CALL_SIZE(fused_add_rms_norm, hidden, input.shape[1]),
        CALL_SIZE(rotary_embedding, tokens, query.shape[0]),
        CALL_SIZE(rotary_embedding, head_size, head_size),
        CALL_SIZE(reshape_and_cache, tokens, key.shape[0]),
        CALL_SIZE(reshape_and_cache, kv_heads, cache.kv_heads),
        CALL_SIZE(reshape_and_cache, head_size, cache.head_size),
        CALL_SIZE(reshape_and_cache, block_size, cache.block_size),
        CALL_SIZE(paged_attention, tokens, query.shape[0]),
        CALL_SIZE(paged_attention, heads, query.shape[1]),
        CALL_SIZE(paged_attention, kv_heads, cache.kv_heads),
        CALL_SIZE(paged_attention, head_size, cache.head_size),
        CALL_SIZE(paged_attention, block_size, cache.block_size),
        CALL_SIZE(paged_attention, context, max_context_len),
        CALL_SIZE(topk_softmax, tokens, gating.shape[0]),
        CALL_SIZE(topk_softmax, experts, gating.shape[1]),
        CALL_SIZE(topk_softmax, topk, ids.shape[1]),
        CALL_SIZE(moe_gen_idx, experts, expert_sizes.shape[0]),
        CALL_SIZE(moe_expand_input, tokens, input.shape[0]),
        CALL_SIZE(moe_expand_input, hidden, input.shape[1]),
        CALL_SIZE(moe_expand_input, topk, topk),
        CALL_SIZE(group_gemm, hidden, input.shape[1]),
        CALL_SIZE(group_gemm, intermediate, output.shape[1]),
        CALL_SIZE(group_gemm, experts, weights.shape[0]),
        CALL_SIZE(moe_combine_result, tokens, output.shape[0]),
        CALL_SIZE(moe_combine_result, hidden, output.shape[1]),
        CALL_SIZE(moe_combine_result, topk, weights.shape[1]),
        CALL_SIZE(linear, tokens, input.shape[0]),
        CALL_SIZE(linear, hidden, input.shape[1]),
        CALL_SIZE(linear, intermediate, output.shape[1]),
        CALL_SIZE(prefill_attention, tokens, query.shape[0]),
        CALL_SIZE(prefill_attention, heads, query.shape[1]),
        CALL_SIZE(prefill_attention, kv_heads, cache.kv_heads),
        CALL_SIZE(prefill_attention, head_size, cache.head_size),
        CALL_SIZE(prefill_attention, block_size, cache.block_size),
        CALL_SIZE(prefill_attention, context, max_context_len),
        CALL_SIZE(causal_conv1d, tokens, input.shape[0]),
        CALL_SIZE(causal_conv1d, hidden, input.shape[1]),
        CALL_SIZE(gated_delta_rule, tokens, query.shape[0]),
        CALL_SIZE(gated_delta_rule, heads, value.shape[1]),
        CALL_SIZE(gated_delta_rule, kv_heads, query.shape[1]),
        CALL_SIZE(gated_delta_rule, head_size, query.shape[2]),
        CALL_SIZE(gated_rms_norm, tokens, input.shape[0]),
        CALL_SIZE(gated_rms_norm, hidden, input.shape[1]),
        CALL_SIZE(gemma_rms_norm, tokens, input.shape[0]),
        CALL_SIZE(gemma_rms_norm, hidden, input.shape[1]),
        CALL_SIZE(fused_experts, tokens, hidden.shape[0]),
        CALL_SIZE(fused_experts, hidden, hidden.shape[1]),
        CALL_SIZE(fused_experts, intermediate, w2.shape[2]),
        CALL_SIZE(fused_experts, experts, w2.shape[0]),
        CALL_SIZE(fused_experts, topk, ids.shape[1]),
    };
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        if (sizes[i].op == op && strcmp(sizes[i].name, name) == 0)
            return &sizes[i];
    return NULL;
}

static inline int64_t call_size_value(const struct call_size *size, const struct op_call *call) {
    return *(const int64_t *)((const char *)call + size->offset);
}

/* These change from call to call. The model fixes the others. */
static inline bool call_size_varies(const char *name) {
    return strcmp(name, "tokens") == 0 || strcmp(name, "context") == 0;
}

#endif

/* Which of a route's two orders a call follows. */
#ifndef IXB_SIZE_CLASS_H
#define IXB_SIZE_CLASS_H

#include "core/call.h"
#include "core/profile_order.h"

enum {
    DECODE_ROWS_AN_EXPERT = 8
};

/* For the two operators that see only a MoE layer's expanded rows, and not its tokens. */
static inline enum size_class size_class_of_rows(const struct view *rows,
                                                 const struct view *experts) {
    return rows->shape[0] > DECODE_ROWS_AN_EXPERT * experts->shape[0] ? SIZE_PREFILL : SIZE_DECODE;
}

static inline enum size_class call_size_class(const struct op_call *call) {
    if (call->op == OP_moe_gen_idx)
        return size_class_of_rows(&call->moe_gen_idx.expert_ids, &call->moe_gen_idx.expert_sizes);
    if (call->op == OP_group_gemm)
        return size_class_of_rows(&call->group_gemm.input, &call->group_gemm.weights);
    if (call->op == OP_moe_expand_input)
        return size_class_of(call->moe_expand_input.input.shape[0]);
    return size_class_of(call->token_rows.shape[0]);
}

#endif

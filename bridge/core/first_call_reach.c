#include "core/first_call_reach.h"

/* A trial's shapes never come in these forms. */
static bool has_untried_form(enum operator_id op, const struct likeness *like) {
    for (size_t i = 0; i < MAX_OPERANDS; i++)
        if (like->forms[i].traits & ~(FORM_ABSENT | FORM_STRIDED | FORM_FP32 | FORM_ON_HOST))
            return true;
    bool has_other_table = op == OP_rotary_embedding && (like->option != like->shape.head_size ||
                                                         (like->forms[3].traits & FORM_FP32));
    /* Their taps and their tensors' types vary from model to model, and no shape says which. */
    bool has_other_types = op == OP_causal_conv1d || op == OP_gated_rms_norm;
    return like->in_place || has_other_table || has_other_types;
}

static bool shape_reaches(const struct shape *tried, const struct shape *wanted) {
    return (!wanted->head_size || wanted->head_size == tried->head_size) &&
           (!wanted->block_size || wanted->block_size == tried->block_size) &&
           (!wanted->delta_value_size || wanted->delta_value_size == tried->delta_value_size) &&
           (wanted->longest_context <= tried->context ||
            wanted->longest_context <= tried->longest_context) &&
           wanted->tokens <= tried->tokens && wanted->hidden <= tried->hidden &&
           wanted->intermediate <= tried->intermediate && wanted->heads <= tried->heads &&
           wanted->kv_heads <= tried->kv_heads && wanted->experts <= tried->experts &&
           wanted->topk <= tried->topk && wanted->vocabulary <= tried->vocabulary;
}

bool trial_reaches(const struct profile_inputs *tried, enum operator_id op,
                   const struct likeness *like) {
    for (size_t i = 0; tried && !has_untried_form(op, like) && i < tried->shape_count; i++)
        if (shape_reaches(&tried->shapes[i], &like->shape))
            return true;
    return false;
}

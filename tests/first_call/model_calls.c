#include "model_calls.h"

#include "core/table.h"

const struct shape models[MODEL_COUNT] = {
    /* One card's share of Qwen3.6-35B-A3B */
    {0, 2048, 128, 4, 1, 256, 16, 0, 256, 8, 0, 248320, 8, 4, 128, 128},
    /* Mixtral 8x7B */
    {0, 4096, 14336, 32, 8, 128, 16, 0, 8, 2, 0, 32000, 32, 16, 128, 128},
    /* Qwen1.5-MoE, whose experts are no power of two */
    {0, 2048, 1408, 16, 16, 128, 32, 0, 60, 4, 0, 151936, 16, 16, 64, 64},
    /* Qwen2-7B's attention, with DeepSeek-V2's experts */
    {0, 3584, 1536, 28, 4, 128, 16, 0, 160, 6, 0, 152064, 4, 2, 128, 128},
    /* Nothing divides these widths. */
    {0, 1003, 333, 6, 3, 80, 8, 0, 9, 3, 0, 50257, 2, 1, 32, 41},
};

static struct view blank(enum element_type type, bool is_misaligned, const int64_t *shape) {
    /* The first page is never mapped. */
    uintptr_t address = 256 + (is_misaligned ? (uintptr_t)element_size(type) : 0);
    struct view view = {.data = (void *)address, .type = type}; // NOLINT(performance-no-int-to-ptr)
    for (; shape[view.rank]; view.rank++)
        view.shape[view.rank] = shape[view.rank];
    for (int64_t axis = view.rank - 1, stride = 1; axis >= 0; stride *= view.shape[axis--])
        view.stride[axis] = stride;
    return view;
}

#define SHAPE(...) ((const int64_t[VIEW_MAX_RANK + 1]){__VA_ARGS__})
#define ROWS(...) blank(form.type, form.is_misaligned, SHAPE(__VA_ARGS__))
#define WEIGHTS(...) blank(form.type, false, SHAPE(__VA_ARGS__))
#define FLOATS(...) blank(ELEMENT_F32, false, SHAPE(__VA_ARGS__))
#define INTS(...) blank(ELEMENT_I32, false, SHAPE(__VA_ARGS__))
#define LONGS(...) blank(ELEMENT_I64, false, SHAPE(__VA_ARGS__))
#define OPTIONAL(tensor) (form.has_options ? (tensor) : (struct view){0})

/* Another address, so that the call does not look as if it were in place. */
static struct view apart(struct view view) {
    view.data = (char *)view.data + 256;
    return view;
}

static struct kv_cache cache_of(const struct shape *model, struct call_form form) {
    const int64_t blocks = 10000, heads = model->kv_heads, size = model->head_size;
    const int64_t block = model->block_size, group = 16 / element_size(form.type);
    struct kv_cache cache = {WEIGHTS(blocks, heads, block, size),
                             WEIGHTS(blocks, heads, block, size),
                             blocks,
                             heads,
                             block,
                             size};
    if (form.layout == KV_STD) {
        cache.keys = WEIGHTS(blocks, heads, size / group, block, group);
        cache.values = WEIGHTS(blocks, heads, size, block);
    }
    return cache;
}

static void fill_dense(struct op_call *call, const struct shape *model, struct call_form form) {
    const int64_t tokens = model->tokens, hidden = model->hidden;
    const struct view rows = ROWS(tokens, hidden), output = apart(rows), weight = WEIGHTS(hidden);
    const int64_t width = form.has_options ? model->intermediate : model->vocabulary;
    if (call->op == OP_silu_and_mul)
        call->silu_and_mul = (struct silu_and_mul_args){ROWS(tokens, model->intermediate),
                                                        ROWS(tokens, 2 * model->intermediate)};
    else if (call->op == OP_rms_norm)
        call->rms_norm =
            (struct rms_norm_args){form.has_options ? rows : output, rows, weight, 1e-6};
    else if (call->op == OP_fused_add_rms_norm)
        call->fused_add_rms_norm = (struct fused_add_rms_norm_args){rows, output, weight, 1e-6};
    else if (call->op == OP_gated_rms_norm)
        call->gated_rms_norm = (struct gated_rms_norm_args){output, rows, rows, weight, 1e-6};
    else if (call->op == OP_gemma_rms_norm)
        call->gemma_rms_norm =
            (struct gemma_rms_norm_args){output, rows, weight, OPTIONAL(rows), 1e-6};
    else if (call->op == OP_linear)
        call->linear = (struct linear_args){ROWS(tokens, width), rows, WEIGHTS(width, hidden),
                                            OPTIONAL(WEIGHTS(width))};
}

static void fill_attention(struct op_call *call, const struct shape *model, struct call_form form) {
    const int64_t tokens = model->tokens, size = model->head_size;
    const int64_t context = model->context < tokens ? tokens : model->context;
    const int64_t width = context / model->block_size + 1;
    const struct view query = ROWS(tokens, model->heads, size);
    const struct view key = ROWS(tokens, model->kv_heads, size);
    const struct view slopes = OPTIONAL(FLOATS(model->heads));
    const struct kv_cache cache = cache_of(model, form);
    if (call->op == OP_rotary_embedding)
        call->rotary_embedding = (struct rotary_embedding_args){
            LONGS(tokens),
            ROWS(tokens, model->heads * size),
            ROWS(tokens, model->kv_heads * size),
            form.has_options ? FLOATS(4096, size / 4) : WEIGHTS(4096, size),
            size,
            !form.has_options};
    else if (call->op == OP_reshape_and_cache)
        call->reshape_and_cache = (struct reshape_and_cache_args){key, key, LONGS(tokens), cache};
    else if (call->op == OP_paged_attention)
        call->paged_attention = (struct paged_attention_args){
            query, query, INTS(tokens, width), INTS(tokens), slopes, cache, 0.1, model->context};
    else if (call->op == OP_prefill_attention)
        call->prefill_attention = (struct prefill_attention_args){
            query, query, INTS(2, width), INTS(3), INTS(2), slopes, cache, 0.1, tokens, context};
}

static void fill_experts(struct op_call *call, const struct shape *model, struct call_form form) {
    const int64_t tokens = model->tokens, hidden = model->hidden, topk = model->topk;
    const int64_t entries = tokens * topk, experts = model->experts, inner = model->intermediate;
    const struct view rows = ROWS(tokens, hidden), expanded = ROWS(entries, hidden);
    const struct view order = INTS(entries), ids = INTS(tokens, topk);
    const struct view weights = FLOATS(tokens, topk);
    if (call->op == OP_topk_softmax)
        call->topk_softmax =
            (struct topk_softmax_args){weights, ids, ROWS(tokens, experts), form.has_options};
    else if (call->op == OP_moe_gen_idx)
        call->moe_gen_idx = (struct moe_gen_idx_args){order, order, order, INTS(experts), false};
    else if (call->op == OP_moe_expand_input)
        call->moe_expand_input =
            (struct moe_expand_input_args){expanded, rows, OPTIONAL(order), order, topk};
    else if (call->op == OP_group_gemm)
        call->group_gemm = (struct group_gemm_args){
            ROWS(entries, inner), expanded,        WEIGHTS(experts, inner, hidden),
            INTS(experts),        OPTIONAL(order), false};
    else if (call->op == OP_moe_combine_result)
        call->moe_combine_result =
            (struct moe_combine_result_args){rows, expanded, weights, OPTIONAL(ids), experts};
    else if (call->op == OP_fused_experts)
        call->fused_experts = (struct fused_experts_args){form.has_options ? rows : apart(rows),
                                                          rows,
                                                          WEIGHTS(experts, 2 * inner, hidden),
                                                          WEIGHTS(experts, hidden, inner),
                                                          weights,
                                                          ids,
                                                          true};
}

static void fill_recurrent(struct op_call *call, const struct shape *model, struct call_form form) {
    const int64_t tokens = model->tokens, count = tokens > 64 ? 2 : tokens;
    const int64_t heads = model->delta_heads, key_size = model->delta_key_size;
    const int64_t value_size = model->delta_value_size;
    const int64_t channels = 2 * model->delta_key_heads * key_size + heads * value_size;
    const struct sequences sequences = {INTS(count + 1), INTS(count), INTS(count)};
    const struct view key = ROWS(tokens, model->delta_key_heads, key_size);
    const struct view value = ROWS(tokens, heads, value_size);
    if (call->op == OP_causal_conv1d)
        call->causal_conv1d = (struct causal_conv1d_args){
            ROWS(tokens, channels),      ROWS(tokens, channels),    WEIGHTS(channels, 4),
            OPTIONAL(WEIGHTS(channels)), WEIGHTS(100, channels, 3), sequences};
    else if (call->op == OP_gated_delta_rule)
        call->gated_delta_rule =
            (struct gated_delta_rule_args){value,
                                           value,
                                           key,
                                           key,
                                           FLOATS(tokens, heads),
                                           WEIGHTS(tokens, heads),
                                           FLOATS(100, heads, value_size, key_size),
                                           sequences,
                                           0.1,
                                           !form.has_options};
}

struct op_call model_call(enum operator_id op, const struct shape *model, struct call_form form) {
    struct op_call call = {.op = op,
                           .device = {form.device_type, 0},
                           .type = operator_has(op, OPERATOR_untyped) ? ELEMENT_F32 : form.type,
                           .layout = operator_has(op, OPERATOR_kv_cache) ? form.layout : KV_NONE};
    fill_dense(&call, model, form);
    fill_attention(&call, model, form);
    fill_experts(&call, model, form);
    fill_recurrent(&call, model, form);
    return call;
}

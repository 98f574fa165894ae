#include "samples.h"

#include "host/vector.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define F(name, use, ...)                                                                          \
    {                                                                                              \
        name, ELEMENT_F16, use, {__VA_ARGS__}, {                                                   \
            0                                                                                      \
        }                                                                                          \
    }
#define F32(name, use, ...)                                                                        \
    {                                                                                              \
        name, ELEMENT_F32, use, {__VA_ARGS__}, {                                                   \
            0                                                                                      \
        }                                                                                          \
    }
#define ROW (PER_TOKEN | READ)
#define OUT (PER_TOKEN | WRITE)
/* Four tokens, in three sequences of which the second is padding. */
#define SEQUENCES                                                                                  \
    {"starts", ELEMENT_I32, READ, {4}, {0, 2, 3, 4}},                                              \
        {"slots", ELEMENT_I32, READ, {3}, {2, -1, 0}}, {                                           \
        "has_state", ELEMENT_I32, READ, {3}, {                                                     \
            1, 0, 0                                                                                \
        }                                                                                          \
    }

static const struct sample_tensor table[OPERATOR_COUNT][SAMPLE_TENSORS] = {
    [OP_silu_and_mul] = {F("output", OUT, 3, 5), F("input", ROW, 3, 10)},
    [OP_rms_norm] = {F("output", OUT, 3, 5), F("input", ROW, 3, 5), F("weight", READ, 5)},
    [OP_fused_add_rms_norm] = {F("input", OUT, 3, 5), F("residual", OUT, 3, 5),
                               F("weight", READ, 5)},
    [OP_rotary_embedding] = {{"positions", ELEMENT_I64, ROW, {3}, {0, 6, 2}},
                             F("query", OUT, 3, 16),
                             F("key", OUT | MAY_BE_NULL, 3, 1, 8),
                             F("cos_sin_cache", READ, 7, 4)},
    [OP_reshape_and_cache] = {F("key", ROW, 3, 2, 8),
                              F("value", ROW, 3, 2, 8),
                              F("key_cache", WRITE, 4, 2, 3, 8),
                              F("value_cache", WRITE, 4, 2, 3, 8),
                              {"slot_mapping", ELEMENT_I64, ROW, {3}, {11, -1, 0}}},
    [OP_paged_attention] = {F("output", OUT, 2, 4, 8),
                            F("query", ROW, 2, 4, 8),
                            F("key_cache", READ, 4, 2, 3, 8),
                            F("value_cache", READ, 4, 2, 3, 8),
                            {"block_tables", ELEMENT_I32, ROW, {2, 2}, {3, 0, 1, -9}},
                            {"context_lens", ELEMENT_I32, ROW, {2}, {5, 3}},
                            F32("alibi_slopes", MAY_BE_NULL, 4)},
    [OP_topk_softmax] = {F32("topk_weights", OUT, 3, 2),
                         {"topk_ids", ELEMENT_I32, OUT, {3, 2}, {0}},
                         F("gating_output", ROW, 3, 5)},
    [OP_moe_gen_idx] = {{"src_dst", ELEMENT_I32, OUT, {6}, {0}},
                        {"dst_src", ELEMENT_I32, OUT, {6}, {0}},
                        {"expert_sizes", ELEMENT_I32, WRITE, {4}, {9, 9, 9, 9}},
                        {"expert_ids", ELEMENT_I32, ROW, {3, 2}, {3, 0, 0, 1, 3, 1}}},
    [OP_moe_expand_input] = {F("output", OUT, 6, 5),
                             F("input", ROW, 3, 5),
                             {"src_dst", ELEMENT_I32, ROW | MAY_BE_NULL, {6}, {4, 0, 1, 2, 5, 3}},
                             {"dst_src", ELEMENT_I32, ROW, {6}, {1, 2, 3, 5, 0, 4}}},
    [OP_group_gemm] = {F("output", OUT, 6, 7),
                       F("input", ROW, 6, 5),
                       F("weights", READ, 3, 7, 5),
                       {"tokens_per_expert", ELEMENT_I32, READ, {3}, {5, 0, 1}},
                       {"dst_src", ELEMENT_I32, ROW | MAY_BE_NULL, {6}, {1, 2, 3, 5, 0, 4}}},
    [OP_moe_combine_result] = {F("output", OUT, 3, 5), F("input", ROW, 3, 2, 5),
                               F32("topk_weights", ROW, 3, 2)},
    [OP_fused_moe_forward] = {F("output", OUT, 3, 5), F("hidden_states", ROW, 3, 5),
                              F32("router_logits", ROW, 3, 4), F("w13", READ, 4, 6, 5),
                              F("w2", READ, 4, 5, 3)},
    [OP_linear] = {F("output", OUT, 3, 7), F("input", ROW, 3, 5), F("weight", READ, 7, 5),
                   F("bias", MAY_BE_NULL, 7)},
    [OP_prefill_attention] = {F("output", OUT, 4, 4, 8),
                              F("query", ROW, 4, 4, 8),
                              F("key_cache", READ, 4, 2, 3, 8),
                              F("value_cache", READ, 4, 2, 3, 8),
                              {"block_tables", ELEMENT_I32, READ, {2, 2}, {3, 0, 1, -9}},
                              {"starts", ELEMENT_I32, READ, {3}, {0, 1, 4}},
                              {"context_lens", ELEMENT_I32, READ, {2}, {5, 3}},
                              F32("alibi_slopes", MAY_BE_NULL, 4)},
    [OP_causal_conv1d] = {F("output", OUT, 4, 5), F("input", ROW, 4, 5), F("weight", READ, 5, 3),
                          F("state", WRITE, 3, 5, 2), SEQUENCES, F("bias", MAY_BE_NULL, 5)},
    [OP_gated_delta_rule] = {F("output", OUT, 4, 4, 3), F("query", ROW, 4, 2, 5),
                             F("key", ROW, 4, 2, 5), F("value", ROW, 4, 4, 3), F32("g", ROW, 4, 4),
                             F("beta", ROW, 4, 4), F32("state", WRITE, 3, 4, 3, 5), SEQUENCES},
    [OP_gated_rms_norm] = {F("output", OUT, 3, 5), F("input", ROW, 3, 5), F("gate", ROW, 3, 5),
                           F("weight", READ, 5)},
    [OP_gemma_rms_norm] = {F("output", OUT, 3, 5), F("input", ROW, 3, 5), F("weight", READ, 5),
                           F("residual", OUT | MAY_BE_NULL, 3, 5)},
    [OP_fused_experts] = {F("output", OUT, 3, 5),
                          F("hidden_states", ROW, 3, 5),
                          F("w13", READ, 4, 6, 5),
                          F("w2", READ, 4, 5, 3),
                          F32("topk_weights", ROW, 3, 2),
                          {"topk_ids", ELEMENT_I32, ROW, {3, 2}, {3, -1, 0, 0, -1, 1}}},
};

static void fill(char *memory, const struct sample_tensor *spec, enum element_type type, int seed) {
    float noise[SAMPLE_BYTES / sizeof(float)];
    int count = (int)(sizeof noise / sizeof *noise);
    for (int i = 0; i < count; i++)
        noise[i] = (float)((i + seed) * 37 % 19 - 9) / 8;
    if (type <= ELEMENT_BF16)
        floats_write(memory, type, noise, count);
    for (int i = 0; i < 6 && type == ELEMENT_I32; i++)
        ((int32_t *)memory)[i] = (int32_t)spec->values[i];
    if (type == ELEMENT_I64)
        memcpy(memory, spec->values, sizeof spec->values);
}

void sample_init(struct sample *sample, enum operator_id op, enum element_type type) {
    static const uint8_t codes[] = {IXB_TYPE_FLOAT, IXB_TYPE_FLOAT, IXB_TYPE_BFLOAT, IXB_TYPE_INT,
                                    IXB_TYPE_INT};
    memset(sample, 0, sizeof *sample);
    sample->op = op;
    sample->specs = table[op];
    sample->integer = op == OP_rotary_embedding                                ? 8
                      : op == OP_paged_attention || op == OP_prefill_attention ? 5
                                                                               : 2;
    sample->max_query_len = 3;
    sample->real = 0.125;
    for (int i = 0; i < SAMPLE_TENSORS && table[op][i].name; i++, sample->count++) {
        const struct sample_tensor *spec = &table[op][i];
        enum element_type own = spec->type == ELEMENT_F16 ? type : spec->type;
        ixb_tensor *tensor = sample->passed[i] = &sample->tensors[i];
        *tensor = (ixb_tensor){.data = sample->memory[i],
                               .device = {IXB_DEVICE_CPU, 0},
                               .dtype = {codes[own], (uint8_t)(8 * element_size(own)), 1},
                               .shape = sample->shapes[i]};
        for (; tensor->ndim < 5 && spec->shape[tensor->ndim]; tensor->ndim++)
            tensor->shape[tensor->ndim] = spec->shape[tensor->ndim];
        fill(sample->memory[i], spec, own, i);
    }
}

ixb_tensor *sample_find(struct sample *sample, const char *name) {
    int index = 0;
    while (strcmp(sample->specs[index].name, name) != 0)
        index++;
    return &sample->tensors[index];
}

ixb_status sample_call(const struct sample *sample) {
    ixb_tensor *const *t = sample->passed;
    switch (sample->op) {
    case OP_silu_and_mul:
        return ixb_silu_and_mul(t[0], t[1], NULL);
    case OP_rms_norm:
        return ixb_rms_norm(t[0], t[1], t[2], sample->real, NULL);
    case OP_fused_add_rms_norm:
        return ixb_fused_add_rms_norm(t[0], t[1], t[2], sample->real, NULL);
    case OP_rotary_embedding:
        return ixb_rotary_embedding(t[0], t[1], t[2], sample->integer, t[3], true, NULL);
    case OP_reshape_and_cache:
        return ixb_reshape_and_cache(t[0], t[1], t[2], t[3], t[4], NULL);
    case OP_paged_attention:
        return ixb_paged_attention(t[0], t[1], t[2], t[3], sample->real, t[4], t[5],
                                   sample->integer, t[6], NULL);
    case OP_topk_softmax:
        return ixb_topk_softmax(t[0], t[1], t[2], true, NULL);
    case OP_moe_gen_idx:
        return ixb_moe_gen_idx(t[0], t[1], t[2], t[3], NULL);
    case OP_moe_expand_input:
        return ixb_moe_expand_input(t[0], t[1], t[2], t[3], sample->integer, NULL);
    case OP_group_gemm:
        return ixb_group_gemm(t[0], t[1], t[2], t[3], t[4], NULL);
    case OP_moe_combine_result:
        return ixb_moe_combine_result(t[0], t[1], t[2], NULL);
    case OP_fused_moe_forward:
        return ixb_fused_moe_forward(t[0], t[1], t[2], t[3], t[4], sample->integer, true, NULL);
    case OP_prefill_attention:
        return ixb_prefill_attention(t[0], t[1], t[2], t[3], sample->real, t[4], t[5], t[6],
                                     sample->max_query_len, sample->integer, t[7], NULL);
    case OP_causal_conv1d:
        return ixb_causal_conv1d(t[0], t[1], t[2], t[3], t[4], t[5], t[6], t[7], NULL);
    case OP_gated_delta_rule:
        return ixb_gated_delta_rule(t[0], t[1], t[2], t[3], t[4], t[5], t[6], t[7], t[8], t[9],
                                    sample->real, true, NULL);
    case OP_gated_rms_norm:
        return ixb_gated_rms_norm(t[0], t[1], t[2], t[3], sample->real, NULL);
    case OP_gemma_rms_norm:
        return ixb_gemma_rms_norm(t[0], t[1], t[2], sample->real, t[3], NULL);
    case OP_fused_experts:
        return ixb_fused_experts(t[0], t[1], t[2], t[3], t[4], t[5], NULL);
    default:
        return ixb_linear(t[0], t[1], t[2], t[3], NULL);
    }
}

ixb_status sample_call_logged(const struct sample *sample, char *logged, size_t size) {
    FILE *capture = tmpfile();
    int saved = dup(STDERR_FILENO);
    dup2(fileno(capture), STDERR_FILENO);
    ixb_status status = sample_call(sample);
    dup2(saved, STDERR_FILENO);
    close(saved);
    rewind(capture);
    logged[fread(logged, 1, size - 1, capture)] = '\0';
    fclose(capture);
    return status;
}

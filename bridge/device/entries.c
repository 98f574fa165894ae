/* The provider's tables, and its limits. They are in C because clang copies a CUDA source's
 * constant tables into the device image, where the host functions that they name are undefined. */
#include "device/entries.h"

#include "core/capture.h"
#include "core/kernel.h"
#include "core/scratch.h"
#include "core/wide_product.h"
#include "device/picked.h"

#if defined(IXB_DEVICE_CUINFER) || defined(IXB_DEVICE_CUBLAS)
#define HAS_LIBRARY true
#else
#define HAS_LIBRARY false
#endif

static int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

/* `extent` is the largest number that the operator's kernels keep in an int. */
static const char *extent_limit(int64_t extent) {
    return extent > DEVICE_MAX_EXTENT ? "a row, cache block, context or batch of 2^30 or more"
                                      : NULL;
}

static const char *expert_limit(const struct view *experts, int64_t extent) {
    return experts->shape[0] > DEVICE_MAX_EXPERTS ? "more than 1,024 experts"
                                                  : extent_limit(extent);
}

static int64_t product_extent(const struct view *output, const struct view *input) {
    return larger(input->shape[0], larger(input->shape[1], output->shape[1]));
}

static bool rows_start_on_packs(const struct view *tensor) {
    int64_t pitch = tensor->shape[0] == 1 ? 0 : tensor->stride[0] * element_size(tensor->type);
    return (uintptr_t)tensor->data % DEVICE_PACK_BYTES == 0 && pitch % DEVICE_PACK_BYTES == 0;
}

/* What every matrix kernel asks of its tensors. NULL ends the list. */
static const char *matrix_limit(const struct op_call *call, const struct view *const *tensors) {
    if (call->type == ELEMENT_F32)
        return "fp32";
    for (; *tensors; tensors++) {
        const struct view *tensor = *tensors;
        if (!rows_start_on_packs(tensor))
            return "rows that do not start on 16 bytes";
        if (tensor->shape[tensor->rank - 1] * element_size(tensor->type) % DEVICE_PACK_BYTES)
            return "a width that is no multiple of 8";
    }
    return NULL;
}
#define MATRIX_LIMIT(...) matrix_limit(call, (const struct view *const[]){__VA_ARGS__, NULL})

static const char few_rows[] = "at most 8 rows for each expert";
static const char no_library[] = "any call, as no GEMM library was found";

/* Why a candidate declines a call, or NULL. The functions are inline so that those of a candidate
 * which was not built leave no reference to its code. */
#define UNUSED __attribute__((unused))
#define DECLINES(candidate, op)                                                                    \
    static inline const char *limits_##candidate(const struct op_call *call,                       \
                                                 const struct op##_args *args);                    \
    UNUSED static inline const char *declines_##candidate(const struct op_call *call) {            \
        return limits_##candidate(call, &call->op);                                                \
    }                                                                                              \
    static inline const char *limits_##candidate(UNUSED const struct op_call *call,                \
                                                 const struct op##_args *args)

/* Whether a candidate gives way: a portable kernel for large 16-bit work, and a matrix kernel for
 * the few large experts that a library is made for. */
#define IS_SLOW(candidate)                                                                         \
    UNUSED static inline bool is_slow_##candidate(UNUSED const struct op_call *call)

/* For a candidate that is never slow. */
#define CANDIDATE_LIMITS(candidate, op)                                                            \
    IS_SLOW(candidate) {                                                                           \
        return false;                                                                              \
    }                                                                                              \
    DECLINES(candidate, op)
#define LIMITS(op) CANDIDATE_LIMITS(op, op)

LIMITS(silu_and_mul) {
    return extent_limit(args->input.shape[1]);
}

LIMITS(rms_norm) {
    return extent_limit(args->input.shape[1]);
}

LIMITS(fused_add_rms_norm) {
    return extent_limit(args->input.shape[1]);
}

LIMITS(rotary_embedding) {
    return extent_limit(args->query.shape[1] + (args->key.data ? args->key.shape[1] : 0));
}

LIMITS(reshape_and_cache) {
    return extent_limit(view_row_size(&args->cache.keys));
}

LIMITS(paged_attention) {
    if (args->cache.head_size > DEVICE_MAX_HEAD_SIZE)
        return "a head size above 256";
    int64_t row = larger(view_row_size(&args->query), view_row_size(&args->cache.keys));
    return extent_limit(larger(row, args->max_context_len));
}

LIMITS(topk_softmax) {
    return extent_limit(args->gating.shape[1]);
}

LIMITS(moe_gen_idx) {
    return expert_limit(&args->expert_sizes, args->expert_ids.shape[0]);
}

LIMITS(moe_expand_input) {
    return extent_limit(larger(args->output.shape[0], args->output.shape[1]));
}

DECLINES(group_gemm, group_gemm) {
    if (args->counts.on_host && call->device.device_type == IXB_DEVICE_CUDA &&
        is_being_captured(call->stream))
        return "a graph capture with the counts on the host, where a replay would not read them";
    return expert_limit(&args->counts, product_extent(&args->output, &args->input));
}

DECLINES(group_gemm_matrix, group_gemm) {
    if (device_rows_are_few(args->input.shape[0], args->weights.shape[0]))
        return few_rows;
    const char *reason = MATRIX_LIMIT(&args->output, &args->input, &args->weights);
    return reason ? reason : limits_group_gemm(call, args);
}

LIMITS(moe_combine_result) {
    return extent_limit(larger(args->output.shape[1], args->weights.shape[1]));
}

DECLINES(linear, linear) {
    return extent_limit(product_extent(&args->output, &args->input));
}

CANDIDATE_LIMITS(linear_library, linear) {
    if (!HAS_LIBRARY)
        return no_library;
    return args->input.shape[0] > 1 ? "several rows" : limits_linear(call, args);
}

DECLINES(linear_even_rows, linear) {
    const int64_t rows = args->input.shape[0];
    if (!HAS_LIBRARY)
        return no_library;
    if (call->type != ELEMENT_BF16 || rows % 2 == 0 || device_rows_are_few(rows, 1))
        return "all but bf16 with an odd number of rows above 8";
    if (args->weight.shape[0] > WIDEST_LIBRARY_PRODUCT)
        return "a product wider than 131,072";
    return limits_linear(call, args);
}

DECLINES(prefill_attention, prefill_attention) {
    if (args->cache.head_size > DEVICE_MAX_HEAD_SIZE)
        return "a head size above 256";
    int64_t row = larger(view_row_size(&args->query), view_row_size(&args->cache.keys));
    int64_t batch = larger(args->query.shape[0] * args->query.shape[1], args->starts.shape[0]);
    return extent_limit(larger(larger(row, batch), args->max_context_len));
}

CANDIDATE_LIMITS(prefill_attention_matrix, prefill_attention) {
    const struct kv_cache *cache = &args->cache;
    if (cache->head_size != 64 && cache->head_size != 128 && cache->head_size != 256)
        return "a head size other than 64, 128 and 256";
    if (cache->block_size % 8)
        return "a block size that is no multiple of 8";
    const char *reason = MATRIX_LIMIT(&args->output, &args->query, &cache->keys, &cache->values);
    return reason ? reason : limits_prefill_attention(call, args);
}

static const char *state_limit(const struct sequences *sequences, const struct view *tokens,
                               const struct view *state) {
    int64_t batch = larger(tokens->shape[0], sequences->starts.shape[0]);
    return extent_limit(larger(batch, view_row_size(state)));
}

LIMITS(causal_conv1d) {
    return state_limit(&args->sequences, &args->input, &args->state);
}

LIMITS(gated_delta_rule) {
    if (args->key.shape[2] > DEVICE_MAX_HEAD_SIZE)
        return "a key's head size above 256";
    return state_limit(&args->sequences, &args->value, &args->state);
}

LIMITS(gated_rms_norm) {
    return extent_limit(args->input.shape[1]);
}

LIMITS(gemma_rms_norm) {
    return extent_limit(args->input.shape[1]);
}

static const char *layer_limit(const struct fused_experts_args *args) {
    const int64_t *shape = args->w13.shape;
    int64_t topk = args->ids.shape[1], entries = args->ids.shape[0] * topk;
    const char *reason = expert_limit(&args->w13, larger(entries, larger(shape[1], shape[2])));
    return reason ? reason : extent_limit(topk * args->w2.shape[2]);
}

static bool layer_suits_a_library(enum device_form form, const struct op_call *call) {
    const int64_t *shape = call->fused_experts.w13.shape, *ids = call->fused_experts.ids.shape;
    return device_library_pays(form, call->type, ids[0] * ids[1], shape[0], shape[1], shape[2]);
}

DECLINES(fused_experts, fused_experts) {
    if (HAS_LIBRARY && layer_suits_a_library(DEVICE_PORTABLE, call))
        return "large experts, which suit a GEMM library";
    return layer_limit(args);
}

DECLINES(fused_experts_matrix, fused_experts) {
    if (device_rows_are_few(args->ids.shape[0] * args->ids.shape[1], args->w13.shape[0]))
        return few_rows;
    const char *reason = MATRIX_LIMIT(&args->hidden, &args->w13, &args->w2);
    return reason ? reason : layer_limit(args);
}

static bool needs_matrix_units(const struct op_call *call, int64_t rows, int64_t experts, int64_t n,
                               int64_t k) {
    return call->type != ELEMENT_F32 &&
           device_library_pays(DEVICE_PORTABLE, call->type, rows, experts, n, k);
}

IS_SLOW(linear) {
    const int64_t *shape = call->linear.weight.shape;
    return needs_matrix_units(call, call->linear.input.shape[0], 1, shape[0], shape[1]) &&
           !device_library_takes_linear(call);
}

IS_SLOW(linear_even_rows) {
    return is_slow_linear(call);
}

IS_SLOW(group_gemm) {
    const int64_t *shape = call->group_gemm.weights.shape, rows = call->group_gemm.input.shape[0];
    return needs_matrix_units(call, rows, shape[0], shape[1], shape[2]) &&
           !device_library_takes_groups(call);
}

IS_SLOW(group_gemm_matrix) {
    const int64_t *shape = call->group_gemm.weights.shape, rows = call->group_gemm.input.shape[0];
    return device_library_pays(DEVICE_MATRIX, call->type, rows, shape[0], shape[1], shape[2]) &&
           device_library_takes_groups(call);
}

IS_SLOW(fused_experts) {
    return call->type != ELEMENT_F32 && layer_suits_a_library(DEVICE_PORTABLE, call);
}

IS_SLOW(fused_experts_matrix) {
    return HAS_LIBRARY && layer_suits_a_library(DEVICE_MATRIX, call);
}

/* A sequence counts as an expert does, but must be four times as large: ATen takes several launches
 * for each. */
IS_SLOW(prefill_attention) {
    const struct prefill_attention_args *args = &call->prefill_attention;
    return needs_matrix_units(call, args->query.shape[0], larger(args->starts.shape[0] - 1, 1),
                              view_row_size(&args->query), args->max_context_len / 4);
}

static const char wrong_card_advice[] = "; the kernels were compiled for " IXB_DEVICE_ARCH
                                        ", so configure again with this card's IXBRIDGE_ARCH";

#define DEFINE_KERNEL(op)                                                                          \
    static ixb_status run_##op(const struct op_call *call, int reading) {                          \
        (void)reading;                                                                             \
        return device_run(call, device_queue_##op, wrong_card_advice);                             \
    }                                                                                              \
    IXB_KERNEL(device_##op) = {.run = run_##op, .declines = declines_##op, .is_slow = is_slow_##op};

IXB_DEVICE_PICKED(DEFINE_KERNEL)

const struct scratch_allocator device_allocator = {device_acquire, device_release};

/* The provider's tables, and its limits. They are in C because clang copies a CUDA source's
 * constant tables into the device image, where the host functions that they name are undefined. */
#include "device/entries.h"

#include "core/kernel.h"
#include "core/scratch.h"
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

/* Why the provider declines a call of the operator, or NULL. */
#define CANDIDATE_LIMITS(candidate, op)                                                            \
    static const char *limits_##candidate(const struct op##_args *args);                           \
    __attribute__((unused)) static const char *declines_##candidate(const struct op_call *call) {  \
        return limits_##candidate(&call->op);                                                      \
    }                                                                                              \
    static const char *limits_##candidate(const struct op##_args *args)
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

LIMITS(group_gemm) {
    return expert_limit(&args->counts, product_extent(&args->output, &args->input));
}

LIMITS(moe_combine_result) {
    return extent_limit(larger(args->output.shape[1], args->weights.shape[1]));
}

LIMITS(linear) {
    return extent_limit(product_extent(&args->output, &args->input));
}

CANDIDATE_LIMITS(linear_library, linear) {
    if (!HAS_LIBRARY)
        return "any call, as no GEMM library was found";
    return args->input.shape[0] > 1 ? "several rows" : limits_linear(args);
}

LIMITS(prefill_attention) {
    if (args->cache.head_size > DEVICE_MAX_HEAD_SIZE)
        return "a head size above 256";
    int64_t row = larger(view_row_size(&args->query), view_row_size(&args->cache.keys));
    int64_t batch = larger(args->query.shape[0] * args->query.shape[1], args->starts.shape[0]);
    return extent_limit(larger(larger(row, batch), args->max_context_len));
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

LIMITS(fused_experts) {
    const int64_t *shape = args->w13.shape;
    int64_t topk = args->ids.shape[1], entries = args->ids.shape[0] * topk;
    if (HAS_LIBRARY && device_library_pays(entries, shape[0], shape[1], shape[2]))
        return "a few large experts, which suit a GEMM library";
    const char *reason = expert_limit(&args->w13, larger(entries, larger(shape[1], shape[2])));
    return reason ? reason : extent_limit(topk * args->w2.shape[2]);
}

static const char wrong_card_advice[] = "; the kernels were compiled for " IXB_DEVICE_ARCH
                                        ", so configure again with this card's IXBRIDGE_ARCH";

#define DEFINE_KERNEL(op)                                                                          \
    static ixb_status run_##op(const struct op_call *call, int reading) {                          \
        (void)reading;                                                                             \
        return device_run(call, device_queue_##op, wrong_card_advice);                             \
    }                                                                                              \
    IXB_KERNEL(device_##op) = {.run = run_##op, .declines = declines_##op};

IXB_DEVICE_PICKED(DEFINE_KERNEL)

const struct scratch_allocator device_allocator = {device_acquire, device_release};

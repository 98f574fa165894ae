/* ixbridge: LLM inference operators, each served by the best provider that this
 * build has. docs/operators.md gives their formulas.
 *
 * The caller owns every tensor; the library keeps no pointer past a call, except that work on a
 * device may still be queued on the stream. Every function may be called from many threads.
 * A call that fails its argument checks leaves its outputs untouched. */
#ifndef IXBRIDGE_H
#define IXBRIDGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define IXB_API __attribute__((visibility("default")))
#define IXB_MUST_USE __attribute__((warn_unused_result))

typedef enum ixb_status {
    IXB_OK = 0,
    IXB_INVALID_ARGUMENT = 1, /* a null pointer, or a wrong shape, stride, device or overlap */
    IXB_INVALID_TYPE = 2,     /* a tensor has the wrong element type */
    IXB_OUT_OF_RANGE = 3,     /* an index in host memory points outside its table */
    IXB_UNSUPPORTED = 4,      /* no provider takes the call, or none may serve it now */
    IXB_STRICT = 5,           /* only ATen takes the call, and IXBRIDGE_STRICT=1 forbids that */
    IXB_OUT_OF_MEMORY = 6,
    IXB_PROVIDER_FAILED = 7, /* the outputs may be partly written */
} ixb_status;

/* These values and the three structs below are DLPack's, so a DLTensor can be cast. */
enum {
    IXB_DEVICE_CPU = 1,
    IXB_DEVICE_CUDA = 2, /* CoreX cards too */
};

enum {
    IXB_TYPE_INT = 0,
    IXB_TYPE_FLOAT = 2,
    IXB_TYPE_BFLOAT = 4,
};

typedef struct ixb_device {
    int32_t device_type;
    int32_t device_id;
} ixb_device;

typedef struct ixb_dtype {
    uint8_t code;
    uint8_t bits;
    uint16_t lanes; /* always 1 */
} ixb_dtype;

/* The last axis is dense. Rows may lie any distance apart, as in a slice of a fused QKV tensor. */
typedef struct ixb_tensor {
    void *data; /* may be NULL if there are no elements */
    ixb_device device;
    int32_t ndim;
    ixb_dtype dtype;
    int64_t *shape;
    int64_t *strides; /* in elements; NULL means contiguous */
    uint64_t byte_offset;
} ixb_tensor;

/* A cudaStream_t. NULL is the default stream. Calls on host memory ignore it. */
typedef void *ixb_stream;

/* In the shapes below, N is tokens, H the hidden width, E experts, K top-k, D the head size and
 * B the block size. "..." is any leading axes whose rows are evenly spaced. Unless a type is
 * named, all tensors of a call share one of fp32, fp16 and bf16. */

/* output [..., d] = silu(input[..., :d]) * input[..., d:] */
IXB_API IXB_MUST_USE ixb_status ixb_silu_and_mul(const ixb_tensor *output, const ixb_tensor *input,
                                                 ixb_stream stream);

/* output and input [..., H], which may be the same tensor; weight [H]. */
IXB_API IXB_MUST_USE ixb_status ixb_rms_norm(const ixb_tensor *output, const ixb_tensor *input,
                                             const ixb_tensor *weight, double eps,
                                             ixb_stream stream);

/* In place: residual becomes input + residual, and input becomes the norm of that sum. */
IXB_API IXB_MUST_USE ixb_status ixb_fused_add_rms_norm(const ixb_tensor *input,
                                                       const ixb_tensor *residual,
                                                       const ixb_tensor *weight, double eps,
                                                       ixb_stream stream);

/* In place. positions int64 [...]; query and key [..., heads * D] or [..., heads, D]; key may be
 * NULL. cos_sin_cache [max_position, width], of the query's type or fp32, holds cosines then
 * sines; the first `width` elements of each head are rotated. */
IXB_API IXB_MUST_USE ixb_status ixb_rotary_embedding(const ixb_tensor *positions,
                                                     const ixb_tensor *query, const ixb_tensor *key,
                                                     int64_t head_size,
                                                     const ixb_tensor *cos_sin_cache, bool is_neox,
                                                     ixb_stream stream);

/* key and value [N, kv_heads, D]; slot_mapping int64 [N], where a negative slot is skipped.
 * The key cache's rank tells the layout. Blocks are dense, and may lie any distance apart.
 * - 5: keys [blocks, kv_heads, D/x, B, x], x = 16 / element size; values [blocks, kv_heads, D, B].
 * - 4: both [blocks, kv_heads, B, D]; or both views of that shape on [blocks, B, kv_heads, D]. */
IXB_API IXB_MUST_USE ixb_status ixb_reshape_and_cache(
    const ixb_tensor *key, const ixb_tensor *value, const ixb_tensor *key_cache,
    const ixb_tensor *value_cache, const ixb_tensor *slot_mapping, ixb_stream stream);

/* One decode step. output and query [seqs, heads, D]; block_tables int32 [seqs, max_blocks];
 * context_lens int32 [seqs], none above max_context_len; alibi_slopes fp32 [heads], or NULL.
 * A context of length 0 gives zeros. */
IXB_API IXB_MUST_USE ixb_status
ixb_paged_attention(const ixb_tensor *output, const ixb_tensor *query, const ixb_tensor *key_cache,
                    const ixb_tensor *value_cache, double scale, const ixb_tensor *block_tables,
                    const ixb_tensor *context_lens, int64_t max_context_len,
                    const ixb_tensor *alibi_slopes, ixb_stream stream);

/* topk_weights fp32 [..., K] and topk_ids int32 [..., K], from gating_output [..., E]. */
IXB_API IXB_MUST_USE ixb_status ixb_topk_softmax(const ixb_tensor *topk_weights,
                                                 const ixb_tensor *topk_ids,
                                                 const ixb_tensor *gating_output, bool renormalize,
                                                 ixb_stream stream);

/* Sorts the N * K entries of expert_ids (any shape) by expert, keeping their order within one.
 * src_dst [N * K] gives each entry's sorted row, dst_src is its inverse, and expert_sizes [E]
 * counts each expert's rows. All are int32 and contiguous. */
IXB_API IXB_MUST_USE ixb_status ixb_moe_gen_idx(const ixb_tensor *src_dst,
                                                const ixb_tensor *dst_src,
                                                const ixb_tensor *expert_sizes,
                                                const ixb_tensor *expert_ids, ixb_stream stream);

/* Row d of output [N * K, H] is row dst_src[d] / topk of input [..., H]. src_dst may be NULL. */
IXB_API IXB_MUST_USE ixb_status ixb_moe_expand_input(const ixb_tensor *output,
                                                     const ixb_tensor *input,
                                                     const ixb_tensor *src_dst,
                                                     const ixb_tensor *dst_src, int64_t topk,
                                                     ixb_stream stream);

/* Multiplies each expert's run of rows of input [rows, k] by the transpose of its weights
 * [E, n, k], into output [rows, n]. tokens_per_expert int32 [E] may be in host memory whatever the
 * call's device. If dst_src int32 [rows] is not NULL, result row d goes to row dst_src[d]. */
IXB_API IXB_MUST_USE ixb_status ixb_group_gemm(const ixb_tensor *output, const ixb_tensor *input,
                                               const ixb_tensor *weights,
                                               const ixb_tensor *tokens_per_expert,
                                               const ixb_tensor *dst_src, ixb_stream stream);

/* output [..., H] is the sum over K of input [N * K, H] or [N, K, H], in source order, weighted
 * by topk_weights fp32 [..., K]. */
IXB_API IXB_MUST_USE ixb_status ixb_moe_combine_result(const ixb_tensor *output,
                                                       const ixb_tensor *input,
                                                       const ixb_tensor *topk_weights,
                                                       ixb_stream stream);

/* A whole MoE layer. output and hidden_states [..., H], which may be the same tensor;
 * router_logits [..., E] of any float type; w13 [E, 2 * I, H], gate half first; w2 [E, H, I]. */
IXB_API IXB_MUST_USE ixb_status ixb_fused_moe_forward(
    const ixb_tensor *output, const ixb_tensor *hidden_states, const ixb_tensor *router_logits,
    const ixb_tensor *w13, const ixb_tensor *w2, int64_t topk, bool renormalize, ixb_stream stream);

/* output [..., n] = input [..., k] times the transpose of weight [n, k], plus bias [n] or NULL. */
IXB_API IXB_MUST_USE ixb_status ixb_linear(const ixb_tensor *output, const ixb_tensor *input,
                                           const ixb_tensor *weight, const ixb_tensor *bias,
                                           ixb_stream stream);

/* The next three take S sequences, whose tokens lie one after another. starts int32 [S + 1] holds
 * each one's first token, and then N. A sequence may have no tokens. */

/* Causal attention of each sequence's new tokens, which are the last of its context. The caches
 * already hold them, and context_lens int32 [S] counts them. output and query [N, heads, D];
 * block_tables int32 [S, max_blocks]; alibi_slopes fp32 [heads], or NULL. No sequence has more than
 * max_query_len tokens, or a context above max_context_len. */
IXB_API IXB_MUST_USE ixb_status ixb_prefill_attention(
    const ixb_tensor *output, const ixb_tensor *query, const ixb_tensor *key_cache,
    const ixb_tensor *value_cache, double scale, const ixb_tensor *block_tables,
    const ixb_tensor *starts, const ixb_tensor *context_lens, int64_t max_query_len,
    int64_t max_context_len, const ixb_tensor *alibi_slopes, ixb_stream stream);

/* The next two update a state in place. slots int32 [S] holds each sequence's own row of it; a
 * negative one is padding, and gives zeros. Where has_state int32 [S] is 0, the sequence starts
 * from zeros. One with no tokens leaves its row alone. */

/* output [N, C] is SiLU of the depthwise convolution of input [N, C] with weight [C, W], plus bias
 * [C] or NULL. state [rows, C, W - 1] holds the last inputs, oldest first, in the type of input or
 * in fp32; W is at least 2. */
IXB_API IXB_MUST_USE ixb_status ixb_causal_conv1d(const ixb_tensor *output, const ixb_tensor *input,
                                                  const ixb_tensor *weight, const ixb_tensor *state,
                                                  const ixb_tensor *starts, const ixb_tensor *slots,
                                                  const ixb_tensor *has_state,
                                                  const ixb_tensor *bias, ixb_stream stream);

/* query and key [N, Hk, Dk], which `normalize` scales to length 1; output and value [N, Hv, Dv];
 * g fp32 [N, Hv], the logarithm of each token's decay; beta [N, Hv]; state fp32 [rows, Hv, Dv, Dk],
 * which is contiguous within a row, or a transposed view of a key-major [rows, Hv, Dk, Dv]. */
IXB_API IXB_MUST_USE ixb_status
ixb_gated_delta_rule(const ixb_tensor *output, const ixb_tensor *query, const ixb_tensor *key,
                     const ixb_tensor *value, const ixb_tensor *g, const ixb_tensor *beta,
                     const ixb_tensor *state, const ixb_tensor *starts, const ixb_tensor *slots,
                     const ixb_tensor *has_state, double scale, bool normalize, ixb_stream stream);

/* output = rms_norm(input, weight) * silu(gate), all [..., H] but weight [H]. input may be fp32
 * beside 16-bit tensors. Otherwise output and input may be the same tensor. */
IXB_API IXB_MUST_USE ixb_status ixb_gated_rms_norm(const ixb_tensor *output,
                                                   const ixb_tensor *input, const ixb_tensor *gate,
                                                   const ixb_tensor *weight, double eps,
                                                   ixb_stream stream);

/* ixb_rms_norm with 1 + weight, added in fp32. If residual [..., H] is not NULL, input is first
 * added to it in place, and that sum is normalised. */
IXB_API IXB_MUST_USE ixb_status ixb_gemma_rms_norm(const ixb_tensor *output,
                                                   const ixb_tensor *input,
                                                   const ixb_tensor *weight, double eps,
                                                   const ixb_tensor *residual, ixb_stream stream);

/* ixb_fused_moe_forward under the caller's routing: topk_weights fp32 [..., K], and topk_ids int32
 * [..., K], which is contiguous. An id of -1 adds nothing. */
IXB_API IXB_MUST_USE ixb_status ixb_fused_experts(const ixb_tensor *output,
                                                  const ixb_tensor *hidden_states,
                                                  const ixb_tensor *w13, const ixb_tensor *w2,
                                                  const ixb_tensor *topk_weights,
                                                  const ixb_tensor *topk_ids, ixb_stream stream);

/* Why this thread's last failed call failed; valid until its next failure. Never NULL. */
IXB_API const char *ixb_last_error(void);

/* The strings that the functions below return live as long as the library. */

IXB_API const char *ixb_status_name(ixb_status status);

IXB_API const char *ixb_version(void);

/* What this library was built from and for: lines of "key value". */
IXB_API const char *ixb_build_record(void);

/* The name of operator `index`, or NULL past the last. */
IXB_API const char *ixb_operator_name(size_t index);

/* A candidate is one compiled implementation of an operator, named "provider/source", with
 * ":reading" after it where the vendor's function has a parameter of unknown meaning.
 * Returns candidate `index` of the operator, serving or not, or NULL past the last. */
IXB_API const char *ixb_candidate_name(const char *op, size_t index);

/* A fact about a candidate, or NULL: key is "provider", "symbol", "library", or "device" (the
 * memory that it takes: "cpu", "cuda" or "any"). The key "evidence:" with a case after it, as in
 * "evidence:cuda/fp16", gives what is known of its values there: "linked" (nothing), "checked" (it
 * has passed a first-call check in this process), "trial" (a trial found it right) or "wrong". */
IXB_API const char *ixb_candidate_fact(const char *op, const char *candidate, const char *key);

/* The candidate that a call on `device_type` tries at `index`, or NULL past the last. Where a
 * trial's profile tells them apart, this is the order for decoding in fp16, in the vendor's KV
 * layout. One that the first-call check has found wrong is left out. */
IXB_API const char *ixb_serving_candidate(const char *op, int32_t device_type, size_t index);

/* The same for one case, named as in a profile: "cpu/fp32" or "cuda/bf16/hnd". With " prefill"
 * after the case, it gives the order for calls of more than 32 tokens. */
IXB_API const char *ixb_case_candidate(const char *op, const char *name, size_t index);

/* A fact about the trial's profile, or NULL: key is "source" (where the one in force came from),
 * "install-path" (its place in the configuration folder) or "fault" (why it cannot be used, so that
 * every call fails). */
IXB_API const char *ixb_profile_fact(const char *key);

/* Makes this thread's calls of a composed operator, such as ixb_fused_moe_forward, call `queued`
 * after each stage, with the stage's operator. On a device, the stage's work may still be running.
 * NULL ends that. */
IXB_API void ixb_watch_stages(void (*queued)(void *context, const char *op), void *context);

/* The candidate that ran this thread's last call, or NULL if none did. */
IXB_API const char *ixb_last_candidate(void);

/* How many calls a candidate has served in this process, stages of composed operators among them.
 * A graph's calls count once, at its capture. 0 for an unknown name. */
IXB_API uint64_t ixb_calls_served(const char *op, const char *candidate);

/* Sends every later call of `op`, in all threads, to one provider or candidate, unproven or not.
 * A call that it does not take, or that it was found wrong for, then fails instead of falling back.
 * NULL ends the choice. A choice for the KV cache's writer or for paged_attention moves both of
 * them, and prefill_attention, to that provider. */
IXB_API IXB_MUST_USE ixb_status ixb_choose_provider(const char *op, const char *name);

/* For a caller that has a working function of its own. While `on`, this thread's calls go only to
 * the vendor's functions, to `host`, to device kernels that a trial found right, and to a provider
 * that was chosen or forced. If none takes a call, it fails with IXB_UNSUPPORTED. */
IXB_API void ixb_proven_only(bool on);

#ifdef __cplusplus
}
#endif

#endif

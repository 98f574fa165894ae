/* One checked call, as a provider sees it.
 *
 * Shapes are as noted here, whatever leading axes the caller used. Every extent is at least 1,
 * unless noted, since a call with no tokens reaches no provider. Tensors of rank 1 are
 * contiguous. Outputs overlap nothing, unless noted. Indices in host memory are in range;
 * indices on a device are unchecked, and may hold any value. */
#ifndef IXB_CALL_H
#define IXB_CALL_H

#include "core/view.h"

#define IXB_OPERATORS(X)                                                                           \
    X(silu_and_mul)                                                                                \
    X(rms_norm)                                                                                    \
    X(fused_add_rms_norm)                                                                          \
    X(rotary_embedding)                                                                            \
    X(reshape_and_cache)                                                                           \
    X(paged_attention)                                                                             \
    X(topk_softmax)                                                                                \
    X(moe_gen_idx)                                                                                 \
    X(moe_expand_input)                                                                            \
    X(group_gemm)                                                                                  \
    X(moe_combine_result)                                                                          \
    X(fused_moe_forward)                                                                           \
    X(linear)                                                                                      \
    X(prefill_attention)                                                                           \
    X(causal_conv1d)                                                                               \
    X(gated_delta_rule)                                                                            \
    X(gated_rms_norm)                                                                              \
    X(gemma_rms_norm)                                                                              \
    X(fused_experts)

#define IXB_OPERATOR_ID(name) OP_##name,
enum operator_id {
    IXB_OPERATORS(IXB_OPERATOR_ID) OPERATOR_COUNT
};

enum kv_layout {
    KV_NONE, /* the operator has no cache */
    KV_STD,  /* keys [blocks, kv_heads, D/x, B, x], values [blocks, kv_heads, D, B] */
    KV_HND,  /* both [blocks, kv_heads, B, D], perhaps views of [blocks, B, kv_heads, D] */
    KV_LAYOUT_COUNT,
};

struct kv_cache {
    struct view keys, values;
    int64_t blocks, kv_heads, block_size, head_size;
};

struct silu_and_mul_args {
    struct view output; /* [N, d] */
    struct view input;  /* [N, 2d] */
};

struct rms_norm_args {
    struct view output, input; /* [N, H]; may be the same tensor */
    struct view weight;        /* [H] */
    double eps;
};

struct fused_add_rms_norm_args {
    struct view input, residual; /* [N, H] */
    struct view weight;          /* [H] */
    double eps;
};

struct rotary_embedding_args {
    struct view positions;     /* int64 [N] */
    struct view query, key;    /* [N, heads * D], each with its own head count; key is optional */
    struct view cos_sin_cache; /* [max_position, width], of the call's type or fp32 */
    int64_t head_size;         /* width is even, and at most this */
    bool is_neox;
};

struct reshape_and_cache_args {
    struct view key, value; /* [N, kv_heads, D] */
    struct view slots;      /* int64 [N]; negative ones are skipped */
    struct kv_cache cache;
};

struct paged_attention_args {
    struct view output, query; /* [seqs, heads, D] */
    struct view block_tables;  /* int32 [seqs, max_blocks]; max_blocks may be 0 */
    struct view context_lens;  /* int32 [seqs]; length 0 gives zeros */
    struct view alibi_slopes;  /* fp32 [heads], optional */
    struct kv_cache cache;
    double scale;
    int64_t max_context_len; /* from 0 to max_blocks * B */
};

/* Experts rank by logit, the lower index first among equals. A row whose softmax is NaN gets NaN
 * weights and K distinct, valid ids. */
struct topk_softmax_args {
    struct view weights; /* fp32 [N, K] */
    struct view ids;     /* int32 [N, K] */
    struct view gating;  /* [N, E], of the call's type */
    bool renormalize;
};

struct moe_gen_idx_args {
    /* All int32 [N * K]. This operator alone is called with no tokens, to zero the sizes. */
    struct view src_dst, dst_src, expert_ids;
    struct view expert_sizes; /* int32 [E] */
    /* As in fused_experts_args. The orders are still permutations: an entry that names no expert
     * either sorts last and is not counted, or counts as some expert's. */
    bool may_skip;
};

struct moe_expand_input_args {
    struct view output;           /* [N * K, H] */
    struct view input;            /* [N, H] */
    struct view src_dst, dst_src; /* int32 [N * K]; src_dst is optional */
    int64_t topk;
};

struct group_gemm_args {
    struct view output;  /* [rows, n] */
    struct view input;   /* [rows, k] */
    struct view weights; /* [E, n, k] */
    struct view counts;  /* int32 [E], summing to rows; on the host or on the call's device */
    struct view dst_src; /* int32 [rows], a permutation; optional */
    bool may_skip; /* the counts may sum to less; the other rows' results may then be anything */
};

struct moe_combine_result_args {
    struct view output;  /* [N, H] */
    struct view input;   /* [N * K, H] */
    struct view weights; /* fp32 [N, K] */
    /* int32 [N, K], optional. Where an id is not from 0 to experts - 1, the term is left out: its
     * row and its weight may hold anything. */
    struct view ids;
    int64_t experts;
};

struct fused_moe_forward_args {
    struct view output, hidden; /* [N, H]; may be the same tensor */
    struct view logits;         /* [N, E], of any float type */
    struct view w13;            /* [E, 2I, H] */
    struct view w2;             /* [E, H, I] */
    int64_t topk;
    bool renormalize;
};

struct linear_args {
    struct view output; /* [N, n] */
    struct view input;  /* [N, k] */
    struct view weight; /* [n, k] */
    struct view bias;   /* [n], optional */
};

/* A sequence's queries are its context's last positions, and each sees itself and those before. */
struct prefill_attention_args {
    struct view output, query; /* [N, heads, D] */
    struct view block_tables;  /* int32 [S, max_blocks] */
    struct view starts;        /* int32 [S + 1], from 0 to N; a sequence may have no tokens */
    struct view context_lens;  /* int32 [S], each at least its sequence's tokens */
    struct view alibi_slopes;  /* fp32 [heads], optional; times (key's position - query's) */
    struct kv_cache cache;
    double scale;
    int64_t max_query_len;   /* from 1 to N, and at most max_context_len */
    int64_t max_context_len; /* from 1 to max_blocks * B */
};

/* The sequences of a call that keeps a state for each. One with no tokens leaves its state alone.
 */
struct sequences {
    struct view starts; /* int32 [S + 1], from 0 to N */
    /* int32 [S]: distinct rows of the state. A negative one is padding, whose outputs are zeros. */
    struct view slots;
    struct view has_state; /* int32 [S]; where 0, the state's row may hold anything */
};

struct causal_conv1d_args {
    struct view output, input; /* [N, C] */
    struct view weight;        /* [C, W], with W at least 2; the last tap is the token's own */
    struct view bias;          /* [C], optional */
    struct view state;         /* [rows, C, W - 1], fp32 or the call's type; oldest input first */
    struct sequences sequences;
};

/* Added to a head's sum of squares, with `normalize`. */
#define DELTA_RULE_NORM_EPS 1e-6F

/* For each token: S *= exp(g); S += outer(beta * (value - S key), key); output = scale * S query.
 */
struct gated_delta_rule_args {
    struct view output, value; /* [N, Hv, Dv] */
    struct view query, key;    /* [N, Hk, Dk]; value head h uses key head h / (Hv / Hk) */
    struct view g;             /* fp32 [N, Hv] */
    struct view beta;          /* [N, Hv] */
    struct view state;         /* fp32 [rows, Hv, Dv, Dk]; see view_is_key_major() */
    struct sequences sequences;
    double scale;
    bool normalize; /* first divide each head of query and key by sqrt(sum of squares + eps) */
};

struct gated_rms_norm_args {
    struct view output, input; /* [N, H]; may be the same tensor. The input may be fp32 instead */
    struct view gate;          /* [N, H] */
    struct view weight;        /* [H] */
    double eps;
};

struct gemma_rms_norm_args {
    struct view output, input; /* [N, H]; may be the same tensor */
    struct view weight;        /* [H]; 1 is added to it in fp32 */
    /* [N, H], optional. It becomes input + residual, and that sum is normalised unrounded. */
    struct view residual;
    double eps;
};

struct fused_experts_args {
    struct view output, hidden; /* [N, H]; may be the same tensor */
    struct view w13;            /* [E, 2I, H] */
    struct view w2;             /* [E, H, I] */
    struct view weights;        /* fp32 [N, K] */
    struct view ids;            /* int32 [N, K], contiguous; a token may name an expert twice */
    /* An id may name no expert, and then adds nothing, whatever its weight. If false, all are known
     * to be in range: they were read in host memory, or come from topk_softmax. */
    bool may_skip;
};

#define IXB_OPERATOR_ARGS(name) struct name##_args name;
struct op_call {
    enum operator_id op;
    ixb_device device;
    ixb_stream stream;
    enum element_type type; /* a float type; fp32 for moe_gen_idx */
    enum kv_layout layout;
    /* The first-call check's own run on the host. It starts no threads, and its stages stay there.
     */
    bool is_reference;
    union {
        IXB_OPERATORS(IXB_OPERATOR_ARGS)
        /* Each operator's arguments start with a tensor that has a row for each of its N tokens, or
         * of its expanded rows. */
        struct view token_rows;
    };
};

/* For a call whose layout is not KV_NONE. */
static inline const struct kv_cache *call_cache(const struct op_call *call) {
    if (call->op == OP_prefill_attention)
        return &call->prefill_attention.cache;
    return call->op == OP_paged_attention ? &call->paged_attention.cache
                                          : &call->reshape_and_cache.cache;
}

#endif

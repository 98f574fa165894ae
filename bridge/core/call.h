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
    X(linear)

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
};

struct moe_combine_result_args {
    struct view output;  /* [N, H] */
    struct view input;   /* [N * K, H] */
    struct view weights; /* fp32 [N, K] */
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

#define IXB_OPERATOR_ARGS(name) struct name##_args name;
struct op_call {
    enum operator_id op;
    ixb_device device;
    ixb_stream stream;
    enum element_type type; /* a float type; fp32 for moe_gen_idx */
    enum kv_layout layout;
    union {
        IXB_OPERATORS(IXB_OPERATOR_ARGS)
    };
};

#endif

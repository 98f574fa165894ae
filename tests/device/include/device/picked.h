/* The unit tests compile every candidate. */
#define IXB_DEVICE_ARCH "the emulation"
#define HOST_AND_DEVICE(X)                                                                         \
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
    X(linear)                                                                                      \
    X(prefill_attention)                                                                           \
    X(causal_conv1d)                                                                               \
    X(gated_delta_rule)                                                                            \
    X(gated_rms_norm)                                                                              \
    X(gemma_rms_norm)
#define DEVICE_ONLY(X)                                                                             \
    X(linear_library)                                                                              \
    X(linear_even_rows)                                                                            \
    X(fused_experts) X(group_gemm_matrix) X(fused_experts_matrix) X(prefill_attention_matrix)
#define IXB_DEVICE_PICKED(X) HOST_AND_DEVICE(X) DEVICE_ONLY(X)

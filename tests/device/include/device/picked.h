/* The unit tests compile every operator. */
#define IXB_DEVICE_ARCH "the emulation"
#define FIRST_CANDIDATES(X)                                                                        \
    X(silu_and_mul)                                                                                \
    X(rms_norm)                                                                                    \
    X(fused_add_rms_norm)                                                                          \
    X(rotary_embedding)                                                                            \
    X(reshape_and_cache)                                                                           \
    X(paged_attention)                                                                             \
    X(topk_softmax) X(moe_gen_idx) X(moe_expand_input) X(group_gemm) X(moe_combine_result) X(linear)
#define IXB_DEVICE_PICKED(X) FIRST_CANDIDATES(X) X(linear_library)

// The old file exported each operator as ix_<op>, and users' scripts look for that in `nm -D`.
// Here each is the C API's ixb_<op>, with its parameters: once under a C++ name, as the old ones
// were, and once under the plain name, for ctypes.
#include "python/old_names/package.h"

#include <atomic>

#include "ixbridge.h"

#define LIST(...) __VA_ARGS__
#define OLD_FUNCTION(op, parameters, arguments)                                                    \
    IXB_API ixb_status ix_##op(LIST parameters, ixb_stream stream) {                               \
        static std::atomic<void *> function;                                                       \
        if (function == nullptr)                                                                   \
            function = package_function("ixb_" #op);                                               \
        const auto typed = reinterpret_cast<decltype(&ixb_##op)>(function.load());                 \
        return typed != nullptr ? typed(LIST arguments, stream) : IXB_UNSUPPORTED;                 \
    }                                                                                              \
    IXB_API decltype(ixb_##op) plain_##op __asm__("ix_" #op);                                      \
    ixb_status plain_##op(LIST parameters, ixb_stream stream) {                                    \
        return ix_##op(LIST arguments, stream);                                                    \
    }

using tensor = const ixb_tensor *;

OLD_FUNCTION(silu_and_mul, (tensor output, tensor input), (output, input))
OLD_FUNCTION(rms_norm, (tensor output, tensor input, tensor weight, double eps),
             (output, input, weight, eps))
OLD_FUNCTION(fused_add_rms_norm, (tensor input, tensor residual, tensor weight, double eps),
             (input, residual, weight, eps))
OLD_FUNCTION(rotary_embedding,
             (tensor positions, tensor query, tensor key, int64_t head_size, tensor cache,
              bool is_neox),
             (positions, query, key, head_size, cache, is_neox))
OLD_FUNCTION(reshape_and_cache,
             (tensor key, tensor value, tensor key_cache, tensor value_cache, tensor slots),
             (key, value, key_cache, value_cache, slots))
OLD_FUNCTION(paged_attention,
             (tensor output, tensor query, tensor key_cache, tensor value_cache, double scale,
              tensor tables, tensor lengths, int64_t longest, tensor slopes),
             (output, query, key_cache, value_cache, scale, tables, lengths, longest, slopes))
OLD_FUNCTION(topk_softmax, (tensor weights, tensor ids, tensor gating, bool renormalize),
             (weights, ids, gating, renormalize))
OLD_FUNCTION(moe_gen_idx, (tensor src_dst, tensor dst_src, tensor sizes, tensor ids),
             (src_dst, dst_src, sizes, ids))
OLD_FUNCTION(moe_expand_input,
             (tensor output, tensor input, tensor src_dst, tensor dst_src, int64_t topk),
             (output, input, src_dst, dst_src, topk))
OLD_FUNCTION(group_gemm,
             (tensor output, tensor input, tensor weights, tensor counts, tensor dst_src),
             (output, input, weights, counts, dst_src))
OLD_FUNCTION(moe_combine_result, (tensor output, tensor input, tensor weights),
             (output, input, weights))
OLD_FUNCTION(fused_moe_forward,
             (tensor output, tensor hidden, tensor logits, tensor w13, tensor w2, int64_t topk,
              bool renormalize),
             (output, hidden, logits, w13, w2, topk, renormalize))
OLD_FUNCTION(linear, (tensor output, tensor input, tensor weight, tensor bias),
             (output, input, weight, bias))

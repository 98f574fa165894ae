#include "ixformer/attention.h"

namespace ixb {

static const char *ext_attention_limit(const op_call &call) {
    constexpr int64_t longest_known_context = 32768;
    if (const char *reason = ext_cache_limit(call))
        return reason;
    return call.paged_attention.max_context_len > longest_known_context ? "a context past 32K"
                                                                        : nullptr;
}

IXB_TORCH_KERNEL(ixformer_ext_attention, ext_attention_limit) {
    run_attention(call, [&](Attention &in) {
        const auto slopes =
            in.optional_input<c10::optional<at::Tensor>>(call.paged_attention.alibi_slopes);
        const int64_t heads = in.query.size(1);
        at::Tensor head_mapping = in.before(
            {MOVE_QUOTIENTS, in.lengths.new_empty({heads}), {}, {}, 0, heads / in.kv_heads});
        in.prepare();
        // In the order of candidates.txt: query_stride, kv_heads.
        const int64_t readings[] = {in.query.stride(0), in.kv_heads};
        ixformer_torch_ext::vllm_single_query_cached_kv_attention(
            in.output, in.query, in.keys, in.values, head_mapping, in.scale, in.tables, in.lengths,
            in.block_size, in.max_context_len, readings[reading], neutral::sqrt_alibi, slopes);
    });
}

} // namespace ixb

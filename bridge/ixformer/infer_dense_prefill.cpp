// This form has no block tables, so the contexts are first gathered into [positions, kv_heads, D].
#include "ixformer/prefill.h"

namespace ixb {

// Sequences may share blocks, so the copies could outgrow the cache itself.
static const char *dense_prefill_limit(const op_call &call) {
    constexpr int64_t most_elements = int64_t{1} << 26;
    const prefill_attention_args &args = call.prefill_attention;
    const int64_t positions = most_elements / args.cache.kv_heads / args.cache.head_size;
    if (args.context_lens.shape[0] > positions / args.max_context_len)
        return "contexts that are too large to gather";
    return prefill_limit(call);
}

// For each position and KV head, its row in a cache that is seen as [rows, D].
static at::Tensor context_rows(const op_call &call, const std::vector<HostSequence> &sequences) {
    const kv_cache &cache = call.prefill_attention.cache;
    const at::Tensor tables = as_tensor(call, call.prefill_attention.block_tables).cpu();
    std::vector<int64_t> rows;
    for (const HostSequence &each : sequences) {
        const int32_t *table = tables.select(0, each.index).data_ptr<int32_t>();
        for (int64_t position = 0; position < each.context; position++) {
            const int64_t block = table[position / cache.block_size];
            if (block < 0 || block >= cache.blocks)
                throw BadIndex("block_tables names a block that key_cache lacks");
            for (int64_t head = 0; head < cache.kv_heads; head++)
                rows.push_back((block * cache.kv_heads + head) * cache.block_size +
                               position % cache.block_size);
        }
    }
    return uploaded(call, std::move(rows));
}

IXB_TORCH_KERNEL(ixformer_infer_dense_prefill, dense_prefill_limit) {
    const prefill_attention_args &args = call.prefill_attention;
    Prefill in(call);
    const at::Tensor rows = context_rows(call, in.sequences);
    const auto gathered = [&](const view &cache) {
        return in.gathered(as_tensor(call, cache).flatten(0, 2), rows)
            .view({-1, args.cache.kv_heads, args.cache.head_size});
    };
    at::Tensor keys = gathered(args.cache.keys), values = gathered(args.cache.values);
    const StdOptional no_sinks;
    in.prepare();
    ixformer::infer::ixinfer_flash_attn_unpad(
        in.query, keys, values, in.output, in.query_sums, in.context_sums, in.longest_query,
        in.longest_context, neutral::causal, neutral::window, neutral::window, args.scale,
        neutral::softcap, neutral::sqrt_alibi, in.slopes, no_sinks, in.no_lse);
    in.deliver();
}

} // namespace ixb

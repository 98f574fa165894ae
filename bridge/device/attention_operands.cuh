// The operands that decode attention and prefill attention have in common, as a kernel takes them.
#ifndef IXB_DEVICE_ATTENTION_OPERANDS_CUH
#define IXB_DEVICE_ATTENTION_OPERANDS_CUH

#include "device/cache.cuh"

namespace ixb {

struct AttentionOperands {
    Rows output, query, block_tables;
    const int *context_lens;
    const float *slopes; // optional
    Cache cache;
    float scale;
    int heads_per_kv, max_context_len;
};

// Args is paged_attention_args or prefill_attention_args.
template <class Args>
void fill_operands(AttentionOperands &operands, const op_call *call, const Args &args) {
    operands.output = rows_of(args.output);
    operands.query = rows_of(args.query);
    operands.block_tables = rows_of(args.block_tables);
    operands.context_lens = (const int *)args.context_lens.data;
    operands.slopes = (const float *)args.alibi_slopes.data;
    operands.cache = cache_of(call, args.cache);
    operands.scale = (float)args.scale;
    operands.heads_per_kv = (int)args.query.shape[1] / (int)args.cache.kv_heads;
    operands.max_context_len = (int)args.max_context_len;
}

} // namespace ixb

#endif

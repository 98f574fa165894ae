#include "aten/formulas.h"

#include <ATen/ops/arange.h>
#include <algorithm>
#include <cmath>

namespace ixb {

// Every sequence is padded to the tables' width, so that no length is read on the host.
static at::Tensor attend(const op_call &call, const at::Tensor &query, const at::Tensor &tables,
                         const at::Tensor &lengths) {
    const paged_attention_args &args = call.paged_attention;
    const kv_cache &cache = args.cache;
    const at::Tensor positions = at::arange(tables.size(1) * cache.block_size, tables.options());
    const at::Tensor past_last = positions.sub(lengths.view({-1, 1, 1, 1})).add_(1);
    const at::Tensor unused = past_last.gt(0);

    const at::Tensor scores =
        query.to(at::kFloat)
            .reshape({query.size(0), cache.kv_heads, -1, cache.head_size})
            .matmul(gather_context(call, cache, cache.keys, tables).transpose(2, 3))
            .mul_(args.scale);
    if (args.alibi_slopes.data != nullptr) {
        const at::Tensor slopes = as_tensor(call, args.alibi_slopes);
        scores.add_(slopes.view({cache.kv_heads, -1, 1}).mul(past_last.to(at::kFloat)));
    }
    // Unused slots may hold NaN, and so does the softmax of an empty context.
    const at::Tensor weights =
        scores.masked_fill_(unused, -INFINITY).softmax(-1).masked_fill_(unused, 0);
    const at::Tensor values = gather_context(call, cache, cache.values, tables);
    return weights.matmul(values.masked_fill_(unused.transpose(2, 3), 0)).view(query.sizes());
}

IXB_TORCH_KERNEL(aten_paged_attention, takes_any_call) {
    const paged_attention_args &args = call.paged_attention;
    const kv_cache &cache = args.cache;
    const at::Tensor output = as_tensor(call, args.output);
    if (args.max_context_len == 0) {
        output.zero_();
        return;
    }
    const int64_t blocks = (args.max_context_len + cache.block_size - 1) / cache.block_size;
    const at::Tensor query = as_tensor(call, args.query);
    const at::Tensor tables =
        safe_indices(call, args.block_tables, cache.blocks).narrow(1, 0, blocks);
    const at::Tensor lengths = safe_indices(call, args.context_lens, args.max_context_len + 1);

    const int64_t seqs = query.size(0);
    const int64_t group = std::max<int64_t>(1, gather_budget / blocks / view_row_size(&cache.keys));
    for (int64_t first = 0; first < seqs; first += group) {
        const int64_t end = first + group;
        output.slice(0, first, end)
            .copy_(attend(call, query.slice(0, first, end), tables.slice(0, first, end),
                          lengths.slice(0, first, end)));
    }
}

} // namespace ixb

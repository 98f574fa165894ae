// torch's fused attention where that takes a sequence. Else tiles of queries meet tiles of keys
// under a running softmax, so the scores stay within a budget. The tiles are in fp32, since a
// 16-bit product of torch's would round the scores.
#include "aten/formulas.h"

#include <ATen/ops/arange.h>
#include <cfloat>
#include <cmath>

#include "aten/fused_attention.h"
#include "aten/host_sequences.h"

namespace ixb {

static constexpr int64_t prefill_tile_keys = 1024;
static constexpr int64_t prefill_score_budget = int64_t{1} << 22;

// `query` is [tokens, heads, D], and its first token is at `position`. Returns fp32 of that shape.
static at::Tensor attend_tile(const op_call &call, const at::Tensor &query, const at::Tensor &table,
                              int64_t position) {
    const prefill_attention_args &args = call.prefill_attention;
    const kv_cache &cache = args.cache;
    const int64_t tokens = query.size(0), seen = position + tokens;
    const at::Tensor rows =
        query.to(at::kFloat).transpose(0, 1).reshape({cache.kv_heads, -1, cache.head_size});
    const at::Tensor positions = at::arange(position, seen, table.options()).unsqueeze(1);
    at::Tensor highest = rows.new_full({cache.kv_heads, rows.size(1), 1}, -FLT_MAX);
    const at::Tensor totals = rows.new_zeros(highest.sizes()), sums = rows.new_zeros(rows.sizes());

    const int64_t blocks = std::max<int64_t>(1, prefill_tile_keys / cache.block_size);
    for (int64_t start = 0; start < seen; start += blocks * cache.block_size) {
        const int64_t count = std::min(blocks * cache.block_size, seen - start);
        const at::Tensor part =
            table.narrow(1, start / cache.block_size, (count - 1) / cache.block_size + 1);
        const auto context = [&](const view &side) {
            return gather_context(call, cache, side, part).select(0, 0).narrow(1, 0, count);
        };
        const at::Tensor scores = rows.bmm(context(cache.keys).transpose(1, 2)).mul_(args.scale);
        const at::Tensor by_head = scores.view({-1, tokens, count});
        const at::Tensor ahead = at::arange(start, start + count, table.options()).sub(positions);
        if (args.alibi_slopes.data != nullptr)
            by_head.addcmul_(as_tensor(call, args.alibi_slopes).view({-1, 1, 1}),
                             ahead.to(at::kFloat));
        by_head.masked_fill_(ahead.gt(0), -INFINITY);

        const at::Tensor higher = highest.maximum(scores.amax(-1, /*keepdim=*/true));
        const at::Tensor shrink = highest.sub(higher).exp_();
        scores.sub_(higher).exp_();
        totals.mul_(shrink).add_(scores.sum(-1, /*keepdim=*/true));
        sums.mul_(shrink).add_(scores.bmm(context(cache.values)));
        highest = higher;
    }
    return sums.div_(totals).view({-1, tokens, cache.head_size}).transpose(0, 1);
}

IXB_TORCH_KERNEL(aten_prefill_attention, declines_capture) {
    const prefill_attention_args &args = call.prefill_attention;
    const at::Tensor output = as_tensor(call, args.output), query = as_tensor(call, args.query);
    const at::Tensor tables = safe_indices(call, args.block_tables, args.cache.blocks);
    const int64_t step =
        std::max<int64_t>(1, prefill_score_budget / prefill_tile_keys / query.size(1));
    for (const HostSequence &each : prefill_sequences(call)) {
        const at::Tensor table = tables.narrow(0, each.index, 1);
        if (attend_fused(call, each, table))
            continue;
        for (int64_t done = 0; done < each.tokens; done += step) {
            const int64_t first = each.first + done, tokens = std::min(step, each.tokens - done);
            output.narrow(0, first, tokens)
                .copy_(attend_tile(call, query.narrow(0, first, tokens), table,
                                   each.context - each.tokens + done));
        }
    }
}

} // namespace ixb

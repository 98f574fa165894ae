// Prefill through torch's fused attention. On a card, that keeps 16-bit operands and sums in fp32.
#ifndef IXB_ATEN_FUSED_ATTENTION_H
#define IXB_ATEN_FUSED_ATTENTION_H

#include <torch/csrc/api/include/torch/version.h>

#include "aten/formulas.h"
#include "aten/host_sequences.h"

// Before 2.1, it takes no scale.
#if TORCH_VERSION_MAJOR * 100 + TORCH_VERSION_MINOR >= 201

#include <ATen/ops/_fused_sdp_choice.h>
#include <ATen/ops/scaled_dot_product_attention.h>
#include <cmath>

namespace ixb {

// Left to itself, torch would fall back to a formula that holds every score at once.
inline bool has_fused_kernel(const at::Tensor &query, const at::Tensor &keys,
                             const at::Tensor &values, const c10::optional<at::Tensor> &mask,
                             double scale) {
    constexpr int64_t plain_formula = 0;
    try {
        return at::_fused_sdp_choice(query, keys, values, mask, 0.0, !mask, scale) > plain_formula;
    } catch (const c10::Error &) { // the user has turned off every kernel that would serve
        return false;
    }
}

// Writes one sequence's output, or returns false. `table` is [1, blocks].
//
// torch's own causal mask suits only a sequence with no past. Any other gets a mask in memory, for
// as many queries at a time as a budget allows. ALiBi would have to be rounded to 16 bits in that
// mask.
inline bool attend_fused(const op_call &call, const HostSequence &sequence,
                         const at::Tensor &table) {
    const prefill_attention_args &args = call.prefill_attention;
    const kv_cache &cache = args.cache;
    if (call.type == ELEMENT_F32 || args.alibi_slopes.data != nullptr || !(args.scale > 0) ||
        sequence.context * cache.kv_heads * cache.head_size > gather_budget)
        return false;

    // The CPU's kernel rounds the scores to its operands' type in some builds of torch.
    const at::ScalarType type =
        table.is_cpu() ? at::kFloat : as_tensor(call, args.query).scalar_type();
    // Each KV head is a batch, whose query heads all see the same memory.
    const int64_t group = args.query.shape[1] / cache.kv_heads;
    const auto by_head = [&](const view &rows) {
        return as_tensor(call, rows)
            .narrow(0, sequence.first, sequence.tokens)
            .view({sequence.tokens, cache.kv_heads, group, cache.head_size})
            .permute({1, 2, 0, 3});
    };
    const at::Tensor used = table.narrow(1, 0, (sequence.context - 1) / cache.block_size + 1);
    const auto context = [&](const view &side) {
        return gather_blocks(call, cache, side, used)
            .to(type)
            .contiguous()
            .transpose(0, 1)
            .expand({-1, group, -1, -1});
    };
    const at::Tensor output = by_head(args.output);
    // A card's kernels want aligned rows, which the caller's need not be.
    const at::Tensor queries =
        output.new_empty(output.sizes(), output.options().dtype(type)).copy_(by_head(args.query));
    const at::Tensor all_keys = context(cache.keys), all_values = context(cache.values);

    const int64_t past = sequence.context - sequence.tokens;
    const int64_t mask_budget = int64_t{1} << (output.is_cpu() ? 22 : 26);
    const int64_t step =
        past == 0 ? sequence.tokens : std::max<int64_t>(1, mask_budget / sequence.context);
    for (int64_t done = 0; done < sequence.tokens; done += step) {
        const int64_t tokens = std::min(step, sequence.tokens - done), seen = past + done + tokens;
        const at::Tensor query = queries.narrow(2, done, tokens);
        const at::Tensor keys = all_keys.narrow(2, 0, seen), values = all_values.narrow(2, 0, seen);
        c10::optional<at::Tensor> mask;
        if (past > 0)
            mask = query.new_full({tokens, seen}, -INFINITY).triu_(past + done + 1);
        if (!has_fused_kernel(query, keys, values, mask, args.scale))
            return false;
        output.narrow(2, done, tokens)
            .copy_(at::scaled_dot_product_attention(query, keys, values, mask, 0.0, !mask,
                                                    args.scale));
    }
    return true;
}

} // namespace ixb

#else

namespace ixb {

inline bool attend_fused(const op_call & /*call*/, const HostSequence & /*sequence*/,
                         const at::Tensor & /*table*/) {
    return false;
}

} // namespace ixb

#endif
#endif

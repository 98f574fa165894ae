// The operands of paged_attention.
#ifndef IXB_IXFORMER_ATTENTION_H
#define IXB_IXFORMER_ATTENTION_H

#include "core/capture.h"
#include "ixformer/kv_cache.h"

namespace ixb {

// The values that turn the vendor's other features off.
namespace neutral {
constexpr bool causal = true;
constexpr int window = -1;
constexpr double softcap = 0.0;
constexpr bool sqrt_alibi = false;
} // namespace neutral

struct Attention {
    at::Tensor output, query, keys, values, tables, lengths;
    int64_t kv_heads, block_size, max_context_len;
    double scale;
};

// The vendor's reference fails on an empty context. So such a sequence attends to the first
// position of block 0, and its output is zeroed afterwards. No length is read on the host.
template <class Vendor> void run_attention(const op_call &call, Vendor vendor) {
    const paged_attention_args &args = call.paged_attention;
    if (args.max_context_len == 0) {
        as_tensor(call, args.output).zero_();
        return;
    }
    const Result output(call, args.output);
    const at::Tensor lengths = as_tensor(call, args.context_lens);
    const at::Tensor empty = lengths.le(0);
    Attention operands{
        output.tensor,
        plain_input(call, args.query),
        as_tensor(call, args.cache.keys),
        as_tensor(call, args.cache.values),
        as_tensor(call, args.block_tables).masked_fill(empty.unsqueeze(1), 0).contiguous(),
        lengths.clamp_min(1),
        args.cache.kv_heads,
        args.cache.block_size,
        args.max_context_len,
        args.scale,
    };
    vendor(operands);
    output.deliver(operands.output.masked_fill_(empty.view({-1, 1, 1}), 0));
}

// The revisions of ixformer::infer share the parameters up to the sliding window. `rest` follows.
template <class Function, class... Rest>
void run_infer_attention(const op_call &call, Function function, const Rest &...rest) {
    const StdOptional slopes = optional_input(call, call.paged_attention.alibi_slopes);
    run_attention(call, [&](Attention &in) {
        function(in.output, in.query, in.keys, in.values, in.kv_heads, in.scale, in.tables,
                 in.lengths, in.block_size, in.max_context_len, slopes, neutral::causal,
                 neutral::window, neutral::window, rest...);
    });
}

} // namespace ixb

#endif

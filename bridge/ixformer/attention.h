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

// The vendor's reference fails on an empty context. So such a sequence attends to the first
// position of block 0, and its output is zeroed afterwards. No length is read on the host.
struct Attention : Operands {
    Attention(const op_call &call, const paged_attention_args &args)
        : Operands(call), query(plain_input(args.query)), keys(as_tensor(call, args.cache.keys)),
          values(as_tensor(call, args.cache.values)), kv_heads(args.cache.kv_heads),
          block_size(args.cache.block_size), max_context_len(args.max_context_len),
          scale(args.scale) {
        const at::Tensor given_lengths = as_tensor(call, args.context_lens);
        const at::Tensor given_tables = as_tensor(call, args.block_tables);
        output = corrected_result(args.output, MOVE_OR_ZEROS, given_lengths);
        tables = before({MOVE_OR_ZEROS, plain_like(given_tables), given_tables, given_lengths});
        lengths = before({MOVE_CLAMP, plain_like(given_lengths), given_lengths, {}, 1, INT32_MAX});
    }

    at::Tensor query, keys, values, output, tables, lengths;
    int64_t kv_heads, block_size, max_context_len;
    double scale;
};

// `vendor` adds any operands of its own, and prepares them all.
template <class Vendor> void run_attention(const op_call &call, Vendor vendor) {
    const paged_attention_args &args = call.paged_attention;
    if (args.max_context_len == 0) {
        as_tensor(call, args.output).zero_();
        return;
    }
    Attention in(call, args);
    vendor(in);
    in.deliver();
}

// The revisions of ixformer::infer share the parameters up to the sliding window. `rest` follows.
template <class Function, class... Rest>
void run_infer_attention(const op_call &call, Function function, const Rest &...rest) {
    run_attention(call, [&](Attention &in) {
        const StdOptional slopes = in.optional_input(call.paged_attention.alibi_slopes);
        in.prepare();
        function(in.output, in.query, in.keys, in.values, in.kv_heads, in.scale, in.tables,
                 in.lengths, in.block_size, in.max_context_len, slopes, neutral::causal,
                 neutral::window, neutral::window, rest...);
    });
}

} // namespace ixb

#endif

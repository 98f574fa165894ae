// The operands of prefill_attention.
#ifndef IXB_IXFORMER_PREFILL_H
#define IXB_IXFORMER_PREFILL_H

#include "aten/host_sequences.h"
#include "ixformer/attention.h"

namespace ixb {

// The vendor's reference assumes blocks of 16, and one of its wrappers pads heads to a multiple
// of 32.
inline const char *prefill_limit(const op_call &call) {
    const prefill_attention_args &args = call.prefill_attention;
    if (const char *reason = infer_cache_limit(call))
        return reason;
    if (args.cache.block_size != 16)
        return "a block size other than 16";
    if (args.cache.head_size % 32 != 0)
        return "a head size that is not a multiple of 32";
    if (args.context_lens.shape[0] > INT32_MAX / args.max_context_len)
        return "contexts whose sum may not fit an int32";
    return declines_capture(call);
}

// The vendor is not known to take a sequence without tokens, so those are left out.
struct Prefill : Operands {
    explicit Prefill(const op_call &call)
        : Operands(call), sequences(prefill_sequences(call)),
          output(result(call.prefill_attention.output)),
          query(plain_input(call.prefill_attention.query)),
          slopes(optional_input(call.prefill_attention.alibi_slopes)) {
        std::vector<int64_t> query_ends{0}, context_ends{0};
        for (const HostSequence &each : sequences) {
            query_ends.push_back(each.first + each.tokens);
            context_ends.push_back(context_ends.back() + each.context);
            longest_query = std::max(longest_query, each.tokens);
            longest_context = std::max(longest_context, each.context);
        }
        query_sums = uploaded(call, query_ends, at::kInt);
        context_sums = uploaded(call, context_ends, at::kInt);
    }

    std::vector<HostSequence> sequences;
    at::Tensor output, query, query_sums, context_sums;
    StdOptional slopes, no_lse;
    int64_t longest_query = 0, longest_context = 0;
};

// `sinks` is the parameter that only the later form has.
template <class Function, class... Sinks>
void run_paged_prefill(const op_call &call, Function function, const Sinks &...sinks) {
    const prefill_attention_args &args = call.prefill_attention;
    Prefill in(call);
    at::Tensor keys = as_tensor(call, args.cache.keys), values = as_tensor(call, args.cache.values);
    at::Tensor tables = as_tensor(call, args.block_tables);
    if (static_cast<int64_t>(in.sequences.size()) < tables.size(0)) {
        std::vector<int64_t> rows;
        rows.reserve(in.sequences.size());
        for (const HostSequence &each : in.sequences)
            rows.push_back(each.index);
        tables = in.gathered(tables, uploaded(call, rows));
    } else {
        tables = in.plain_input(args.block_tables);
    }
    in.prepare();
    function(in.query, keys, values, in.output, tables, in.query_sums, in.context_sums,
             in.longest_query, in.longest_context, neutral::causal, neutral::window,
             neutral::window, args.scale, neutral::softcap, neutral::sqrt_alibi, in.slopes,
             sinks..., in.no_lse);
    in.deliver();
}

} // namespace ixb

#endif

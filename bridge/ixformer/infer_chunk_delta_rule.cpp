// Nobody has seen what the vendor does with slot 0, a negative slot or a sequence without tokens,
// and what has_initial_state = 0 means is a guess. So it works on copies of the states, from row 1
// on.
#include "aten/host_sequences.h"
#include "ixformer/operands.h"

#include <numeric>

namespace ixb {

static const char *chunk_delta_rule_limit(const op_call &call) {
    const gated_delta_rule_args &args = call.gated_delta_rule;
    if (call.type != ELEMENT_BF16)
        return "a type other than bf16";
    if (args.query.shape[2] != 128 || args.value.shape[2] != 128)
        return "a head size other than 128";
    if (args.query.shape[0] <= args.sequences.slots.shape[0])
        return "a decode step, as it would wait for the stream";
    return declines_capture(call);
}

// The vendor expects them normalised, and not scaled.
static at::Tensor vendor_heads(const op_call &call, const view &source) {
    return call.gated_delta_rule.normalize
               ? delta_rule_heads(call, source).to(at::kBFloat16).contiguous()
               : plain_input(call, source);
}

IXB_TORCH_KERNEL(ixformer_infer_chunk_delta_rule, chunk_delta_rule_limit) {
    const gated_delta_rule_args &args = call.gated_delta_rule;
    std::vector<HostSequence> sequences = delta_rule_sequences(call);
    std::vector<int64_t> rows(sequences.size());
    std::iota(rows.begin(), rows.end(), 1);
    sequences.insert(sequences.begin(), HostSequence{-1, 0, 0}); // row 0, and the first offset
    std::vector<int64_t> ends;
    ends.reserve(sequences.size());
    for (const HostSequence &each : sequences)
        ends.push_back(each.first + each.tokens);

    Result output(call, args.output);
    at::Tensor query = vendor_heads(call, args.query), key = vendor_heads(call, args.key);
    at::Tensor value = plain_input(call, args.value), g = plain_input(call, args.g),
               beta = plain_input(call, args.beta);
    at::Tensor states = states_of(call, sequences);
    at::Tensor all_have_state = uploaded(call, std::vector<int64_t>(rows.size(), 1), at::kInt);
    at::Tensor offsets = uploaded(call, ends, at::kInt), host_offsets = offsets.cpu();
    at::Tensor slots = uploaded(call, rows, at::kInt);
    ixformer::infer::chunk_gated_delta_rule(query, key, value, output.tensor, g, beta, states,
                                            all_have_state, offsets, host_offsets, slots,
                                            args.scale, /*output_index*/ StdOptional());
    for (const HostSequence &each : sequences)
        if (each.slot < 0 && each.tokens > 0)
            output.tensor.narrow(0, each.first, each.tokens).zero_();
    output.deliver();
    store_states(call, sequences, states);
}

} // namespace ixb

// Nobody has seen what the vendor does with slot 0, a negative slot or a sequence without tokens,
// and what has_initial_state = 0 means is a guess. So it works on copies of the states, from row 1
// on.
#include <ATen/ops/from_blob.h>

#include "aten/host_sequences.h"
#include "ixformer/operands.h"

namespace ixb {

static const char *chunk_delta_rule_limit(const op_call &call) {
    const gated_delta_rule_args &args = call.gated_delta_rule;
    if (call.type != ELEMENT_BF16)
        return "a type other than bf16";
    if (args.query.shape[2] != 128 || args.value.shape[2] != 128)
        return "a head size other than 128";
    if (view_is_key_major(&args.state))
        return "a key-major state";
    if (args.query.shape[0] <= args.sequences.slots.shape[0])
        return "a decode step, as it would wait for the stream";
    return declines_capture(call);
}

// The vendor expects them normalised, and not scaled.
static at::Tensor vendor_heads(const op_call &call, Operands &in, const view &source) {
    const at::Tensor heads = as_tensor(call, source);
    return call.gated_delta_rule.normalize ? in.before({MOVE_UNIT_HEADS, plain_like(heads), heads})
                                           : in.plain_input(source);
}

// In which the tokens of padding become zeros.
static at::Tensor vendor_output(const op_call &call, Operands &in,
                                const std::vector<HostSequence> &sequences) {
    const view &output = call.gated_delta_rule.output;
    if (std::none_of(sequences.begin(), sequences.end(),
                     [](const HostSequence &each) { return each.slot < 0; }))
        return in.result(output);
    std::vector<int64_t> is_kept;
    for (const HostSequence &each : sequences)
        is_kept.insert(is_kept.end(), each.tokens, each.slot < 0 ? 0 : 1);
    return in.corrected_result(output, MOVE_OR_ZEROS, uploaded(call, is_kept, at::kInt));
}

IXB_TORCH_KERNEL(ixformer_infer_chunk_delta_rule, chunk_delta_rule_limit) {
    const gated_delta_rule_args &args = call.gated_delta_rule;
    const std::vector<HostSequence> sequences = delta_rule_sequences(call);
    std::vector<int64_t> rows, ends{0}, read_slots{-1}, written_slots{-1};
    for (const HostSequence &each : sequences) {
        rows.push_back(static_cast<int64_t>(ends.size()));
        ends.push_back(each.first + each.tokens);
        read_slots.push_back(each.has_state ? each.slot : -1);
        written_slots.push_back(each.slot);
    }

    Operands in(call);
    at::Tensor output = vendor_output(call, in, sequences);
    at::Tensor query = vendor_heads(call, in, args.query), key = vendor_heads(call, in, args.key);
    at::Tensor value = in.plain_input(args.value), g = in.plain_input(args.g),
               beta = in.plain_input(args.beta);
    const at::Tensor state = as_tensor(call, args.state);
    at::Tensor states = in.gathered(state, uploaded(call, read_slots));
    in.after({MOVE_SCATTER, state, states, uploaded(call, written_slots)});
    at::Tensor all_have_state = uploaded(call, std::vector<int64_t>(rows.size(), 1), at::kInt);
    at::Tensor host_offsets =
        at::from_blob(ends.data(), {static_cast<int64_t>(ends.size())}, at::kLong).to(at::kInt);
    at::Tensor offsets = host_offsets.to(device_of(call));
    at::Tensor slots = uploaded(call, rows, at::kInt);
    in.prepare();
    ixformer::infer::chunk_gated_delta_rule(query, key, value, output, g, beta, states,
                                            all_have_state, offsets, host_offsets, slots,
                                            args.scale, /*output_index*/ StdOptional());
    in.deliver();
}

} // namespace ixb

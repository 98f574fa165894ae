// A call's sequences, read on the host. On a card that waits for the stream, and checks the indices
// for the first time. The vendor's adapters use it too.
#ifndef IXB_ATEN_HOST_SEQUENCES_H
#define IXB_ATEN_HOST_SEQUENCES_H

#include <algorithm>
#include <vector>

#include "core/capture.h"
#include "torch/barrier.h"
#include "torch/tensors.h"

namespace ixb {

struct HostSequence {
    int64_t index;
    int64_t first, tokens;
    int64_t context = 0; // in attention
    int64_t slot = -1;   // elsewhere
    bool has_state = false;
};

inline const char *declines_capture(const op_call &call) {
    return is_being_captured(call.stream) ? "a graph capture, as it reads starts on the host"
                                          : nullptr;
}

inline std::vector<int32_t> host_values(const op_call &call, const view &indices) {
    const at::Tensor values = as_tensor(call, indices).cpu();
    return {values.data_ptr<int32_t>(), values.data_ptr<int32_t>() + values.numel()};
}

// Those that have tokens.
inline std::vector<HostSequence> host_sequences(const op_call &call, const view &starts,
                                                int64_t tokens) {
    const std::vector<int32_t> start = host_values(call, starts);
    if (start.front() != 0 || start.back() != tokens || !std::is_sorted(start.begin(), start.end()))
        throw BadIndex("starts does not rise from 0 to the number of tokens");
    std::vector<HostSequence> found;
    for (int64_t index = 0; index + 1 < starts.shape[0]; index++)
        if (start[index + 1] > start[index])
            found.push_back({index, start[index], start[index + 1] - start[index]});
    return found;
}

inline std::vector<HostSequence> prefill_sequences(const op_call &call) {
    const prefill_attention_args &args = call.prefill_attention;
    std::vector<HostSequence> found = host_sequences(call, args.starts, args.query.shape[0]);
    const std::vector<int32_t> lengths = host_values(call, args.context_lens);
    for (HostSequence &each : found) {
        each.context = lengths[each.index];
        if (each.context < each.tokens || each.context > args.max_context_len)
            throw BadIndex("context_lens holds a length below its sequence's tokens, or above "
                           "max_context_len");
    }
    return found;
}

inline std::vector<HostSequence> delta_rule_sequences(const op_call &call) {
    const gated_delta_rule_args &args = call.gated_delta_rule;
    std::vector<HostSequence> found =
        host_sequences(call, args.sequences.starts, args.query.shape[0]);
    const std::vector<int32_t> slots = host_values(call, args.sequences.slots);
    const std::vector<int32_t> has_state = host_values(call, args.sequences.has_state);
    for (HostSequence &each : found) {
        each.slot = slots[each.index];
        each.has_state = each.slot >= 0 && has_state[each.index] != 0;
        if (each.slot >= args.state.shape[0])
            throw BadIndex("slots names a row past the end of state");
    }
    return found;
}

// Indices that were worked out on the host, on the call's device.
inline at::Tensor uploaded(const op_call &call, std::vector<int64_t> values,
                           at::ScalarType type = at::kLong) {
    const view source = {
        values.data(), ELEMENT_I64, 1, true, {static_cast<int64_t>(values.size())}, {1}};
    return as_tensor(call, source).to(device_of(call), type, /*non_blocking=*/false, /*copy=*/true);
}

} // namespace ixb

#endif

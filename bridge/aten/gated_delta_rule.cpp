// A chunk of tokens at a time, of all sequences together. Within a chunk, token i changes the state
// by outer(d[i], key[i]), where d solves a triangular system.
#include "aten/formulas.h"

#include <ATen/ops/arange.h>

#include "aten/host_sequences.h"

namespace ixb {

// A copy of each sequence's state, or zeros where it has none.
static at::Tensor states_of(const op_call &call, const std::vector<HostSequence> &sequences) {
    std::vector<int64_t> slots, fresh;
    for (const HostSequence &each : sequences) {
        if (!each.has_state)
            fresh.push_back(static_cast<int64_t>(slots.size()));
        slots.push_back(std::max<int64_t>(each.slot, 0));
    }
    const at::Tensor states =
        as_tensor(call, call.gated_delta_rule.state).index_select(0, uploaded(call, slots));
    return fresh.empty() ? states : states.index_fill_(0, uploaded(call, fresh), 0);
}

// Puts such copies back, but for those of padding.
static void store_states(const op_call &call, const std::vector<HostSequence> &sequences,
                         const at::Tensor &states) {
    std::vector<int64_t> slots, rows;
    for (size_t row = 0; row < sequences.size(); row++)
        if (sequences[row].slot >= 0) {
            slots.push_back(sequences[row].slot);
            rows.push_back(static_cast<int64_t>(row));
        }
    if (!slots.empty())
        as_tensor(call, call.gated_delta_rule.state)
            .index_copy_(0, uploaded(call, slots),
                         rows.size() == sequences.size()
                             ? states
                             : states.index_select(0, uploaded(call, rows)));
}

// Query or key in fp32, normalised if the call asks for that.
static at::Tensor delta_rule_heads(const op_call &call, const view &source) {
    const at::Tensor heads = as_fp32(call, source);
    return call.gated_delta_rule.normalize ? unit_heads(heads) : heads;
}

static constexpr int64_t delta_chunk_tokens = 64;

// All fp32 [sequences, Hv, tokens, ...]; g and beta have one column.
struct DeltaChunk {
    at::Tensor query, key, value, g, beta;
};

// The inverse of 1 + lower, by blocks that double in size. It needs only matrix products, and
// unlike a series of powers it is stable when keys are alike.
static at::Tensor inverse_of_unit_lower(const at::Tensor &lower) {
    const at::Tensor rows = at::arange(lower.size(-1), lower.options().dtype(at::kLong));
    const at::Tensor differing = rows.unsqueeze(1).bitwise_xor(rows);
    at::Tensor inverse = differing.eq(0).to(at::kFloat);
    for (int64_t size = 1; size < lower.size(-1); size *= 2) {
        const at::Tensor corners = lower.masked_fill(differing.floor_divide(size).ne(1), 0);
        inverse = inverse.sub(inverse.matmul(corners).matmul(inverse));
    }
    return inverse;
}

// Updates `state`, and returns the outputs before they are scaled.
static at::Tensor take_chunk(const DeltaChunk &chunk, const at::Tensor &state) {
    const int64_t tokens = chunk.key.size(2);
    const at::Tensor keys = chunk.key.transpose(2, 3), before = state.transpose(2, 3);
    const at::Tensor from_start = chunk.g.cumsum(2).exp_();
    // From token j to token i. A difference of running sums would lose precision.
    const at::Tensor between =
        chunk.g.expand({-1, -1, -1, tokens}).tril(-1).cumsum(2).exp_().tril_();
    at::Tensor changes =
        chunk.value.sub(chunk.key.matmul(before).mul_(from_start)).mul_(chunk.beta);
    if (tokens > 1)
        changes =
            inverse_of_unit_lower(chunk.key.matmul(keys).mul_(between).mul_(chunk.beta).tril_(-1))
                .matmul(changes);
    at::Tensor output = chunk.query.matmul(before).mul_(from_start);
    output.add_(chunk.query.matmul(keys).mul_(between).matmul(changes));
    state.mul_(from_start.narrow(2, tokens - 1, 1))
        .add_(changes.transpose(2, 3).mul(between.narrow(2, tokens - 1, 1)).matmul(chunk.key));
    return output;
}

// `active` are longest first, and each has more than `done` tokens. One that ends within the chunk
// repeats its last token, with no decay and no change.
static void run_chunk(const op_call &call, const DeltaChunk &all,
                      c10::ArrayRef<HostSequence> active, int64_t done, const at::Tensor &state) {
    const int64_t width = std::min(delta_chunk_tokens, active.front().tokens - done);
    std::vector<int64_t> tokens, is_padding, real_places, real_tokens;
    for (const HostSequence &each : active)
        for (int64_t at = done; at < done + width; at++) {
            if (at < each.tokens) {
                real_places.push_back(static_cast<int64_t>(tokens.size()));
                real_tokens.push_back(each.first + at);
            }
            tokens.push_back(each.first + std::min(at, each.tokens - 1));
            is_padding.push_back(at >= each.tokens);
        }
    const at::Tensor rows = uploaded(call, tokens);
    const at::Tensor padding = uploaded(call, is_padding, at::kBool).view({-1, 1, width, 1});
    const auto taken = [&](const at::Tensor &source) {
        const int64_t heads = source.size(1), size = source.size(2);
        return source.index_select(0, rows)
            .view({-1, width, heads, 1, size})
            .expand({-1, -1, -1, state.size(1) / heads, -1})
            .flatten(2, 3)
            .transpose(1, 2);
    };
    const DeltaChunk chunk{taken(all.query), taken(all.key), taken(all.value),
                           taken(all.g).masked_fill(padding, 0),
                           taken(all.beta).masked_fill(padding, 0)};
    const at::Tensor results =
        take_chunk(chunk, state).mul_(call.gated_delta_rule.scale).transpose(1, 2).flatten(0, 1);
    const at::Tensor output = as_tensor(call, call.gated_delta_rule.output);
    output.index_copy_(
        0, uploaded(call, real_tokens),
        results.index_select(0, uploaded(call, real_places)).to(output.scalar_type()));
}

IXB_TORCH_KERNEL(aten_gated_delta_rule, declines_capture) {
    const gated_delta_rule_args &args = call.gated_delta_rule;
    std::vector<HostSequence> real;
    for (const HostSequence &each : delta_rule_sequences(call))
        if (each.slot >= 0)
            real.push_back(each);
        else
            as_tensor(call, args.output).narrow(0, each.first, each.tokens).zero_();
    if (real.empty())
        return;
    std::sort(real.begin(), real.end(),
              [](const auto &a, const auto &b) { return a.tokens > b.tokens; });
    const at::Tensor state = states_of(call, real);
    const DeltaChunk all{delta_rule_heads(call, args.query), delta_rule_heads(call, args.key),
                         as_fp32(call, args.value), as_tensor(call, args.g).unsqueeze(2),
                         as_fp32(call, args.beta).unsqueeze(2)};
    c10::ArrayRef<HostSequence> active = real;
    for (int64_t done = 0; done < real.front().tokens; done += delta_chunk_tokens) {
        while (active.back().tokens <= done)
            active = active.slice(0, active.size() - 1);
        run_chunk(call, all, active, done, state.narrow(0, 0, static_cast<int64_t>(active.size())));
    }
    store_states(call, real, state);
}

} // namespace ixb

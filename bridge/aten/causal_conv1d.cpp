// Each sequence's state is laid before its tokens by indices alone, so nothing is read on the host.
#include "aten/formulas.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/searchsorted.h>

namespace ixb {

// A sequence that must not write repeats the write of one that does. If none does, all put back
// what is there.
static void write_states(const at::Tensor &state, const at::Tensor &slots, const at::Tensor &latest,
                         const at::Tensor &writes) {
    const at::Tensor donor = writes.to(at::kInt).argmax(0, /*keepdim=*/true);
    const at::Tensor source = at::arange(slots.size(0), slots.options()).where(writes, donor);
    const at::Tensor rows = latest.where(writes.view({-1, 1, 1}), state.index_select(0, slots));
    state.index_copy_(0, slots.index_select(0, source), rows.index_select(0, source));
}

IXB_TORCH_KERNEL(aten_causal_conv1d, takes_any_call) {
    const causal_conv1d_args &args = call.causal_conv1d;
    const int64_t tokens = args.input.shape[0], channels = args.input.shape[1],
                  kept = args.state.shape[2];
    const at::Tensor state = as_tensor(call, args.state);
    const at::Tensor starts = safe_indices(call, args.sequences.starts, tokens + 1);
    const at::Tensor firsts = starts.slice(0, 0, -1), ends = starts.slice(0, 1);
    const at::Tensor slots = safe_indices(call, args.sequences.slots, state.size(0));
    const at::Tensor is_real = slots.eq(as_tensor(call, args.sequences.slots));
    const at::Tensor is_fresh = as_tensor(call, args.sequences.has_state).eq(0).view({-1, 1, 1});

    // Rows: the tokens, and then each sequence's earlier inputs.
    const at::Tensor earlier = state.index_select(0, slots).masked_fill_(is_fresh, 0);
    const at::Tensor inputs =
        at::cat({as_tensor(call, args.input), earlier.transpose(1, 2).reshape({-1, channels})});
    const auto input_at = [&](const at::Tensor &token, const at::Tensor &sequence) {
        const at::Tensor offset = token.sub(firsts.take(sequence));
        const at::Tensor row =
            token.where(offset.ge(0), offset.add(sequence, kept).add_(tokens + kept));
        return inputs.index_select(0, row.clamp(0, inputs.size(0) - 1).flatten());
    };

    const at::Tensor each_token = at::arange(tokens, starts.options());
    const at::Tensor owners =
        at::searchsorted(ends, each_token, /*out_int32=*/false, /*right=*/true)
            .clamp_max_(slots.size(0) - 1);
    const at::Tensor weight = as_fp32(call, args.weight);
    const at::Tensor sums = weight.new_zeros({tokens, channels});
    if (args.bias.data != nullptr)
        sums.add_(as_fp32(call, args.bias));
    for (int64_t tap = 0; tap <= kept; tap++)
        sums.addcmul_(input_at(each_token.add(tap - kept), owners).to(at::kFloat),
                      weight.select(1, tap));
    as_tensor(call, args.output)
        .copy_(silu_of(sums).masked_fill_(is_real.take(owners).logical_not().unsqueeze(1), 0));

    const at::Tensor last_tokens = ends.unsqueeze(1).add(at::arange(-kept, 0, starts.options()));
    const at::Tensor latest =
        input_at(last_tokens, at::arange(slots.size(0), starts.options()).unsqueeze(1));
    write_states(state, slots, latest.view({-1, kept, channels}).transpose(1, 2),
                 is_real.logical_and(ends.gt(firsts)));
}

} // namespace ixb

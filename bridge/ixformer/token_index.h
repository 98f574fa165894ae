// The operands of moe_gen_idx.
#ifndef IXB_IXFORMER_TOKEN_INDEX_H
#define IXB_IXFORMER_TOKEN_INDEX_H

#include "ixformer/operands.h"

namespace ixb {

// `unused` are the optional tensors, whose number differs between the revisions.
template <class Function, class... Unused>
void run_token_index(const op_call &call, Function function, const Unused &...unused) {
    const moe_gen_idx_args &args = call.moe_gen_idx;
    if (args.expert_ids.shape[0] == 0) { // a grid of no blocks does not launch
        as_tensor(call, args.expert_sizes).zero_();
        return;
    }
    const int64_t experts = args.expert_sizes.shape[0];
    // The vendor documents [tokens, top-k]; the order is the same for any top-k.
    at::Tensor ids = plain_input(call, args.expert_ids).unsqueeze(1);
    if (args.may_skip) // it is not known to take an id that names no expert
        ids = ids.clamp(0, experts - 1);
    Result src_dst(call, args.src_dst), dst_src(call, args.dst_src), sizes(call, args.expert_sizes);
    function(ids, src_dst.tensor, dst_src.tensor, sizes.tensor, unused...,
             /*start_expert_id=*/0, /*end_expert_id=*/experts, experts);
    src_dst.deliver();
    dst_src.deliver();
    sizes.deliver();
}

} // namespace ixb

#endif

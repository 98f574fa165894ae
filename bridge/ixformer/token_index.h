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
    Operands in(call);
    const at::Tensor given = as_tensor(call, args.expert_ids);
    // It is not known to take an id that names no expert.
    at::Tensor ids = args.may_skip
                         ? in.before({MOVE_CLAMP, plain_like(given), given, {}, 0, experts - 1})
                         : in.plain_input(args.expert_ids);
    at::Tensor src_dst = in.result(args.src_dst), dst_src = in.result(args.dst_src),
               sizes = in.result(args.expert_sizes);
    in.prepare();
    // The vendor documents [tokens, top-k]; the order is the same for any top-k.
    ids = ids.unsqueeze(1);
    function(ids, src_dst, dst_src, sizes, unused..., /*start_expert_id=*/0,
             /*end_expert_id=*/experts, experts);
    in.deliver();
}

} // namespace ixb

#endif

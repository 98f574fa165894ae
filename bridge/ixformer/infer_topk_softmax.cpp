#include "ixformer/operands.h"

namespace ixb {

IXB_TORCH_KERNEL(ixformer_infer_topk_softmax, takes_any_call) {
    const topk_softmax_args &args = call.topk_softmax;
    // The ids of a row whose softmax is NaN might be anything, and later steps index with them.
    // So the vendor gets zeros in its place.
    Operands in(call);
    at::Tensor ids = in.result(args.ids), unused = plain_like(ids);
    const at::Tensor gating = as_tensor(call, args.gating),
                     is_defined = ids.new_empty({ids.size(0)});
    at::Tensor logits = in.before(
        {MOVE_LOGITS, gating.new_empty(gating.sizes(), gating.options().dtype(at::kFloat)), gating,
         is_defined});
    at::Tensor weights = in.corrected_result(args.weights, MOVE_OR_NAN, is_defined);
    in.prepare();
    ixformer::infer::topk_softmax(weights, ids, unused, logits, args.renormalize);
    in.deliver();
}

} // namespace ixb

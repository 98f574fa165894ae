#include "ixformer/operands.h"

#include <cmath>

namespace ixb {

IXB_TORCH_KERNEL(ixformer_infer_topk_softmax, takes_any_call) {
    const topk_softmax_args &args = call.topk_softmax;
    // The ids of a row whose softmax is NaN might be anything, and later steps index with them.
    // So the vendor gets zeros in its place.
    at::Tensor logits = as_fp32(call, args.gating);
    const at::Tensor undefined = logits.amax(1, /*keepdim=*/true).isfinite().logical_not_();
    logits = logits.masked_fill(undefined, 0).contiguous();

    Result weights(call, args.weights), ids(call, args.ids);
    at::Tensor unused = ids.tensor.new_empty(ids.tensor.sizes());
    ixformer::infer::topk_softmax(weights.tensor, ids.tensor, unused, logits, args.renormalize);
    weights.deliver(weights.tensor.masked_fill_(undefined, NAN));
    ids.deliver();
}

} // namespace ixb

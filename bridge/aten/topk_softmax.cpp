#include "aten/formulas.h"

namespace ixb {

IXB_TORCH_KERNEL(aten_topk_softmax, takes_any_call) {
    const topk_softmax_args &args = call.topk_softmax;
    // Adding zero turns -0 into +0, which a device's radix sort would rank apart.
    const at::Tensor logits = as_fp32(call, args.gating).add(0.0);
    // topk would leave the order of ties open.
    const at::Tensor ranking = std::get<1>(logits.sort(/*stable=*/true, 1, /*descending=*/true));
    const at::Tensor ids = ranking.narrow(1, 0, args.ids.shape[1]);
    const at::Tensor weights = logits.softmax(1).gather(1, ids);
    if (args.renormalize)
        weights.div_(weights.sum(1, /*keepdim=*/true));
    as_tensor(call, args.weights).copy_(weights);
    as_tensor(call, args.ids).copy_(ids);
}

} // namespace ixb

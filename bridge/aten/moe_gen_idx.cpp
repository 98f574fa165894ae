#include "aten/formulas.h"

#include <ATen/ops/arange.h>

namespace ixb {

IXB_TORCH_KERNEL(aten_moe_gen_idx, takes_any_call) {
    const moe_gen_idx_args &args = call.moe_gen_idx;
    const int64_t entries = args.expert_ids.shape[0];
    const at::Tensor sizes = as_tensor(call, args.expert_sizes).zero_();
    if (entries == 0)
        return;
    const at::Tensor experts = safe_indices(call, args.expert_ids, sizes.size(0));
    const at::Tensor order = std::get<1>(experts.sort(/*stable=*/true, 0, /*descending=*/false));
    as_tensor(call, args.dst_src).copy_(order);
    as_tensor(call, args.src_dst).index_copy_(0, order, at::arange(entries, sizes.options()));
    // bincount would wait for the device.
    sizes.index_add_(0, experts, sizes.new_ones({entries}));
}

} // namespace ixb

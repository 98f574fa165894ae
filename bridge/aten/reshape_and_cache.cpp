#include "aten/formulas.h"

#include <ATen/ops/arange.h>

#include "torch/cache_write.h"

namespace ixb {

// Addresses the cache by element, which serves both layouts and any strides.
static void scatter_tokens(const op_call &call, const at::Tensor &cache, const at::Tensor &tokens,
                           const at::Tensor &slots) {
    const int64_t axis = token_axis(call), block_size = cache.size(axis);
    const int64_t block_elements = cache.numel() / cache.size(0);
    const at::Tensor starts = slots.floor_divide(block_size)
                                  .mul_(cache.stride(0))
                                  .add_(slots.remainder(block_size), cache.stride(axis));
    const at::Tensor within_token =
        at::arange(block_elements, slots.options())
            .as_strided(cache.sizes().slice(1), cache.strides().slice(1))
            .select(axis - 1, 0)
            .flatten();
    const int64_t span = (cache.size(0) - 1) * cache.stride(0) + block_elements;
    cache.as_strided({span}, {1})
        .index_copy_(0, starts.unsqueeze(1).add(within_token).flatten(), tokens.flatten());
}

IXB_TORCH_KERNEL(aten_reshape_and_cache, takes_any_call) {
    write_cache(call, [](const op_call &written, CacheWrite &write) {
        scatter_tokens(written, write.key_cache, write.key, write.slots);
        scatter_tokens(written, write.value_cache, write.value, write.slots);
    });
}

} // namespace ixb

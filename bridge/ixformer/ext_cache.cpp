#include "ixformer/kv_cache.h"

namespace ixb {

// The vendor's own vLLM gives this generation int32 slots.
IXB_TORCH_KERNEL(ixformer_ext_cache, ext_cache_limit) {
    vendor_write<ixformer_torch_ext::vllm_cache_ops_reshape_and_cache, at::kInt>(call);
}

} // namespace ixb

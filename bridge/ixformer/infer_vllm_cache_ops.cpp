#include "ixformer/kv_cache.h"

namespace ixb {

IXB_TORCH_KERNEL(ixformer_infer_vllm_cache_ops, infer_cache_limit) {
    vendor_write<ixformer::infer::vllm_cache_ops_reshape_and_cache>(call);
}

} // namespace ixb

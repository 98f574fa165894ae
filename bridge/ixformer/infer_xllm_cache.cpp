#include "ixformer/kv_cache.h"

namespace ixb {

IXB_TORCH_KERNEL(ixformer_infer_xllm_cache, infer_cache_limit) {
    vendor_write<ixformer::infer::xllm_reshape_and_cache>(call);
}

} // namespace ixb

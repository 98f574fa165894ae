#include "ixformer/kv_cache.h"

namespace ixb {

IXB_TORCH_KERNEL(ixformer_ext_cache, ext_cache_limit) {
    write_cache(call, vendor_write<ixformer_torch_ext::vllm_cache_ops_reshape_and_cache>);
}

} // namespace ixb

#include "ixformer/kv_cache.h"

namespace ixb {

// The vendor's own vLLM gives this generation int32 slots.
static void write_with_narrow_slots(const op_call &call, CacheWrite &write) {
    write.slots = write.slots.to(at::kInt);
    vendor_write<ixformer_torch_ext::vllm_cache_ops_reshape_and_cache>(call, write);
}

IXB_TORCH_KERNEL(ixformer_ext_cache, ext_cache_limit) {
    write_cache(call, write_with_narrow_slots);
}

} // namespace ixb

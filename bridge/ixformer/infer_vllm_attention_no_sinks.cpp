#include "ixformer/attention.h"

namespace ixb {

IXB_TORCH_KERNEL(ixformer_infer_vllm_attention_no_sinks, infer_cache_limit) {
    run_infer_attention(
        call, [](auto &&...all) { ixformer::infer::vllm_paged_attention(all...); },
        neutral::softcap, /*enable_cuda_graph*/ is_being_captured(call.stream),
        neutral::sqrt_alibi);
}

} // namespace ixb

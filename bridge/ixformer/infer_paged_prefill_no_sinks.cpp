#include "ixformer/prefill.h"

namespace ixb {

IXB_TORCH_KERNEL(ixformer_infer_paged_prefill_no_sinks, prefill_limit) {
    run_paged_prefill(call, [](auto &&...all) {
        ixformer::infer::ixinfer_flash_attn_unpad_with_block_tables(all...);
    });
}

} // namespace ixb

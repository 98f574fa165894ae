#include "ixformer/token_index.h"

namespace ixb {

IXB_TORCH_KERNEL(ixformer_infer_token_index_no_mask, takes_any_call) {
    const StdOptional no_host_sizes, no_expanded_count;
    run_token_index(
        call, [](auto &&...all) { ixformer::infer::moe_compute_token_index_api(all...); },
        no_host_sizes, no_expanded_count);
}

} // namespace ixb

#include "ixformer/rotary.h"

namespace ixb {

IXB_TORCH_KERNEL(ixformer_ext_rotary, rotary_limit) {
    const rotary_embedding_args &args = call.rotary_embedding;
    Rotary in(call);
    // In the order of candidates.txt: cache_width, cache_rows, neox_flag.
    const int64_t readings[] = {in.cache.size(1), in.cache.size(0), args.is_neox ? 1 : 0};
    ixformer_torch_ext::vllm_rotary_embedding_neox(in.positions, in.query, in.key, args.head_size,
                                                   in.cache, readings[reading], args.is_neox);
    in.deliver();
}

} // namespace ixb

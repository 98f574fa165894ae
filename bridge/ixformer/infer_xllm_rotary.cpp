#include "ixformer/rotary.h"

namespace ixb {

IXB_TORCH_KERNEL(ixformer_infer_xllm_rotary, rotary_limit) {
    const rotary_embedding_args &args = call.rotary_embedding;
    Rotary in(call);
    ixformer::infer::xllm_rotary_embedding(in.positions, in.query, in.key, args.head_size, in.cache,
                                           args.is_neox);
    in.deliver();
}

} // namespace ixb

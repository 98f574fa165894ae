#include "ixformer/operands.h"

namespace ixb {

IXB_TORCH_KERNEL(ixformer_infer_expand_input, declines_fp32) {
    const moe_expand_input_args &args = call.moe_expand_input;
    const Result output(call, args.output);
    ixformer::infer::moe_expand_input(output.tensor, plain_input(call, args.input),
                                      plain_input(call, args.dst_src),
                                      optional_input(call, args.src_dst),
                                      /*dst_tokens=*/args.output.shape[0], args.topk);
    output.deliver();
}

} // namespace ixb

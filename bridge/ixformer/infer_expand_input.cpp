#include "ixformer/operands.h"

namespace ixb {

IXB_TORCH_KERNEL(ixformer_infer_expand_input, declines_fp32) {
    const moe_expand_input_args &args = call.moe_expand_input;
    Operands in(call);
    const at::Tensor output = in.result(args.output), input = in.plain_input(args.input),
                     dst_src = in.plain_input(args.dst_src);
    const StdOptional src_dst = in.optional_input(args.src_dst);
    in.prepare();
    ixformer::infer::moe_expand_input(output, input, dst_src, src_dst,
                                      /*dst_tokens=*/args.output.shape[0], args.topk);
    in.deliver();
}

} // namespace ixb

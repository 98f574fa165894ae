#include "core/capture.h"
#include "core/wide_product.h"
#include "ixformer/operands.h"

namespace ixb {

static const char *group_gemm_limit(const op_call &call) {
    if (is_being_captured(call.stream))
        return "a graph capture, as it reads the counts on the host";
    if (call.group_gemm.weights.shape[1] > WIDEST_LIBRARY_PRODUCT)
        return "a product wider than 131,072, which CoreX's cuBLAS got wrong";
    return is_plain(call.group_gemm.weights) ? declines_fp32(call)
                                             : "strided or misaligned weights";
}

// The vendor reads the counts on the host, and its output_n is the number of rows.
IXB_TORCH_KERNEL(ixformer_infer_group_gemm, group_gemm_limit) {
    const group_gemm_args &args = call.group_gemm;
    Operands in(call);
    const at::Tensor output = in.result(args.output), input = in.plain_input(args.input);
    const StdOptional dst_src = in.optional_input(args.dst_src), no_bias;
    in.prepare();
    ixformer::infer::moe_w16a16_group_gemm(output, input, as_tensor(call, args.weights),
                                           host_counts(call), dst_src, no_bias, "TN",
                                           /*persistent=*/0, /*output_n=*/args.input.shape[0]);
    in.deliver();
}

} // namespace ixb

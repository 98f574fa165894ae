#include "aten/formulas.h"

#include "core/capture.h"

namespace ixb {

// Counts on the card need a wait, and a replay would not read those on the host again.
static const char *under_capture(const op_call &call) {
    return call.device.device_type != IXB_DEVICE_CPU && is_being_captured(call.stream)
               ? "a graph capture, as it reads the counts on the host"
               : nullptr;
}

IXB_TORCH_KERNEL(aten_group_gemm, under_capture) {
    const group_gemm_args &args = call.group_gemm;
    const at::Tensor counts = host_counts(call);
    const int32_t *count = counts.data_ptr<int32_t>();
    const at::Tensor input = as_tensor(call, args.input);
    const at::Tensor weights = as_tensor(call, args.weights);
    const at::Tensor output = as_tensor(call, args.output);

    const bool placed = args.dst_src.data != nullptr;
    const at::Tensor sorted = placed ? output.new_empty(output.sizes()) : output;
    for (int64_t expert = 0, first = 0; expert < weights.size(0); first += count[expert++])
        if (count[expert] > 0)
            multiply_into(sorted.narrow(0, first, count[expert]),
                          input.narrow(0, first, count[expert]), weights.select(0, expert));
    if (placed)
        output.index_copy_(0, safe_indices(call, args.dst_src, output.size(0)), sorted);
}

} // namespace ixb

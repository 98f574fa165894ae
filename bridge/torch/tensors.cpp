#include "torch/tensors.h"

#include <ATen/ops/from_blob.h>

#include <algorithm>

#include "torch/barrier.h"

namespace ixb {

static at::ScalarType scalar_type_of(element_type type) {
    switch (type) {
    case ELEMENT_F16:
        return at::kHalf;
    case ELEMENT_BF16:
        return at::kBFloat16;
    case ELEMENT_I32:
        return at::kInt;
    case ELEMENT_I64:
        return at::kLong;
    default:
        return at::kFloat;
    }
}

c10::Device device_of(const op_call &call) {
    if (call.device.device_type == IXB_DEVICE_CPU)
        return {at::kCPU};
    return {at::kCUDA, static_cast<c10::DeviceIndex>(call.device.device_id)};
}

at::Tensor as_tensor(const op_call &call, const view &source) {
    const c10::Device device = source.on_host ? c10::Device(at::kCPU) : device_of(call);
    // Naming the device saves asking the driver where the pointer lives.
    return at::for_blob(source.data, at::IntArrayRef(source.shape, source.rank))
        .strides(at::IntArrayRef(source.stride, source.rank))
        .options(at::TensorOptions(scalar_type_of(source.type)).device(device))
        .target_device(device)
        .make_tensor();
}

view view_of(const at::Tensor &tensor) {
    view made{};
    if (!tensor.defined())
        return made;
    made.data = tensor.data_ptr();
    for (const element_type type : {ELEMENT_F16, ELEMENT_BF16, ELEMENT_I32, ELEMENT_I64})
        if (scalar_type_of(type) == tensor.scalar_type())
            made.type = type;
    made.rank = static_cast<int>(tensor.dim());
    made.on_host = tensor.is_cpu();
    std::copy_n(tensor.sizes().begin(), made.rank, made.shape);
    std::copy_n(tensor.strides().begin(), made.rank, made.stride);
    return made;
}

at::Tensor host_counts(const op_call &call) {
    const group_gemm_args &args = call.group_gemm;
    at::Tensor counts = as_tensor(call, args.counts).cpu();
    const int32_t *count = counts.data_ptr<int32_t>();
    int64_t total = 0;
    for (int64_t expert = 0; expert < args.counts.shape[0]; expert++) {
        if (count[expert] < 0)
            throw BadIndex("tokens_per_expert holds a negative count");
        total += count[expert];
    }
    const int64_t rest = args.input.shape[0] - total;
    if (rest == 0)
        return counts;
    if (rest < 0 || !args.may_skip)
        throw BadIndex("tokens_per_expert does not sum to the number of input rows");
    counts = counts.clone(); // which may be the caller's
    counts.data_ptr<int32_t>()[args.counts.shape[0] - 1] += static_cast<int32_t>(rest);
    return counts;
}

} // namespace ixb

// The peer of python_call.py: the least that a pybind11 wrapper of the C API would do. It has no
// keywords, defaults or checks of its own, takes fp32 and int32 on the host, and keeps the GIL.
#include <ATen/ops/empty.h>
#include <torch/csrc/utils/pybind.h>

#include "ixbridge.h"

static ixb_tensor describe(const at::Tensor &tensor) {
    const uint8_t code = tensor.is_floating_point() ? IXB_TYPE_FLOAT : IXB_TYPE_INT;
    return {tensor.data_ptr(),
            {IXB_DEVICE_CPU, 0},
            static_cast<int32_t>(tensor.dim()),
            {code, 32, 1},
            const_cast<int64_t *>(tensor.sizes().data()),
            const_cast<int64_t *>(tensor.strides().data()),
            0};
}

static void raise_if_failed(ixb_status status) {
    if (status != IXB_OK)
        throw std::runtime_error(ixb_last_error());
}

static at::Tensor silu_and_mul(const at::Tensor &input) {
    at::Tensor output = at::empty({input.size(0), input.size(1) / 2}, input.options());
    const ixb_tensor to = describe(output), from = describe(input);
    raise_if_failed(ixb_silu_and_mul(&to, &from, nullptr));
    return output;
}

static void norm(const at::Tensor &output, const at::Tensor &input, const at::Tensor &weight,
                 double eps) {
    const ixb_tensor to = describe(output), from = describe(input), scales = describe(weight);
    raise_if_failed(ixb_rms_norm(&to, &from, &scales, eps, nullptr));
}

static void attention(const at::Tensor &output, const at::Tensor &query, const at::Tensor &keys,
                      const at::Tensor &values, const at::Tensor & /*head_mapping*/, double scale,
                      const at::Tensor &tables, const at::Tensor &lengths, int64_t /*block_size*/,
                      int64_t longest, int64_t /*kv_heads*/, const pybind11::none & /*slopes*/) {
    const ixb_tensor all[] = {describe(output), describe(query),  describe(keys),
                              describe(values), describe(tables), describe(lengths)};
    raise_if_failed(ixb_paged_attention(&all[0], &all[1], &all[2], &all[3], scale, &all[4], &all[5],
                                        longest, nullptr, nullptr));
}

PYBIND11_MODULE(plain, module) {
    module.def("silu_and_mul", silu_and_mul);
    module.def("rms_norm", norm);
    module.def("paged_attention", attention);
}

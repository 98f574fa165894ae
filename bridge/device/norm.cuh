// One kernel for all four RMS norms.
#ifndef IXB_DEVICE_NORM_CUH
#define IXB_DEVICE_NORM_CUH

#include "device/pack.cuh"

namespace ixb {

struct Norm {
    Rows output, input, weight;
    int64_t rows;
    int width;
    float eps;
    Rows residual; // optional: the input is added to it, and that sum is normalised
    Rows gate;     // optional: its SiLU multiplies the result
    bool weight_plus_one;
    bool input_is_fp32; // whatever the type of the other tensors
};

inline Norm norm_of(const view &output, const view &input, const view &weight, float eps) {
    return {rows_of(output),
            rows_of(input),
            rows_of(weight),
            input.shape[0],
            (int)input.shape[1],
            eps,
            {},
            {},
            false,
            input.type == ELEMENT_F32};
}

cudaError_t queue_norm(const op_call *call, const Norm &norm);

} // namespace ixb

#endif

// The edge cases of a running softmax.
#ifndef IXB_DEVICE_SOFTMAX_CUH
#define IXB_DEVICE_SOFTMAX_CUH

#include "device/launch.cuh"

namespace ixb {

DEVICE_INLINE float normalised(float weighted, float sum) {
    return sum == 0.0f ? 0.0f : weighted / sum;
}

// What to subtract before exp. Where every score is minus infinity, that would give NaN.
DEVICE_INLINE float softmax_base(float max) {
    return max == -INFINITY ? 0.0f : max;
}

} // namespace ixb

#endif

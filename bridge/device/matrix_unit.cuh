// The matrix unit of the make that is being compiled for.
#ifndef IXB_DEVICE_MATRIX_UNIT_CUH
#define IXB_DEVICE_MATRIX_UNIT_CUH

#ifdef __NVCC__
#include "device/nvidia/unit.cuh"
#else
#include "device/iluvatar/unit.cuh"
#endif

namespace ixb {

// Only the type of what `queue` is given matters.
template <class Queue> cudaError_t with_matrix_unit(Queue queue) {
#ifdef __NVCC__
    return queue(NvidiaUnit());
#else
    return queue(IluvatarUnit());
#endif
}

} // namespace ixb

#endif

// Test fixture: in place of the product's header, so that one build runs both makes' kernels. The
// emulated card is NVIDIA's if its warps have 32 lanes.
#pragma once

#include "device/iluvatar/unit.cuh"
#include "device/nvidia/unit.cuh"

namespace ixb {

template <class Queue> cudaError_t with_matrix_unit(Queue queue) {
    return emulation_settings.warp_size == 32 ? queue(NvidiaUnit()) : queue(IluvatarUnit());
}

} // namespace ixb

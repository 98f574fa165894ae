/* Test fixture: what an extension takes from the header of CoreX's torch. The stand-ins' torches
 * have no CUDA, so host memory stands in for the card, and the stream is the default one. */
#pragma once

#include <cuda_runtime.h>
#include <torch/extension.h>

namespace at::cuda {

inline cudaStream_t getCurrentCUDAStream() {
    return nullptr;
}

} // namespace at::cuda

#define C10_CUDA_KERNEL_LAUNCH_CHECK()                                                             \
    do {                                                                                           \
        const cudaError_t error = cudaGetLastError();                                              \
        TORCH_CHECK(error == cudaSuccess, "CUDA error: ", cudaGetErrorString(error));              \
    } while (0)

/* After torch's own headers, which define both. */
#define is_cuda is_cpu

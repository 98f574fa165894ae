// For a torch with CUDA, as CoreX's is.
#include "torch/stream.h"

#include <ATen/ops/empty.h>
#include <c10/cuda/CUDAStream.h>

#include "torch/tensors.h"

namespace ixb {

// Python does this for its callers; a C program has nobody to. The first allocation sets up
// torch's CUDA state in every release, whereas the function for it has changed its name.
static void initialise_cuda(c10::Device device) {
    [[maybe_unused]] static const bool done = at::empty({0}, at::device(device)).defined();
}

static c10::cuda::CUDAStream torch_stream(cudaStream_t stream, c10::DeviceIndex device) {
    const c10::cuda::CUDAStream current = c10::cuda::getCurrentCUDAStream(device);
    if (current.stream() == stream)
        return current;
    if (stream == nullptr)
        return c10::cuda::getDefaultCUDAStream(device);
    return c10::cuda::getStreamFromExternal(stream, device);
}

bool torch_reaches(const op_call & /*call*/) {
    return true;
}

CallStream::CallStream(const op_call &call) {
    const c10::Device device = device_of(call);
    if (device.is_cpu())
        return;
    initialise_cuda(device);
    guard_.reset_stream(torch_stream(static_cast<cudaStream_t>(call.stream), device.index()));
}

} // namespace ixb

// For a torch without CUDA, which has no streams.
#include "torch/stream.h"

namespace ixb {

bool torch_reaches(const op_call &call) {
    return call.device.device_type == IXB_DEVICE_CPU;
}

CallStream::CallStream(const op_call & /*call*/) {}

} // namespace ixb

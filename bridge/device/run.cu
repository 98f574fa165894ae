#include "core/error.h"
#include "device/launch.cuh"
#include "device/picked.h"

ixb_status device_run(const op_call *call, device_queue *queue) {
    const ixb::DeviceScope scope(call);
    const cudaError_t error = scope.error() ? scope.error() : (cudaError_t)queue(call);
    if (ixb::succeeded(error))
        return IXB_OK;
    const bool no_code =
        error == cudaErrorInvalidDeviceFunction || error == cudaErrorNoKernelImageForDevice;
    return call_fail(call,
                     error == cudaErrorMemoryAllocation ? IXB_OUT_OF_MEMORY : IXB_PROVIDER_FAILED,
                     "device %d: %s (CUDA error %d)%s", ixb::device_of(call),
                     cudaGetErrorString(error), (int)error,
                     no_code ? "; the kernels were compiled for " IXB_DEVICE_ARCH
                               ", so configure again with this card's IXBRIDGE_ARCH"
                             : "");
}

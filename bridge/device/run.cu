#include "core/error.h"
#include "device/launch.cuh"

ixb_status device_run(const op_call *call, device_queue *queue, const char *wrong_card_advice) {
    const ixb::DeviceScope scope(call);
    const cudaError_t error = scope.error() ? scope.error() : (cudaError_t)queue(call);
    if (ixb::succeeded(error))
        return IXB_OK;
    const bool no_code =
        error == cudaErrorInvalidDeviceFunction || error == cudaErrorNoKernelImageForDevice;
    const bool no_memory = error == cudaErrorMemoryAllocation;
    const char *advice = no_code ? wrong_card_advice : "";
    if (no_memory)
        advice = "; pass fewer tokens at a time. A graph capture gets scratch memory only from a "
                 "torch with CUDA";
    return call_fail(call, no_memory ? IXB_OUT_OF_MEMORY : IXB_PROVIDER_FAILED,
                     "device %d: %s (CUDA error %d)%s", ixb::device_of(call),
                     cudaGetErrorString(error), (int)error, advice);
}

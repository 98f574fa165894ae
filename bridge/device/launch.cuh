// Launching a kernel on a call's device and stream.
#ifndef IXB_DEVICE_LAUNCH_CUH
#define IXB_DEVICE_LAUNCH_CUH

#include "core/capture.h"
#include "core/scratch.h"
#include "device/entries.h"

#include <cuda_runtime.h>

// For all device functions. One that stays a call keeps its arrays in local memory, and CoreX 3's
// own modules hold no call at all.
#define DEVICE_INLINE __device__ __forceinline__

namespace ixb {

// Kernels stride over their work, so no grid needs a longer axis. Tests lower it, to make them.
#ifndef IXB_DEVICE_MAX_GRID_AXIS
#define IXB_DEVICE_MAX_GRID_AXIS 65535
#endif
constexpr int MAX_GRID_AXIS = IXB_DEVICE_MAX_GRID_AXIS;

// Blocks are whole multiples of the widest warp.
constexpr int WIDEST_WARP = 64;

template <class T> __host__ DEVICE_INLINE T least(T a, T b) {
    return b < a ? b : a;
}

template <class T> __host__ DEVICE_INLINE T clamped(T value, T low, T high) {
    return value < low ? low : least(value, high);
}

template <class T> __host__ DEVICE_INLINE T divide_up(T count, int size) {
    return (count + size - 1) / size;
}

// The least power of two that is at least `count`.
inline int power_of_two_from(int count) {
    int power = 1;
    while (power < count)
        power *= 2;
    return power;
}

inline unsigned grid_axis(int64_t work, int per_block = 1) {
    return (unsigned)clamped<int64_t>(divide_up(work, per_block), 1, MAX_GRID_AXIS);
}

// Host memory reaches this provider only in a build for a stand-in SDK.
inline int device_of(const op_call *call) {
    return call->device.device_type == IXB_DEVICE_CUDA ? call->device.device_id : 0;
}

inline cudaStream_t stream_of(const op_call *call) {
    return call->device.device_type == IXB_DEVICE_CUDA ? (cudaStream_t)call->stream : nullptr;
}

// For a failure that has been dealt with: left pending, it would be blamed on the caller's next
// launch.
inline bool succeeded(cudaError_t error) {
    if (error != cudaSuccess)
        (void)cudaGetLastError();
    return error == cudaSuccess;
}

// Makes a call's device current, and the caller's again afterwards.
class DeviceScope {
  public:
    explicit DeviceScope(const op_call *call) : wanted_(device_of(call)), previous_(wanted_) {
        error_ = cudaGetDevice(&previous_);
        if (error_ == cudaSuccess && previous_ != wanted_)
            error_ = cudaSetDevice(wanted_);
    }
    ~DeviceScope() {
        if (error_ == cudaSuccess && previous_ != wanted_)
            succeeded(cudaSetDevice(previous_));
    }
    DeviceScope(const DeviceScope &) = delete;
    DeviceScope &operator=(const DeviceScope &) = delete;

    cudaError_t error() const {
        return error_;
    }

  private:
    int wanted_, previous_;
    cudaError_t error_;
};

// Scratch memory until the end of the scope, or null if there is none. Work that was queued by then
// may go on using it.
class Scratch {
  public:
    Scratch(const op_call *call, size_t bytes)
        : call_(call), memory_(bytes ? scratch_acquire(call, bytes) : nullptr) {}
    ~Scratch() {
        scratch_release(call_, memory_);
    }
    Scratch(const Scratch &) = delete;
    Scratch &operator=(const Scratch &) = delete;

    template <class T = char> T *get() const {
        return static_cast<T *>(memory_);
    }

  private:
    const op_call *call_;
    void *memory_;
};

// Unlike the chevron syntax, this returns the launch's own error and not an older one.
template <class Job>
cudaError_t launch(const op_call *call, void (*kernel)(Job), dim3 grid, dim3 block, Job job) {
    void *arguments[] = {&job};
    return cudaLaunchKernel((const void *)kernel, grid, block, arguments, 0, stream_of(call));
}

} // namespace ixb

#endif

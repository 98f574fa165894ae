// A test fixture: the few functions of c10_cuda that the bridge calls, for cards that do not exist.
// It keeps a current device and, for each device, a current stream. Card memory is host memory.
#ifndef IXB_TESTS_PRETEND_CUDA_H
#define IXB_TESTS_PRETEND_CUDA_H

#include <ATen/EmptyTensor.h>
#include <c10/core/CPUAllocator.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

namespace pretend {

constexpr c10::DeviceIndex device_count = 2;

struct State {
    c10::DeviceIndex device = 0;
    c10::StreamId streams[device_count] = {}; // a stream's id is its handle; 0 is the default one
    c10::StreamId allocated_on = -1;
    int live_allocations = 0;
};

inline State state;

inline c10::Stream stream_of(c10::DeviceIndex device, c10::StreamId id) {
    return c10::Stream(c10::Stream::UNSAFE, c10::Device(at::kCUDA, device), id);
}

struct Guard final : c10::impl::DeviceGuardImplInterface {
    c10::DeviceType type() const override {
        return at::kCUDA;
    }
    c10::DeviceIndex deviceCount() const noexcept override {
        return device_count;
    }
    c10::Device getDevice() const override {
        return {at::kCUDA, state.device};
    }
    void setDevice(c10::Device device) const override {
        state.device = device.index();
    }
    void uncheckedSetDevice(c10::Device device) const noexcept override {
        state.device = device.index();
    }
    c10::Device exchangeDevice(c10::Device device) const override {
        return {at::kCUDA, std::exchange(state.device, device.index())};
    }
    c10::Stream getStream(c10::Device device) const noexcept override {
        return stream_of(device.index(), state.streams[device.index()]);
    }
    c10::Stream exchangeStream(c10::Stream stream) const noexcept override {
        const c10::DeviceIndex device = stream.device_index();
        return stream_of(device, std::exchange(state.streams[device], stream.id()));
    }
};

struct Allocator final : c10::Allocator {
    static void release(void *memory) {
        state.live_allocations--;
        free(memory);
    }

    c10::DataPtr allocate(size_t bytes) const override {
        TORCH_CHECK_WITH(OutOfMemoryError, bytes < (1 << 20), "the pretend card is full");
        state.allocated_on = state.streams[state.device];
        state.live_allocations++;
        void *memory = malloc(bytes + 1);
        return {memory, memory, release, c10::Device(at::kCUDA, state.device)};
    }
};

inline at::Tensor empty(at::IntArrayRef size, c10::optional<at::ScalarType> type,
                        c10::optional<at::Layout>, c10::optional<at::Device>, c10::optional<bool>,
                        c10::optional<at::MemoryFormat>) {
    static Allocator allocator;
    return at::detail::empty_generic(size, &allocator, c10::DispatchKeySet(c10::DispatchKey::CUDA),
                                     type.value_or(at::kFloat), {});
}

C10_REGISTER_GUARD_IMPL(CUDA, Guard);

TORCH_LIBRARY_IMPL(aten, CUDA, library) {
    library.impl("empty.memory_format", empty);
}

} // namespace pretend

namespace c10::cuda {

cudaStream_t CUDAStream::stream() const {
    return reinterpret_cast<cudaStream_t>(id()); // NOLINT(performance-no-int-to-ptr)
}

CUDAStream getCurrentCUDAStream(DeviceIndex device) {
    return CUDAStream(pretend::stream_of(device, pretend::state.streams[device]));
}

CUDAStream getDefaultCUDAStream(DeviceIndex device) {
    return CUDAStream(pretend::stream_of(device, 0));
}

CUDAStream getStreamFromExternal(cudaStream_t stream, DeviceIndex device) {
    return CUDAStream(pretend::stream_of(device, reinterpret_cast<StreamId>(stream)));
}

} // namespace c10::cuda

#endif

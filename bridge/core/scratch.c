#include "core/scratch.h"

#include "core/config.h"

#include <stdlib.h>

static void *host_acquire(const struct op_call *call, size_t bytes) {
    (void)call;
    void *memory = NULL;
    return posix_memalign(&memory, SCRATCH_ALIGNMENT, bytes ? bytes : 1) == 0 ? memory : NULL;
}

static void host_release(const struct op_call *call, void *memory) {
    (void)call;
    free(memory);
}

static const struct scratch_allocator *allocator_for(const struct op_call *call) {
    static const struct scratch_allocator host_allocator = {host_acquire, host_release};
    if (call->device.device_type == IXB_DEVICE_CPU)
        return &host_allocator;
#if IXB_HAVE_TORCH_CUDA
    return &torch_cuda_allocator;
#elif IXB_HAVE_DEVICE
    return &device_allocator;
#else
    return NULL;
#endif
}

void *scratch_acquire(const struct op_call *call, size_t bytes) {
    const struct scratch_allocator *allocator = allocator_for(call);
    return allocator ? allocator->acquire(call, bytes) : NULL;
}

void scratch_release(const struct op_call *call, void *memory) {
    const struct scratch_allocator *allocator = allocator_for(call);
    if (allocator && memory)
        allocator->release(call, memory);
}

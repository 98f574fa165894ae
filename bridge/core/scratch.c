#include "core/scratch.h"

#include "core/config.h"

#include <stdlib.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20,
    /* From here on, malloc maps fresh pages for every call, and their faults show. */
    LARGE_BYTES = 32 << 20,
};

static void *host_acquire(const struct op_call *call, size_t bytes) {
    (void)call;
    void *memory = NULL;
    bool is_large = bytes >= LARGE_BYTES;
    if (posix_memalign(&memory, is_large ? HUGE_PAGE_BYTES : SCRATCH_ALIGNMENT, bytes + !bytes))
        return NULL;
    if (is_large)
        madvise(memory, bytes, MADV_HUGEPAGE); /* only a hint, so a refusal does not matter */
    return memory;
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

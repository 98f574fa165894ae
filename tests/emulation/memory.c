/* The emulated card's memory. It comes from malloc, so ASan guards it. */
#define _GNU_SOURCE
#include "card.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    ALIGNMENT = 256,
    POISONED_BYTES = 16 << 20,
};

static atomic_size_t bytes_in_use;

static size_t bytes_available(void) {
    size_t used = bytes_in_use;
    return card_is("full") || used > emulation_settings.memory ? 0
                                                               : emulation_settings.memory - used;
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
    *available = bytes_available();
    *total = emulation_settings.memory;
    return card_fault();
}

cudaError_t cudaMalloc(void **memory, size_t bytes) {
    cudaError_t error = card_fault();
    if (error == cudaSuccess)
        error = capture_forbid();
    if (error != cudaSuccess)
        return error;
    if (bytes > bytes_available() || posix_memalign(memory, ALIGNMENT, bytes) != 0)
        return card_result(cudaErrorMemoryAllocation);
    /* All ones is NaN in every float type, so reading fresh memory shows. */
    memset(*memory, 0xff, bytes < POISONED_BYTES ? bytes : POISONED_BYTES);
    bytes_in_use += malloc_usable_size(*memory);
    __atomic_add_fetch(&emulation_counts.allocations, 1, __ATOMIC_RELAXED);
    return cudaSuccess;
}

cudaError_t cudaFree(void *memory) {
    cudaError_t error = cudaDeviceSynchronize();
    if (error == cudaSuccess && memory) {
        bytes_in_use -= malloc_usable_size(memory);
        free(memory);
    }
    return error;
}

struct transfer {
    void *to;
    const void *from; /* NULL fills with `value` */
    int value;
    size_t bytes;
};

static void transfer_run(void (*unused)(void), const void *argument) {
    (void)unused;
    const struct transfer *transfer = argument;
    if (transfer->from)
        memmove(transfer->to, transfer->from, transfer->bytes);
    else
        memset(transfer->to, transfer->value, transfer->bytes);
}

static cudaError_t transfer_queue(struct transfer transfer, cudaStream_t stream) {
    if (transfer.bytes == 0)
        return card_fault();
    struct emulation_launch launch =
        emulation_single_thread(transfer_run, &transfer, sizeof transfer);
    return emulation_queue(&launch, stream);
}

cudaError_t cudaMemsetAsync(void *memory, int value, size_t bytes, cudaStream_t stream) {
    return transfer_queue((struct transfer){.to = memory, .value = value, .bytes = bytes}, stream);
}

cudaError_t cudaMemset(void *memory, int value, size_t bytes) {
    return cudaMemsetAsync(memory, value, bytes, NULL);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
    if (kind > cudaMemcpyDefault || (bytes && (!to || !from)))
        return card_result(cudaErrorInvalidValue);
    return transfer_queue((struct transfer){.to = to, .from = from, .bytes = bytes}, stream);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind) {
    cudaError_t error = cudaDeviceSynchronize();
    return error ? error : cudaMemcpyAsync(to, from, bytes, kind, NULL);
}

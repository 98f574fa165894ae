#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "core/first_call_card.h"

#include "core/scratch.h"
#include "inputs/cuda_functions.h"

#include <dlfcn.h>
#include <string.h>
#include <time.h>

enum {
    MOST_CARDS = 64,
    /* A card fills less than this faster than the host can queue the fills. */
    LEAST_DELAY_BYTES = 4 << 20,
    MOST_DELAY_FILLS = 64,
};

static struct cuda_functions cuda;
/* Kept for good, since torch's allocator and the GEMM libraries keep memory for each stream. */
static ixb_stream check_streams[MOST_CARDS];

static bool is_on_card(const struct check_memory *memory) {
    return memory->real->device.device_type != IXB_DEVICE_CPU;
}

/* Returns NULL, or what is missing. A search that fails is repeated, since the program may load a
 * runtime later. Checks never overlap, so this needs no lock. */
static const char *find_runtime(void) {
    static bool is_found;
    const char *missing = is_found ? NULL : cuda_functions_find(&cuda, RTLD_DEFAULT);
    is_found = !missing;
    return missing;
}

static const char *fault_of(struct check_memory *memory, int error) {
    if (!error)
        return NULL;
    cuda_take_last_error(&cuda);
    memory->is_exhausted = error == CUDA_NO_MEMORY;
    return cuda.GetErrorString(error);
}

/* The caller's work is waited for since it may share a vendor's workspace with the check. */
static const char *enter_card(struct check_memory *memory) {
    const char *missing = find_runtime();
    if (missing)
        return missing;
    int device = memory->real->device.device_id;
    if (device < 0 || device >= MOST_CARDS)
        return "the tensors' device_id is not from 0 to 63";
    int error = cuda.GetDevice(&memory->previous_device);
    if (!error && memory->previous_device != device) {
        error = cuda.SetDevice(device);
        memory->is_entered = !error;
    }
    error = error ? error : cuda.StreamSynchronize(memory->real->stream);
    ixb_stream stream = check_streams[device];
    bool is_non_blocking = false;
    if (!error && !stream)
        error = cuda_create_stream(&cuda, &stream, &is_non_blocking);
    if (!error)
        memory->stream = check_streams[device] = stream;
    return fault_of(memory, error);
}

/* On a card, the live memory is followed by the rest of the delay's, and then by the loaded copy.
 */
static size_t delay_bytes(const struct check_memory *memory) {
    return memory->bytes < LEAST_DELAY_BYTES ? LEAST_DELAY_BYTES : memory->bytes;
}

const char *check_memory_open(struct check_memory *memory, size_t bytes) {
    const char *fault = is_on_card(memory) ? enter_card(memory) : NULL;
    if (fault)
        return fault;
    memory->bytes = bytes;
    memory->live =
        scratch_acquire(memory->real, is_on_card(memory) ? delay_bytes(memory) + bytes : bytes);
    memory->is_exhausted = !memory->live;
    return memory->live ? NULL : "out of memory for its input";
}

const char *check_memory_load(struct check_memory *memory, char *place, const char *bytes,
                              size_t size) {
    if (is_on_card(memory))
        return fault_of(memory, cuda.MemcpyAsync(place + delay_bytes(memory), bytes, size,
                                                 COPY_TO_CARD, memory->stream));
    memcpy(place, bytes, size);
    return NULL;
}

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

const char *check_memory_deliver(struct check_memory *memory) {
    if (!is_on_card(memory))
        return NULL;
    int error = cuda.StreamSynchronize(memory->stream);
    double start = seconds_now();
    error = error ? error : cuda.MemsetAsync(memory->live, 0, delay_bytes(memory), memory->stream);
    error = error ? error : cuda.StreamSynchronize(memory->stream);
    double fill = seconds_now() - start;
    for (int i = 1; !error && i <= MOST_DELAY_FILLS && i * fill < STREAM_DELAY_SECONDS; i++)
        error = cuda.MemsetAsync(memory->live, 0, delay_bytes(memory), memory->stream);
    return fault_of(memory, error
                                ? error
                                : cuda.MemcpyAsync(memory->live, memory->live + delay_bytes(memory),
                                                   memory->bytes, COPY_ON_CARD, memory->stream));
}

const char *check_memory_drain(struct check_memory *memory) {
    return is_on_card(memory) ? fault_of(memory, cuda.StreamSynchronize(memory->stream)) : NULL;
}

const char *check_memory_fetch(struct check_memory *memory, char *bytes, const char *place,
                               size_t size) {
    int error = cuda.MemcpyAsync(bytes, place, size, COPY_FROM_CARD, memory->stream);
    return fault_of(memory, error ? error : cuda.StreamSynchronize(memory->stream));
}

void check_memory_close(struct check_memory *memory, bool has_failed) {
    if (has_failed && memory->live && find_runtime() == NULL) {
        cuda.DeviceSynchronize();
        cuda_take_last_error(&cuda);
    }
    scratch_release(memory->real, memory->live);
    if (memory->is_entered)
        cuda.SetDevice(memory->previous_device);
}

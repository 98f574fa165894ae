#include "worker/card.h"

#include "core/profile_card.h"
#include "inputs/cuda_functions.h"
#include "worker/api.h"
#include "worker/stopwatch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    EVENT_NOT_READY = 600, // the answer to a query, and no fault
    MEMORY_ALIGNMENT = 256,
    LEAST_FREE_BYTES = 1 << 20,
    MAX_DELAY_BYTES = 256 << 20,
    DELAY_FILLS = 4,
};

static struct cuda_functions cuda;
static void *card_stream;
static bool stream_is_non_blocking;

bool card_has_runtime(void) {
    return api.handle && dlsym(api.handle, "cudaMalloc");
}

static const char *cuda_message(int error) {
    return error ? cuda.GetErrorString(error) : NULL;
}

static const char *card_start(void) {
    const char *missing = card_has_runtime() ? cuda_functions_find(&cuda, api.handle)
                                             : "the bridge loads no CUDA runtime";
    if (missing)
        return missing;
    void *memory = NULL;
    int error = cuda.SetDevice(0);
    error = error ? error : cuda_create_stream(&cuda, &card_stream, &stream_is_non_blocking);
    error = error ? error : cuda.Malloc(&memory, LEAST_FREE_BYTES);
    return cuda_message(error ? error : cuda.Free(memory));
}

const char *card_open(void) {
    static bool tried;
    static const char *problem;
    if (!tried)
        problem = card_start();
    tried = true;
    return problem;
}

const char *card_describe(void) {
    // cudaDeviceProp grows from release to release, but its name stays first.
    static _Alignas(16) char properties[16384];
    static char text[320];
    int (*ask)(void *, int) = (int (*)(void *, int))dlsym(api.handle, "cudaGetDeviceProperties");
    char capability[CAPABILITY_SIZE] = "unknown";
    card_capability(api.handle, capability);
    snprintf(text, sizeof text, "%s %.256s", capability,
             ask && ask(properties, 0) == 0 ? properties : "unnamed");
    return text;
}

bool card_stream_is_non_blocking(void) {
    return stream_is_non_blocking;
}

void card_wait_for_all_streams(void) {
    cuda.DeviceSynchronize();
}

void card_clear(void *memory, size_t bytes) {
    cuda.MemsetAsync(memory, 0, bytes, card_stream);
}

static double seconds_to_clear(void *memory, size_t bytes) {
    double start = monotonic_seconds();
    card_clear(memory, bytes);
    memory_drain(IXB_DEVICE_CUDA);
    return monotonic_seconds() - start;
}

// The delay is a few fills of a buffer, whose size is found once by doubling it.
void card_delay_stream(void) {
    static void *memory;
    static size_t bytes;
    for (size_t size = LEAST_FREE_BYTES; !bytes; size *= 2) {
        memory_release(IXB_DEVICE_CUDA, memory);
        memory = memory_acquire(IXB_DEVICE_CUDA, size);
        if (!memory || size == MAX_DELAY_BYTES ||
            fmin(seconds_to_clear(memory, size), seconds_to_clear(memory, size)) * DELAY_FILLS >
                STREAM_DELAY_SECONDS)
            bytes = size;
    }
    for (int i = 0; memory && i < DELAY_FILLS; i++)
        card_clear(memory, bytes);
}

ixb_stream memory_stream(int32_t device_type) {
    return device_type == IXB_DEVICE_CPU ? NULL : card_stream;
}

void *memory_acquire(int32_t device_type, size_t bytes) {
    void *memory = NULL;
    if (device_type == IXB_DEVICE_CPU)
        return posix_memalign(&memory, MEMORY_ALIGNMENT, bytes) == 0 ? memory : NULL;
    if (cuda.Malloc(&memory, bytes) == 0)
        return memory;
    cuda_take_last_error(&cuda);
    return NULL;
}

void memory_release(int32_t device_type, void *memory) {
    if (device_type == IXB_DEVICE_CPU)
        free(memory);
    else if (memory)
        cuda.Free(memory);
}

const char *memory_drain(int32_t device_type) {
    if (device_type == IXB_DEVICE_CPU)
        return NULL;
    // A launch that never started, as for the wrong architecture, shows only in the last error.
    int error = cuda.StreamSynchronize(card_stream);
    error = error ? error : cuda_take_last_error(&cuda);
    return error == EVENT_NOT_READY ? NULL : cuda_message(error);
}

static const char *memory_transfer(int32_t device_type, void *to, const void *from, size_t bytes,
                                   int direction) {
    if (device_type == IXB_DEVICE_CPU) {
        memcpy(to, from, bytes);
        return NULL;
    }
    int error = cuda.MemcpyAsync(to, from, bytes, direction, card_stream);
    return cuda_message(error ? error : cuda.StreamSynchronize(card_stream));
}

const char *memory_upload(int32_t device_type, void *to, const void *from, size_t bytes) {
    return memory_transfer(device_type, to, from, bytes, COPY_TO_CARD);
}

const char *memory_download(int32_t device_type, void *to, const void *from, size_t bytes) {
    return memory_transfer(device_type, to, from, bytes, COPY_FROM_CARD);
}

void memory_copy(int32_t device_type, void *to, const void *from, size_t bytes) {
    if (device_type == IXB_DEVICE_CPU)
        memcpy(to, from, bytes);
    else
        cuda.MemcpyAsync(to, from, bytes, COPY_ON_CARD, card_stream);
}

const char *event_create(void **event) {
    if (card_open())
        return card_open();
    if (!cuda.EventCreate || !cuda.EventRecord || !cuda.EventSynchronize || !cuda.EventElapsedTime)
        return "the CUDA runtime lacks a function for events";
    return cuda_message(cuda.EventCreate(event));
}

void event_record(void *event) {
    cuda.EventRecord(event, card_stream);
}

double event_seconds(void *start, void *end) {
    float milliseconds = 0;
    if (cuda.EventSynchronize(end) != 0 || cuda.EventElapsedTime(&milliseconds, start, end) != 0)
        return NAN;
    return (double)milliseconds / 1e3;
}

#include "worker/card.h"

#include "core/profile_card.h"
#include "worker/api.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    COPY_TO_CARD = 1,
    COPY_FROM_CARD = 2,
    COPY_ON_CARD = 3,
    EVENT_NOT_READY = 600, // the answer to a query, and no fault
    MEMORY_ALIGNMENT = 256,
    LEAST_FREE_BYTES = 1 << 20,
};

#define CUDA_FUNCTIONS(X)                                                                          \
    X(const char *, GetErrorString, int)                                                           \
    X(int, GetLastError, void)                                                                     \
    X(int, SetDevice, int)                                                                         \
    X(int, DeviceSynchronize, void)                                                                \
    X(int, Malloc, void **, size_t)                                                                \
    X(int, Free, void *)                                                                           \
    X(int, Memcpy, void *, const void *, size_t, int)                                              \
    X(int, MemcpyAsync, void *, const void *, size_t, int, void *)                                 \
    X(int, StreamCreate, void **)                                                                  \
    X(int, EventCreate, void **)                                                                   \
    X(int, EventRecord, void *, void *)                                                            \
    X(int, EventSynchronize, void *)                                                               \
    X(int, EventElapsedTime, float *, void *, void *)

#define CUDA_POINTER(result, name, ...) result (*(name))(__VA_ARGS__);
#define CUDA_FIND(result, name, ...)                                                               \
    cuda.name = (__typeof__(cuda.name))dlsym(api.handle, "cuda" #name);                            \
    if (!cuda.name)                                                                                \
        return false;

static struct { CUDA_FUNCTIONS(CUDA_POINTER) } cuda;
static void *card_stream;

bool card_has_runtime(void) {
    if (!api.handle)
        return false;
    CUDA_FUNCTIONS(CUDA_FIND)
    return true;
}

static const char *cuda_message(int error) {
    return error ? cuda.GetErrorString(error) : NULL;
}

static const char *card_start(void) {
    if (!card_has_runtime())
        return "the bridge loads no CUDA runtime";
    void *memory = NULL;
    int error = cuda.SetDevice(0);
    error = error ? error : cuda.StreamCreate(&card_stream);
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

ixb_stream memory_stream(int32_t device_type) {
    return device_type == IXB_DEVICE_CPU ? NULL : card_stream;
}

void *memory_acquire(int32_t device_type, size_t bytes) {
    void *memory = NULL;
    if (device_type == IXB_DEVICE_CPU)
        return posix_memalign(&memory, MEMORY_ALIGNMENT, bytes) == 0 ? memory : NULL;
    if (cuda.Malloc(&memory, bytes) == 0)
        return memory;
    cuda.GetLastError(); // or the next launch would report it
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
    int error = cuda.DeviceSynchronize();
    error = error ? error : cuda.GetLastError();
    return error == EVENT_NOT_READY ? NULL : cuda_message(error);
}

static const char *memory_transfer(int32_t device_type, void *to, const void *from, size_t bytes,
                                   int direction) {
    if (device_type != IXB_DEVICE_CPU)
        return cuda_message(cuda.Memcpy(to, from, bytes, direction));
    memcpy(to, from, bytes);
    return NULL;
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
    return card_open() ? card_open() : cuda_message(cuda.EventCreate(event));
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

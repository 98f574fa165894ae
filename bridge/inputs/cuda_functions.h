// The CUDA runtime's functions that carry a known input to the card and back. They are looked up at
// run time, since neither the trial nor every build of the library links a runtime.
#ifndef IXB_INPUTS_CUDA_FUNCTIONS_H
#define IXB_INPUTS_CUDA_FUNCTIONS_H

#include <stdbool.h>
#include <stddef.h>

enum {
    COPY_TO_CARD = 1,
    COPY_FROM_CARD = 2,
    COPY_ON_CARD = 3,
};

enum {
    CUDA_NO_MEMORY = 2 // cudaErrorMemoryAllocation
};

// Work on a stream is held up for this long, so that the host can launch a call's kernels
// meanwhile.
#define STREAM_DELAY_SECONDS 0.001

#define CUDA_REQUIRED(X)                                                                           \
    X(const char *, GetErrorString, int)                                                           \
    X(int, GetDevice, int *)                                                                       \
    X(int, SetDevice, int)                                                                         \
    X(int, DeviceSynchronize, void)                                                                \
    X(int, Malloc, void **, size_t)                                                                \
    X(int, Free, void *)                                                                           \
    X(int, MemcpyAsync, void *, const void *, size_t, int, void *)                                 \
    X(int, MemsetAsync, void *, int, size_t, void *)                                               \
    X(int, StreamCreate, void **)                                                                  \
    X(int, StreamSynchronize, void *)

// Each of these may be NULL.
#define CUDA_OPTIONAL(X)                                                                           \
    X(int, GetLastError, void)                                                                     \
    X(int, StreamCreateWithFlags, void **, unsigned)                                               \
    X(int, StreamCreateWithPriority, void **, unsigned, int)                                       \
    X(int, EventCreate, void **)                                                                   \
    X(int, EventRecord, void *, void *)                                                            \
    X(int, EventSynchronize, void *)                                                               \
    X(int, EventElapsedTime, float *, void *, void *)

#define CUDA_POINTER(result, name, ...) result (*(name))(__VA_ARGS__);
struct cuda_functions {
    CUDA_REQUIRED(CUDA_POINTER) CUDA_OPTIONAL(CUDA_POINTER)
};

// `scope` is dlsym's. Returns NULL, or a sentence about a function that is missing.
const char *cuda_functions_find(struct cuda_functions *runtime, void *scope);

// Also clears it, or the next launch would report it.
int cuda_take_last_error(const struct cuda_functions *runtime);

// Makes a stream that does not keep in step with the default one, if the runtime has such streams.
int cuda_create_stream(const struct cuda_functions *runtime, void **stream, bool *is_non_blocking);

#endif

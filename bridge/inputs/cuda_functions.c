#include "inputs/cuda_functions.h"

#include <dlfcn.h>

enum {
    STREAM_NON_BLOCKING = 1
};

#define CUDA_FIND(result, name, ...)                                                               \
    runtime->name = (__typeof__(runtime->name))dlsym(scope, "cuda" #name);
#define CUDA_REQUIRE(result, name, ...)                                                            \
    missing = runtime->name ? missing : "the CUDA runtime that the bridge loads has no cuda" #name;

const char *cuda_functions_find(struct cuda_functions *runtime, void *scope) {
    const char *missing = NULL;
    CUDA_REQUIRED(CUDA_FIND)
    CUDA_OPTIONAL(CUDA_FIND)
    CUDA_REQUIRED(CUDA_REQUIRE)
    return missing;
}

int cuda_take_last_error(const struct cuda_functions *runtime) {
    return runtime->GetLastError ? runtime->GetLastError() : 0;
}

int cuda_create_stream(const struct cuda_functions *runtime, void **stream, bool *is_non_blocking) {
    *is_non_blocking = runtime->StreamCreateWithFlags &&
                       runtime->StreamCreateWithFlags(stream, STREAM_NON_BLOCKING) == 0;
    if (*is_non_blocking)
        return 0;
    *is_non_blocking = runtime->StreamCreateWithPriority &&
                       runtime->StreamCreateWithPriority(stream, STREAM_NON_BLOCKING, 0) == 0;
    cuda_take_last_error(runtime);
    return *is_non_blocking ? 0 : runtime->StreamCreate(stream);
}

// The bridge's functions, as loaded into a worker.
#ifndef TRIAL_WORKER_API_H
#define TRIAL_WORKER_API_H

#include "core/call.h"

#define API_FUNCTIONS(X)                                                                           \
    IXB_OPERATORS(X)                                                                               \
    X(last_error)                                                                                  \
    X(last_candidate)                                                                              \
    X(build_record)                                                                                \
    X(candidate_name)                                                                              \
    X(candidate_fact)                                                                              \
    X(case_candidate)                                                                              \
    X(choose_provider)                                                                             \
    X(profile_fact)                                                                                \
    X(watch_stages)

#define API_POINTER(name) __typeof__(ixb_##name) *(name);
struct api {
    void *handle;
    API_FUNCTIONS(API_POINTER)
};

extern struct api api;

// Returns NULL, or why the library cannot be used. `libpython` may be "".
const char *api_load(const char *library, const char *libpython);

#endif

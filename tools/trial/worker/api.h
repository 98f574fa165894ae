// The bridge's functions, as loaded into a worker.
#ifndef TRIAL_WORKER_API_H
#define TRIAL_WORKER_API_H

#include "inputs/problem.h"

#define API_FUNCTIONS(X)                                                                           \
    X(last_error)                                                                                  \
    X(last_candidate)                                                                              \
    X(build_record)                                                                                \
    X(candidate_name)                                                                              \
    X(candidate_fact)                                                                              \
    X(case_candidate)                                                                              \
    X(choose_provider)                                                                             \
    X(profile_fact)                                                                                \
    X(watch_stages)

struct api {
    void *handle;
    struct entry_points operators;
    API_FUNCTIONS(ENTRY_POINT)
};

extern struct api api;

// Returns NULL, or why the library cannot be used. `libpython` may be "".
const char *api_load(const char *library, const char *libpython);
// Whether the provider of one of the operator's candidates has this trait.
bool api_candidate_has(enum operator_id op, const char *candidate, enum provider_trait trait);
// Whether a candidate is built by the device compiler, from kernels of our own.
bool api_is_device_code(const char *candidate);

#endif

// Which folder is the CoreX SDK, found as cmake/detail/find/corex_search.cmake finds it.
#ifndef DOCTOR_SDK_H
#define DOCTOR_SDK_H

#include "doctor/request.h"

struct sdk_root {
    const char *path;    // resolved
    const char *version; // NULL if it tells none
    const char *fault;   // why it is no SDK, or NULL
};

// What is absent is NULL.
struct sdk {
    const char *root, *version, *library_dir, *driver_dir, *compiler, *cuinfer;
    const char *reason; // why there is no root
    struct {
        LIST_OF(struct sdk_root);
    } roots; // every folder that a search would try, in order
};

struct sdk sdk_find(struct arena *arena, const struct doctor_request *request);

#endif

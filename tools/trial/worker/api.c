#include "worker/api.h"

#include <dlfcn.h>

struct api api;

#define API_FIND(name)                                                                             \
    api.name = (__typeof__(api.name))dlsym(handle, "ixb_" #name);                                  \
    if (!api.name)                                                                                 \
        return "it lacks ixb_" #name ", so it is no ixbridge of this version";

const char *api_load(const char *library, const char *libpython) {
    // A vendor library that is a Python extension leaves the interpreter's symbols undefined.
    if (*libpython && !dlopen(libpython, RTLD_LAZY | RTLD_GLOBAL))
        return dlerror();
    void *handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
    if (!handle)
        return dlerror();
    API_FUNCTIONS(API_FIND)
    api.handle = handle;
    return NULL;
}

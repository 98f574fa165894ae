#include "worker/api.h"

#include "core/profile_record.h"

#include <dlfcn.h>

struct api api;

#define FIND_INTO(table, name)                                                                     \
    (table).name = (__typeof__((table).name))dlsym(handle, "ixb_" #name);                          \
    if (!(table).name)                                                                             \
        return "it lacks ixb_" #name ", so it is no ixbridge of this version";
#define FIND_OPERATOR(name) FIND_INTO(api.operators, name)
#define API_FIND(name) FIND_INTO(api, name)

const char *api_load(const char *library, const char *libpython) {
    // A vendor library that is a Python extension leaves the interpreter's symbols undefined.
    if (*libpython && !dlopen(libpython, RTLD_LAZY | RTLD_GLOBAL))
        return dlerror();
    void *handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
    if (!handle)
        return dlerror();
    IXB_OPERATORS(FIND_OPERATOR)
    API_FUNCTIONS(API_FIND)
    api.handle = handle;
    return NULL;
}

bool api_candidate_has(enum operator_id op, const char *candidate, enum provider_trait trait) {
    const char *provider = api.candidate_fact(operator_table[op].name, candidate, "provider");
    return provider && provider_has(provider, trait);
}

bool api_is_device_code(const char *candidate) {
    struct built_candidate built;
    return record_find_candidate(api.build_record(), candidate, &built) &&
           strcmp(built.needs, "device_compiler") == 0;
}

#include "names/demangle.h"

#include "names/quarantine.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdlib.h>

typedef char *demangler(const char *name, char *buffer, size_t *size, int *status);

// Names up to this length and this bound on their expansion are demangled in this process.
enum {
    TRUSTED_LENGTH = 1024,
    TRUSTED_EXPANSION = 4 << 20,
    PACK_FACTOR = 32
};

static const char *load_error;

#ifdef BRIDGECHECK_STATIC
extern demangler __cxa_demangle;

static demangler *load_demangler(void) {
    return __cxa_demangle;
}
#else
// Loaded on first use, so that the --load child holds no libstdc++ that could stand in for the
// one that the checked library should bring.
static demangler *load_demangler(void) {
    static demangler *function;
    if (function || load_error)
        return function;
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL);
    void *address = library ? dlsym(library, "__cxa_demangle") : NULL;
    memcpy((void *)&function, (const void *)&address, sizeof address);
    if (!function)
        load_error = "libstdc++.so.6, whose demangler reads C++ names, cannot be loaded";
    return function;
}
#endif

const char *demangle_failure(void) {
    return load_error;
}

// The number in a back reference "S<base 36>_", or -1 if `at` starts none.
static int back_reference(const char *at) {
    int number = 0;
    for (at++; number < TRUSTED_LENGTH && (isdigit(*at & 0xff) || isupper(*at & 0xff)); at++)
        number = number * 36 + (*at <= '9' ? *at - '0' : *at - 'A' + 10) + 1;
    return *at == '_' ? number % TRUSTED_LENGTH : -1;
}

// Back references let a short name stand for gigabytes. A part that is referred to n times is
// printed at most n + 1 times as often as its surroundings, so the product bounds the result.
static bool expansion_is_small(const char *name, size_t length) {
    unsigned short uses[TRUSTED_LENGTH] = {0};
    double bound = (double)length;
    for (const char *at = name; *at; at++) {
        int target = *at == 'S' ? back_reference(at) : -1;
        if (target >= 0) {
            uses[target]++;
            bound *= (uses[target] + 1.0) / uses[target];
        } else if (*at == 'T' && at[1 + strspn(at + 1, "0123456789")] == '_') {
            bound *= 2;
        } else if ((*at == 'D' || *at == 's') && at[1] == 'p' && strchr(name, 'T')) {
            bound *= PACK_FACTOR;
        }
    }
    return bound <= TRUSTED_EXPANSION;
}

static char *run_demangler(const char *name) {
    int status = 0;
    char *result = load_demangler()(name, NULL, NULL, &status);
    if (status == -1)
        arena_exhausted();
    return result;
}

const char *demangle(struct arena *arena, const char *name) {
    size_t length = strnlen(name, DEMANGLE_MAX_NAME + 1);
    if (!demangle_applies(name) || length > DEMANGLE_MAX_NAME || !load_demangler())
        return name;
    if (length > TRUSTED_LENGTH || !expansion_is_small(name, length)) {
        const char *guarded = quarantine_call(arena, run_demangler, name);
        return guarded ? guarded : name;
    }
    char *result = run_demangler(name);
    if (result && strlen(result) <= DEMANGLE_MAX_RESULT)
        name = arena_string(arena, result);
    free(result);
    return name;
}

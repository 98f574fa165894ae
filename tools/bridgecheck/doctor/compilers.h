// Whether this host can compile device kernels and code that uses torch.
#ifndef DOCTOR_COMPILERS_H
#define DOCTOR_COMPILERS_H

#include "doctor/cards.h"

struct compilers {
    const char *device_version;  // the first line of --version, or NULL
    const char *device_language; // what follows -x, or NULL
    const char *device_reason;   // why no kernel can be compiled, or NULL
    const char *cxx;             // NULL if there is no C++ compiler
};

// Runs the SDK's compiler on a small kernel, in a temporary folder.
struct compilers compilers_try(struct arena *arena, const struct sdk *sdk,
                               const struct cards *cards, double seconds);

#endif

// What doctor is asked. Each field but the last two stands for a variable of configure.
#ifndef DOCTOR_REQUEST_H
#define DOCTOR_REQUEST_H

#include "common/text.h"

// A field that was not given is NULL.
struct doctor_request {
    const char *corex;    // CoreX_ROOT
    const char *ixformer; // Ixformer_ROOT
    const char *python;   // Python3_EXECUTABLE
    const char *arch;     // IXBRIDGE_ARCH
    const char *sysroot;  // CMAKE_FIND_ROOT_PATH
    struct strings patterns;
    double seconds; // for each program that is run
};

#endif

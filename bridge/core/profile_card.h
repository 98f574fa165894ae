/* The architecture of the card, as a profile records it. */
#ifndef IXB_PROFILE_CARD_H
#define IXB_PROFILE_CARD_H

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>

enum {
    CAPABILITY_SIZE = 24,
    CUDA_ATTRIBUTE_MAJOR = 75,
    CUDA_ATTRIBUTE_MINOR = 76,
};

/* Such as "7.1", for this thread's card, from the CUDA runtime that dlsym finds in `scope`. */
static inline bool card_capability(void *scope, char capability[CAPABILITY_SIZE]) {
    int (*get_device)(int *) = (int (*)(int *))dlsym(scope, "cudaGetDevice");
    int (*ask)(int *, int, int) = (int (*)(int *, int, int))dlsym(scope, "cudaDeviceGetAttribute");
    int device = 0;
    int major = 0;
    int minor = 0;
    if (!get_device || !ask || get_device(&device) != 0 ||
        ask(&major, CUDA_ATTRIBUTE_MAJOR, device) != 0 ||
        ask(&minor, CUDA_ATTRIBUTE_MINOR, device) != 0)
        return false;
    snprintf(capability, CAPABILITY_SIZE, "%d.%d", major, minor);
    return true;
}

#endif

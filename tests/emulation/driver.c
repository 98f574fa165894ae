/* The stand-in libcuda. */
#include "cuda.h"

#include <stdlib.h>
#include <string.h>

CUresult cuInit(unsigned flags) {
    (void)flags;
    const char *state = getenv("IXBRIDGE_TEST_CARD");
    return state && strcmp(state, "absent") == 0 ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version) {
    *version = CUDA_VERSION;
    return CUDA_SUCCESS;
}

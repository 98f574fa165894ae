/* Test fixture: a few calls of the driver API. Every CoreX release says that it is CUDA 10.2. */
#ifndef EMULATION_CUDA_H
#define EMULATION_CUDA_H

#define CUDA_VERSION 10020

typedef enum cudaError_enum {
    CUDA_SUCCESS = 0,
    CUDA_ERROR_NO_DEVICE = 100,
} CUresult;

#ifdef __cplusplus
extern "C" {
#endif

CUresult cuInit(unsigned flags);
CUresult cuDriverGetVersion(int *version);

#ifdef __cplusplus
}
#endif

#endif

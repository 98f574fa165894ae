/* Test fixture: the GEMM of CoreX's libcuinfer. */
#ifndef EMULATION_IXINFER_H
#define EMULATION_IXINFER_H

#include "cuda_runtime_api.h"

#define CUINFER_MAJOR 7
#define CUINFER_MINOR 6
#define CUINFER_PATCHLEVEL 5

typedef struct cuinferContext *cuinferHandle_t;

typedef enum {
    CUINFER_STATUS_SUCCESS = 0,
    CUINFER_STATUS_ALLOC_FAILED = 2,
    CUINFER_STATUS_NOT_SUPPORTED = 9,
} cuinferStatus_t;

typedef enum {
    CUINFER_OP_N,
    CUINFER_OP_T,
} cuinferOperation_t;

typedef enum {
    CUINFER_POINTER_MODE_HOST,
} cuinferPointerMode_t;

typedef enum {
    CUINFER_BLAS_GEMM_CUSTOM_NONE,
} cuinferGEMMCustomOption_t;

#ifdef __cplusplus
extern "C" {
#endif

cuinferStatus_t cuinferCreate(cuinferHandle_t *handle);
cuinferStatus_t cuinferDestroy(cuinferHandle_t handle);
cuinferStatus_t cuinferCustomGemm(cuinferHandle_t handle, cudaStream_t stream,
                                  cuinferPointerMode_t mode, cuinferOperation_t a_operation,
                                  cuinferOperation_t b_operation, int m, int n, int k,
                                  const void *alpha, const void *a, cudaDataType_t a_type, int lda,
                                  long long a_stride, const void *b, cudaDataType_t b_type, int ldb,
                                  long long b_stride, const void *beta, void *c,
                                  cudaDataType_t c_type, int ldc, long long c_stride, int batches,
                                  cudaDataType_t compute_type, cudaDataType_t scale_type,
                                  const void *host_extra, const void *device_extra,
                                  cuinferGEMMCustomOption_t option);

#ifdef __cplusplus
}
#endif

#endif

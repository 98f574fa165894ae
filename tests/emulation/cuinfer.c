/* The stand-in libcuinfer. It takes only what the real one is known to take: half types, summed
 * in fp32. */
#include "gemm.h"
#include "ixinfer.h"

cuinferStatus_t cuinferCreate(cuinferHandle_t *handle) {
    *handle = (cuinferHandle_t)gemm_context_create();
    return *handle ? CUINFER_STATUS_SUCCESS : CUINFER_STATUS_ALLOC_FAILED;
}

cuinferStatus_t cuinferDestroy(cuinferHandle_t handle) {
    return cudaFree(handle) ? CUINFER_STATUS_NOT_SUPPORTED : CUINFER_STATUS_SUCCESS;
}

cuinferStatus_t cuinferCustomGemm(cuinferHandle_t handle, cudaStream_t stream,
                                  cuinferPointerMode_t mode, cuinferOperation_t a_operation,
                                  cuinferOperation_t b_operation, int m, int n, int k,
                                  const void *alpha, const void *a, cudaDataType_t a_type, int lda,
                                  long long a_stride, const void *b, cudaDataType_t b_type, int ldb,
                                  long long b_stride, const void *beta, void *c,
                                  cudaDataType_t c_type, int ldc, long long c_stride, int batches,
                                  cudaDataType_t compute_type, cudaDataType_t scale_type,
                                  const void *host_extra, const void *device_extra,
                                  cuinferGEMMCustomOption_t option) {
    bool plain = mode == CUINFER_POINTER_MODE_HOST && option == CUINFER_BLAS_GEMM_CUSTOM_NONE &&
                 batches == 1 && !a_stride && !b_stride && !c_stride && !host_extra &&
                 !device_extra;
    if (!plain || a_type == CUDA_R_32F || compute_type != CUDA_R_32F || scale_type != CUDA_R_32F)
        return CUINFER_STATUS_NOT_SUPPORTED;
    const struct gemm gemm = {m,
                              n,
                              k,
                              *(const float *)alpha,
                              *(const float *)beta,
                              .a = {a, a_type, lda, a_operation == CUINFER_OP_T},
                              .b = {b, b_type, ldb, b_operation == CUINFER_OP_T},
                              .c = {c, c_type, ldc, false}};
    return gemm_queue((struct gemm_context *)handle, &gemm, stream) ? CUINFER_STATUS_SUCCESS
                                                                    : CUINFER_STATUS_NOT_SUPPORTED;
}

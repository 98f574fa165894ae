/* The stand-in libcublas. */
#define EMULATION_CUBLAS_11
#include "cublas_v2.h"
#include "gemm.h"

cublasStatus_t cublasCreate(cublasHandle_t *handle) {
    *handle = (cublasHandle_t)gemm_context_create();
    return *handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_ALLOC_FAILED;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
    ((struct gemm_context *)handle)->stream = stream;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
    if (mode != CUBLAS_DEFAULT_MATH && !emulation_settings.cublas_is_11)
        return CUBLAS_STATUS_INVALID_VALUE;
    ((struct gemm_context *)handle)->keeps_fp32 =
        mode == CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t a_operation,
                            cublasOperation_t b_operation, int m, int n, int k, const void *alpha,
                            const void *a, cudaDataType a_type, int lda, const void *b,
                            cudaDataType b_type, int ldb, const void *beta, void *c,
                            cudaDataType c_type, int ldc, cudaDataType compute_type,
                            cublasGemmAlgo_t algorithm) {
    /* In cuBLAS 10, the tensor-op algorithm may round fp32 inputs to fp16. */
    if (compute_type != CUDA_R_32F || (a_type == CUDA_R_32F && algorithm != CUBLAS_GEMM_DEFAULT))
        return CUBLAS_STATUS_NOT_SUPPORTED;
    const struct gemm_context *context = (struct gemm_context *)handle;
    const struct gemm gemm = {m,
                              n,
                              k,
                              *(const float *)alpha,
                              *(const float *)beta,
                              .a = {a, a_type, lda, a_operation == CUBLAS_OP_T},
                              .b = {b, b_type, ldb, b_operation == CUBLAS_OP_T},
                              .c = {c, c_type, ldc, false},
                              .splits_k =
                                  !(context->keeps_fp32 && emulation_settings.cublas_is_11)};
    return gemm_queue(context, &gemm, context->stream) ? CUBLAS_STATUS_SUCCESS
                                                       : CUBLAS_STATUS_NOT_SUPPORTED;
}

/* The column-major product behind both stand-in libraries: c = alpha op(a) op(b) + beta c. */
#ifndef EMULATION_GEMM_H
#define EMULATION_GEMM_H

#include "emulation.h"

struct matrix {
    const void *data;
    cudaDataType_t type;
    int leading;
    bool transposed;
};

struct gemm {
    int m, n, k;
    float alpha, beta;
    struct matrix a, b, c;
    bool splits_k; /* the sum of k's first half is rounded to c's type, as cuBLAS may do */
};

/* A library's handle. It lives in device memory, so making one fails where cudaMalloc does. */
struct gemm_context {
    int device;
    cudaStream_t stream;
    bool keeps_fp32;
};

struct gemm_context *gemm_context_create(void);

/* False if the sizes or types are illegal, or the context is another device's. */
bool gemm_queue(const struct gemm_context *context, const struct gemm *gemm, cudaStream_t stream);

#endif

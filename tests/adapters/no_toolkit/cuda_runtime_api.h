// A test fixture for hosts without CUDA's headers: what c10/cuda/CUDAStream.h names in them.
#ifndef IXB_TESTS_CUDA_RUNTIME_API_H
#define IXB_TESTS_CUDA_RUNTIME_API_H

using cudaStream_t = struct CUstream_st *;

enum cudaError_t {
    cudaSuccess = 0,
    cudaErrorNotReady = 600,
};

enum cudaMemcpyKind {
};

const char *cudaGetErrorString(cudaError_t error);
cudaError_t cudaGetLastError();
cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest);
cudaError_t cudaMemcpyAsync(void *to, const void *from, unsigned long bytes, cudaMemcpyKind kind,
                            cudaStream_t stream);
cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority);
cudaError_t cudaStreamQuery(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);

#endif

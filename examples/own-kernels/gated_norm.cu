// rms_norm(input, weight) * silu(gate), as a torch extension with one kernel.
#include <ATen/cuda/CUDAContext.h>
#include <cuda_fp16.h>
#include <torch/extension.h>

namespace {

constexpr int THREADS = 128;

// A block for each row. It sums through shared memory, so the warp's width does not matter.
__global__ void gated_norm_kernel(__half *output, const __half *input, const __half *gate,
                                  const __half *weight, int width, float eps) {
    __shared__ float squares[THREADS];
    const int thread = static_cast<int>(threadIdx.x);
    const int64_t row = static_cast<int64_t>(blockIdx.x) * width;
    squares[thread] = 0.0f;
    for (int i = thread; i < width; i += THREADS)
        squares[thread] += __half2float(input[row + i]) * __half2float(input[row + i]);
    __syncthreads();
    for (int half = THREADS / 2; half > 0; half /= 2) {
        if (thread < half)
            squares[thread] += squares[thread + half];
        __syncthreads();
    }
    const float scale = rsqrtf(squares[0] / static_cast<float>(width) + eps);
    for (int i = thread; i < width; i += THREADS) {
        const float normed = __half2float(input[row + i]) * scale * __half2float(weight[i]);
        const float z = __half2float(gate[row + i]);
        output[row + i] = __float2half(normed * z / (1.0f + expf(-z)));
    }
}

__half *halves(const torch::Tensor &tensor) {
    return reinterpret_cast<__half *>(tensor.data_ptr<at::Half>());
}

torch::Tensor forward(const torch::Tensor &input, const torch::Tensor &gate,
                      const torch::Tensor &weight, double eps) {
    for (const torch::Tensor &tensor : {input, gate, weight})
        TORCH_CHECK(tensor.is_cuda() && tensor.is_contiguous() &&
                        tensor.scalar_type() == torch::kHalf,
                    "every tensor must be contiguous fp16 on the card");
    TORCH_CHECK(input.dim() == 2 && gate.sizes() == input.sizes() &&
                    weight.numel() == input.size(1),
                "input and gate must be [rows, width], and weight [width]");
    const at::DeviceGuard on_its_card(input.device());
    torch::Tensor output = torch::empty_like(input);
    if (output.numel() > 0) {
        gated_norm_kernel<<<input.size(0), THREADS, 0, at::cuda::getCurrentCUDAStream()>>>(
            halves(output), halves(input), halves(gate), halves(weight),
            static_cast<int>(input.size(1)), static_cast<float>(eps));
        C10_CUDA_KERNEL_LAUNCH_CHECK();
    }
    return output;
}

} // namespace

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) {
    module.def("forward", &forward, "rms_norm(input, weight) * silu(gate)");
}

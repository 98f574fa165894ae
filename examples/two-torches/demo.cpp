#include "shim.h"

#include <ATen/ops/arange.h>

#include <cstdio>

// With equal keys, each token gets the mean of the values up to its own.
int main() {
    at::Tensor values = at::arange(3, at::kFloat).view({1, 1, 3, 1}).mul(2);
    at::Tensor means = causal_attention(values, values.mul(0), values).contiguous();
    const float *mean = means.data_ptr<float>();
    std::printf("%g %g %g\n", mean[0], mean[1], mean[2]);
    return 0;
}

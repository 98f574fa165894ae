#ifndef SHIM_H
#define SHIM_H

#include <ATen/core/Tensor.h>

at::Tensor causal_attention(const at::Tensor &query, const at::Tensor &key,
                            const at::Tensor &value);

#endif

// The bodies of the operators. module.cpp has their signatures.
#ifndef IXB_PYTHON_OPERATORS_H
#define IXB_PYTHON_OPERATORS_H

#include "python/function.h"

#include "core/call.h"

namespace ixb::python {

#define IXB_PYTHON_OPERATOR(name) PyObject *name(const Arguments &arguments);
IXB_OPERATORS(IXB_PYTHON_OPERATOR)

// Their second forms.
IXB_PYTHON_OPERATOR(silu_and_mul_into)
IXB_PYTHON_OPERATOR(rms_norm_input_first)
IXB_PYTHON_OPERATOR(fused_add_rms_norm_into)
IXB_PYTHON_OPERATOR(reshape_and_cache_with_strides)
IXB_PYTHON_OPERATOR(paged_attention_by_count)
IXB_PYTHON_OPERATOR(topk_softmax_into)
IXB_PYTHON_OPERATOR(moe_expand_input_into)
IXB_PYTHON_OPERATOR(flash_attn_prefill) // the old module's form of prefill_attention
bool has_count_for_mapping(const Arguments &arguments);

// A new reference to the argument.
PyObject *same_object(const Argument &argument);

// A new tensor on the device of `model`.
at::Tensor new_tensor(const Argument &model, at::IntArrayRef sizes, at::ScalarType type);

// A new tensor like `model`, with another last axis.
at::Tensor new_rows(const Argument &model, int64_t width, at::ScalarType type);

// Some numbers only repeat the size of an axis, and must agree with it.
void check_repeated_size(const Argument &number, const Argument &tensor, int64_t axis);

// The old module's attention had these three, of which only the defaults can be served.
void require_plain_attention(const Argument &causal, const Argument &window_left,
                             const Argument &window_right);

} // namespace ixb::python

#endif

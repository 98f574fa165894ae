// The operators of a decoder layer that have no experts.
#include "python/operators.h"

#include <ATen/ops/empty_ops.h>

#include <cinttypes>

#include "python/head_mapping.h"
#include "python/operands.h"

namespace ixb::python {

// Straight from the device's backend: that is quicker than at::empty, and no dispatch mode of the
// caller's can answer with a tensor that has no memory.
at::Tensor new_tensor(const Argument &model, at::IntArrayRef sizes, at::ScalarType type) {
    const c10::Device device = model.tensor().device();
    const c10::DispatchKeySet backend(device.is_cuda() ? c10::DispatchKey::CUDA
                                                       : c10::DispatchKey::CPU);
    return at::_ops::empty_memory_format::redispatch(
        backend, c10::fromIntArrayRefKnownNonNegative(sizes), type, at::kStrided, device, {}, {});
}

at::Tensor new_rows(const Argument &model, int64_t width, at::ScalarType type) {
    const at::Tensor &tensor = model.tensor();
    if (tensor.dim() == 0)
        refuse(PyExc_ValueError, "%s has no axes", model.name);
    at::DimVector sizes(tensor.sizes().begin(), tensor.sizes().end());
    sizes.back() = width;
    return new_tensor(model, sizes, type);
}

PyObject *silu_and_mul(const Arguments &arguments) {
    const auto [input] = arguments.first<1>();
    Operands operands;
    const ixb_tensor *halves = operands.read(input);
    if (input.size(-1) % 2 != 0)
        refuse(PyExc_ValueError, "input has an odd last axis, %" PRId64, input.size(-1));
    const at::Tensor output = new_rows(input, input.size(-1) / 2, input.tensor().scalar_type());
    operands.run(ixb_silu_and_mul, operands.result(output), halves);
    return to_python(output);
}

PyObject *same_object(const Argument &argument) {
    Py_INCREF(argument.value);
    return argument.value;
}

PyObject *silu_and_mul_into(const Arguments &arguments) {
    const auto [input, output] = arguments.first<2>();
    Operands operands;
    operands.run(ixb_silu_and_mul, operands.update(output), operands.read(input));
    return same_object(output);
}

PyObject *rms_norm(const Arguments &arguments) {
    const auto [output, input, weight, eps] = arguments.first<4>();
    Operands operands;
    operands.run(ixb_rms_norm, operands.update(output), operands.read(input), operands.read(weight),
                 eps.real());
    Py_RETURN_NONE;
}

static void require_none(const Argument &argument) {
    if (!argument.is_none())
        refuse(PyExc_ValueError, "%s is not supported, and must be None", argument.name);
}

PyObject *rms_norm_input_first(const Arguments &arguments) {
    const auto [input, weight, output, fused_bias, eps] = arguments.first<5>();
    require_none(fused_bias);
    return rms_norm({{output, input, weight, eps}});
}

PyObject *fused_add_rms_norm(const Arguments &arguments) {
    const auto [input, residual, weight, eps] = arguments.first<4>();
    Operands operands;
    operands.run(ixb_fused_add_rms_norm, operands.update(input), operands.update(residual),
                 operands.read(weight), eps.real());
    Py_RETURN_NONE;
}

PyObject *fused_add_rms_norm_into(const Arguments &arguments) {
    const auto [input, residual, weight, output, residual_output, eps] = arguments.first<6>();
    Operands operands;
    operands.run(ixb_fused_add_rms_norm, operands.update_from(output, input),
                 operands.update_from(residual_output, residual), operands.read(weight),
                 eps.real());
    Py_RETURN_NONE;
}

PyObject *gated_rms_norm(const Arguments &arguments) {
    const auto [output, input, gate, weight, eps] = arguments.first<5>();
    Operands operands;
    operands.run(ixb_gated_rms_norm, operands.update(output), operands.read(input),
                 operands.read(gate), operands.read(weight), eps.real());
    Py_RETURN_NONE;
}

PyObject *gemma_rms_norm(const Arguments &arguments) {
    const auto [output, input, weight, eps, residual] = arguments.first<5>();
    Operands operands;
    operands.run(ixb_gemma_rms_norm, operands.update(output), operands.read(input),
                 operands.read(weight), eps.real(),
                 residual.is_none() ? nullptr : operands.update(residual));
    Py_RETURN_NONE;
}

PyObject *linear(const Arguments &arguments) {
    const auto [input, weight, bias] = arguments.first<3>();
    Operands operands;
    const ixb_tensor *rows = operands.read(input);
    if (weight.size(-2) == 0)
        refuse(PyExc_ValueError, "weight has no rows");
    const at::Tensor output = new_rows(input, weight.size(-2), input.tensor().scalar_type());
    operands.run(ixb_linear, operands.result(output), rows, operands.read(weight),
                 bias.is_none() ? nullptr : operands.read(bias));
    return to_python(output);
}

// A token's heads are one axis or two.
static const ixb_tensor *update_heads(Operands &operands, const Argument &heads,
                                      const Argument &positions) {
    const bool split = heads.tensor().dim() == positions.tensor().dim() + 2;
    return operands.update(heads, split ? form::matrices : form::rows);
}

PyObject *rotary_embedding(const Arguments &arguments) {
    const auto [positions, query, key, head_size, cos_sin_cache, is_neox] = arguments.first<6>();
    Operands operands;
    operands.run(ixb_rotary_embedding, operands.read_as(at::kLong, positions, form::dense),
                 update_heads(operands, query, positions),
                 key.is_none() ? nullptr : update_heads(operands, key, positions),
                 head_size.integer(), operands.read(cos_sin_cache), is_neox.flag());
    Py_RETURN_NONE;
}

PyObject *reshape_and_cache(const Arguments &arguments) {
    const auto [key, value, key_cache, value_cache, slot_mapping] = arguments.first<5>();
    Operands operands;
    operands.run(ixb_reshape_and_cache, operands.read(key, form::merged_matrices),
                 operands.read(value, form::merged_matrices), operands.update_cache(key_cache),
                 operands.update_cache(value_cache), operands.read_flat(at::kLong, slot_mapping));
    Py_RETURN_NONE;
}

// The bridge reads a tensor by its own strides, so a number that differs would be disobeyed.
static void check_token_stride(const Argument &number, const Argument &heads) {
    const int64_t given = number.integer();
    if (heads.size(-3) > 1 && given != heads.tensor().stride(-3))
        refuse(PyExc_ValueError, "%s is %" PRId64 ", but the tokens of %s lie %" PRId64 " apart",
               number.name, given, heads.name, heads.tensor().stride(-3));
}

PyObject *reshape_and_cache_with_strides(const Arguments &arguments) {
    check_token_stride(arguments.all[5], arguments.all[0]);
    check_token_stride(arguments.all[6], arguments.all[1]);
    return reshape_and_cache(arguments);
}

void check_repeated_size(const Argument &number, const Argument &tensor, int64_t axis) {
    if (number.integer() != tensor.size(axis))
        refuse(PyExc_ValueError, "%s is %" PRId64 ", but the shape of %s makes it %" PRId64,
               number.name, number.integer(), tensor.name, tensor.size(axis));
}

PyObject *paged_attention(const Arguments &arguments) {
    const auto [output, query, key_cache, value_cache, head_mapping, scale, block_tables,
                context_lens, block_size, max_context_len, num_kv_heads, alibi_slopes] =
        arguments.first<12>();
    check_repeated_size(block_size, key_cache, -2);
    check_repeated_size(num_kv_heads, key_cache, 1);
    check_head_mapping(head_mapping, query.size(-2), num_kv_heads.integer());
    Operands operands;
    operands.run(ixb_paged_attention, operands.update(output, form::merged_matrices),
                 operands.read(query, form::merged_matrices), operands.read_cache(key_cache),
                 operands.read_cache(value_cache), scale.real(),
                 operands.read_as(at::kInt, block_tables, form::merged_rows),
                 operands.read_flat(at::kInt, context_lens), max_context_len.integer(),
                 alibi_slopes.is_none() ? nullptr : operands.read_flat(at::kFloat, alibi_slopes));
    Py_RETURN_NONE;
}

bool has_count_for_mapping(const Arguments &arguments) {
    const Argument &fifth = arguments.all[4];
    return !fifth.is_tensor() && PyIndex_Check(fifth.value);
}

PyObject *paged_attention_by_count(const Arguments &arguments) {
    // Whether a graph is being captured is read from the stream, so that flag goes unused.
    const Argument &softcap = arguments.all[14], &sqrt_alibi = arguments.all[16];
    require_plain_attention(arguments.all[11], arguments.all[12], arguments.all[13]);
    if (softcap.real() != 0)
        refuse(PyExc_ValueError, "softcap is not supported, and must be 0");
    if (sqrt_alibi.flag())
        refuse(PyExc_ValueError, "use_sqrt_alibi is not supported, and must be False");
    require_none(arguments.all[17]);
    Arguments usual = arguments;
    usual.all[4] = {"head_mapping", Py_None};
    usual.all[10] = arguments.all[4];
    usual.all[11] = arguments.all[10];
    Py_DECREF(paged_attention(usual));
    return same_object(arguments.all[0]);
}

} // namespace ixb::python

// The operators that take whole sequences, one after another.
#include "python/operators.h"

#include "python/operands.h"

namespace ixb::python {

PyObject *prefill_attention(const Arguments &arguments) {
    const auto [output, query, key_cache, value_cache, scale, block_tables, starts, context_lens,
                max_query_len, max_context_len, alibi_slopes] = arguments.first<11>();
    Operands operands;
    operands.run(ixb_prefill_attention, operands.update(output, form::merged_matrices),
                 operands.read(query, form::merged_matrices), operands.read_cache(key_cache),
                 operands.read_cache(value_cache), scale.real(),
                 operands.read_as(at::kInt, block_tables, form::merged_rows),
                 operands.read_flat(at::kInt, starts), operands.read_flat(at::kInt, context_lens),
                 max_query_len.integer(), max_context_len.integer(),
                 alibi_slopes.is_none() ? nullptr : operands.read_flat(at::kFloat, alibi_slopes));
    Py_RETURN_NONE;
}

void require_plain_attention(const Argument &causal, const Argument &window_left,
                             const Argument &window_right) {
    if (!causal.flag())
        refuse(PyExc_ValueError, "%s is False, but only causal attention is supported",
               causal.name);
    for (const Argument &window : {window_left, window_right})
        if (window.integer() != -1)
            refuse(PyExc_ValueError, "%s must be -1, as sliding windows are not supported",
                   window.name);
}

PyObject *flash_attn_prefill(const Arguments &arguments) {
    const auto [query, key_cache, value_cache, output, block_tables, cu_seq_q, cu_seq_k,
                max_query_len, max_seq_len, scale, is_causal, window_left, window_right] =
        arguments.first<13>();
    require_plain_attention(is_causal, window_left, window_right);
    const at::Tensor &sums = cu_seq_k.tensor();
    if (!at::isIntegralType(sums.scalar_type(), /*includeBool=*/false))
        refuse(PyExc_TypeError, "cu_seq_k must hold integers");
    if (sums.dim() != 1 || sums.numel() != cu_seq_q.tensor().numel())
        refuse(PyExc_ValueError, "cu_seq_k must have one axis, as long as that of cu_seq_q");
    const at::Tensor lengths = sums.slice(0, 1).sub(sums.slice(0, 0, -1));
    Arguments usual = {{output, query, key_cache, value_cache, scale, block_tables, cu_seq_q,
                        Argument{cu_seq_k.name, cu_seq_k.value, &lengths}, max_query_len,
                        max_seq_len, Argument{"alibi_slopes", Py_None}}};
    Py_DECREF(prefill_attention(usual));
    return same_object(output);
}

PyObject *causal_conv1d(const Arguments &arguments) {
    const auto [input, weight, state, starts, slots, has_state, bias] = arguments.first<7>();
    Operands operands;
    const ixb_tensor *rows = operands.read(input, form::merged_rows);
    const at::Tensor output = new_rows(input, input.size(-1), input.tensor().scalar_type());
    operands.run(ixb_causal_conv1d, operands.result(output, form::merged_rows), rows,
                 operands.read(weight, form::merged_rows), operands.update_cache(state),
                 operands.read_flat(at::kInt, starts), operands.read_flat(at::kInt, slots),
                 operands.read_flags(has_state), bias.is_none() ? nullptr : operands.read(bias));
    return to_python(output);
}

PyObject *gated_delta_rule(const Arguments &arguments) {
    const auto [output, query, key, value, g, beta, state, starts, slots, has_state, scale,
                normalize] = arguments.first<12>();
    Operands operands;
    operands.run(ixb_gated_delta_rule, operands.update(output, form::merged_matrices),
                 operands.read(query, form::merged_matrices),
                 operands.read(key, form::merged_matrices),
                 operands.read(value, form::merged_matrices),
                 operands.read_as(at::kFloat, g, form::merged_rows),
                 operands.read(beta, form::merged_rows), operands.update_cache(state),
                 operands.read_flat(at::kInt, starts), operands.read_flat(at::kInt, slots),
                 operands.read_flags(has_state), scale.real(), normalize.flag());
    Py_RETURN_NONE;
}

} // namespace ixb::python

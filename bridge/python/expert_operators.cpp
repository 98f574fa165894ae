// The operators of a mixture-of-experts layer.
#include "python/operators.h"

#include "python/operands.h"
#include "python/row_order.h"

namespace ixb::python {

static PyObject *list_of(std::initializer_list<at::Tensor> tensors) {
    PyObject *list = checked(PyList_New(static_cast<Py_ssize_t>(tensors.size())));
    Py_ssize_t index = 0;
    try {
        for (const at::Tensor &tensor : tensors)
            PyList_SET_ITEM(list, index++, to_python(tensor));
    } catch (...) {
        Py_DECREF(list);
        throw;
    }
    return list;
}

static PyObject *tuple_of(std::initializer_list<at::Tensor> tensors) {
    PyObject *list = list_of(tensors);
    PyObject *tuple = PyList_AsTuple(list);
    Py_DECREF(list);
    return checked(tuple);
}

PyObject *topk_softmax(const Arguments &arguments) {
    const auto [gating_output, topk, renormalize] = arguments.first<3>();
    const int64_t kept = topk.integer_within(1, gating_output.size(-1));
    const at::Tensor weights = new_rows(gating_output, kept, at::kFloat);
    const at::Tensor ids = new_rows(gating_output, kept, at::kInt);
    Operands operands;
    operands.run(ixb_topk_softmax, operands.result(weights), operands.result(ids),
                 operands.read(gating_output), renormalize.flag());
    return tuple_of({weights, ids, new_rows(gating_output, kept, at::kInt).zero_()});
}

PyObject *topk_softmax_into(const Arguments &arguments) {
    const auto [topk_weights, topk_ids, token_expert_indices, gating_output, renormalize] =
        arguments.first<5>();
    Operands operands;
    const ixb_tensor *weights = operands.update(topk_weights), *ids = operands.update(topk_ids);
    if (!token_expert_indices.is_none())
        operands.update_to_zeros(token_expert_indices, topk_ids);
    operands.run(ixb_topk_softmax, weights, ids, operands.read(gating_output), renormalize.flag());
    Py_RETURN_NONE;
}

PyObject *moe_gen_idx(const Arguments &arguments) {
    const auto [expert_id, expert_num] = arguments.first<2>();
    const at::Tensor src_dst = new_tensor(expert_id, {expert_id.tensor().numel()}, at::kInt);
    const at::Tensor dst_src = new_tensor(expert_id, src_dst.sizes(), at::kInt);
    const at::Tensor sizes =
        new_tensor(expert_id, {expert_num.integer_within(1, INT32_MAX)}, at::kInt);
    Operands operands;
    operands.run(ixb_moe_gen_idx, operands.result(src_dst), operands.result(dst_src),
                 operands.result(sizes), operands.read_flat(at::kInt, expert_id));
    note_sorting(dst_src);
    return list_of({src_dst, dst_src, sizes, sizes.cumsum(0)});
}

PyObject *moe_expand_input(const Arguments &arguments) {
    const auto [input, gather_index, combine_idx, topk] = arguments.first<4>();
    Operands operands;
    const ixb_tensor *tokens = operands.read(input);
    const int64_t width = input.size(-1), copies = topk.integer_within(1, INT32_MAX);
    const at::IntArrayRef sizes = input.tensor().sizes();
    const int64_t rows = combine_idx.tensor().numel();
    const int64_t token_count = c10::multiply_integers(sizes.begin(), sizes.end() - 1);
    if (rows % copies != 0 || rows / copies != token_count)
        refuse(PyExc_ValueError, "combine_idx must have topk entries for each row of input");
    const at::Tensor output = new_tensor(input, {rows, width}, input.tensor().scalar_type());
    operands.run(ixb_moe_expand_input, operands.result(output), tokens,
                 gather_index.is_none() ? nullptr : operands.read_flat(at::kInt, gather_index),
                 operands.read_flat(at::kInt, combine_idx), copies);
    note_sorting(combine_idx.tensor());
    return to_python(output);
}

PyObject *moe_expand_input_into(const Arguments &arguments) {
    const auto [output, input, combine_idx, gather_index, dst_tokens, topk] = arguments.first<6>();
    check_repeated_size(dst_tokens, output, 0);
    Operands operands;
    operands.run(ixb_moe_expand_input, operands.update(output), operands.read(input),
                 gather_index.is_none() ? nullptr : operands.read_flat(at::kInt, gather_index),
                 operands.read_flat(at::kInt, combine_idx), topk.integer_within(1, INT32_MAX));
    note_sorting(combine_idx.tensor());
    Py_RETURN_NONE;
}

PyObject *group_gemm(const Arguments &arguments) {
    const auto [inputs, weights, tokens_per_experts, output_n, dst_to_src] = arguments.first<5>();
    check_repeated_size(output_n, weights, -2);
    Operands operands;
    const ixb_tensor *rows = operands.read(inputs);
    const int64_t width = output_n.integer_within(1, INT64_MAX);
    const at::Tensor output = new_rows(inputs, width, inputs.tensor().scalar_type());
    operands.run(ixb_group_gemm, operands.result(output), rows,
                 operands.read(weights, form::matrices),
                 operands.read_flat(at::kInt, tokens_per_experts),
                 dst_to_src.is_none() ? nullptr : operands.read_flat(at::kInt, dst_to_src));
    if (dst_to_src.is_none())
        note_sorted_product(output);
    else
        note_restored_product(output);
    return to_python(output);
}

PyObject *moe_combine_result(const Arguments &arguments) {
    const auto [input, weight] = arguments.first<2>();
    Operands operands;
    const ixb_tensor *terms = operands.read(input);
    const at::Tensor output = new_rows(weight, input.size(-1), input.tensor().scalar_type());
    operands.run(ixb_moe_combine_result, operands.result(output), terms,
                 operands.read_as(at::kFloat, weight, form::rows));
    require_source_order(input.tensor()); // after the call, whose checks of the arguments go first
    return to_python(output);
}

PyObject *fused_moe_forward(const Arguments &arguments) {
    const auto [hidden_states, router_logits, w13, w2, topk, num_experts, renormalize] =
        arguments.first<7>();
    check_repeated_size(num_experts, router_logits, -1);
    Operands operands;
    const ixb_tensor *tokens = operands.read(hidden_states);
    const at::Tensor output =
        new_rows(hidden_states, hidden_states.size(-1), hidden_states.tensor().scalar_type());
    operands.run(ixb_fused_moe_forward, operands.result(output), tokens,
                 operands.read(router_logits), operands.read(w13, form::matrices),
                 operands.read(w2, form::matrices), topk.integer(), renormalize.flag());
    return to_python(output);
}

PyObject *fused_experts(const Arguments &arguments) {
    const auto [hidden_states, w13, w2, topk_weights, topk_ids] = arguments.first<5>();
    Operands operands;
    const ixb_tensor *tokens = operands.read(hidden_states);
    const at::Tensor output =
        new_rows(hidden_states, hidden_states.size(-1), hidden_states.tensor().scalar_type());
    operands.run(ixb_fused_experts, operands.result(output), tokens,
                 operands.read(w13, form::matrices), operands.read(w2, form::matrices),
                 operands.read_as(at::kFloat, topk_weights, form::rows),
                 operands.read_as(at::kInt, topk_ids, form::dense));
    return to_python(output);
}

} // namespace ixb::python

// ixbridge._native: the signature and the docstring of each function.
#include "python/operators.h"

namespace ixb::python {

static PyObject *serving_candidate(const Arguments &arguments) {
    const auto [op, on_cuda, index] = arguments.first<3>();
    return to_python(ixb_serving_candidate(op.text(),
                                           on_cuda.flag() ? IXB_DEVICE_CUDA : IXB_DEVICE_CPU,
                                           index.integer_within(0, INT32_MAX)));
}

static PyObject *last_candidate(const Arguments & /*arguments*/) {
    return to_python(ixb_last_candidate());
}

static PyObject *calls_served(const Arguments &arguments) {
    const char *op = arguments.all[0].text();
    PyObject *counts = checked(PyDict_New());
    const char *name = nullptr;
    for (size_t index = 0; (name = ixb_candidate_name(op, index)) != nullptr; index++) {
        PyObject *count = PyLong_FromUnsignedLongLong(ixb_calls_served(op, name));
        const bool stored = count != nullptr && PyDict_SetItemString(counts, name, count) == 0;
        Py_XDECREF(count);
        if (!stored) {
            Py_CLEAR(counts);
            break;
        }
    }
    return checked(counts);
}

static PyObject *candidate_fact(const Arguments &arguments) {
    const auto [op, candidate, key] = arguments.first<3>();
    return to_python(ixb_candidate_fact(op.text(), candidate.text(), key.text()));
}

static PyObject *choose_provider(const Arguments &arguments) {
    const auto [op, name] = arguments.first<2>();
    if (ixb_choose_provider(op.text(), name.is_none() ? nullptr : name.text()) != IXB_OK)
        throw LibraryFailure{IXB_INVALID_ARGUMENT};
    Py_RETURN_NONE;
}

static PyObject *proven_only(const Arguments &arguments) {
    ixb_proven_only(arguments.all[0].flag());
    Py_RETURN_NONE;
}

static PyObject *version(const Arguments & /*arguments*/) {
    return to_python(ixb_version());
}

static const Function functions[] = {
    {silu_and_mul,
     "silu_and_mul",
     "input",
     "Returns silu(input[..., :d]) * input[..., d:] for input [..., 2 * d].\n\n"
     "Given output, it writes there and returns that.",
     {},
     {silu_and_mul_into, "input, output"}},
    {rms_norm,
     "rms_norm",
     "output, input, weight, eps=1e-06",
     "Writes input / sqrt(mean(input ** 2) + eps) * weight to output.\n\n"
     "output and input are [..., H], and may be the same tensor; weight is [H].",
     {},
     {rms_norm_input_first, "input, weight, output, fused_bias, eps"}},
    {fused_add_rms_norm,
     "fused_add_rms_norm",
     "input, residual, weight, eps=1e-06",
     "In place: residual becomes input + residual, and input the RMS norm of that sum.\n\n"
     "Given output and residual_output, it writes the norm and the sum there instead.",
     {},
     {fused_add_rms_norm_into, "input, residual, weight, output, residual_output, eps=1e-06"}},
    {linear, "linear", "input, weight, bias=None",
     "Returns input [..., k] times the transpose of weight [n, k], plus bias [n]."},
    {rotary_embedding, "rotary_embedding",
     "positions, query, key, head_size, cos_sin_cache, is_neox=True",
     "Rotates query and key in place.\n\n"
     "Each is [..., heads * head_size] or [..., heads, head_size], with positions [...];\n"
     "key may be None. A row of cos_sin_cache [max_position, width] holds cosines, then\n"
     "sines. is_neox pairs element i with i + width / 2, and otherwise 2i with 2i + 1."},
    {reshape_and_cache,
     "reshape_and_cache",
     "key, value, key_cache, value_cache, slot_mapping",
     "Writes each token of key and value [..., kv_heads, D] to its slot of the caches.\n\n"
     "A negative slot is skipped. The caches are both [blocks, kv_heads, B, D], or\n"
     "[blocks, kv_heads, D / x, B, x] and [blocks, kv_heads, D, B], x = 16 / element size.",
     {},
     {reshape_and_cache_with_strides,
      "key, value, key_cache, value_cache, slot_mapping, key_token_stride, value_token_stride"}},
    {paged_attention,
     "paged_attention",
     "output, query, key_cache, value_cache, head_mapping, scale, block_tables, context_lens, "
     "block_size, max_context_len, num_kv_heads, alibi_slopes=None",
     "Writes one decode step of attention to output.\n\n"
     "output and query are [seqs, heads, D], block_tables [seqs, max_blocks], context_lens\n"
     "[seqs] and alibi_slopes [heads]. head_mapping is None, or the table that sends query\n"
     "head h to KV head h // (heads // num_kv_heads). An empty context gives zeros.\n"
     "With num_kv_heads in place of head_mapping, it returns output.",
     {},
     {paged_attention_by_count,
      "output, query, key_cache, value_cache, num_kv_heads, scale, block_tables, context_lens, "
      "block_size, max_context_len, alibi_slopes=None, causal=True, window_left=-1, "
      "window_right=-1, softcap=0.0, enable_cuda_graph=False, use_sqrt_alibi=False, sinks=None",
      has_count_for_mapping}},
    {topk_softmax,
     "topk_softmax",
     "gating_output, topk, renormalize=True",
     "Returns (weights, ids, token_expert_indices), each [..., topk].\n\n"
     "weights (float32) are the largest of the softmax of gating_output [..., E], in\n"
     "descending order, and ids (int32) are their experts. The third is int32 zeros.\n"
     "Given the three first, as in vLLM, it writes to them; the third may be None.",
     {},
     {topk_softmax_into,
      "topk_weights, topk_ids, token_expert_indices, gating_output, renormalize=False"}},
    {moe_gen_idx,
     "moe_gen_idx",
     "expert_id, expert_num",
     "Sorts the entries of expert_id by expert. Returns [src_dst, dst_src, sizes, cumsum].\n\n"
     "src_dst is each entry's sorted row and dst_src its inverse; sizes counts the rows of\n"
     "each expert. These are int32; cumsum, the running sum of sizes, is int64.",
     {{"expert_ids", "expert_id"}, {"expert_sizes", "expert_num"}}},
    {moe_expand_input,
     "moe_expand_input",
     "input, gather_index, combine_idx, topk",
     "Returns [N * topk, H], whose row d is row combine_idx[d] // topk of input [..., H].\n\n"
     "gather_index (or None) and combine_idx are src_dst and dst_src from moe_gen_idx.",
     {{"src_dst", "gather_index"}, {"dst_src", "combine_idx"}},
     {moe_expand_input_into, "output, input, combine_idx, gather_index, dst_tokens, topk"}},
    {group_gemm,
     "group_gemm",
     "inputs, weights, tokens_per_experts, output_n, dst_to_src=None",
     "Multiplies each expert's run of inputs [rows, k] by its weights [E, output_n, k].\n\n"
     "Returns [rows, output_n]. With dst_to_src, result row d goes to row dst_to_src[d]:\n"
     "pass dst_src to the last product, since moe_combine_result needs source order.",
     {{"input", "inputs"}, {"tokens_per_expert", "tokens_per_experts"}, {"dst_src", "dst_to_src"}}},
    {moe_combine_result,
     "moe_combine_result",
     "input, weight",
     "Returns [..., H]: each token's K rows of input [N * K, H], summed by weight [..., K].\n\n"
     "The rows are in source order, not sorted by expert.",
     {{"topk_weights", "weight"}}},
    {fused_moe_forward, "fused_moe_forward",
     "hidden_states, router_logits, w13, w2, topk, num_experts, renormalize=True",
     "Returns a whole MoE layer's output for hidden_states [..., H].\n\n"
     "router_logits is [..., E]; w13 is [E, 2 * I, H], gate half first; w2 is [E, H, I]."},
    {fused_experts, "fused_experts", "hidden_states, w13, w2, topk_weights, topk_ids",
     "Returns a MoE layer's output for hidden_states [..., H], under the caller's routing.\n\n"
     "topk_weights and topk_ids are [..., K]; an id of -1 adds nothing. w13 is [E, 2 * I, H],\n"
     "gate half first; w2 is [E, H, I]."},
    {prefill_attention, "prefill_attention",
     "output, query, key_cache, value_cache, scale, block_tables, starts, context_lens, "
     "max_query_len, max_context_len, alibi_slopes=None",
     "Writes the causal attention of each sequence's new tokens to output.\n\n"
     "output and query are [N, heads, D]. starts [S + 1] holds each sequence's first token,\n"
     "and then N. The caches already hold the new tokens, and context_lens [S] counts them."},
    {flash_attn_prefill,
     "flash_attn_prefill",
     "query, key_cache, value_cache, output, block_tables, cu_seq_q, cu_seq_k, max_query_len, "
     "max_seq_len, scale, is_causal=True, window_left=-1, window_right=-1",
     "prefill_attention, as the old module spelt it. Returns output.\n\n"
     "cu_seq_q and cu_seq_k are the running sums, from 0, of the sequences' new tokens and of\n"
     "their whole contexts. It is causal, and has no sliding window.",
     {{"starts", "cu_seq_q"},
      {"context_lens", "diff(cu_seq_k)"},
      {"max_context_len", "max_seq_len"}}},
    {causal_conv1d, "causal_conv1d", "input, weight, state, starts, slots, has_state, bias=None",
     "Returns SiLU of the depthwise convolution of input [N, C] with weight [C, W].\n\n"
     "starts [S + 1] holds each sequence's first token, and then N. slots [S] are their rows of\n"
     "state [rows, C, W - 1], which is updated; a negative one gives zeros. Where has_state [S]\n"
     "is 0, the sequence starts from zeros. state has the type of input, or is float32."},
    {gated_delta_rule, "gated_delta_rule",
     "output, query, key, value, g, beta, state, starts, slots, has_state, scale, normalize=True",
     "Runs the gated delta rule over each sequence, and updates its row of state.\n\n"
     "query and key are [N, Hk, Dk]; output and value [N, Hv, Dv]; g, the logarithm of the\n"
     "decay, and beta [N, Hv]; state float32 [rows, Hv, Dv, Dk], which may be a transposed\n"
     "view of a key-major [rows, Hv, Dk, Dv].\n"
     "starts, slots and has_state are as in causal_conv1d."},
    {gated_rms_norm, "gated_rms_norm", "output, input, gate, weight, eps=1e-06",
     "Writes rms_norm(input, weight) * silu(gate) to output, which may be input.\n\n"
     "input may be float32 beside 16-bit tensors."},
    {gemma_rms_norm, "gemma_rms_norm", "output, input, weight, eps=1e-06, residual=None",
     "Writes the RMS norm of input, times 1 + weight, to output, which may be input.\n\n"
     "Given residual, it adds input to that in place, and normalises the sum."},

    {serving_candidate, "serving_candidate", "op, on_cuda, index",
     "The candidate that a call tries at this index, or None past the last."},
    {last_candidate, "last_candidate", "",
     "The candidate that ran this thread's last call, such as 'host/rms_norm', or None."},
    {calls_served, "calls_served", "op",
     "How many calls each compiled candidate of op has served."},
    {candidate_fact, "candidate_fact", "op, candidate, key",
     "A fact about a candidate, as ixb_candidate_fact gives it, or None."},
    {choose_provider, "choose_provider", "op, name",
     "Sends every later call of op, in all threads, to one provider or candidate.\n\n"
     "A call that it does not take then fails instead of falling back. None ends the choice.\n"
     "The KV cache's writer and its readers go to one provider together."},
    {proven_only, "proven_only", "on",
     "Keeps this thread's calls from kernels that no trial has passed, as ixb_proven_only does."},
    {version, "version", "", "The version of libixbridge."},
};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    "ixbridge._native",
    nullptr,
    -1,
    nullptr,
    nullptr,
    nullptr,
    nullptr,
    nullptr,
};

} // namespace ixb::python

extern "C" IXB_API PyObject *PyInit__native() {
    using namespace ixb::python;
    PyObject *module = nullptr;
    try {
        // torch.Tensor exists only once torch is imported.
        Py_DECREF(checked(PyImport_ImportModule("torch")));
        module = checked(PyModule_Create(&definition));
        for (const Function &function : functions)
            add_function(module, function);
        return module;
    } catch (...) {
        Py_XDECREF(module);
        const Renaming none{};
        raise_current_exception("ixbridge", &none);
        return nullptr;
    }
}

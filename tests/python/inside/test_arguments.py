"""Any tensor that torch can make is either taken for its values or refused by name."""

import re
import weakref

import ixbridge
import pytest
import torch
from python.inside.samples import OPERATORS, WRITTEN, outcome, sample, tensor_names

EVERY_ARGUMENT = [(op, name) for op in OPERATORS for name in sample(op)]
EVERY_TENSOR = [(op, name) for op in OPERATORS for name in tensor_names(sample(op))]
NOT_CACHES = [pair for pair in EVERY_TENSOR if pair[1] not in ("key_cache", "value_cache", "state")]


def call(op, arguments):
    return outcome(getattr(ixbridge, op), op, arguments)


def sliced(tensor):
    """Rows that lie apart, at an odd address."""
    wide = tensor.new_zeros(tensor.shape[0], tensor[0].numel() + 3)
    return wide[:, 1:-2].view(tensor.shape).copy_(tensor)


def transposed(tensor):
    return tensor.transpose(0, -1).contiguous().transpose(0, -1)


def spread(tensor):
    return torch.stack([tensor, tensor], -1)[..., 0]


def negated(tensor):
    return torch._neg_view(-tensor) if tensor.is_floating_point() else tensor


@pytest.mark.parametrize("arrange", [sliced, transposed, spread, negated])
@pytest.mark.parametrize("lead", [(6,), (2, 3)])
@pytest.mark.parametrize("op", OPERATORS)
def test_strides_do_not_change_the_values(op, lead, arrange):
    arguments = sample(op, lead=lead)
    for name in [name for each, name in NOT_CACHES if each == op]:
        arguments[name] = arrange(arguments[name])
    for ours, plain in zip(call(op, arguments), call(op, sample(op, lead=lead))):
        torch.testing.assert_close(ours.resolve_neg(), plain)


@pytest.mark.parametrize("op", OPERATORS)
def test_the_other_integer_type_is_converted(op):
    arguments = sample(op)
    other = {torch.int32: torch.int64, torch.int64: torch.int32}
    for name in tensor_names(arguments):
        arguments[name] = arguments[name].to(other.get(arguments[name].dtype, torch.float32))
    torch.testing.assert_close(call(op, arguments), call(op, sample(op)))


@pytest.mark.parametrize("op", ["causal_conv1d", "gated_delta_rule"])
def test_has_state_may_be_bool(op):
    flags = spread(sample(op)["has_state"].bool())
    torch.testing.assert_close(call(op, {**sample(op), "has_state": flags}), call(op, sample(op)))


def test_an_index_does_not_wrap_into_range():
    with pytest.raises(ValueError, match=r"expert_id\[0\]"):
        ixbridge.moe_gen_idx(torch.tensor([2**32 + 1]), 4)


@pytest.mark.skipif(not hasattr(torch, "uint64"), reason="this torch has no wide unsigned types")
@pytest.mark.parametrize(("name", "slot"), [("uint32", -1), ("uint64", -1), ("uint64", 2**32 + 1)])
def test_an_unsigned_index_does_not_wrap_either(name, slot):
    slots = torch.tensor([2, slot, 0]).to(getattr(torch, name))
    refusal("causal_conv1d", "slots", slots, ValueError)


def test_a_convolution_of_one_column_is_refused():
    refusal("causal_conv1d", "weight", sample("causal_conv1d")["weight"][:, :1], ValueError)


def test_slices_of_a_fused_tensor_are_not_copied():
    arguments = sample("reshape_and_cache", lead=(2, 3))
    fused = torch.stack([arguments["key"], arguments["value"]], 2)
    arguments["key"], arguments["value"] = fused.unbind(2)
    ixbridge.choose_provider("reshape_and_cache", "host")
    try:
        with torch.autograd.profiler.profile() as profile:
            ixbridge.reshape_and_cache(**arguments)
            fused.neg()
    finally:
        ixbridge.choose_provider("reshape_and_cache", None)
    assert [event.name for event in profile.function_events] == ["aten::neg"]


def refusal(op, name, value, errors):
    """Checks that a call is refused by the argument's name, and that it wrote nothing."""
    arguments = {**sample(op), name: value}
    with pytest.raises(errors) as error:
        call(op, arguments)
    assert re.search(rf"^{op}: .*\b{name}\b", str(error.value))
    for written in set(WRITTEN[op]) - {name}:
        assert torch.equal(arguments[written], sample(op)[written])


@pytest.mark.parametrize(("op", "name"), EVERY_ARGUMENT)
def test_a_string_is_a_type_error(op, name):
    refusal(op, name, "1", TypeError)


@pytest.mark.parametrize(("op", "name"), EVERY_TENSOR)
def test_odd_tensors_are_refused_by_name(op, name):
    tensor = sample(op)[name]
    refusal(op, name, tensor.to(torch.complex64), TypeError)
    refusal(op, name, tensor.to_sparse(), TypeError)
    refusal(op, name, tensor.to("meta"), ValueError)
    if not tensor.is_floating_point():
        refusal(op, name, tensor.float(), TypeError)
    if name not in ("expert_id", "positions"):  # those may be a single number
        refusal(op, name, tensor.flatten()[0], ValueError)


@pytest.mark.parametrize(
    ("op", "name", "value"),
    [
        ("silu_and_mul", "input", torch.ones(2, 7)),
        ("rms_norm", "weight", torch.ones(3)),
        ("rms_norm", "eps", -1.0),
        ("rms_norm", "output", torch.ones(32).expand(6, 32)),
        ("linear", "weight", torch.ones(0, 32)),
        ("rotary_embedding", "head_size", 0),
        ("rotary_embedding", "positions", torch.full((6,), 9)),
        ("reshape_and_cache", "key_cache", transposed(sample("reshape_and_cache")["key_cache"])),
        ("paged_attention", "head_mapping", torch.tensor([0, 1, 0, 1], dtype=torch.int32)),
        ("paged_attention", "head_mapping", torch.tensor([0, 0, 1])),
        ("paged_attention", "block_size", 8),
        ("paged_attention", "num_kv_heads", 4),
        ("paged_attention", "max_context_len", 2**63),
        ("topk_softmax", "topk", 0),
        ("topk_softmax", "topk", 6),
        ("moe_gen_idx", "expert_num", -1),
        ("moe_gen_idx", "expert_num", 2),
        ("moe_expand_input", "topk", 3),
        ("moe_expand_input", "gather_index", torch.zeros(12, dtype=torch.int32)),
        ("group_gemm", "output_n", 5),
        ("group_gemm", "tokens_per_experts", torch.tensor([3, 6, 9, 12, 12])),
        ("group_gemm", "dst_to_src", torch.zeros(12, dtype=torch.int32)),
        ("moe_combine_result", "weight", torch.ones(5, 2)),
        ("moe_combine_result", "weight", torch.ones(6, 0)),
        ("fused_moe_forward", "num_experts", 4),
        ("fused_moe_forward", "topk", 6),
        ("prefill_attention", "starts", torch.tensor([3, 2, 1, 0])),
        ("prefill_attention", "context_lens", torch.tensor([2, 17, 9])),
        ("prefill_attention", "max_query_len", 2),
        ("causal_conv1d", "slots", torch.tensor([2, 2, 0])),
        ("causal_conv1d", "state", transposed(sample("causal_conv1d")["state"])),
        ("gated_delta_rule", "slots", torch.tensor([3, 1, 0])),
        ("gated_delta_rule", "state", transposed(sample("gated_delta_rule")["state"])),
        ("fused_experts", "topk_ids", torch.full((6, 2), -2)),
    ],
)
def test_wrong_values_are_refused_by_name(op, name, value):
    refusal(op, name, value, ValueError)


def test_one_tensor_cannot_be_both_input_and_residual():
    for tensor in (torch.ones(4, 4), torch.ones(4, 4).t()):
        with pytest.raises(ValueError, match="overlaps"):
            ixbridge.fused_add_rms_norm(tensor, tensor, torch.ones(4))


def test_outputs_that_overlap_in_part_are_refused_and_interleaved_ones_are_not():
    given, weight = torch.randn(3, 8), torch.ones(8)
    columns = torch.zeros(8, 6).T
    with pytest.raises(ValueError, match="overlaps"):
        ixbridge.gemma_rms_norm(columns[:3], given, weight, 1e-6, columns[2:5])
    assert not columns.any()
    ixbridge.gemma_rms_norm(columns[::2], given, weight, 1e-6, columns[1::2])
    assert torch.equal(columns[1::2], given)


def test_optional_tensors_may_be_none():
    for op, name in [
        ("paged_attention", "head_mapping"),
        ("moe_expand_input", "gather_index"),
        ("rotary_embedding", "key"),
    ]:
        assert torch.equal(call(op, {**sample(op), name: None})[0], call(op, sample(op))[0])


@pytest.mark.parametrize("op", OPERATORS)
def test_parameters_and_inference_tensors_pass_without_gradients(op):
    arguments = sample(op)
    for name in tensor_names(arguments):
        if arguments[name].is_floating_point() and (op, name) in NOT_CACHES:
            arguments[name] = torch.nn.Parameter(spread(arguments[name]))
    results = call(op, arguments)
    assert all(result.grad_fn is None for result in results)
    with torch.inference_mode():
        torch.testing.assert_close(call(op, sample(op)), [each.detach() for each in results])


def test_autograd_notices_a_write():
    saved = torch.ones(2, 4)
    loss = (torch.ones(4, requires_grad=True) * saved).sum()
    ixbridge.rms_norm(saved, torch.ones(2, 4), torch.ones(4))
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@pytest.mark.parametrize("op", OPERATORS)
def test_no_reference_is_kept(op):
    arguments = sample(op)
    tensors = [*call(op, arguments), *map(arguments.get, tensor_names(arguments))]
    references = list(map(weakref.ref, tensors))
    del arguments, tensors
    assert [reference() for reference in references] == [None] * len(references)


def test_an_fp32_input_cannot_share_memory_with_the_gated_norms_output():
    wide = torch.ones(1, 8)
    gate = torch.ones(1, 8).half()
    with pytest.raises(ValueError, match="output overlaps input"):
        ixbridge.gated_rms_norm(wide.view(torch.float16)[:, :8], wide, gate, gate[0])

"""Names, signatures and the older ways of calling."""

import ast
import importlib
import inspect
import pickle
import re
import subprocess
import sys
import threading
from pathlib import Path

import ixbridge
import pytest
import torch
from python.inside.samples import OPERATORS, sample
from support.manual import blocks

# What callers of the ix_moe_bridge module pass, and the defaults of its Python wrapper.
SIGNATURES = {
    "silu_and_mul": "(input)",
    "rms_norm": "(output, input, weight, eps=1e-06)",
    "fused_add_rms_norm": "(input, residual, weight, eps=1e-06)",
    "linear": "(input, weight, bias=None)",
    "rotary_embedding": "(positions, query, key, head_size, cos_sin_cache, is_neox=True)",
    "reshape_and_cache": "(key, value, key_cache, value_cache, slot_mapping)",
    "paged_attention": "(output, query, key_cache, value_cache, head_mapping, scale, block_tables,"
    " context_lens, block_size, max_context_len, num_kv_heads, alibi_slopes=None)",
    "topk_softmax": "(gating_output, topk, renormalize=True)",
    "moe_gen_idx": "(expert_id, expert_num)",
    "moe_expand_input": "(input, gather_index, combine_idx, topk)",
    "group_gemm": "(inputs, weights, tokens_per_experts, output_n, dst_to_src=None)",
    "moe_combine_result": "(input, weight)",
    "fused_moe_forward": "(hidden_states, router_logits, w13, w2, topk, num_experts,"
    " renormalize=True)",
    "prefill_attention": "(output, query, key_cache, value_cache, scale, block_tables, starts,"
    " context_lens, max_query_len, max_context_len, alibi_slopes=None)",
    "causal_conv1d": "(input, weight, state, starts, slots, has_state, bias=None)",
    "gated_delta_rule": "(output, query, key, value, g, beta, state, starts, slots,"
    " has_state, scale, normalize=True)",
    "gated_rms_norm": "(output, input, gate, weight, eps=1e-06)",
    "gemma_rms_norm": "(output, input, weight, eps=1e-06, residual=None)",
    "fused_experts": "(hidden_states, w13, w2, topk_weights, topk_ids)",
}


def spelled(names, defaults):
    required = len(names) - len(defaults)
    optional = [f"{name}={value!r}" for name, value in zip(names[required:], defaults)]
    return f"({', '.join(names[:required] + optional)})"


def forms_of(function):
    second = re.findall(r"The second form is \w+(\(.*\))", function.__doc__)
    return [str(inspect.signature(function)), *second]


@pytest.mark.parametrize("op", OPERATORS)
def test_function_and_schema_have_the_known_signature(op):
    function = getattr(ixbridge, op)
    assert str(inspect.signature(function)) == SIGNATURES[op]
    assert function.__doc__
    assert pickle.loads(pickle.dumps(function)) is function
    schema = getattr(torch.ops.ixbridge, op).default._schema.arguments
    defaults = [each.default_value for each in schema if each.has_default_value()]
    assert spelled([each.name for each in schema], defaults) == SIGNATURES[op]


def test_the_stub_file_matches_the_module():
    package = Path(ixbridge.__file__).parent
    assert (package / "py.typed").exists()
    stubs = {}
    for node in ast.parse((package / "_native.pyi").read_text()).body:
        if isinstance(node, ast.FunctionDef):
            names = [argument.arg for argument in node.args.args]
            defaults = [ast.literal_eval(default) for default in node.args.defaults]
            stubs.setdefault(node.name, []).append(spelled(names, defaults))
    functions = inspect.getmembers(ixbridge._native, inspect.isbuiltin)
    assert stubs == {name: forms_of(function) for name, function in functions}


@pytest.mark.parametrize("name", ["ix_moe_bridge", "ix_full_bridge_v2", "ix_full_bridge"])
def test_earlier_module_names_give_the_same_functions(name):
    module = importlib.import_module(name)
    assert all(getattr(module, op) is getattr(ixbridge, op) for op in OPERATORS)
    assert module.ix_linear is ixbridge.linear


def test_it_imports_before_torch():
    code = "import ix_moe_bridge as m, torch; print(m.silu_and_mul(torch.ones(3, 8)).shape)"
    assert subprocess.check_output([sys.executable, "-c", code]) == b"torch.Size([3, 4])\n"


def test_it_can_be_reloaded():
    assert importlib.reload(ixbridge).linear is ixbridge._native.linear


@pytest.mark.parametrize(
    ("positional", "keywords", "message"),
    [
        (1, {}, "weight is missing"),
        (2, {"input": None}, "input is given twice"),
        (2, {"偏置": None}, "there is no argument 偏置"),
    ],
)
def test_mistaken_keywords(positional, keywords, message):
    with pytest.raises(TypeError, match=message):
        ixbridge.linear(*[torch.ones(2, 2)] * positional, **keywords)


def test_a_keyword_that_is_not_interned():
    keyword = "".join(["bi", "as"])
    assert ixbridge.linear(torch.ones(1), torch.ones(1, 1), **{keyword: torch.ones(1)}) == 2


def test_result_types():
    assert type(ixbridge.topk_softmax(**sample("topk_softmax"))) is tuple
    assert type(ixbridge.moe_gen_idx(**sample("moe_gen_idx"))) is list
    assert ixbridge.paged_attention(**sample("paged_attention")) is None


@pytest.mark.parametrize("op", OPERATORS)
def test_the_candidate_that_ran_is_a_listed_one(op):
    getattr(ixbridge, op)(**sample(op))
    listed = ixbridge.candidates(op, "cpu")
    assert ixbridge.last_candidate() in listed
    assert ixbridge.providers(torch.device("cpu"))[op] == listed[0].partition("/")[0]


def test_usage_counts_what_was_served():
    ixbridge.usage(reset=True)
    assert ixbridge.usage() == {}
    for provider in ("host", "aten", "host", None):
        ixbridge.choose_provider("gemma_rms_norm", provider)
        if provider:
            ixbridge.gemma_rms_norm(**sample("gemma_rms_norm"))
    with pytest.raises(ValueError, match="eps"):
        ixbridge.gemma_rms_norm(**{**sample("gemma_rms_norm"), "eps": -1.0})
    assert ixbridge.usage(reset=True) == {"gemma_rms_norm": {"host": 2, "aten": 1}}
    ixbridge.fused_moe_forward(**sample("fused_moe_forward"))
    totals = {op: sum(calls.values()) for op, calls in ixbridge.usage().items()}
    assert {totals[op] for op in ("fused_moe_forward", "topk_softmax", "fused_experts")} == {1}


def test_unknown_names_are_refused():
    with pytest.raises(ValueError, match="op is 'norm'"):
        ixbridge.candidates("norm")
    with pytest.raises(ValueError, match="device is 'mps'"):
        ixbridge.providers("mps")
    with pytest.raises(ValueError, match="cublas"):
        ixbridge.choose_provider("linear", "cublas")


def test_a_long_call_lets_other_threads_run():
    matrix = torch.ones(256, 256)
    go, ran = threading.Event(), []
    other = threading.Thread(target=lambda: ran.append(go.wait()))
    other.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so that only a released GIL can switch threads
    try:
        go.set()
        for _ in range(1000):
            ixbridge.linear(matrix, matrix)
            if ran:
                break
        assert ran
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_the_examples_of_the_manual():
    manual = (Path(__file__).resolve().parents[3] / "docs/python.md").read_text(encoding="utf-8")
    examples = blocks("docs/python.md", "python")
    assert examples
    exec("".join(examples), {})
    for op in OPERATORS:
        for form in forms_of(getattr(ixbridge, op)):
            assert f"`{op}{form}`" in manual

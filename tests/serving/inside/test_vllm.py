"""ixbridge.vllm in one process, on the fixture. Each test has a fresh import of both."""

import functools
import importlib
import inspect
import re
import sys
from types import SimpleNamespace

import ixbridge
import pytest
import torch

LAYERS = "vllm.model_executor.layers"
MOE = f"{LAYERS}.fused_moe"
TOKENS, HEADS, KV_HEADS, SIZE, BLOCK, EXPERTS = 5, 4, 2, 64, 16, 8
HIDDEN = HEADS * SIZE
EVERY_OPERATOR = (
    "silu_and_mul,rms_norm,fused_add_rms_norm,rotary_embedding,reshape_and_cache,paged_attention,"
    "topk_softmax,gemma_rms_norm,fused_experts,linear"
)


@pytest.fixture
def load(monkeypatch, capsys):
    def load(**settings):
        for name in [name for name in sys.modules if re.match(r"(ixbridge\._?)?vllm", name)]:
            del sys.modules[name]
            vars(ixbridge).pop(name.removeprefix("ixbridge."), None)
        for name, value in settings.items():
            monkeypatch.setenv(f"VLLM_FIXTURE_{name.upper()}", value)
        enable = importlib.import_module("ixbridge.vllm").enable
        return SimpleNamespace(
            root=importlib.import_module("vllm"),
            envs=importlib.import_module("vllm.envs"),
            ops=importlib.import_module("vllm._custom_ops"),
            norms=importlib.import_module("vllm.model_executor.layers.layernorm"),
            moe=importlib.import_module(MOE),
            linear=importlib.import_module(f"{LAYERS}.linear").UnquantizedLinearMethod,
            logits=importlib.import_module(
                f"{LAYERS}.vocab_parallel_embedding"
            ).UnquantizedEmbeddingMethod,
            switch_on=enable,
            # By name, so that the device kernels serve though no trial has run.
            enable=functools.partial(enable, EVERY_OPERATOR),
            log=lambda: capsys.readouterr().out.splitlines(),
        )

    torch.manual_seed(0)
    ixbridge.usage(reset=True)
    yield load
    torch.nn.modules.module._global_forward_pre_hooks.clear()


def functions(vllm):
    owners = vllm.ops, vllm.norms.GemmaRMSNorm, vllm.moe, sys.modules[f"{MOE}.fused_moe"]
    owners += vllm.linear, vllm.logits
    return [dict(inspect.getmembers(owner, inspect.isfunction)) for owner in owners]


def random(*shape, dtype=torch.float32):
    return (torch.randn(*shape) / (shape[-1] ** 0.5 if len(shape) > 2 else 1)).to(dtype)


def caches(dtype):
    x = 16 // torch.empty(0, dtype=dtype).element_size()
    blocks = torch.randn(2, 2 * TOKENS, KV_HEADS * SIZE * BLOCK).to(dtype)
    return blocks[0].view(-1, KV_HEADS, SIZE // x, BLOCK, x), blocks[1].view(
        -1, KV_HEADS, SIZE, BLOCK
    )


def attend(vllm, query, cache, tables, lengths, second=False, cache_type="auto", **sparse):
    out, slopes = torch.empty_like(query), torch.linspace(0, 0.2, HEADS)
    rest = 0.125, tables, lengths, BLOCK, 2 * BLOCK, slopes, cache_type
    if second:
        scratch = [torch.empty(0)] * 3
        vllm.ops.paged_attention_v2(out, *scratch, query, *cache, KV_HEADS, *rest, 1, 1, **sparse)
    elif vllm.root.IS_COREX:
        mapping = torch.arange(KV_HEADS, dtype=torch.int32).repeat_interleave(HEADS // KV_HEADS)
        return vllm.ops.paged_attention_v1(out, query, *cache, mapping, *rest)
    else:
        vllm.ops.paged_attention_v1(out, query, *cache, KV_HEADS, *rest, 1.0, 1.0, **sparse)
    return out


def attention_batch(dtype):
    tables = torch.randperm(2 * TOKENS, dtype=torch.int32).view(TOKENS, 2)
    lengths = torch.tensor([1, 16, 17, 32, 9], dtype=torch.int32)
    return torch.randn(TOKENS, HEADS, SIZE).to(dtype), caches(dtype), tables, lengths


def expert_weights(dtype=torch.float32):
    return random(EXPERTS, 64, HIDDEN, dtype=dtype), random(EXPERTS, HIDDEN, 32, dtype=dtype)


def decode_step(vllm, gemma, dtype):
    """Calls each function as vLLM's layers do. Returns every tensor that was given or made."""
    torch.manual_seed(1)
    ops, (x, residual, weight) = vllm.ops, (random(TOKENS, HIDDEN, dtype=dtype) for _ in range(3))
    normed, gated = torch.empty_like(x), x.new_empty(TOKENS, HIDDEN // 2)
    ops.rms_norm(normed, x, weight[0], 1e-5)
    ops.silu_and_mul(out=gated, x=x)
    results = [gemma(x), *gemma(x, residual=residual), x.clone(), residual.clone()]
    ops.fused_add_rms_norm(x, residual, weight[0], 1e-5, *[1.0] * vllm.root.IS_COREX)

    query, cache, tables, lengths = attention_batch(dtype)
    positions = lengths.long() - 1
    slots = tables[torch.arange(TOKENS), positions // BLOCK] * BLOCK + positions % BLOCK
    slots[2] = -1
    qkv = random(TOKENS, 2 * HIDDEN, dtype=dtype)
    q, k, v = qkv.split([HIDDEN, HIDDEN // 2, HIDDEN // 2], -1)
    for is_neox in (True, False):
        table = torch.rand(2 * BLOCK, SIZE // 2 if is_neox else SIZE).to(dtype)
        ops.rotary_embedding(positions, q, k, SIZE, table, is_neox)
    k, v = (each.view(TOKENS, KV_HEADS, SIZE) for each in (k, v))
    ops.reshape_and_cache(k, v, *cache, slots, "auto", 1.0, 1.0)
    results.append(attend(vllm, query, cache, tables, lengths))

    hidden, logits = random(TOKENS, HIDDEN, dtype=dtype), random(TOKENS, EXPERTS)
    results.append(vllm.moe.fused_moe(hidden, *expert_weights(dtype), logits, 2, True))
    layer = SimpleNamespace(weight=random(1, 32, HIDDEN, dtype=dtype)[0])
    results.append(vllm.linear().apply(layer, hidden, bias=weight[1, :32]))
    results.append(vllm.logits().apply(layer, hidden[None]))
    return [*results, normed, gated, x, residual, qkv, *cache, hidden]


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16], ids=str)
@pytest.mark.parametrize("build", ["stock", "corex"])
def test_the_bridge_gives_what_vllm_gave(load, build, dtype):
    vllm = load(build=build)
    gemma = vllm.norms.GemmaRMSNorm(HIDDEN, 0.01).to(dtype)  # made before the change
    gemma.weight.data.normal_()
    wanted = decode_step(vllm, gemma, dtype)
    assert len(set(vllm.root.calls)) == 11 and not ixbridge.usage()
    vllm.root.calls.clear()
    assert vllm.enable()
    tolerance = max(1e-5, 4 * torch.finfo(dtype).eps)
    torch.testing.assert_close(
        decode_step(vllm, gemma, dtype), wanted, atol=tolerance, rtol=tolerance
    )
    assert vllm.root.calls == []
    counts = {op: sum(calls.values()) for op, calls in ixbridge.usage().items()}
    assert counts["gemma_rms_norm"] == counts["rotary_embedding"] == counts["linear"] == 2
    assert counts["fused_experts"] == counts["paged_attention"] == 1


@pytest.mark.parametrize("inference", [False, True])
def test_a_head_mapping_is_checked_and_an_inference_one_only_once(load, monkeypatch, inference):
    vllm = load(build="corex")
    assert vllm.enable()
    seen, attention = [], ixbridge.paged_attention
    monkeypatch.setattr(ixbridge, "paged_attention", lambda *a: seen.append(a[4]) or attention(*a))
    query, cache, tables, lengths = attention_batch(torch.float16)
    rest = 0.125, tables, lengths, BLOCK, 2 * BLOCK
    with torch.inference_mode(inference):
        usual, interleaved = torch.tensor([0, 0, 1, 1]).int(), torch.tensor([0, 1, 0, 1]).int()
        for _ in range(2):
            vllm.ops.paged_attention_v1(torch.empty_like(query), query, *cache, usual, *rest)
            vllm.ops.paged_attention_v1(query.clone(), query, *cache, interleaved, *rest)
    assert vllm.root.calls == ["paged_attention_v1"] * 2
    assert "head_mapping[1] is 1" in vllm.log()[-1]
    assert sum(mapping is usual for mapping in seen) == (1 if inference else 2)


def test_the_second_attention_works_where_the_vendor_left_it_out(load):
    vllm, batch = load(build="corex"), attention_batch(torch.float32)
    wanted = attend(vllm, *batch)
    with pytest.raises(NotImplementedError):
        attend(vllm, *batch, second=True)
    vllm.switch_on()
    # Nothing has shown yet that an untried kernel reads the bytes that vLLM writes.
    with pytest.raises(NotImplementedError):
        attend(vllm, *batch, second=True)
    assert "name the operator in IXBRIDGE_VLLM" in vllm.log()[-1]
    vllm.switch_on("paged_attention")
    torch.testing.assert_close(attend(vllm, *batch, second=True), wanted)


@pytest.mark.parametrize("name", ["reshape_and_cache", "paged_attention"])
def test_naming_one_half_of_the_cache_names_both(load, name):
    vllm = load(build="corex")
    vllm.switch_on(name)
    decode_step(vllm, vllm.norms.GemmaRMSNorm(HIDDEN), torch.float32)
    assert set(ixbridge.usage()) == {"reshape_and_cache", "paged_attention"}


@pytest.mark.parametrize("inplace", [False, True])
@pytest.mark.parametrize(("chunk", "calls"), [(2, 3), (TOKENS, 1)])
def test_experts_keep_to_vllms_chunks_and_its_inplace(load, inplace, chunk, calls):
    vllm, hidden = load(), random(TOKENS, HIDDEN)
    layer = *expert_weights(), torch.rand(TOKENS, 2), torch.randint(EXPERTS, (TOKENS, 2)).int()
    wanted, before = vllm.moe.fused_experts(hidden, *layer), hidden.clone()
    vllm.enable()
    vllm.envs.VLLM_FUSED_MOE_CHUNK_SIZE = chunk
    result = vllm.moe.fused_experts(hidden, *layer, inplace=inplace)
    torch.testing.assert_close(result, wanted)
    assert result is hidden if inplace else torch.equal(hidden, before)
    assert sum(ixbridge.usage()["fused_experts"].values()) == calls


def test_an_empty_batch_is_not_credited_to_the_call_before(load):
    vllm = load()
    vllm.enable()
    vllm.ops.silu_and_mul(torch.empty(1, 2), torch.ones(1, 4))
    routing = torch.rand(0, 2), torch.zeros(0, 2).int()
    vllm.moe.fused_experts(random(0, HIDDEN), *expert_weights(), *routing, inplace=True)
    assert not [line for line in vllm.log() if "fused_experts is served" in line]


def write_fp8(vllm):
    rows = torch.ones(2, 1, KV_HEADS, SIZE)
    vllm.ops.reshape_and_cache(*rows, *caches(torch.uint8), torch.tensor([0]), "fp8", 0.5, 0.5)


def experts_with(vllm, **options):
    routing = torch.rand(TOKENS, 1), torch.zeros(TOKENS, 1, dtype=torch.int32)
    vllm.moe.fused_experts(random(TOKENS, HIDDEN), *expert_weights(), *routing, **options)


LEFT_TO_VLLM = {
    "reshape_and_cache stays with vLLM for a KV cache of fp8": write_fp8,
    "paged_attention_v1 stays with vLLM for a KV cache of fp8_e5m2": lambda vllm: attend(
        vllm, *attention_batch(torch.float32), cache_type="fp8_e5m2"
    ),
    "paged_attention_v1 stays with vLLM for block-sparse attention": lambda vllm: attend(
        vllm, *attention_batch(torch.float32), blocksparse_vert_stride=2
    ),
    "paged_attention_v2 stays with vLLM for block-sparse attention": lambda vllm: attend(
        vllm, *attention_batch(torch.float32), second=True, blocksparse_vert_stride=8
    ),
    "fused_experts stays with vLLM for quantised experts": lambda vllm: experts_with(
        vllm, use_fp8_w8a8=True
    ),
    "silu_and_mul stays with vLLM for tensors of torch.float64": lambda vllm: vllm.ops.silu_and_mul(
        torch.empty(1, 2).double(), torch.ones(1, 4).double()
    ),
    "GemmaRMSNorm.forward_native stays with vLLM for tensors of torch.float16 and torch.float32": (
        lambda vllm: vllm.norms.GemmaRMSNorm(8)(torch.ones(2, 8).half())
    ),
    "GemmaRMSNorm.forward_native stays with vLLM for a residual that is broadcast": (
        lambda vllm: vllm.norms.GemmaRMSNorm(8)(torch.ones(2, 8), torch.ones(8))
    ),
    "UnquantizedLinearMethod.apply stays with vLLM for a transposed weight, which the bridge would "
    "copy at each call": lambda vllm: vllm.linear().apply(
        SimpleNamespace(weight=torch.ones(8, 4).t()), torch.ones(2, 8)
    ),
    "fused_add_rms_norm stays with vLLM for a residual_alpha other than 1": (
        lambda vllm: vllm.ops.fused_add_rms_norm(*torch.ones(2, 1, 8), torch.ones(8), 1e-6, 0.5)
    ),
}


@pytest.mark.parametrize("message", LEFT_TO_VLLM)
def test_what_the_bridge_does_not_take_stays_with_vllm_and_is_logged_once(load, message):
    vllm = load(build="corex" if "alpha" in message else "stock")
    vllm.enable()
    for _ in range(2):
        LEFT_TO_VLLM[message](vllm)
    assert vllm.root.calls == [message.split()[0].split(".")[0]] * 2
    assert vllm.log()[1:] == [f"ixbridge: {message}"]
    assert not ixbridge.usage()


def test_a_second_call_changes_and_logs_nothing(load):
    vllm = load()
    before = functions(vllm)
    assert vllm.enable()
    once, (line,) = functions(vllm), vllm.log()
    changed = {name for old, new in zip(before, once) for name in old if old[name] is not new[name]}
    assert changed == {name.split(".")[-1] for name in line.split("0.6.3: ")[1].split(", ")}
    assert len(changed) == 11 and "gelu_and_mul" not in changed
    assert vllm.enable()
    assert (functions(vllm), vllm.log()) == (once, [])


def test_each_provider_of_a_function_is_logged_once(load):
    vllm, wanted = load(), []
    vllm.enable()
    try:
        for provider in ("host", "aten", "host"):
            ixbridge.choose_provider("silu_and_mul", provider)
            vllm.ops.silu_and_mul(torch.empty(1, 2), torch.ones(1, 4))
            wanted.append(f"ixbridge: silu_and_mul is served by {provider}/silu_and_mul")
    finally:
        ixbridge.choose_provider("silu_and_mul", None)
    assert vllm.log()[1:] == wanted[:2]
    assert ixbridge.usage() == {"silu_and_mul": {"host": 2, "aten": 1}}


def test_a_failure_is_logged_and_raised_and_never_passed_to_vllm(load, monkeypatch):
    def fail(*_arguments):
        raise RuntimeError("the output may be half written")

    vllm = load()
    vllm.enable()
    monkeypatch.setattr(ixbridge, "rms_norm", fail)
    with pytest.raises(RuntimeError, match="half written"):
        vllm.ops.rms_norm(torch.empty(1, 8), torch.ones(1, 8), torch.ones(8), 1e-6)
    assert vllm.log()[1].startswith("ixbridge: rms_norm failed: RuntimeError: ")
    assert vllm.root.calls == []


def test_rotary_positions_of_three_rows_stay_with_vllm(load):
    vllm, table = load(), torch.rand(16, SIZE)
    own = vllm.ops.rotary_embedding
    vllm.enable()
    for tokens in (4, 5):
        positions, heads = torch.randint(16, (3, tokens)), random(2 * tokens, HIDDEN)
        wanted = heads.clone()
        own(positions, *wanted.chunk(2), SIZE, table, True)
        vllm.ops.rotary_embedding(positions, *heads.chunk(2), SIZE, table, True)
        assert torch.equal(heads, wanted)
    (line,) = vllm.log()[1:]
    assert line.startswith("ixbridge: rotary_embedding stays with vLLM for a call that the bridge")


def test_a_refused_chunk_leaves_vllm_the_whole_input(load):
    vllm, hidden = load(), random(TOKENS, HIDDEN)
    ids = torch.tensor([[0], [1], [2], [3], [-2]]).int()  # which only the fixture takes
    layer = *expert_weights(), torch.rand(TOKENS, 1), ids
    wanted = vllm.moe.fused_experts(hidden, *layer)
    vllm.enable()
    vllm.envs.VLLM_FUSED_MOE_CHUNK_SIZE = 2
    assert torch.equal(vllm.moe.fused_experts(hidden, *layer, inplace=True), wanted)


def route(vllm):
    outputs = torch.empty(TOKENS, 2), *torch.empty(2, TOKENS, 2, dtype=torch.int32)
    vllm.ops.topk_softmax(*outputs, random(TOKENS, EXPERTS))


def test_untried_kernels_displace_no_working_function(load):
    """On either stand-in, only `device` reads this cache, and no vendor has Gemma's norm."""
    vllm = load(build="corex")
    gemma = vllm.norms.GemmaRMSNorm(HIDDEN).half()
    assert vllm.switch_on()
    for _ in range(2):
        decode_step(vllm, gemma, torch.float16)
    assert not any("device" in calls or "aten" in calls for calls in ixbridge.usage().values())
    served = {op: set(calls) for op, calls in ixbridge.usage().items()}
    assert served["linear"] == served["rms_norm"] == {"ixformer"}
    assert vllm.root.calls.count("paged_attention_v1") == 2
    assert vllm.root.calls.count("GemmaRMSNorm") == 4
    (line,) = [line for line in vllm.log() if line.startswith("ixbridge: paged_attention_v1 stays")]
    assert "device/paged_attention: no trial has passed it" in line
    # The program's own calls are not held to that.
    x = random(2, HIDDEN).half()
    ixbridge.gemma_rms_norm(x, x, gemma.weight)
    assert ixbridge.last_candidate() == "device/gemma_rms_norm"


def test_what_vllm_lacks_is_served_without_a_trial(load):
    vllm = load(build="corex", lacks="reshape_and_cache")
    vllm.switch_on()
    for _ in range(2):
        decode_step(vllm, vllm.norms.GemmaRMSNorm(HIDDEN).half(), torch.float16)
    assert vllm.root.calls.count("reshape_and_cache") == 1
    # The reader follows the writer, though vLLM has one.
    assert "paged_attention_v1" not in vllm.root.calls
    assert ixbridge.usage()["reshape_and_cache"] == {"device": 2}
    assert "has no working reshape_and_cache (AttributeError: " in "".join(vllm.log())


def test_the_variable_names_what_is_replaced(load, monkeypatch):
    vllm = load()
    monkeypatch.setenv("IXBRIDGE_VLLM", "gemma_rms_norm, linear")
    assert vllm.switch_on()
    decode_step(vllm, vllm.norms.GemmaRMSNorm(HIDDEN), torch.float32)
    assert set(ixbridge.usage()) == {"gemma_rms_norm", "linear"}
    assert ixbridge.usage()["gemma_rms_norm"] == {"device": 2}


@pytest.mark.parametrize("setting", ["rms_norm,liner", "yes", ","])
def test_an_unknown_name_replaces_nothing(load, monkeypatch, setting):
    vllm = load()
    monkeypatch.setenv("IXBRIDGE_VLLM", setting)
    vllm.enable = vllm.switch_on
    assert_refused(vllm, f"some of {EVERY_OPERATOR}")


@pytest.mark.parametrize("noticed_by", ["enable", "forward", "call"])
def test_an_overwritten_function_is_reported(load, noticed_by):
    vllm = load()
    vllm.enable()
    vllm.linear.apply = mine = lambda self, layer, x, bias=None: x
    look = {
        "enable": vllm.enable,
        "forward": lambda: torch.nn.Identity()(torch.ones(1)),
        "call": lambda: vllm.ops.silu_and_mul(torch.empty(1, 2), torch.ones(1, 4)),
    }[noticed_by]
    look()
    look()
    (line,) = [line for line in vllm.log() if "overwritten" in line]
    assert line.startswith(f"ixbridge: UnquantizedLinearMethod.apply was overwritten by {__file__}")
    assert vllm.linear.apply is mine


@pytest.mark.parametrize(("release", "known"), [("0.6.3", True), ("0.6.4", False)])
def test_a_version_of_dev_is_read_from_the_metadata(load, monkeypatch, tmp_path, release, known):
    (tmp_path / f"vllm-{release}.dist-info").mkdir()
    (tmp_path / f"vllm-{release}.dist-info/METADATA").write_text(
        f"Name: vllm\nVersion: {release}\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    vllm = load(version="dev")
    assert vllm.enable() == known
    assert ("vllm-iluvatar" in vllm.log()[0]) != known


@pytest.mark.parametrize("version", ["0.6.3.post1", "0.6.3+corex.3.2.3"])
def test_builds_of_the_release_are_known(load, version):
    assert load(version=version).enable()


def assert_refused(vllm, reason):
    before = functions(vllm)
    assert not vllm.enable() and not vllm.enable()
    (line,) = vllm.log()
    assert line.startswith("ixbridge: nothing was replaced: ") and reason in line
    assert functions(vllm) == before


@pytest.mark.parametrize("version", ["0.6.2", "0.6.4", "0.6.30", "0.6.3.dev7", "10.6.3", "dev"])
def test_another_release_is_left_alone(load, version):
    assert_refused(load(version=version), f"this is vLLM {version}.")


def test_one_changed_signature_leaves_all_alone(load):
    vllm = load()
    sys.modules[f"{MOE}.fused_moe"].fused_experts = lambda hidden_states, activation="silu": None
    assert_refused(vllm, "fused_experts takes (hidden_states, activation='silu'), and not (hidden")


def test_a_missing_function_leaves_all_alone(load):
    vllm = load()
    del vllm.ops.topk_softmax
    assert_refused(vllm, "vllm._custom_ops has no Python function topk_softmax")


def test_without_triton_the_rest_is_replaced(load):
    vllm = load(triton="missing")
    assert vllm.enable()
    warning, replaced = vllm.log()
    assert warning == "ixbridge: fused_experts is not replaced: without Triton, vLLM has none"
    assert "GemmaRMSNorm.forward_native, UnquantizedLinearMethod.apply" in replaced


def test_a_missing_vllm_is_named(load, monkeypatch):
    vllm = load()
    monkeypatch.setitem(sys.modules, "vllm", None)
    assert_refused(vllm, "vllm does not import")


@pytest.mark.skipif(not hasattr(torch, "compile"), reason="needs torch 2")
def test_torch_compile_traces_vllms_own_function(load):
    vllm, x = load(), random(TOKENS, HIDDEN)
    gemma = vllm.norms.GemmaRMSNorm(HIDDEN)
    wanted = gemma(x)
    vllm.enable()
    torch.testing.assert_close(torch.compile(gemma, fullgraph=True, backend="eager")(x), wanted)
    assert not ixbridge.usage()

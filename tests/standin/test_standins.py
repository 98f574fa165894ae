"""The stand-ins are what other tests lean on, so they are held to the real names and to PyTorch."""

import json
from pathlib import Path

import pytest
from support import host, standins
from support.sdk_files import real_names
from support.standins import behaviour

EITHER_API = [
    ("silu()", {}, "right"),
    ("silu(strided=True)", {}, "refused"),
    ("rms_norm()", {}, "right"),
    ("fused_norm()", {}, "right"),
    ("rotary()", {}, "right"),
    ("rotary(neox=True)", {}, "right"),
    ("rotary(width=4, unknown=4)", {}, "refused"),
    ("write_cache()", {}, "right"),
    ("write_cache(stride=16)", {}, "wrong"),
    ("write_cache(slot=-1)", {}, "refused"),
    ("write_cache(split=not OLD_API)", {}, "refused"),
    ("attention()", {}, "right"),
    ("write_cache(narrow=not OLD_API)", {}, "refused"),
    ("attention(size=72)", {}, "refused"),
    ("attention(block=24)", {}, "refused"),
    ("attention(limit=5)", {}, "refused"),
    ("attention(table_type=torch.int64)", {}, "refused"),
    ("linear()", {}, "right"),
    ("linear(dtype=torch.float)", {}, "refused"),
    ("one_row_linear()", {}, "right"),
    ("one_row_linear(rows=2)", {}, "refused"),
    ("one_row_linear(k=48)", {}, "refused"),
    ("one_row_linear(n=3)", {}, "refused"),
    ("rms_norm()", {"rms_norm": "swapped_tensors"}, "wrong"),
    ("rms_norm()", {"rms_norm": "overrun"}, "wrong"),
    ("rms_norm()", {"rms_norm": "crash"}, "died"),
    ("rms_norm()", {"rms_norm": "hang"}, "hung"),
    ("rms_norm()", {"rms_norm": "slow"}, "right"),
    ("rms_norm()", {"rms_norm": "other_stream"}, "wrong"),
    ("attention()", {"paged_attention": "long_context"}, "right"),
    ("attention(limit=2048)", {"paged_attention": "long_context"}, "wrong"),
    ("attention(limit=2048)", {"paged_attention": "refuses_long_context"}, "refused"),
    ("attention()", {"paged_attention": "refuses_head_80"}, "right"),
    ("rms_norm()", {"fused_add_rms_norm": "crash"}, "right"),
    ("fused_norm()", {"fused_add_rms_norm": "swapped_scalars"}, "wrong"),
    ("write_cache()", {"reshape_and_cache": "other_layout"}, "wrong"),
    ("attention()", {"paged_attention": "other_layout"}, "wrong"),
]
ROTARY_READINGS = {"cache_width": 8, "cache_rows": 20, "neox_flag": 0}
ATTENTION_READINGS = {"query_stride": 384, "kv_heads": 2}
OLD_API = [
    ("attention(limit=32769)", {}, "refused"),
    ("attention(size=96, unknown=576)", {}, "refused"),
    ("attention(block=32)", {}, "refused"),
    ("rms_norm(dtype=torch.float)", {}, "refused"),
    ("fused_norm(dtype=torch.float)", {}, "refused"),
] + [
    (f"{case}(unknown={value})", {"readings": [meant]}, "right" if given == meant else "wrong")
    for case, readings in (("rotary", ROTARY_READINGS), ("attention", ATTENTION_READINGS))
    for given, value in readings.items()
    for meant in readings
]
NEW_API = [
    ("rms_norm(dtype=torch.float)", {}, "right"),
    ("attention(size=80, block=32)", {}, "right"),
    ("attention(block=272)", {}, "refused"),
    ("attention(graph=True)", {}, "refused"),
    ("attention(graph=True)", {"capturing": True}, "right"),
    ("attention()", {"capturing": True}, "refused"),
    ("experts()", {"capturing": True}, "refused"),
    ("fused_norm(aliased=True)", {}, "refused"),
    ("linear(act_type=0)", {}, "refused"),
    ("experts()", {}, "right"),
    ("experts(restore=False)", {}, "wrong"),
    ("experts(output_n=3)", {}, "refused"),
    ("experts(dtype=torch.float)", {}, "refused"),
    ("prefill()", {}, "right"),
    ("prefill(block=32)", {}, "refused"),
    ("prefill(size=80)", {}, "refused"),
    ("prefill(tokens=(3, 0))", {}, "refused"),
    ("prefill(window=0)", {}, "refused"),
    ("prefill(dtype=torch.float)", {}, "refused"),
    ("prefill(context_sums=[0, 5, 5])", {}, "refused"),
    ("delta_rule()", {}, "right"),
    ("delta_rule()", {"gated_delta_rule": "other_layout"}, "wrong"),
    ("delta_rule()", {"capturing": True}, "refused"),
    ("delta_rule(slots=[0, 1])", {}, "refused"),
    ("delta_rule(slots=[1, 1])", {}, "refused"),
    ("delta_rule(size=64)", {}, "refused"),
    ("delta_rule(g_type=torch.bfloat16)", {}, "refused"),
    ("delta_rule(dtype=torch.half)", {}, "refused"),
    ("delta_rule(flag_type=torch.bool)", {}, "refused"),
]


def symbols(path, kind="--defined-only"):
    return {line.split()[-1] for line in host.run("nm", "-D", kind, path).stdout.splitlines()}


def dynamic_section(path):
    return host.run("readelf", "-d", path).stdout


def outcomes(standin, cases):
    request = json.dumps([(expression, behaviour(**options)) for expression, options, _ in cases])
    script = Path(__file__).with_name("direct_calls.py")
    done = host.run(standin.python, script, standin.library, input=request, env=standin.env)
    return [(*case[:2], outcome) for case, outcome in zip(cases, json.loads(done.stdout))]


@pytest.mark.parametrize("generation", [3, 4])
def test_values_traps_readings_and_faults(generation):
    standin = standins.corex3() if generation == 3 else standins.corex4(revision="r3")
    cases = EITHER_API + (OLD_API if generation == 3 else NEW_API)
    wrong_return = ("silu()", {"silu_and_mul": "wrong_return"}, "what shifted registers give")
    *got, shifted = outcomes(standin, [*cases, wrong_return])
    assert got == cases
    assert shifted[2] in ("wrong", "refused", "died")


def test_corex3_exports_the_real_names():
    standin = standins.corex3()
    real = {name for name in real_names("ixformer-0.4.0-torch.txt") if "Ss" not in name}
    assert symbols(standin.library) == real
    near_misses = set(real_names("ixformer-0.4.0-libixformer.txt"))
    assert symbols(standin.ixformer / "libixformer.so") == near_misses


def test_corex4_exports_the_published_names_and_five_of_4_3_8():
    published = {name for name in real_names("ixformer-0.6-computed.txt") if "Ss" not in name}
    published |= standins.SEQUENCE_FUNCTIONS
    exported = symbols(standins.corex4().library)
    assert published <= exported
    assert len(exported - published) == 5
    assert exported - published <= symbols(standins.corex4(revision="4.3.8").library)


@pytest.mark.parametrize("revision", standins.REVISIONS)
def test_a_revision_has_one_form_of_each_function(revision):
    exported = symbols(standins.corex4(revision=revision).library)
    assert len(exported) == 14 + (revision in ("r3", "global", "4.3.8"))
    assert any("xllm_" in name for name in exported) == (revision == "r3")


def test_a_removal_and_a_change_touch_nothing_else():
    before = symbols(standins.corex3().library)
    varied = standins.corex3(remove=["rms_norm"], change=["silu_and_mul"], compiler=False)
    silu = "_ZN18ixformer_torch_ext20silu_and_mul_forwardERN2at6TensorES2_"
    norm = "_ZN18ixformer_torch_ext16rms_norm_forwardERN2at6TensorES2_S2_d"
    assert symbols(varied.library) ^ before == {silu, silu + "i", norm}
    assert not (varied.root / "bin/clang++").exists()


def test_corex3_is_as_awkward_as_the_real_one():
    standin = standins.corex3()
    assert "SONAME" not in dynamic_section(standin.library)
    assert "torch/lib" not in dynamic_section(standin.library)
    assert "PyModule_Create2" in symbols(standin.library, "--undefined-only")
    command = (standin.python, "-c", "import ixformer; ixformer._ixformer_torch, ixformer._C")
    host.run(*command, env=standin.env)
    bare = host.run(*command, env={**standin.env, "LD_LIBRARY_PATH": None}, check=False)
    assert "libmpi.so.40" in bare.stderr

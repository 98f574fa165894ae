"""torch.ops.ixbridge.*"""

import sys

import ixbridge
import pytest
import torch
from python.inside.decoder import Decoder, steps
from python.inside.samples import OPERATORS, outcome, sample, tensor_names

since_2_4 = pytest.mark.skipif(torch.__version__ < (2, 4), reason="needs torch 2.4")


@pytest.mark.parametrize("op", OPERATORS)
def test_values_and_shape_functions(op):
    registered = getattr(torch.ops.ixbridge, op)
    direct = outcome(getattr(ixbridge, op), op, sample(op, torch.float16, (2, 3)))
    arguments = sample(op, torch.float16, (2, 3))
    torch.testing.assert_close(outcome(registered, op, arguments), direct, rtol=0, atol=0)

    arguments.update({name: arguments[name].to("meta") for name in tensor_names(arguments)})
    shapes = outcome(registered, op, arguments)
    assert [(each.shape, each.dtype) for each in shapes] == [(x.shape, x.dtype) for x in direct]


@since_2_4
@pytest.mark.parametrize("op", OPERATORS)
def test_opcheck(op):
    operator = getattr(torch.ops.ixbridge, op).default
    results = torch.library.opcheck(operator, tuple(sample(op).values()))
    assert set(results.values()) == {"SUCCESS"}


@since_2_4
def test_a_parameter_gives_a_result_without_gradient():
    weight = torch.nn.Parameter(torch.ones(3, 2))
    assert not torch.ops.ixbridge.linear(torch.ones(2), weight).requires_grad


@since_2_4
def test_a_fake_tensor_is_pointed_to_torch_ops():
    with torch._subclasses.FakeTensorMode(), pytest.raises(TypeError, match=r"torch\.ops"):
        ixbridge.silu_and_mul(torch.ones(2))


@since_2_4
def test_a_decoder_layer_compiles_as_one_graph(monkeypatch, tmp_path):
    # conda-forge's torch looks for its headers under CONDA_PREFIX, which only activation sets.
    monkeypatch.setenv("CONDA_PREFIX", sys.prefix)
    monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", str(tmp_path))
    # Spares a trial compilation for each instruction set.
    monkeypatch.setattr("torch._inductor.config.cpp.vec_isa_ok", False)
    eager, traced = Decoder(ixbridge), Decoder(torch.ops.ixbridge)
    compiled = torch.compile(traced.step, fullgraph=True)
    for step in list(steps(torch.float32))[:3]:
        torch.testing.assert_close(compiled(*step), eager.step(*step))
    torch.testing.assert_close(traced.key_cache, eager.key_cache)

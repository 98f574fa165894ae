"""A program that knows only a file's path, as the loaders of a deployment do.

usage: old_loader.py FILE path|import|ctypes module|torch    (the last is what it loads first)
"""

import ctypes
import importlib
import importlib.util
import json
import sys
from pathlib import Path

file, way, first = Path(sys.argv[1]), *sys.argv[2:]
search_path = list(sys.path)
if first == "torch":
    import torch
if way == "path":
    spec = importlib.util.spec_from_file_location(file.stem, file)
    bridge = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(bridge)
    assert bridge.__file__ == str(file)
elif way == "import":
    bridge = importlib.import_module(file.stem)
else:
    bridge = ctypes.CDLL(str(file))

import torch  # noqa: E402

torch.manual_seed(0)
tokens, hidden, inner, experts, topk = 5, 64, 32, 8, 2
x, logits = torch.randn(tokens, hidden).half(), torch.randn(tokens, experts)
w13 = (torch.randn(experts, 2 * inner, hidden) / 8).half()
w2 = (torch.randn(experts, hidden, inner) / 8).half()

if way == "ctypes":
    from torch.utils.dlpack import to_dlpack

    pointer_in = ctypes.pythonapi.PyCapsule_GetPointer
    pointer_in.restype, pointer_in.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]
    layer = torch.empty_like(x)
    capsules = [to_dlpack(tensor) for tensor in (layer, x, logits, w13, w2)]
    tensors = [ctypes.c_void_p(pointer_in(capsule, b"dltensor")) for capsule in capsules]
    assert bridge.ix_fused_moe_forward(*tensors, ctypes.c_int64(topk), True, None) == 0
else:
    layer = bridge.fused_moe_forward(x, logits, w13, w2, topk, experts, True)

weights, ids = logits.softmax(-1).topk(topk)
gate, up = torch.einsum("nh,nkih->nki", x.double(), w13.double()[ids]).chunk(2, -1)
rows = torch.einsum("nki,nkhi->nkh", gate * gate.sigmoid() * up, w2.double()[ids])
expected = (rows * (weights / weights.sum(-1, keepdim=True)).unsqueeze(-1)).sum(1)
torch.testing.assert_close(layer.double(), expected, atol=5e-3, rtol=5e-3)

import ixbridge  # noqa: E402

# The package has seen the call, so the two share one library.
assert ixbridge.last_candidate() == "composed/fused_moe_forward"
assert sys.path[: len(search_path)] == search_path
assert str(Path(ixbridge.__file__).parents[1]) not in sys.path[len(search_path) :]
ixbridge.silu_and_mul(x)
facts = {"package": ixbridge.__file__, "silu_and_mul": ixbridge.last_candidate()}
print(json.dumps({**facts, "maps": Path("/proc/self/maps").read_text()}))

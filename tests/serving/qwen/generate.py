"""Runs the example's server on saved models. It needs no transformers, so any torch will do.

usage: generate.py CASES RESULTS PROVIDER KEY_CACHE_RANK
"""

import sys
from types import SimpleNamespace

import ixbridge
import torch
from server import Server
from torch.utils._python_dispatch import TorchDispatchMode


class Watch(TorchDispatchMode):
    """Notes the operators that PyTorch is asked for."""

    def __init__(self):
        super().__init__()
        self.names = set()

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        self.names.add(function.overloadpacket.__name__)
        return function(*args, **kwargs or {})


def generate(case, rank, before=None):
    torch.manual_seed(0)
    server = Server(SimpleNamespace(**case["config"]), case["weights"], 3, rank5=rank == 5)
    if before:
        server.generate(before, case["count"], case["chunk"])
    return server.generate(case["prompts"], case["count"], case["chunk"])


def main(cases, results, provider, rank):
    if torch.__version__ < "2":  # It has no fp16 sigmoid on the CPU.
        torch.Tensor.sigmoid = lambda x: torch.sigmoid(x.float()).to(x.dtype)
    for op in ixbridge.providers():
        if any(name.startswith(f"{provider}/") for name in ixbridge.candidates(op, "cpu")):
            ixbridge.choose_provider(op, provider)
    cases = torch.load(cases)
    outputs = [generate(case, int(rank)) for case in cases]
    usage, watch = ixbridge.usage(), Watch()
    if provider == "host":  # which asks PyTorch for nothing itself
        with watch:
            texts, _ = generate(cases[0], int(rank), before=cases[1]["prompts"])
        assert texts == outputs[0][0], "an earlier request changed this one"
    torch.save({"outputs": outputs, "usage": usage, "aten": sorted(watch.names)}, results)


if __name__ == "__main__":
    main(*sys.argv[1:])

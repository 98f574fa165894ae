"""LLM inference operators on torch tensors, each run by the best provider of this build.

They record no gradients. Under torch.compile, call them as torch.ops.ixbridge.<name>.
"""

from __future__ import annotations

import collections
import threading
from typing import TYPE_CHECKING

# First, since torch loads its libraries in the order that they need.
import torch

from . import _native, _torch_ops
from ._native import *  # noqa: F403

# A type checker cannot read a computed list, and without one it takes all of _native.
if not TYPE_CHECKING:
    __all__ = ["candidates", "ix_linear", "providers", "usage"]
    __all__ += ["choose_provider", "flash_attn_prefill", "last_candidate"]  # noqa: F405
    __all__ += _torch_ops.OPERATORS
__version__ = _native.version()

ix_linear = _native.linear


def _is_cuda(device: str | torch.device | None) -> bool:
    if device is None:
        return torch.cuda.is_available()
    kind = str(device).partition(":")[0]
    if kind not in ("cpu", "cuda"):
        raise ValueError(f"device is {device!r}; it must be cpu or cuda")
    return kind == "cuda"


def candidates(op: str, device: str | torch.device | None = None) -> list[str]:
    """The implementations that a call of `op` tries, in order, each as "provider/source".

    `device` defaults to cuda where torch has a card, and to cpu elsewhere.
    """
    if op not in _torch_ops.OPERATORS:
        raise ValueError(f"op is {op!r}; it must be one of {', '.join(_torch_ops.OPERATORS)}")
    on_cuda = _is_cuda(device)
    names: list[str] = []
    while name := _native.serving_candidate(op, on_cuda, len(names)):
        names.append(name)
    return names


def providers(device: str | torch.device | None = None) -> dict[str, str | None]:
    """Each operator's first provider on `device`, or None where nothing serves it.

    A call that this provider declines goes on to the next of candidates(op, device).
    """
    serving = {op: candidates(op, device) for op in _torch_ops.OPERATORS}
    return {op: names[0].partition("/")[0] if names else None for op, names in serving.items()}


_usage_lock = threading.Lock()
_calls_at_reset: dict[str, int] = {}


def usage(reset: bool = False) -> dict[str, dict[str, int]]:
    """How many calls each provider has served in this process, as {operator: {provider: calls}}.

    The stages of a composed operator count too. With `reset`, later answers count from now.
    """
    counts: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    with _usage_lock:
        for op in _torch_ops.OPERATORS:
            for name, calls in _native.calls_served(op).items():
                if new_calls := calls - _calls_at_reset.get(name, 0):
                    counts[op][name.partition("/")[0]] += new_calls
                if reset:
                    _calls_at_reset[name] = calls
    return {op: dict(by_provider) for op, by_provider in counts.items()}


_torch_ops.register()

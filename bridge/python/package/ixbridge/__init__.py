"""LLM inference operators on torch tensors, each run by the best provider of this build.

They record no gradients. Under torch.compile, call them as torch.ops.ixbridge.<name>.
"""

from __future__ import annotations

import collections
import functools
import importlib
import sys
import threading
import traceback
from typing import TYPE_CHECKING, Any

# First, since torch loads its libraries in the order that they need.
import torch

from . import _torch_ops

if TYPE_CHECKING:
    from ._native import *  # noqa: F403

    __version__: str
    ix_linear = linear  # noqa: F405
else:
    # A type checker cannot read a computed list, and without one it takes all of _native.
    __all__ = ["candidates", "evidence", "ix_linear", "providers", "usage"]
    __all__ += ["choose_provider", "flash_attn_prefill", "last_candidate"]  # noqa: F405
    __all__ += _torch_ops.OPERATORS

    def __getattr__(name: str) -> object:
        """Python asks this only for what is missing, as the functions are before _load()."""
        if name not in (*__all__, "__version__", "version", "serving_candidate", "_native"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        _load()
        return globals()[name]


@functools.lru_cache(maxsize=None)
def _load() -> Any:
    """Loads the compiled module, and with it the bridge and the vendor's libraries."""
    native = importlib.import_module("._native", __name__)
    globals().update({name: value for name, value in vars(native).items() if name[0] != "_"})
    globals().update(_native=native, __version__=native.version(), ix_linear=native.linear)
    return native


def _is_imported_for_vllm() -> bool:
    """Whether this runs as the first half of `import ixbridge.vllm`, which must load nothing.

    A plain import does load, since programs rely on its ImportError to choose a fallback.
    """
    return any(
        frame.f_code.co_filename == "<frozen importlib._bootstrap>"
        and frame.f_locals.get("name") == f"{__name__}.vllm"
        for frame, _line in traceback.walk_stack(None)
    )


def _call(op: str, *arguments: object, **keywords: object) -> object:
    return getattr(sys.modules[__name__], op)(*arguments, **keywords)


def _is_cuda(device: str | torch.device | None) -> bool:
    if device is None:
        return torch.cuda.is_available()
    kind = str(device).partition(":")[0]
    if kind not in ("cpu", "cuda"):
        raise ValueError(f"device is {device!r}; it must be cpu or cuda")
    return kind == "cuda"


def _require_operator(op: str) -> None:
    if op not in _torch_ops.OPERATORS:
        raise ValueError(f"op is {op!r}; it must be one of {', '.join(_torch_ops.OPERATORS)}")


def candidates(op: str, device: str | torch.device | None = None) -> list[str]:
    """The implementations that a call of `op` tries, in order, each as "provider/source".

    `device` defaults to cuda where torch has a card, and to cpu elsewhere.
    """
    _require_operator(op)
    on_cuda = _is_cuda(device)
    names: list[str] = []
    while name := _load().serving_candidate(op, on_cuda, len(names)):
        names.append(name)
    return names


def providers(device: str | torch.device | None = None) -> dict[str, str | None]:
    """Each operator's first provider on `device`, or None where nothing serves it.

    A call that this provider declines goes on to the next of candidates(op, device).
    """
    serving = {op: candidates(op, device) for op in _torch_ops.OPERATORS}
    return {op: names[0].partition("/")[0] if names else None for op, names in serving.items()}


def evidence(op: str, case: str) -> dict[str, str]:
    """What is known of each candidate's values in a case, such as "cuda/fp16" or "cuda/bf16/hnd".

    "linked" is nothing; "checked" has passed a first-call check in this process; "trial" was found
    right by a trial; "wrong" was found wrong by either, and serves no call.
    """
    _require_operator(op)
    native = _load()
    names = native.calls_served(op)
    facts = {name: native.candidate_fact(op, name, f"evidence:{case}") for name in names}
    if not any(facts.values()):
        raise ValueError(
            f"{op} has no candidate for the case {case!r}; a case is cpu or cuda, then /fp32, "
            "/fp16 or /bf16, and for the KV cache /std or /hnd"
        )
    return {name: fact for name, fact in facts.items() if fact}


_usage_lock = threading.Lock()
_calls_at_reset: dict[str, int] = {}


def usage(reset: bool = False) -> dict[str, dict[str, int]]:
    """How many calls each provider has served in this process, as {operator: {provider: calls}}.

    The stages of a composed operator count too. With `reset`, later answers count from now.
    """
    counts: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    if "_native" not in globals():
        return {}
    with _usage_lock:
        for op in _torch_ops.OPERATORS:
            for name, calls in _load().calls_served(op).items():
                if new_calls := calls - _calls_at_reset.get(name, 0):
                    counts[op][name.partition("/")[0]] += new_calls
                if reset:
                    _calls_at_reset[name] = calls
    return {op: dict(by_provider) for op, by_provider in counts.items()}


if _is_imported_for_vllm():
    _torch_ops.register(lambda op: functools.partial(_call, op))
else:
    _torch_ops.register(functools.partial(getattr, _load()))

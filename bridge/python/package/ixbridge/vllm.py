"""Puts the bridge under vLLM 0.6.3: call enable(), or set IXBRIDGE_VLLM=1.

vLLM runs its plugins in every process, and the one that only lists models has crashed on loading a
bridge. So nothing here loads it before the first call of a replaced function.
"""

from __future__ import annotations

import functools
import importlib
import inspect
import logging
import re
import sys
import threading
from typing import Any, Callable

import torch

import ixbridge

from . import _vllm_functions as ours

__all__ = ["enable"]

Function = Callable[..., Any]

_KNOWN_VERSION = re.compile(r"0\.6\.3(\.post\d+)?(\+.*)?")
_EXPERTS_MODULE = "vllm.model_executor.layers.fused_moe.fused_moe"

# For each module of vLLM, the functions that are replaced, each with the forms that it may have.
_REPLACEMENTS: dict[str, dict[str, list[Function]]] = {
    "vllm._custom_ops": {
        "silu_and_mul": [ours.silu_and_mul],
        "rms_norm": [ours.rms_norm],
        "fused_add_rms_norm": [ours.fused_add_rms_norm, ours.corex_fused_add_rms_norm],
        "rotary_embedding": [ours.rotary_embedding],
        "reshape_and_cache": [ours.reshape_and_cache],
        "paged_attention_v1": [ours.paged_attention_v1, ours.corex_paged_attention_v1],
        "paged_attention_v2": [ours.paged_attention_v2],
        "topk_softmax": [ours.topk_softmax],
    },
    # A layer binds its forward_cuda when it is made, but that looks this one up at every call.
    "vllm.model_executor.layers.layernorm": {
        "GemmaRMSNorm.forward_native": [ours.gemma_forward_native]
    },
    _EXPERTS_MODULE: {"fused_experts": [ours.fused_experts]},
}

# Below vLLM's own logger, whose handler and level it then has.
_log = logging.getLogger("vllm.ixbridge")
_lock = threading.RLock()
_enabled = False

# torch has this from 2.3 on, and vLLM compiles with no older one.
_is_compiling = getattr(getattr(torch, "compiler", None), "is_compiling", lambda: False)


class _UnknownVllm(Exception):
    pass


@functools.lru_cache(maxsize=None)
def _log_once(level: int, message: str, *arguments: str) -> None:
    _log.log(level, "ixbridge: " + message, *arguments)


def _bridged(name: str, original: Function, replacement: Function) -> Function:
    @functools.wraps(original)
    def call(*arguments: Any, **keywords: Any) -> Any:
        if _is_compiling():
            return original(*arguments, **keywords)
        try:
            result = replacement(*arguments, **keywords)
        except ours.NotTaken as reason:
            _log_once(logging.WARNING, "%s stays with vLLM for %s", name, str(reason))
        except Exception as error:
            # Serving code that catches it would otherwise go on without a word.
            _log.error("ixbridge: %s failed: %s: %s", name, type(error).__name__, error)
            raise
        else:
            if candidate := ixbridge.last_candidate():
                _log_once(logging.INFO, "%s is served by %s", name, candidate)
            return result
        return original(*arguments, **keywords)

    return call


def _parameters(function: Function) -> str:
    given = inspect.signature(function).parameters.values()
    return ", ".join(str(each.replace(annotation=each.empty)) for each in given)


def _import(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise _UnknownVllm(f"{module} does not import: {error}") from error


def _find(module: str, name: str, forms: list[Function]) -> tuple[Any, str, Function, Function]:
    """The module or class that holds a function, its name there, itself and its replacement."""
    class_name, _, attribute = name.rpartition(".")
    owner = getattr(_import(module), class_name, None) if class_name else _import(module)
    original: Any = getattr(owner, attribute, None)
    if not inspect.isfunction(original):
        raise _UnknownVllm(f"{module} has no Python function {name}")
    for form in forms:
        if _parameters(form) == _parameters(original):
            return owner, attribute, original, _bridged(name, original, form)
    known = " or ".join(f"({_parameters(form)})" for form in forms)
    raise _UnknownVllm(f"{module}.{name} takes ({_parameters(original)}), and not {known}")


def _lacks_triton() -> bool:
    try:
        importlib.import_module(_EXPERTS_MODULE)
    except ImportError as error:
        return error.name == "triton"
    return False


def _replace_all() -> None:
    version = str(getattr(_import("vllm"), "__version__", "of no version"))
    if not _KNOWN_VERSION.fullmatch(version):
        raise _UnknownVllm(f"this is vLLM {version}")
    wanted = dict(_REPLACEMENTS)
    if _lacks_triton():
        del wanted[_EXPERTS_MODULE]
        _log_once(logging.WARNING, "fused_experts is not replaced: without Triton, vLLM has none")
    # All are found before any is changed.
    found = [
        _find(module, name, forms)
        for module, functions in wanted.items()
        for name, forms in functions.items()
    ]
    modules = [each for name, each in sys.modules.copy().items() if name.startswith("vllm.")]
    for owner, attribute, original, replacement in found:
        setattr(owner, attribute, replacement)
        for module in modules:  # those that took the function with `from ... import`
            if getattr(module, "__dict__", {}).get(attribute) is original:
                setattr(module, attribute, replacement)
    names = ", ".join(name for functions in wanted.values() for name in functions)
    _log_once(logging.INFO, "replaced in vLLM %s: %s", version, names)


def enable() -> bool:
    """Replaces vLLM's functions in this process, unless that is done, and returns True.

    On a vLLM that it does not know, it logs the reason, changes nothing and returns False.
    """
    global _enabled
    with _lock:
        if not _enabled:
            try:
                _replace_all()
                _enabled = True
            except _UnknownVllm as reason:
                advice = "Only vLLM 0.6.3 is known, as released or as Iluvatar ships it"
                _log_once(logging.ERROR, "nothing was replaced: %s. %s", str(reason), advice)
        return _enabled

"""Puts the bridge under vLLM 0.6.3: call enable(), or set IXBRIDGE_VLLM=1.

vLLM runs its plugins in every process, and the one that only lists models has crashed on loading a
bridge. So nothing here loads it before the first call of a replaced function.
"""

from __future__ import annotations

import contextlib
import importlib
import importlib.metadata
import inspect
import itertools
import logging
import os
import re
import sys
import threading
from typing import Any, Collection, Iterable

import torch

from . import _vllm_functions as ours
from ._vllm_call import CACHE_OPERATORS, Function, Replaced, is_compiling, log_once

__all__ = ["enable"]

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
    "vllm.model_executor.layers.linear": {"UnquantizedLinearMethod.apply": [ours.linear_apply]},
    # The product with the vocabulary, which gives the logits.
    "vllm.model_executor.layers.vocab_parallel_embedding": {
        "UnquantizedEmbeddingMethod.apply": [ours.linear_apply]
    },
}

# The operator of each function whose own name is another.
_OPERATORS = {
    "paged_attention_v1": "paged_attention",
    "paged_attention_v2": "paged_attention",
    "GemmaRMSNorm.forward_native": "gemma_rms_norm",
    "UnquantizedLinearMethod.apply": "linear",
    "UnquantizedEmbeddingMethod.apply": "linear",
}

_lock = threading.RLock()
# By the function's name: its module or class, its name there, and what took its place.
_replaced: dict[str, tuple[Any, str, Replaced]] = {}
_calls = itertools.count(1)


class _UnknownVllm(Exception):
    pass


def _operator_of(function: str) -> str:
    return _OPERATORS.get(function, function)


def _report_overwritten() -> None:
    for name, (owner, attribute, replaced) in _replaced.copy().items():
        now = getattr(owner, attribute, None)
        if now is not replaced.function:
            place = getattr(getattr(now, "__code__", None), "co_filename", type(now).__name__)
            message = (
                "%s was overwritten by %s, so the bridge gets only the calls that it passes on"
            )
            log_once(logging.WARNING, message, name, place)


def _count_call() -> None:
    """A model may patch vLLM as late as its first step. The looks grow ever rarer."""
    count = next(_calls)
    if count & (count - 1) == 0:
        _report_overwritten()


def _look_at_the_first_forward() -> None:
    """By then the model's file has been imported, even if it has left no function of ours."""

    def look(_module: object, _inputs: object) -> None:
        if not is_compiling():
            hook.remove()
            _report_overwritten()

    hook = torch.nn.modules.module.register_module_forward_pre_hook(look)


def _parameters(function: Function) -> str:
    given = inspect.signature(function).parameters.values()
    return ", ".join(str(each.replace(annotation=each.empty)) for each in given)


def _import(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise _UnknownVllm(f"{module} does not import: {error}") from error


def _find(module: str, name: str, forms: list[Function]) -> tuple[Any, str, Replaced]:
    """The module or class that holds a function, its name there, and its replacement."""
    class_name, _, attribute = name.rpartition(".")
    owner = getattr(_import(module), class_name, None) if class_name else _import(module)
    original: Any = getattr(owner, attribute, None)
    if not inspect.isfunction(original):
        raise _UnknownVllm(f"{module} has no Python function {name}")
    for form in forms:
        if _parameters(form) == _parameters(original):
            return owner, attribute, Replaced(name, original, form, _count_call)
    known = " or ".join(f"({_parameters(form)})" for form in forms)
    raise _UnknownVllm(f"{module}.{name} takes ({_parameters(original)}), and not {known}")


def _lacks_triton() -> bool:
    try:
        importlib.import_module(_EXPERTS_MODULE)
    except ImportError as error:
        return error.name == "triton"
    return False


def _release() -> str:
    version = str(getattr(_import("vllm"), "__version__", "of no version"))
    if version == "dev":  # PyPI's 0.6.3 lacks the file that holds its version
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            return importlib.metadata.version("vllm")
    return version


def _replace(operators: Collection[str]) -> None:
    version = _release()
    if not _KNOWN_VERSION.fullmatch(version):
        raise _UnknownVllm(f"this is vLLM {version}")
    wanted = {
        name: (module, forms)
        for module, functions in _REPLACEMENTS.items()
        for name, forms in functions.items()
        if _operator_of(name) in operators and name not in _replaced
    }
    if "fused_experts" in wanted and _lacks_triton():
        del wanted["fused_experts"]
        log_once(logging.WARNING, "fused_experts is not replaced: without Triton, vLLM has none")
    # All are found before any is changed.
    found = {name: _find(module, name, forms) for name, (module, forms) in wanted.items()}
    if not found:
        return
    modules = [each for name, each in sys.modules.copy().items() if name.startswith("vllm.")]
    for owner, attribute, replaced in found.values():
        setattr(owner, attribute, replaced.function)
        for module in modules:  # those that took the function with `from ... import`
            if getattr(module, "__dict__", {}).get(attribute) is replaced.original:
                setattr(module, attribute, replaced.function)
    _replaced.update(found)
    _look_at_the_first_forward()
    log_once(logging.INFO, "replaced in vLLM %s: %s", version, ", ".join(found))


def _names_in(operators: str | Iterable[str] | None) -> list[str] | None:
    """The operators that are asked for by name, or None for all."""
    if operators is None:
        operators = os.environ.get("IXBRIDGE_VLLM", "")
        if operators.strip() in ("", "0", "1"):
            return None
    if isinstance(operators, str):
        return operators.replace(",", " ").split()
    return list(operators)


def enable(operators: str | Iterable[str] | None = None) -> bool:
    """Replaces vLLM's functions in this process, unless that is done, and returns True.

    `operators`, such as "rms_norm,linear", replaces just those, and lets a kernel that no trial has
    passed serve them. It defaults to the names in IXBRIDGE_VLLM, if that holds any.

    For an unknown vLLM or name, it logs the reason, changes nothing and returns False.
    """
    named = _names_in(operators)
    known = dict.fromkeys(_operator_of(name) for each in _REPLACEMENTS.values() for name in each)
    unknown = [repr(name) for name in named or () if name not in known]
    if unknown or named == []:
        message = "nothing was replaced: %s. IXBRIDGE_VLLM is 1, 0, or some of %s"
        problem = f"no operator is named {' or '.join(unknown)}" if unknown else "no name is given"
        log_once(logging.ERROR, message, problem, ",".join(known))
        return False
    if named and set(named) & set(CACHE_OPERATORS):
        named = list(dict.fromkeys([*named, *CACHE_OPERATORS]))
    with _lock:
        try:
            _replace(named or known)
        except _UnknownVllm as reason:
            advice = (
                "Only vLLM 0.6.3 is known, as released or as Iluvatar ships it. For a later "
                "release, use Iluvatar's own build, or its plug-in vllm-iluvatar"
            )
            log_once(logging.ERROR, "nothing was replaced: %s. %s", str(reason), advice)
            return False
        for name, (_owner, _attribute, replaced) in _replaced.items():
            if _operator_of(name) in (named or ()):
                replaced.drop_guard()
        _report_overwritten()
    return True

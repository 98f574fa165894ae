"""Decides, for each call of a replaced function of vLLM, whether the bridge or vLLM runs it."""

from __future__ import annotations

import functools
import logging
import re
from typing import Any, Callable

import torch

import ixbridge

from ._vllm_functions import NotTaken

Function = Callable[..., Any]

# Below vLLM's own logger, whose handler and level it then has.
log = logging.getLogger("vllm.ixbridge")
_logged: set[tuple[str, ...]] = set()

# torch has this from 2.3 on, and vLLM compiles with no older one.
is_compiling = getattr(getattr(torch, "compiler", None), "is_compiling", lambda: False)

# After any of these, the bridge has written nothing.
_REFUSALS = (NotTaken, TypeError, ValueError, NotImplementedError)
# How a function fails that a build of vLLM has no kernel for.
_ABSENCES = (NotImplementedError, AttributeError)
# vLLM's writer and reader of the KV cache may share a byte layout that nobody has checked. So an
# untried kernel of ours takes the place of both, or of neither.
CACHE_OPERATORS = ("reshape_and_cache", "paged_attention")
_HOW_TO_SERVE = (
    "Run `ixbridge-trial --install`, or name the operator in IXBRIDGE_VLLM, to let a kernel of the "
    "bridge's own serve"
)
_PLAIN_NUMBER = re.compile(r"\b\d+\b")


def log_once(level: int, message: str, *arguments: str) -> None:
    """Lines that differ only in a size count as one, since each batch has its own sizes."""
    key = (message, *(_PLAIN_NUMBER.sub("", argument) for argument in arguments))
    if key not in _logged:
        _logged.add(key)
        log.log(level, "ixbridge: " + message, *arguments)


def _kind_of(arguments: tuple[Any, ...]) -> object:
    """What tells one batch from another, as cheaply as may be: the call's first tensor."""
    for argument in arguments:
        if isinstance(argument, torch.Tensor):
            return argument.device, argument.dtype, argument.shape
    return None


class Replaced:
    """One function of vLLM. `function` is what takes its place."""

    _vllm_writes_the_cache = True

    def __init__(self, name: str, original: Function, ours: Function, tick: Function) -> None:
        self.name, self.original, self.ours = name, original, ours
        # While vLLM's own function is thought to work, no untried kernel of ours displaces it.
        self._is_guarded = True
        self._uses_the_cache = name.startswith(CACHE_OPERATORS)
        # A refusal costs as much as a small kernel, so the bridge is asked once for each kind.
        self._kinds_left: set[object] = set()
        self._candidates: set[str | None] = {None}

        @functools.wraps(original)
        def function(*arguments: Any, **keywords: Any) -> Any:
            if is_compiling():
                return original(*arguments, **keywords)
            tick()
            return self._call(arguments, keywords)

        self.function = function

    def drop_guard(self) -> None:
        self._is_guarded = False
        self._kinds_left.clear()

    def _call(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        if self._kinds_left and _kind_of(arguments) in self._kinds_left:
            return self.original(*arguments, **keywords)
        was_guarded = self._is_guarded and (self._vllm_writes_the_cache or not self._uses_the_cache)
        try:
            return self._on_the_bridge(was_guarded, arguments, keywords)
        except _REFUSALS as error:
            # Its traceback would keep the call's tensors alive.
            refusal, reason = type(error), str(error)
        except Exception as error:
            # Serving code that catches it would otherwise go on without a word.
            log.error("ixbridge: %s failed: %s: %s", self.name, type(error).__name__, error)
            raise
        if refusal is NotImplementedError and was_guarded:
            return self._on_vllm_if_it_works(reason, arguments, keywords)
        if refusal is not NotTaken:
            reason = f"a call that the bridge does not take: {reason}"
        log_once(logging.WARNING, "%s stays with vLLM for %s", self.name, reason)
        return self.original(*arguments, **keywords)

    def _on_the_bridge(
        self, is_guarded: bool, arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Any:
        proven_only = ixbridge._native.proven_only
        proven_only(is_guarded)
        try:
            result = self.ours(*arguments, **keywords)
        finally:
            proven_only(False)
        if (candidate := ixbridge.last_candidate()) not in self._candidates:
            self._candidates.add(candidate)
            log.info("ixbridge: %s is served by %s", self.name, candidate)
        return result

    def _on_vllm_if_it_works(
        self, reason: str, arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Any:
        try:
            result = self.original(*arguments, **keywords)
        except _ABSENCES as error:
            if self.name == CACHE_OPERATORS[0]:
                Replaced._vllm_writes_the_cache = False
            elif self._uses_the_cache:
                message = "%s stays with vLLM, which writes the cache and fails in this call. %s"
                log_once(logging.ERROR, message, self.name, _HOW_TO_SERVE)
                raise
            absence = f"{type(error).__name__}: {error}".rstrip(": ").splitlines()[0]
        else:
            if (kind := _kind_of(arguments)) is not None:
                self._kinds_left.add(kind)
            message = "%s stays with vLLM, whose own function runs, unchecked. %s. %s"
            log_once(logging.WARNING, message, self.name, _HOW_TO_SERVE, reason)
            return result
        message = "this vLLM has no working %s (%s), so the bridge serves it without a trial"
        log_once(logging.INFO, message, self.name, absence)
        self.drop_guard()
        return self._call(arguments, keywords)

"""Stands in for ixformer 0.6.0, which does not import its own version."""

import torch  # noqa: F401

from . import _C  # noqa: F401
from .inference.functions import moe_topk_softmax  # noqa: F401

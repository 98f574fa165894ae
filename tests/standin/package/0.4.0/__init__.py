"""Stands in for ixformer 0.4.0. Torch must be loaded first, and OpenMPI must be on the path."""

import torch  # noqa: F401

from . import _C, _ixformer_torch, functions  # noqa: F401
from .functions import silu_and_mul  # noqa: F401

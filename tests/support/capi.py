"""Calls libixbridge.so's C functions on torch tensors, through ctypes."""

import ctypes
import itertools
from contextlib import contextmanager

import torch

OK, INVALID_ARGUMENT, INVALID_TYPE, OUT_OF_RANGE, UNSUPPORTED, STRICT = range(6)
DEVICE_TYPES = {"cpu": 1, "cuda": 2}
TYPE_CODES = {torch.int32: 0, torch.int64: 0, torch.bfloat16: 4}
FLOAT_CODE = 2


class Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


class CallError(Exception):
    def __init__(self, status, message):
        super().__init__(message)
        self.status = status


def _argument(value):
    if isinstance(value, torch.Tensor):
        axes = ctypes.c_int64 * value.dim()
        device = DEVICE_TYPES[value.device.type], value.device.index or 0
        dtype = TYPE_CODES.get(value.dtype, FLOAT_CODE), 8 * value.element_size(), 1
        layout = axes(*value.shape), axes(*value.stride())
        return ctypes.pointer(Tensor(value.data_ptr(), *device, value.dim(), *dtype, *layout, 0))
    if value is None:
        return None
    return {bool: ctypes.c_bool, int: ctypes.c_int64, float: ctypes.c_double}[type(value)](value)


class Bridge:
    def __init__(self, path):
        self.library = ctypes.CDLL(str(path))

    def text(self, function, *arguments):
        """The result of one of the functions that return a string."""
        entry = getattr(self.library, f"ixb_{function}")
        entry.restype = ctypes.c_char_p
        result = entry(*(a.encode() if isinstance(a, str) else a for a in arguments))
        return None if result is None else result.decode()

    def _listed(self, function, *arguments):
        names = (self.text(function, *arguments, ctypes.c_size_t(i)) for i in itertools.count())
        return list(itertools.takewhile(bool, names))

    def operators(self):
        return self._listed("operator_name")

    def candidates(self, op):
        return self._listed("candidate_name", op)

    def serving(self, op, device="cpu"):
        return self._listed("serving_candidate", op, DEVICE_TYPES[device])

    def _check(self, status):
        if status != OK:
            raise CallError(status, self.text("last_error"))

    def bind(self, op, *arguments, stream=None):
        """A function that makes the call; the arguments are converted once."""
        entry = getattr(self.library, f"ixb_{op}")
        converted = [*map(_argument, arguments), stream]
        return lambda: self._check(entry(*converted))

    def call(self, op, *arguments):
        self.bind(op, *arguments)()

    @contextmanager
    def choosing(self, op, name):
        self._check(self.library.ixb_choose_provider(op.encode(), name and name.encode()))
        try:
            yield
        finally:
            self._check(self.library.ixb_choose_provider(op.encode(), None))

"""Scratch arrays, shared by all trackers of a thread: many trackers then reuse the same cache lines."""

import math
import threading
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Floats = NDArray[np.float32]
Spectrum = NDArray[np.complex64]

_ALIGNMENT = 64
_MAX_VIEWS = 512
_WORK_FLOATS = 1 << 18


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.zeros(size + _ALIGNMENT, np.uint8)
    start = -raw.ctypes.data % _ALIGNMENT
    return raw[start : start + size].view(dtype).reshape(shape)


class _Workspace(threading.local):
    def __init__(self) -> None:
        self.stores: dict[str, NDArray[np.uint8]] = {}
        self.views: dict[tuple[str, tuple[int, ...]], NDArray[Any]] = {}
        self.work: Floats = aligned_zeros((_WORK_FLOATS,))


_local = _Workspace()


def scratch(name: str, shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """An array whose contents last until this thread next asks for the same name."""
    try:
        return _local.views[name, shape]
    except KeyError:
        size = math.prod(shape) * np.dtype(dtype).itemsize
    outgrown = name not in _local.stores or _local.stores[name].size < size
    if outgrown:
        _local.stores[name] = aligned_zeros((size,), np.uint8)
    if outgrown or len(_local.views) >= _MAX_VIEWS:
        _local.views.clear()
    view = _local.views[name, shape] = _local.stores[name][:size].view(dtype).reshape(shape)
    return view


def work() -> Floats:
    """The `work` argument of the kernels that take one: 1 MB, meaningless between calls."""
    return _local.work

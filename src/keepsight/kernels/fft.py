"""Real 2-D transforms of [channel, row, column] stacks: reused pyFFTW plans if it is installed, else `scipy.fft`.

`KEEPSIGHT_FFT=scipy` chooses SciPy regardless. Both are imported on first use, which keeps `import keepsight` quick.
"""

import functools
import importlib
import importlib.machinery
import importlib.util
import os
import sys
import threading
from types import ModuleType

import numpy as np

from keepsight.kernels.workspace import Floats, Spectrum, aligned_zeros

_MAX_PLANS = 32
_loading = threading.Lock()


@functools.cache
def library() -> str:
    name = os.environ.get("KEEPSIGHT_FFT", "").lower() or ("pyfftw" if importlib.util.find_spec("pyfftw") else "scipy")
    if name not in _TRANSFORMS:
        raise ValueError(f"KEEPSIGHT_FFT must be pyfftw or scipy, not {name}")
    return name


def load() -> ModuleType:
    return _load_fftw() if library() == "pyfftw" else importlib.import_module("scipy.fft")


@functools.cache
def _load_fftw() -> ModuleType:
    """Only the compiled module: the package round it imports SciPy and Dask, which cost up to 30 MB."""
    with _loading:
        if "pyfftw" in sys.modules:
            return importlib.import_module("pyfftw")
        package = importlib.util.find_spec("pyfftw")
        spec = package and importlib.machinery.PathFinder.find_spec("pyfftw.pyfftw", package.submodule_search_locations)
        if not spec or not spec.loader:
            raise ImportError("pyFFTW was not found: install it, or set KEEPSIGHT_FFT=scipy")
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        sys.modules.pop(spec.name, None)  # so that a later `import pyfftw` runs as it always does
        return module


class Transform:
    """Fill `signal` and call `forward`, or fill `spectrum` and call `inverse`.

    Columns are even in number. A result lasts until the transform is next used; `inverse` may destroy `spectrum`.
    """

    def __init__(self, channels: int, rows: int, columns: int) -> None:
        self.signal: Floats = aligned_zeros((channels, rows, columns))
        self.spectrum: Spectrum = aligned_zeros((channels, rows, columns // 2 + 1), np.complex64)
        self._library = load()

    def forward(self) -> Spectrum:
        spectrum: Spectrum = self._library.rfftn(self.signal, None, (1, 2))
        return spectrum

    def inverse(self) -> Floats:
        """Returns the new `signal`, not divided by the number of cells: callers fold that into their own factors."""
        signal: Floats = self._library.irfftn(self.spectrum, None, (1, 2), "forward")
        self.signal = signal
        return signal


class PlannedTransform(Transform):
    def __init__(self, channels: int, rows: int, columns: int) -> None:
        super().__init__(channels, rows, columns)
        # Measured plans would differ between processes, and so would the results.
        plan = functools.partial(self._library.FFTW, axes=(1, 2), flags=("FFTW_ESTIMATE",), threads=1)
        self._forward = plan(self.signal, self.spectrum).execute
        self._inverse = plan(self.spectrum, self.signal, direction="FFTW_BACKWARD").execute

    def forward(self) -> Spectrum:
        self._forward()
        return self.spectrum

    def inverse(self) -> Floats:
        self._inverse()
        return self.signal


_TRANSFORMS = {"scipy": Transform, "pyfftw": PlannedTransform}


def _make(channels: int, rows: int, columns: int) -> Transform:
    return _TRANSFORMS[library()](channels, rows, columns)


class _Plans(threading.local):
    def __init__(self) -> None:
        self.get = functools.lru_cache(_MAX_PLANS)(_make)


_plans = _Plans()


def transform(channels: int, rows: int, columns: int) -> Transform:
    """This thread's transform of that shape."""
    return _plans.get(channels, rows, columns)


@functools.cache
def hartley(grid: int) -> Floats:
    """The matrix by which kernels transform a single plane; see ext/hartley.pyx."""
    angles = 2 * np.pi / grid * np.outer(np.arange(grid), np.arange(grid))
    matrix = aligned_zeros((grid, grid))
    matrix[...] = np.cos(angles) + np.sin(angles)
    return matrix

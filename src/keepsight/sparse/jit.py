"""Numba, for the loops that neither BLAS nor the core's kernels cover."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from keepsight.extras import require

_F = TypeVar("_F", bound=Callable[..., Any])
_numba = require("numba", "sparse")


def compiled(function: _F) -> _F:
    """Compile on first use and cache on disk. Sums may be reordered, so that they vectorise."""
    jit = _numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"})
    return cast(_F, jit(function))

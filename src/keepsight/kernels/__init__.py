"""The compiled kernels, in the best build that this CPU runs. `KEEPSIGHT_SIMD` names another."""

import importlib
import importlib.util
import os
from types import ModuleType
from typing import TYPE_CHECKING

_CPU_FEATURES = {"avx512": ("AVX512_SKX",), "avx2": ("AVX2", "FMA3"), "baseline": ()}


def available() -> list[str]:
    """The builds that are installed and that this CPU runs, best first."""
    try:  # NumPy keeps this private, so it may move
        present = importlib.import_module("numpy._core._multiarray_umath").__cpu_features__
    except (ImportError, AttributeError):
        present = {}
    return [
        build
        for build, features in _CPU_FEATURES.items()
        if all(present.get(feature) for feature in features) and importlib.util.find_spec(f"{__name__}._{build}")
    ]


def load(build: str) -> ModuleType:
    return importlib.import_module(f"{__name__}._{build}")


def _choose() -> str:
    builds = available()
    if not builds:
        raise ImportError("keepsight's kernels are not compiled. In its source folder, run: pip install .")
    build = os.environ.get("KEEPSIGHT_SIMD", "").lower() or builds[0]
    if build not in builds:
        raise ImportError(f"KEEPSIGHT_SIMD={build} does not run here; choose from {', '.join(builds)}")
    return build


SIMD = _choose()

if TYPE_CHECKING:
    from keepsight.kernels import _baseline as native
else:
    native = load(SIMD)

__all__ = ["SIMD", "available", "load", "native"]

"""The code, libraries and machine that a result came from."""

import functools
import hashlib
import json
import os
import platform
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

import keepsight
from keepsight import kernels
from keepsight.io.opencv import WHEELS
from keepsight.kernels import fft

LIBRARIES = ("numpy", "scipy", "pyFFTW", "numba", *WHEELS, "dlib", "dlib-bin")
_CODE_SUFFIXES = {".py", ".so", ".pyd", ".npy", ".npz"}


def describe() -> dict[str, str]:
    """Everything outside a tracker's settings that can change its boxes or its speed."""
    return {
        "keepsight": keepsight.__version__,
        "code": code_digest(),
        "SIMD build": kernels.SIMD,
        "FFT library": fft.library(),
        "Python": f"{platform.python_version()} ({platform.python_implementation()})",
        "system": f"{platform.system()} {platform.machine()}",
        "CPU": cpu_name(),
        **library_versions(LIBRARIES),
    }


@functools.cache
def library_versions(names: tuple[str, ...]) -> dict[str, str]:
    """Of those that are installed."""
    return {name: found.version for name in names for found in list(metadata.distributions(name=name))[:1]}


@functools.cache
def code_digest() -> str:
    """Of the installed files, since the version number stays the same while the source is edited."""
    files = Path(keepsight.__file__).parent.rglob("*")
    return digest_files(sorted(path for path in files if path.suffix in _CODE_SUFFIXES))


@functools.cache
def cpu_name() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text(errors="replace").splitlines() if info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith(("model name", "Model", "Hardware")))
    return next(names, "") or platform.processor() or "unknown"


def core_count() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def digest_files(paths: Iterable[Path]) -> str:
    return digest([hashlib.sha256(path.read_bytes()).hexdigest() for path in paths])


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:24]

"""The labels and tapers of correlation filters."""

import numpy as np
from numpy.typing import NDArray

from keepsight.kernels.workspace import Floats, Spectrum


def offsets(count: int) -> NDArray[np.float64]:
    """Each index's circular distance from 0, with its sign: 0, 1, …, -2, -1."""
    return np.fft.ifftshift(np.arange(count, dtype=np.float64) - count // 2)


def gaussian_label(rows: int, columns: int, sigma_down: float, sigma_across: float) -> Spectrum:
    """The spectrum of the response that a filter is trained to give: a peak of height 1 at no shift."""
    down, across = offsets(rows) / sigma_down, offsets(columns) / sigma_across
    label = np.exp(-0.5 * np.add.outer(down**2, across**2))
    return np.ascontiguousarray(np.fft.rfft2(label)[None], np.complex64)


def hann(count: int, shift: float = 0.0) -> NDArray[np.float64]:
    """Eqs. 7 and 9, with the zeros half a sample outside so that no sample is wasted."""
    return np.sin(np.pi * (np.arange(count) + 0.5 - shift) / count) ** 2


def hann_2d(rows: int, columns: int) -> Floats:
    return np.outer(hann(rows), hann(columns)).astype(np.float32)

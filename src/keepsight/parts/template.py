"""The target as a small grey picture, smoothed where its texture is too fine for the sampler to average away."""

import math
from dataclasses import dataclass

import numpy as np

from keepsight.kernels import native
from keepsight.kernels.workspace import Floats, scratch
from keepsight.parts.geometry import Target

SIDE = 32
_NUDGE = 1 / 8  # of a sample
_TOLERATED_NOISE = 2.0  # grey levels
_WIDEST_BLUR = 1.5  # samples
_RESIZE = 1.2  # a change of size that calls for a new measurement


@dataclass
class Template:
    size: float
    """The target's, when the noise was measured."""
    blur: Floats | None
    """A symmetric matrix, which smooths columns from the left and rows from the right."""

    @classmethod
    def fitted(cls, frame: native.Frame, target: Target) -> "Template":
        if (excess := _aliasing(frame, target) / _TOLERATED_NOISE) <= 1:
            return cls(target.size, None)
        width = min(excess / (2 * math.sqrt(math.pi)), _WIDEST_BLUR)  # the Gaussian that divides white noise by that
        # Mirrored at both ends, which keeps the matrix symmetric and its rows' sums equal.
        down, across = np.ogrid[:SIDE, :SIDE]
        gaps = np.array([down - across, down + across + 1, 2 * SIDE - 1 - down - across])
        blur = np.exp(-0.5 * (gaps / width) ** 2).round(6).sum(axis=0)
        return cls(target.size, (blur / blur[0].sum()).astype(np.float32))

    def refitted(self, frame: native.Frame, target: Target) -> "Template":
        return self if 1 / _RESIZE < target.size / self.size < _RESIZE else self.fitted(frame, target)

    def read(self, frame: native.Frame, target: Target) -> Floats:
        picture = scratch("template", (1, SIDE, SIDE))
        target.sample(frame, picture)
        if self.blur is not None:
            plane, half_done = picture[0], scratch("image", (SIDE, SIDE))
            native.matmul(self.blur, plane, half_done)
            native.matmul(half_done, self.blur, plane)
        return picture


def _aliasing(frame: native.Frame, target: Target) -> float:
    """The deviation of the samples' noise. What they resolve changes linearly under a tiny shift, and so cancels."""
    pictures = np.empty((3, 1, SIDE, SIDE), np.float32)
    for shift, picture in zip((-_NUDGE / SIDE, 0, _NUDGE / SIDE), pictures, strict=True):
        target.at(target.x + shift * target.width, target.y + shift * target.height).sample(frame, picture)
    median = np.sort(abs(pictures[0] - 2 * pictures[1] + pictures[2]), axis=None)[SIDE**2 // 2]
    return float(median) / (0.6745 * math.sqrt(6))  # as for a sum of normal noise with weights 1, -2 and 1

"""The target's size, from a correlation filter along a pyramid of sizes (§2.3, eqs. 7 and 9–11)."""

from typing import NamedTuple

import numpy as np

from keepsight.config import Config
from keepsight.kernels import native
from keepsight.kernels.workspace import Floats, aligned_zeros, scratch, work
from keepsight.parts import Lesson, windows
from keepsight.parts.features import HOG_CHANNELS
from keepsight.parts.geometry import Target, grid_shape

_CELL = 4
_RIDGE = 0.01
_LABEL_FLOOR = 0.02  # frequencies where the label is weaker than this share are not computed


class Sizing(NamedTuple):
    target: Target
    sample: Floats
    level: float


class ScaleFilter:
    """Each level multiplies the width by `steps[0]` and the height by `steps[1]`."""

    def __init__(
        self, config: Config, frame: native.Frame, target: Target, levels: int, steps: tuple[float, float]
    ) -> None:
        self.config, self.levels, self.steps = config, levels, steps
        self.shape = grid_shape(target, config.scale_cells, fewest=4)
        position = np.arange(levels) - levels // 2
        self.factors = np.power(steps, position[:, None]).astype(np.float32)
        label = windows.gaussian_label(1, levels, 1.0, config.scale_label_width * levels).real.ravel()
        self.label = label[: max(2, np.count_nonzero(label > _LABEL_FLOOR * label[0]))].copy()
        angles = 2 * np.pi / levels * np.outer(np.arange(self.label.size), position)
        fourier = np.stack([np.cos(angles), -np.sin(angles)], axis=1).reshape(-1, levels)
        self.transforms = {trend: (fourier * windows.hann(levels, trend)).astype(np.float32) for trend in (-1, 0, 1)}
        self.model = aligned_zeros((len(fourier), HOG_CHANNELS * self.shape[0] * self.shape[1]))
        self.power = np.zeros_like(self.label)
        self.study_at(frame, target, 1.0)()

    def measure(self, frame: native.Frame, target: Target, trend: int = 0) -> Sizing:
        """`trend` moves the taper by a level, towards where the size is expected to go (eq. 9)."""
        pyramid = self._pyramid(frame, target)
        sample = self._transform(pyramid, trend)
        response = np.zeros((1, 1, self.levels // 2 + 1), np.complex64)
        native.scale_response(self.model, self.power, sample, self.label, _RIDGE, response)
        level = native.newton_best(response, self.levels, self.config.newton_steps)
        if trend:
            sample = self._transform(pyramid, 0)
        return Sizing(target.scaled(self.steps[0] ** level, self.steps[1] ** level), sample, level)

    def study(self, sizing: Sizing, rate: float) -> Lesson:
        """Learn from the pyramid already sampled, moved onto the new size in the Fourier domain."""
        return lambda: native.blend_scale(self.model, self.power, sizing.sample, sizing.level / self.levels, rate)

    def study_at(self, frame: native.Frame, target: Target, rate: float) -> Lesson:
        return self.study(Sizing(target, self._transform(self._pyramid(frame, target), 0), 0.0), rate)

    def _pyramid(self, frame: native.Frame, target: Target) -> Floats:
        pyramid = scratch("pyramid", (self.levels, self.model.shape[1]))
        region = target.scaled(self.config.scale_context, self.config.scale_context)
        native.hog_pyramid(frame, *region, self.factors, *self.shape, _CELL, work(), pyramid, self.config.hog_noise)
        return pyramid

    def _transform(self, pyramid: Floats, trend: int) -> Floats:
        sample = np.empty_like(self.model)
        native.matmul(self.transforms[trend], pyramid, sample)
        return sample

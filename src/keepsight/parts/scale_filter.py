"""The target's size or shape, from a correlation filter along a pyramid of boxes (§2.3, eqs. 7 and 9–11)."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from keepsight.config import Config
from keepsight.kernels import native
from keepsight.kernels.workspace import Floats, aligned_zeros, scratch, work
from keepsight.parts import Lesson, windows
from keepsight.parts.features import HOG_CHANNELS
from keepsight.parts.geometry import Target, grid_shape

_CELL = 4
_RIDGE = 0.01
_ANCHOR_STEP = 0.03
_LABEL_FLOOR = 0.02  # frequencies where the label is weaker than this share are not computed
_OVERSAMPLING = 1.15
_LARGEST_SOURCE = 96
_COLOUR_SHAPE = (8, 16)


@dataclass
class Sizing:
    level: float
    """How many steps the target lies from the box that was measured."""
    sample: Floats


def _resizers(source: int, count: int, shares: NDArray[np.float64]) -> Floats:
    """For each share, the matrix that takes `count` samples from that much of the middle of `source` ones."""
    step = (shares * source / count)[:, None, None]
    centres = step * (np.arange(count)[:, None] - (count - 1) / 2) + (source - 1) / 2
    weights = (1 - abs(np.arange(source) - centres) / np.maximum(0.8 * step, 1)).clip(0)
    resizers: Floats = (weights / weights.sum(axis=2, keepdims=True)).astype(np.float32)
    return resizers


class ScaleFilter:
    """A level widens the box by `scale_step`, and makes it that much higher or, if `stretching`, lower.

    The frame is read once, and every level is cut from that one small image.
    """

    def __init__(self, config: Config, frame: native.Frame, target: Target, stretching: bool = False) -> None:
        self.config, levels = config, config.scale_levels
        self.scratch_name = "shape spectrum" if stretching else "size spectrum"
        position = np.arange(levels) - levels // 2
        self.span = config.scale_step ** (levels // 2)
        widths = config.scale_step**position / self.span
        heights = config.scale_step ** (-position if stretching else position) / self.span
        # Sides are whole vectors long.
        rows, columns = (2 * _CELL * pairs for pairs in grid_shape(target, config.scale_cells // 4, fewest=2))
        self.source = tuple(
            min(16 * math.ceil(_OVERSAMPLING * side * self.span / 16), _LARGEST_SOURCE) for side in (rows, columns)
        )

        def resizers(pool: int, shape: tuple[int, int]) -> tuple[Floats, Floats]:
            height, width = (side // pool for side in self.source)
            return _resizers(height, shape[0], heights), _resizers(width, shape[1], widths)

        self.hog_resizers, self.colour_resizers = resizers(1, (rows, columns)), resizers(2, _COLOUR_SHAPE)
        features = HOG_CHANNELS * rows * columns // _CELL**2 + 3 * math.prod(_COLOUR_SHAPE) * (config.scale_colour > 0)

        label = windows.gaussian_label(1, levels, 1.0, config.scale_label_width * levels).real.ravel()
        self.label = label[: max(2, np.count_nonzero(label > _LABEL_FLOOR * label[0]))].copy()
        angles = 2 * np.pi / levels * np.outer(np.arange(self.label.size), position)
        fourier = np.stack([np.cos(angles), -np.sin(angles)], axis=1).reshape(-1, levels)
        self.transforms = {trend: (fourier * windows.hann(levels, trend)).astype(np.float32) for trend in (-1, 0, 1)}
        self.mean, self.weights = aligned_zeros((len(fourier), features)), aligned_zeros((len(fourier), features))
        self.spread = aligned_zeros((self.label.size, features))
        self.first = self._transform(self._pyramid(frame, target), 0).copy()
        self.unanchored = 0.0
        self._learn(self.first, 0.0, 1.0)

    def measure(self, frame: native.Frame, target: Target, trend: int = 0) -> Sizing:
        """`trend` moves the taper by a level, towards where the size is expected to go (eq. 9)."""
        pyramid, levels = self._pyramid(frame, target), self.config.scale_levels
        sample = self._transform(pyramid, trend)
        response = np.zeros((1, 1, levels // 2 + 1), np.complex64)
        native.scale_response(self.weights, sample, self.label, response)
        level = native.newton_best(response, levels, self.config.newton_steps)
        return Sizing(level, self._transform(pyramid, 0) if trend else sample)

    def study(self, sizing: Sizing, rate: float) -> Lesson:
        """Learn from the pyramid already sampled, moved onto the new size in the Fourier domain."""

        def learn() -> None:
            # A share of the first sample stays for good, which stops slow drift.
            self.unanchored += rate * self.config.scale_anchor
            if self.unanchored > _ANCHOR_STEP:
                self._learn(self.first, 0.0, min(1.0, self.unanchored))
                self.unanchored = 0.0
            self._learn(sizing.sample, sizing.level, rate)

        return learn

    def _learn(self, sample: Floats, level: float, rate: float) -> None:
        turns, distrust = level / self.config.scale_levels, self.config.scale_distrust
        native.learn_scale(self.mean, self.spread, sample, turns, rate, distrust, _RIDGE, work(), self.weights)

    def _pyramid(self, frame: native.Frame, target: Target) -> Floats:
        config = self.config
        image = scratch("image", (frame.planes if config.scale_colour else 1, *self.source))
        pyramid = scratch("pyramid", (config.scale_levels, self.mean.shape[1]))
        span = self.span * config.scale_context
        target.scaled(span, span).sample(frame, image)
        native.hog_pyramid(image, *self.hog_resizers, _CELL, config.scale_noise, work(), pyramid)
        if config.scale_colour:
            native.colour_pyramid(image, *self.colour_resizers, config.scale_colour, work(), pyramid)
        return pyramid

    def _transform(self, pyramid: Floats, trend: int) -> Floats:
        sample = scratch(self.scratch_name, self.mean.shape)
        native.matmul(self.transforms[trend], pyramid, sample)
        return sample

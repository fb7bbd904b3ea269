"""A background-aware linear filter over a wide window, with colour evidence as a channel and in its response.

The filter is confined to the target, so every shift in the window is a real negative example (Galoogahi et al. 2017).
It is fitted to the running mean and variance of its samples, so it leans on what stays the same; see ext/admm.pyx.
"""

import math

import numpy as np
from numpy.typing import NDArray

from keepsight.config import Config
from keepsight.kernels import fft, native
from keepsight.kernels.workspace import Floats, Spectrum, aligned_zeros, scratch, work
from keepsight.parts import Lesson, windows
from keepsight.parts.colour import ColourModel, ColourView
from keepsight.parts.features import colour_name_table
from keepsight.parts.geometry import Edges, Target
from keepsight.parts.projection import FEATURES, fit_projection
from keepsight.parts.sighting import Sighting, refined_peak

_FIRST_ROUNDS = 8
_CHANGE_PER_ROUND = 0.12
_LARGEST_BIAS = 0.02  # in sizes: how far off the peak may lie in the very frame that it was learned from
_SMALL = 8  # pixels
_NARROWEST_WINDOW = 1.8  # in target widths or heights
_FEWEST_CELLS = 3.0  # across the target


class LinearFilter:
    def __init__(self, config: Config, frame: native.Frame, target: Target) -> None:
        self.config, grid = config, config.grid
        self.origin = target.x, target.y
        self.blocks = 2 if config.cell % 2 == 0 else 1
        """Colour blocks to a cell's side."""
        self.columns, self.rows = (self._cells_across(side / target.size) for side in (target.width, target.height))
        size = math.sqrt(self.rows * self.columns)
        self.label = windows.gaussian_label(grid, grid, config.label_width * size, config.label_width * size)
        self.taper = windows.hann_2d(grid, grid) ** config.taper
        self.support = self._support()
        distances = (windows.offsets(grid) / size) ** 2
        self.prior = (1 / (1 + config.motion_prior * np.add.outer(distances, distances))).astype(np.float32)

        self.projection = np.eye(FEATURES, dtype=np.float32)
        features = scratch("features", (FEATURES, grid, grid))
        codes = self._describe(frame, target, features)
        self.projection = fit_projection(config, features)
        self.channels = len(self.projection) + 1
        self.colours = ColourModel(config, self.columns * self.blocks, self.rows * self.blocks)
        middle = len(codes) / 2
        self.colours.learn(ColourView(codes, self._visible(frame, target), middle, middle), 1.0, 1.0)
        self.colour_box = max(1, round(0.4 * self.colours.width)), max(1, round(0.4 * self.colours.height))
        """Half the width and height over which a shift's likelihood is averaged."""

        self.first = self._sample(frame, target)[0]
        shape = self.first.shape
        self.mean, self.filter, self.multiplier, self.memory = (aligned_zeros(shape, np.complex64) for _ in range(4))
        self.variance = aligned_zeros(shape)
        self.mean[...] = self.first
        for _ in range(_FIRST_ROUNDS):
            self._refit()
        self.memory[...] = self.filter
        self.unfitted = 0.0
        self.bias = 0.0, 0.0
        seen = self.locate(frame, target).target
        if target.distance_to(seen) < _LARGEST_BIAS:
            self.bias = (seen.x - target.x) / target.width, (seen.y - target.y) / target.height

    def locate(self, frame: native.Frame, around: Target, stay: bool = False) -> Sighting:
        """With `stay`, the target is taken to be where it is looked for."""
        config, grid = self.config, self.config.grid
        if not stay:
            around = self._snapped(around)
        sample, codes, visible, sums = self._sample(frame, around)

        own = scratch("response", self.label.shape, np.complex64)
        fused = scratch("fused", self.label.shape, np.complex64)
        native.cross_power(self.filter, sample, own)
        row, column, rivalry = native.fuse_response(
            own, fft.hartley(grid), sums, *self.colour_box, config.colour_weight, self.prior, fused
        )
        down, across, _ = (0.0, 0.0, 0.0) if stay else refined_peak(fused, row, column)
        own_down, own_across, peak = native.newton_peak(own, grid, down, across, 0 if stay else 1)
        native.cross_power(self.memory, sample, own)
        old_down, old_across, recall = native.newton_peak(own, grid, down, across, 0 if stay else 1)
        # The filter is taught nearer to its own peak and to its long-term copy's, or the colours' bias would add up.
        own_share, old_share = config.own_share, config.memory_share * min(1.0, max(0.0, recall) / max(peak, 0.05))
        shift = (
            down + own_share * (own_down - down) + old_share * (old_down - down),
            across + own_share * (own_across - across) + old_share * (old_across - across),
        )

        x = around.x + across * around.width / self.columns - self.bias[0] * around.width
        y = around.y + down * around.height / self.rows - self.bias[1] * around.height
        view = self.colours.view(
            codes, visible, sums, (grid / 2 + across) * self.blocks, (grid / 2 + down) * self.blocks
        )
        return Sighting(around.at(x, y), peak, sample, shift, recall, view, rivalry)

    def study(self, sighting: Sighting, rate: float, attention: float) -> Lesson:
        return lambda: self._learn(sighting, rate, attention)

    def _learn(self, sighting: Sighting, rate: float, attention: float) -> None:
        config = self.config
        native.blend_moments(self.mean, self.variance, sighting.sample, *sighting.shift, rate)
        if sighting.colour:
            self.colours.learn(sighting.colour, attention * config.colour_rate, attention * config.surroundings_rate)
        # A refit is due sooner after a large step, such as the first frames and corrections make.
        self.unfitted += rate
        if self.unfitted >= config.refit_after:
            # A share of the first sample stays for good, which stops slow drift.
            native.blend_moments(self.mean, self.variance, self.first, 0, 0, min(1.0, config.anchor * self.unfitted))
            for _ in range(min(_FIRST_ROUNDS, max(1, int(self.unfitted / _CHANGE_PER_ROUND)))):
                self._refit()
            native.blend_shifted(self.memory, self.filter, 0, 0, min(1.0, config.memory_rate * self.unfitted))
            self.unfitted = 0.0

    def _refit(self) -> None:
        """One round of ADMM, from where the last one stopped."""
        config, stack = self.config, fft.transform(self.channels, self.config.grid, self.config.grid)
        native.fit_moments(
            self.mean,
            self.variance,
            self.label,
            self.filter,
            self.multiplier,
            config.variance_weight,
            config.admm_penalty,
            stack.spectrum,
        )
        native.taper(stack.inverse(), self.support)
        native.settle(stack.forward(), self.filter, self.multiplier)

    def _snapped(self, around: Target) -> Target:
        """A whole number of pixels from the first window, so that a still target is always sampled the same way."""
        x, y = self.origin
        step = 1.0 if around.size >= _SMALL else 1 / _SMALL
        return around.at(x + step * round((around.x - x) / step), y + step * round((around.y - y) / step))

    def _cells_across(self, elongation: float) -> float:
        """The target's extent in cells, when the window is nearer a square than the target is."""
        cells = self.config.grid / self.config.window * elongation**self.config.squareness
        return float(min(max(cells, _FEWEST_CELLS), self.config.grid / _NARROWEST_WINDOW))

    def _support(self) -> Floats:
        config = self.config
        distance = abs(np.arange(config.grid) + 0.5 - config.grid / 2)
        down, across = ((config.support * side / 2 + 0.5 - distance).clip(0, 1) for side in (self.rows, self.columns))
        support: NDArray[np.float64] = np.outer(down, across) / (1 + config.ridge / config.admm_penalty)
        return (support / config.grid**2).astype(np.float32)  # which also normalises the inverse transform

    def _sample(self, frame: native.Frame, around: Target) -> tuple[Spectrum, NDArray[np.uint16], Edges, Floats]:
        """The window's spectrum, its colours, the part of it in the frame, and the integral image of its likelihood."""
        config, stack = self.config, fft.transform(self.channels, self.config.grid, self.config.grid)
        codes, visible = self._describe(frame, around, stack.signal[:-1]), self._visible(frame, around)
        sums = scratch("likelihood", (len(codes) + 1, len(codes) + 1))
        native.sum_likelihood(codes, visible, self.colours.likelihood, sums)
        native.likelihood_plane(sums, self.taper, config.likelihood_gain, config.likelihood_floor, stack.signal[-1])
        return stack.forward().copy(), codes, visible, sums

    def _describe(self, frame: native.Frame, around: Target, out: Floats) -> NDArray[np.uint16]:
        config, grid = self.config, self.config.grid
        codes = np.empty((grid * self.blocks, grid * self.blocks), np.uint16)
        native.project_window(
            frame,
            around.x,
            around.y,
            around.width * grid / self.columns,
            around.height * grid / self.rows,
            config.cell,
            config.hog_noise,
            colour_name_table(),
            self.projection,
            self.taper,
            work(),
            codes,
            out,
        )
        return codes

    def _visible(self, frame: native.Frame, around: Target) -> Edges:
        middle = self.config.grid * self.blocks / 2
        across, down = self.blocks * self.columns / around.width, self.blocks * self.rows / around.height
        left, top = middle - around.x * across, middle - around.y * down
        return left, left + frame.width * across, top, top + frame.height * down

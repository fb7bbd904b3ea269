"""The Gaussian-kernel correlation filter (eqs. 1–3 and 12), on a template of fixed size."""

import numpy as np

from keepsight.config import Config
from keepsight.kernels import fft, native
from keepsight.kernels.workspace import Spectrum, aligned_zeros, scratch
from keepsight.parts import Lesson, features, windows
from keepsight.parts.geometry import Target
from keepsight.parts.sighting import Sighting, refined_peak


class KernelFilter:
    colours = None

    def __init__(self, config: Config, frame: native.Frame, target: Target, grid: int = 0) -> None:
        grid = grid or config.grid
        self.config, self.grid = config, grid
        sigma = config.label_width * grid / config.window
        self.label = windows.gaussian_label(grid, grid, sigma, sigma)
        self.taper = windows.hann_2d(grid, grid)
        self.template = aligned_zeros((features.CHANNELS, grid, grid // 2 + 1), np.complex64)
        self.dual = np.zeros_like(self.label)
        self._learn(self._sample(frame, target), (0.0, 0.0), 1.0)

    def locate(self, frame: native.Frame, around: Target, stay: bool = False) -> Sighting:
        """Eq. 2. With `stay`, the target is taken to be where it was looked for."""
        sample = self._sample(frame, around)
        response = self._kernel(self.template, sample) * self.dual
        down, across, peak = refined_peak(response, *native.highest_cell(response, fft.hartley(self.grid)))
        if stay:
            down = across = 0.0
        cell = self.config.window / self.grid
        target = around.at(around.x + across * cell * around.width, around.y + down * cell * around.height)
        return Sighting(target, peak, sample.copy(), (down, across))

    def study(self, sighting: Sighting, rate: float, attention: float = 1.0) -> Lesson:
        """Learn from the window already sampled, moved onto the target in the Fourier domain."""
        return lambda: self._learn(sighting.sample, sighting.shift, rate)

    def _sample(self, frame: native.Frame, target: Target) -> Spectrum:
        stack = fft.transform(features.CHANNELS, self.grid, self.grid)
        features.describe(frame, target.scaled(self.config.window, self.config.window), self.config.cell, stack.signal)
        native.taper(stack.signal, self.taper)
        return stack.forward()

    def _kernel(self, x: Spectrum, z: Spectrum) -> Spectrum:
        """Eq. 3, with the distance divided by the number of values so that the kernel does not collapse."""
        kernel = scratch("response", self.label.shape, np.complex64)
        falloff = 1 / (self.config.kernel_width**2 * self.grid**2 * features.CHANNELS)
        native.gaussian_kernel(x, z, falloff, fft.hartley(self.grid), kernel)
        return kernel

    def _learn(self, sample: Spectrum, shift: tuple[float, float], rate: float) -> None:
        """Eqs. 1 and 12. The dual does not depend on the shift."""
        native.blend_dual(self.dual, self._kernel(sample, sample), self.label, self.config.ridge, rate)
        native.blend_shifted(self.template, sample, *shift, rate)

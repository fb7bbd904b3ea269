"""Whether the target is growing or shrinking, from a filter on each of its halves (§2.3, eq. 8)."""

from keepsight.config import Config
from keepsight.kernels import native
from keepsight.parts import Lesson
from keepsight.parts.geometry import Target
from keepsight.parts.kernel_filter import KernelFilter

_GRID = 16


class Halves:
    def __init__(self, config: Config, frame: native.Frame, target: Target) -> None:
        self.upright = target.height > target.width
        self.filters = [KernelFilter(config, frame, half, _GRID) for half in self._split(target)]

    def measure(self, frame: native.Frame, target: Target, rate: float) -> tuple[int, list[Lesson]]:
        """1 if the halves moved apart, -1 if together. Shifts are from the moved target, so its own motion cancels."""
        seen = [(part, part.locate(frame, half)) for part, half in zip(self.filters, self._split(target), strict=True)]
        first, second = (sighting.shift[0 if self.upright else 1] for _, sighting in seen)
        trend = 1 if first < 0 < second else -1 if second < 0 < first else 0
        return trend, [part.study(sighting, rate) for part, sighting in seen]

    def _split(self, target: Target) -> list[Target]:
        x, y, width, height = target.x, target.y, target.width, target.height
        if self.upright:
            return [Target(x, y + side * height / 4, width, height / 2) for side in (-1, 1)]
        return [Target(x + side * width / 4, y, width / 2, height) for side in (-1, 1)]

"""Where the target is."""

import math
from typing import NamedTuple

from keepsight.kernels import native
from keepsight.result import Box

_NOISE = 0.015
_STEADIEST = 0.15


class Target(NamedTuple):
    """A box by its centre."""

    x: float
    y: float
    width: float
    height: float

    @classmethod
    def of(cls, box: Box) -> "Target":
        """A side under one pixel counts as one."""
        return cls(box[0] + box[2] / 2, box[1] + box[3] / 2, max(box[2], 1.0), max(box[3], 1.0))

    @property
    def box(self) -> Box:
        return self.x - self.width / 2, self.y - self.height / 2, self.width, self.height

    @property
    def size(self) -> float:
        return math.sqrt(self.width * self.height)

    def at(self, x: float, y: float) -> "Target":
        return Target(x, y, self.width, self.height)

    def within(self, frame: native.Frame, x: float, y: float) -> "Target":
        """At the point of the frame that is nearest to (x, y)."""
        return Target(min(max(x, 0.0), frame.width), min(max(y, 0.0), frame.height), self.width, self.height)

    def scaled(self, across: float, down: float) -> "Target":
        return Target(self.x, self.y, self.width * across, self.height * down)

    def distance_to(self, other: "Target") -> float:
        """Between centres, in units of this target's size."""
        return math.hypot(self.x - other.x, self.y - other.y) / self.size


def steadying(change: float) -> float:
    """The share to apply of a change given in target sizes: tiny ones are mostly noise, so they are averaged."""
    return min(1.0, max(_STEADIEST, abs(change) / _NOISE))


def grid_shape(target: Target, cells: int, fewest: int) -> tuple[int, int]:
    """Rows and columns of about `cells` cells in all, as nearly square as `fewest` a side allows."""
    columns = min(max(round(math.sqrt(cells * target.width / target.height)), fewest), cells // fewest)
    return round(cells / columns), columns

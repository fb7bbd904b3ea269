"""Where the target is."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from keepsight.kernels import native
from keepsight.kernels.workspace import Floats
from keepsight.result import Box

Edges = tuple[float, float, float, float]
"""Left, right, top, bottom."""

_NOISE = 0.015
_STEADIEST = 0.15
_THINNEST = 0.25


class Margins(NamedTuple):
    """How far a box's edges are moved outwards, as shares of its width or height."""

    left: float = 0.0
    right: float = 0.0
    top: float = 0.0
    bottom: float = 0.0


@dataclass
class Target:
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
    def edges(self) -> Edges:
        across, down = self.width / 2, self.height / 2
        return self.x - across, self.x + across, self.y - down, self.y + down

    @property
    def size(self) -> float:
        return math.sqrt(self.width * self.height)

    def sample(self, frame: native.Frame, out: Floats) -> None:
        """Fill out[plane, row, column] with what the frame shows in this box."""
        native.sample(frame, self.x, self.y, self.width, self.height, out)

    def at(self, x: float, y: float) -> "Target":
        return Target(x, y, self.width, self.height)

    def within(self, frame: native.Frame, x: float, y: float) -> "Target":
        """At the point of the frame that is nearest to (x, y)."""
        return Target(min(max(x, 0.0), frame.width), min(max(y, 0.0), frame.height), self.width, self.height)

    def scaled(self, across: float, down: float) -> "Target":
        return Target(self.x, self.y, self.width * across, self.height * down)

    def outlined(self, margins: Margins, keep_size: bool, keep_shape: bool) -> "Target":
        left, right, top, bottom = margins
        across, down = max(1 + left + right, _THINNEST), max(1 + top + bottom, _THINNEST)
        growth, stretch = (
            1.0 if keep_size else math.sqrt(across * down),
            1.0 if keep_shape else math.sqrt(across / down),
        )
        x, y = self.x + (right - left) / 2 * self.width, self.y + (bottom - top) / 2 * self.height
        return Target(x, y, self.width * growth * stretch, self.height * growth / stretch)

    def share_outside(self, frame: native.Frame) -> float:
        x, y, width, height = self.box
        across, down = min(x + width, frame.width) - max(x, 0.0), min(y + height, frame.height) - max(y, 0.0)
        return 1 - max(across, 0.0) * max(down, 0.0) / (width * height)

    def distance_to(self, other: "Target") -> float:
        """Between centres, in units of this target's size."""
        return math.hypot(self.x - other.x, self.y - other.y) / self.size


def steadying(change: float, noise: float = _NOISE) -> float:
    """The share to apply of a change, by default in target sizes: tiny ones are mostly noise, so they are averaged."""
    return min(1.0, max(_STEADIEST, abs(change) / noise))


def towards_zero(value: float, step: float) -> float:
    """The value moved so far towards 0, but not past it."""
    return math.copysign(max(0.0, abs(value) - step), value)


def grid_shape(target: Target, cells: int, fewest: int) -> tuple[int, int]:
    """Rows and columns of about `cells` cells in all, as nearly square as `fewest` a side allows."""
    columns = min(max(round(math.sqrt(cells * target.width / target.height)), fewest), cells // fewest)
    return round(cells / columns), columns

"""Following a target that barely moves by its grey levels (Lucas and Kanade 1981).

The filter's cells are an eighth of the target wide, and its peak can be a twentieth of a cell off: too much for a
large, still target. A grip keeps the picture that it took at first, so it has no such bias and cannot drift.
"""

import math
from dataclasses import dataclass

import numpy as np

from keepsight.kernels import native
from keepsight.kernels.workspace import Floats, scratch
from keepsight.parts.geometry import Target, steadying

_SIDE = 24  # samples across the picture
_CORE = 0.85  # the share of the box that it covers
_NOISE = 0.3  # pixels: smaller steps are averaged
_RIDGE = 10.0


@dataclass
class Grip:
    region: Target
    solver: Floats
    """Takes the region's grey levels to the step, across and down, that brings it back onto the first picture."""

    @classmethod
    def take(cls, frame: native.Frame, target: Target) -> "Grip":
        """By least squares on the picture's slopes, with terms for a change of gain and of black level."""
        region = target.scaled(_CORE, _CORE)
        across, down = (max(0.5, side / _SIDE / 4) for side in (region.width, region.height))
        views = np.empty((5, _SIDE**2), np.float32)
        for view, (dx, dy) in zip(views, [(0, 0), (-across, 0), (across, 0), (0, -down), (0, down)], strict=True):
            region.at(region.x + dx, region.y + dy).sample(frame, view.reshape(1, _SIDE, _SIDE))
        terms = np.array([(views[1] - views[2]) / (2 * across), (views[3] - views[4]) / (2 * down), views[0]], float)
        terms -= terms.mean(axis=1, keepdims=True)
        gram = np.einsum("in,jn->ij", terms, terms) + np.diag([_RIDGE, _RIDGE, 1e-6])
        return cls(region, np.einsum("ij,jn->in", np.linalg.inv(gram)[:2], terms).astype(np.float32))

    def followed(self, frame: native.Frame) -> "Grip":
        region, view = self.region, scratch("image", (1, _SIDE, _SIDE))
        region.sample(frame, view)
        dx, dy = np.einsum("in,n->i", self.solver, view.ravel()).tolist()
        share = steadying(math.hypot(dx, dy), _NOISE)
        return Grip(region.at(region.x + share * dx, region.y + share * dy), self.solver)

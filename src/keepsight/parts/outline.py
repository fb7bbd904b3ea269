"""Fitting the box to a target that bends or turns, from what stands out of the background and has its colours.

The filters keep their own box. Feeding the outline back to them lets it run away, because their colours come from it.
"""

import math
from dataclasses import dataclass

import numpy as np

from keepsight.config import Config
from keepsight.kernels import native
from keepsight.kernels.workspace import Floats, scratch
from keepsight.parts import Lesson
from keepsight.parts.colour import ColourModel
from keepsight.parts.geometry import Margins, Target

_SIDE = 48  # samples across the picture
_EDGE = 10  # from its middle to the box's edge
_CORE, _RIM_START, _RIM_END = 7, 12, 18
_FAINT = 4.0  # grey levels


@dataclass
class Glance:
    """How a box stands out of the picture round it."""

    profiles: Floats
    strength: float
    """The logarithm of the barrier between its core and the picture's border."""
    isolation: float
    """The same, less that of the rim just outside it."""
    outside: float
    """The share of the box that lies outside the frame."""


class Outline:
    def __init__(self, config: Config, colours: ColourModel, frame: native.Frame, target: Target) -> None:
        self.config, self.colours = config, colours
        self.study(frame, target)()

    def glance(self, frame: native.Frame, target: Target) -> Glance:
        image, codes = scratch("image", (frame.planes, _SIDE, _SIDE)), scratch("codes", (_SIDE, _SIDE), np.uint16)
        distances, profiles = scratch("barriers", (_SIDE, _SIDE)), np.empty((4, _SIDE // 2), np.float32)
        zoom = _SIDE / (2 * _EDGE)
        target.scaled(zoom, zoom).sample(frame, image)
        native.barrier_distance(image, distances)
        native.colour_codes(image, codes)
        core = native.ring_mean(distances, 0, _CORE) + _FAINT
        rim = native.ring_mean(distances, _RIM_START, _RIM_END) + _FAINT
        native.edge_profiles(
            distances, self.config.edge_ceiling * core, codes, self.colours.likelihood, _EDGE, profiles
        )
        return Glance(profiles, math.log(core), math.log(core / rim), target.share_outside(frame))

    def margins(self, old: Margins, glance: Glance, recall: float, attention: float) -> Margins:
        """The better the long-term filter recalls the target, the more rigid that is, and the less the box is moved."""
        config, rate = self.config, self.config.outline_rate * attention
        gain = config.outline_gain * min(max(2 * (1 - recall / config.rigid_recall), 0.0), 1.0) / (2 * _EDGE)
        moves = zip(old, self._moves(glance), self.first_moves, strict=True)
        return Margins(*[margin + rate * (gain * (move - first) - margin) for margin, move, first in moves])

    def study(self, frame: native.Frame, target: Target) -> Lesson:
        """Learn that this box is right, however loosely it is drawn."""
        glance = self.glance(frame, target)

        def learn() -> None:
            self.first = glance
            self.first_moves = self._moves(glance)

        return learn

    def _moves(self, glance: Glance) -> tuple[float, float, float, float]:
        config = self.config
        weights = config.edge_threshold, config.edge_mass, config.edge_stiffness, config.edge_cut, config.edge_match
        return native.place_edges(glance.profiles, self.first.profiles, _EDGE, *weights)

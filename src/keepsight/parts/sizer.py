"""The scale stage: the target's size and, if the config asks, its shape."""

import math

from keepsight.config import Config
from keepsight.kernels import native
from keepsight.parts import Lesson
from keepsight.parts.geometry import Target, steadying, towards_zero
from keepsight.parts.halves import Halves
from keepsight.parts.scale_filter import ScaleFilter, Sizing

_STILL_BAND = 0.01  # on a still target, smaller changes are noise
_SHORTEST_SIDE = 4.0
_LONGEST_SIDE = 1.2  # in frames


class Sizer:
    """Size is measured every `scale_interval` frames, and shape every `aspect_interval`, in frames between those."""

    def __init__(self, config: Config, frame: native.Frame, target: Target) -> None:
        self.config = config
        self.sizes = ScaleFilter(config, frame, target)
        self.shapes = ScaleFilter(config, frame, target, stretching=True) if config.aspect_gain else None
        self.halves = Halves(config, frame, target) if config.halves else None
        self.first_aspect = target.width / target.height

    def measure(self, frame: native.Frame, target: Target, turn: int, attention: float) -> tuple[Target, list[Lesson]]:
        """The target at its new size. With no `attention` the scene is still, and there is nothing to learn."""
        config, rate = self.config, self.config.scale_rate * attention
        lessons: list[Lesson] = []
        growth = stretch = 0.0
        if turn % config.scale_interval == 0:
            trend = 0
            if self.halves:
                trend, lessons = self.halves.measure(frame, target, config.learning_rate * attention)
            sizing = self.sizes.measure(frame, target, trend)
            growth = config.scale_gain * sizing.level * math.log(config.scale_step)
            lessons.append(self.sizes.study(sizing, rate))
        if self.shapes and (turn - config.scale_interval // 2) % config.aspect_interval == 0:
            sizing = self.shapes.measure(frame, target)
            stretch = config.aspect_gain * sizing.level * math.log(config.scale_step)
            lessons.append(self.shapes.study(sizing, rate))
        if not attention:
            growth, stretch = towards_zero(growth, _STILL_BAND), towards_zero(stretch, _STILL_BAND)
        growth, stretch = growth * steadying(growth), stretch * steadying(stretch)
        if self.shapes and attention:
            stretch += config.aspect_return * math.log(self.first_aspect * target.height / target.width)
        width = _bounded(target.width, math.exp(growth + stretch), frame.width)
        height = _bounded(target.height, math.exp(growth - stretch), frame.height)
        if not self.shapes and (width == target.width or height == target.height):
            width, height = target.width, target.height
        return Target(target.x, target.y, width, height), lessons

    def study_at(self, frame: native.Frame, target: Target, rate: float) -> list[Lesson]:
        """Learn that this box is right, whatever the filters make of it."""

        def adopt_shape() -> None:
            self.first_aspect = target.width / target.height

        filters = [self.sizes, self.shapes] if self.shapes else [self.sizes]
        return [adopt_shape, *(part.study(Sizing(0.0, part.measure(frame, target).sample), rate) for part in filters)]


def _bounded(side: float, factor: float, frame_side: int) -> float:
    """A side that is already past a limit may only move back."""
    allowed = side * factor >= _SHORTEST_SIDE if factor < 1 else side * factor <= _LONGEST_SIDE * frame_side
    return side * factor if allowed else side

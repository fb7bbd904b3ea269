"""The target's course: where it is, how it moves, and how firmly it is held."""

import math
from dataclasses import dataclass

from keepsight.config import Config
from keepsight.kernels import native
from keepsight.parts.geometry import Margins, Target, steadying
from keepsight.parts.grip import Grip
from keepsight.parts.judge import Verdict
from keepsight.result import Status

_FIRMEST = 4.0  # a belief is capped, so that a few frames can overturn it
_NO_MARGINS = Margins()


@dataclass
class Course:
    target: Target
    velocity: tuple[float, float] = (0.0, 0.0)
    belief: float = _FIRMEST
    """The verdicts' odds, smoothed."""
    frames_lost: int = 0
    margins: Margins = _NO_MARGINS
    """From `target`, the box that the filters follow, to the one that is reported."""
    grip: Grip | None = None

    @classmethod
    def starting(cls, config: Config, frame: native.Frame, target: Target) -> "Course":
        return cls(target, grip=Grip.take(frame, target) if config.grip_reach else None)

    @property
    def confidence(self) -> float:
        return 0.5 + math.tanh(self.belief / 2) / 2

    def expected(self, config: Config, frame: native.Frame) -> Target:
        target, (across, down) = self.target, self.velocity
        return target.within(frame, target.x + config.momentum * across, target.y + config.momentum * down)

    def advanced(self, config: Config, frame: native.Frame, verdict: Verdict, jumped: bool, is_still: bool) -> "Course":
        belief = verdict.odds if jumped else min(max(self.belief, -_FIRMEST), _FIRMEST)
        belief += config.belief_rate * (verdict.odds - belief)
        frames_lost = 0 if belief > (config.found_odds if self.frames_lost else 0.0) else self.frames_lost + 1
        (across, down), last, seen = self.velocity, self.target, verdict.sighting.target
        if verdict.odds < (config.refollow_odds if self.frames_lost else config.follow_odds):
            velocity = config.coasting * across, config.coasting * down
            return Course(self.expected(config, frame), velocity, belief, frames_lost, self.margins)
        grip = self.grip.followed(frame) if self.grip else None
        if grip and seen.distance_to(grip.region) < config.grip_reach:
            dx, dy = grip.region.x - last.x, grip.region.y - last.y
        else:
            share, grip = steadying(last.distance_to(seen)), None
            dx, dy = share * (seen.x - last.x), share * (seen.y - last.y)
        if jumped or self.frames_lost:
            velocity = across / 2, down / 2
        else:
            velocity = across + config.velocity_rate * (dx - across), down + config.velocity_rate * (dy - down)
        target = seen.within(frame, last.x + dx, last.y + dy)
        if is_still and not grip and config.grip_reach:
            grip = Grip.take(frame, target)
        return Course(target, velocity, belief, frames_lost, self.margins, grip)

    def resized(self, target: Target, margins: Margins) -> "Course":
        return Course(target, self.velocity, self.belief, self.frames_lost, margins, self.grip)

    def status(self, config: Config, frame: native.Frame) -> Status:
        """A target that vanished well inside the frame counts as occluded for a while; one at its edge has left."""
        if not self.frames_lost:
            return "tracking"
        x, y, width, height = self.target.box
        inside = x >= 0 and y >= 0 and x + width <= frame.width and y + height <= frame.height
        return "occluded" if inside and self.frames_lost <= config.patience else "lost"

"""Deciding whether a sighting is the target, and how much to learn from it."""

import math
from dataclasses import dataclass

from keepsight.config import Config
from keepsight.parts import Lesson
from keepsight.parts.colour import ColourView
from keepsight.parts.geometry import Target
from keepsight.parts.outline import Glance
from keepsight.parts.sighting import Sighting

_HIGHEST_USUAL_PEAK = 0.55  # a still scene raises the peak to nearly 1, which no later motion could match
_TYPICAL_PEAK = 0.25
_BLANK_PEAK = 0.02
_TYPICAL_CONTRAST = 0.7
_TYPICAL_CHANGE = 0.15
_LEAVING = 0.1  # the share of a box past the frame's edge at which `border_cost` counts in full
_TOLERATED_FADING = 0.65
_UNLIKE = 0.35  # a share of occluded patches
_FAIR_TO_SURE_RECALL = (0.3, 0.5)
_HOPELESS = -12.0
_APART = 0.7  # in sizes


@dataclass
class Verdict:
    sighting: Sighting
    odds: float
    """The logarithm of the odds that this is the target."""
    occlusion: float
    is_lookalike: bool = False
    glance: Glance | None = None

    @property
    def target(self) -> Target:
        return self.sighting.target


def _log(value: float) -> float:
    return math.log(max(value, 0.0) + 0.05)


def _likeness(sighting: Sighting, occlusion: float) -> float:
    """From 0 to 1: how surely the shape is the target's. Flat patches match anywhere, so the filter must agree."""
    low, high = _FAIR_TO_SURE_RECALL
    return max(0.0, 1 - occlusion / _UNLIKE) * min(max((sighting.recall - low) / (high - low), 0.0), 1.0)


class Judge:
    """A logistic model of a few signs, some of them measured against what is usual for this target."""

    def __init__(self, config: Config, first: Sighting, glance: Glance | None) -> None:
        self.config = config
        self.usual_peak = self.usual_recall = min(first.peak, config.first_peak)
        self.usual_colour = first.colour.inside if first.colour else 0.0
        self.usual_presence = first.colour.presence if first.colour else 0.0
        self.usual_occlusion = 0.2
        self.usual_strength, self.usual_isolation = (glance.strength, glance.isolation) if glance else (0.0, 0.0)

    def assess(
        self,
        sighting: Sighting,
        occlusion: float,
        glance: Glance | None,
        expected: Target | None,
        is_new: bool,
        is_lookalike: bool,
    ) -> Verdict:
        """`expected` is where the target was heading. A sighting that `is_new`, not followed, needs its colours."""
        if sighting.peak < _BLANK_PEAK:
            return Verdict(sighting, _HOPELESS, occlusion)
        config, peak, usual = self.config, _log(sighting.peak), _log(min(self.usual_peak, _HIGHEST_USUAL_PEAK))
        odds = (
            config.base_odds
            + config.peak_odds * (peak - _log(_TYPICAL_PEAK))
            + config.peak_drop_odds * (peak - usual)
            - config.occlusion_odds * (occlusion - self.usual_occlusion)
            - config.leap_cost * (expected.distance_to(sighting.target) if expected else 0.0)
            - config.lookalike_cost * is_lookalike
        )
        unlike = 1 - _likeness(sighting, occlusion)  # if the shape is right, it is the light that has changed
        if colour := sighting.colour:
            odds += (
                config.recall_odds * (_log(sighting.recall) - peak)
                + config.history_odds * (_log(min(self.usual_recall, _HIGHEST_USUAL_PEAK)) - usual)
                + config.contrast_odds * (_log(colour.inside) - _log(colour.outside) - _TYPICAL_CONTRAST)
                - config.rivalry_odds * (sighting.rivalry - 0.5)
            )
            if is_new:
                odds -= self._strangeness(colour, is_proposal=not expected) * unlike
        if glance:
            odds += config.isolation_odds * (glance.isolation - self.usual_isolation)
            odds -= config.strength_odds * (abs(glance.strength - self.usual_strength) * unlike - _TYPICAL_CHANGE)
            odds -= config.border_cost * min(1.0, glance.outside / _LEAVING)
        return Verdict(sighting, odds, occlusion, is_lookalike, glance)

    def _strangeness(self, colour: ColourView, is_proposal: bool) -> float:
        """Colours never seen before are fairly likely, so it is those that are missing that give a stranger away."""
        weak = _log(self.usual_colour) - _log(colour.inside)
        missing = _log(self.usual_presence) - _log(colour.presence) - _TOLERATED_FADING if is_proposal else 0.0
        return self.config.stranger_cost * max(weak, 0.0) + self.config.absence_cost * min(max(missing, 0.0), 1.0)

    def doubts(self, verdict: Verdict) -> bool:
        return verdict.odds < self.config.search_odds or verdict.occlusion >= self.config.occlusion_limit

    def prefers(self, rival: Verdict, holder: Verdict, last: Target, frames_lost: int) -> bool:
        """A rival must be the more convincing the further away it is, and the sooner after the target was seen."""
        config = self.config
        odds = rival.odds - config.rescale_cost * (rival.target.width != last.width)
        distance = math.log1p(last.distance_to(rival.target) / (1 + config.jump_ease * frames_lost))
        odds -= config.jump_cost * distance * (1 - config.jump_discount * _likeness(rival.sighting, rival.occlusion))
        halves_occlusion = config.halving and rival.occlusion < holder.occlusion / 2  # §2.2
        return odds > config.jump_odds and (halves_occlusion or odds > holder.odds + config.jump_margin)

    def mistakable(self, other: Verdict, held: Verdict) -> bool:
        """Whether something apart from the target would pass for it."""
        return other.odds > self.config.jump_odds and held.target.distance_to(other.target) > _APART

    def attention(self, verdict: Verdict, frames_lost: int) -> float:
        """The share of their usual rates at which the filters learn. It takes more, the longer the target is lost."""
        config = self.config
        if verdict.odds <= config.learn_odds + config.wariness * math.log1p(frames_lost):
            return 0.0
        uncovered = 1 - config.occlusion_gate * max(0.0, verdict.occlusion - self.usual_occlusion)
        return min(1.0, (verdict.odds - config.learn_odds) / config.learn_span) * max(0.05, uncovered)

    def trusts(self, verdict: Verdict) -> bool:
        """§2.4: whether the dictionary and the SVM, which keep the long-term memory, may learn."""
        return verdict.odds > self.config.trust_odds and verdict.occlusion < self.config.update_limit

    def study(self, verdict: Verdict, attention: float) -> Lesson:
        def learn() -> None:
            sighting, rate = verdict.sighting, self.config.usual_rate * attention
            self.usual_peak += rate * (sighting.peak - self.usual_peak)
            self.usual_recall += rate * (sighting.recall - self.usual_recall)
            self.usual_occlusion += rate * (verdict.occlusion - self.usual_occlusion)
            if sighting.colour:
                self.usual_colour += rate * (sighting.colour.inside - self.usual_colour)
                self.usual_presence += rate * (sighting.colour.presence - self.usual_presence)
            if verdict.glance:
                self.usual_strength += rate * (verdict.glance.strength - self.usual_strength)
                self.usual_isolation += rate * (verdict.glance.isolation - self.usual_isolation)

        return learn

"""The tracking loop of Wang et al. 2018, §2.5: locate, check occlusion and re-detect, scale, update."""

from typing import Any

from keepsight.base import BaseTracker
from keepsight.config import Config, resolve
from keepsight.kernels import fft, native
from keepsight.parts import Lesson
from keepsight.parts.course import Course
from keepsight.parts.detector import Detector
from keepsight.parts.geometry import Target
from keepsight.parts.judge import Judge, Verdict
from keepsight.parts.kernel_filter import KernelFilter
from keepsight.parts.light import Light, brightness
from keepsight.parts.linear_filter import LinearFilter
from keepsight.parts.occlusion import OcclusionTest
from keepsight.parts.outline import Outline
from keepsight.parts.search import Search
from keepsight.parts.sighting import Sighting
from keepsight.parts.sizer import Sizer
from keepsight.result import Box, Result

_CORRECTION_RATE = 0.5
_RELIGHT_INTERVAL = 8  # frames, while lost
_FORGETTING = 0.98  # of a high peak, so that a target that changes in place is learned until it is matched again


class Tracker(BaseTracker):
    """Follows one object: `init(frame, box)`, then `ok, box = update(frame)` for each later frame.

    `preset_or_config` is "default", "fast", "paper" or a `Config`, and `overrides` change its values.
    `color` is the order of the frames' channels, "bgr" or "rgb".
    """

    stages = ("_locate", "_check_occlusion", "_redetect", "_scale", "_learn")

    def __init__(self, preset_or_config: str | Config = "default", *, color: str = "bgr", **overrides: Any) -> None:
        super().__init__(color)
        self.config = resolve(preset_or_config, overrides)
        fft.load()

    def _start(self, frame: native.Frame, box: Box) -> None:
        config, target = self.config, Target.of(box)
        locator = (
            LinearFilter(config, frame, target) if config.filter == "linear" else KernelFilter(config, frame, target)
        )
        first = locator.locate(frame, target)
        outline = Outline(config, locator.colours, frame, target) if locator.colours and config.outline else None
        course, light = Course.starting(config, frame, target), Light(brightness(frame, target))
        parts = OcclusionTest(config, frame, target), Detector(config, frame, target), Sizer(config, frame, target)
        self._filter, self._outline, (self._occlusion, self._detector, self._sizer) = locator, outline, parts
        self._judge = Judge(config, first, outline.first if outline else None)
        self._course, self._search, self._light, self._turn = course, Search(), light, 0
        self._last_learned = first.target, first.peak

    def _step(self, frame: native.Frame) -> Result:
        config, judge, before, light, turn = self.config, self._judge, self._course, self._light, self._turn

        given, frame = frame, light.applied(frame)
        expected = before.expected(config, frame)
        verdict = self._check_occlusion(frame, self._locate(frame, expected), expected, before.frames_lost > 0)
        doubtful, jumped = before.frames_lost > 0 or judge.doubts(verdict), False

        may_relight = doubtful and config.relighting and before.frames_lost % _RELIGHT_INTERVAL == 0
        if may_relight and (other := light.restored(frame, expected)):
            rival = self._examine(relit := other.applied(given), expected)
            if jumped := judge.prefers(rival, verdict, before.target, before.frames_lost):
                verdict, frame, light = rival, relit, other

        search = self._search.rested()
        # Now and then a held target's surroundings are searched too, to get to know its look-alikes.
        if not jumped and (doubtful or (config.scout_interval and turn % config.scout_interval == 1)):
            proposal, search = self._redetect(frame, self._search if doubtful else search.avoiding(verdict.target))
            rival = self._examine(frame, proposal)
            if jumped := judge.prefers(rival, verdict, before.target, before.frames_lost):
                verdict = rival
            elif rival.is_lookalike or (not doubtful and judge.mistakable(rival, verdict)):
                search = search.noting_lookalike(rival.target, turn)
        is_still = verdict.sighting.repeats(*self._last_learned)
        course = before.advanced(config, frame, verdict, jumped, is_still)

        if attention := judge.attention(verdict, course.frames_lost):
            # Learning one scene over and over would add up the filters' small biases into a drift.
            if is_still:
                attention = 0.0
            course, lessons = self._scale(frame, course, verdict, attention)
            if attention:
                light = light.noted(frame, course.target) if config.relighting else light
                self._learn(frame, verdict, course.target, attention, lessons)

        self._course, self._search, self._light, self._turn = course, search, light, turn + 1
        lost, status = course.frames_lost, course.status(config, frame)
        box = course.target.outlined(
            course.margins, keep_size=not config.scale_gain, keep_shape=not config.aspect_gain
        ).box
        return Result(not lost, box, course.confidence, verdict.occlusion, status, lost)

    def _locate(self, frame: native.Frame, around: Target) -> Sighting:
        return self._filter.locate(frame, around)

    def _check_occlusion(
        self, frame: native.Frame, sighting: Sighting, expected: Target | None, is_new: bool
    ) -> Verdict:
        is_lookalike = self._search.knows_lookalike(sighting.target, self._course.target, self._turn)
        occlusion = self._occlusion.measure(frame, sighting.target)
        is_due = not expected or (self._turn + 1) % self.config.outline_interval == 0
        glance = self._outline.glance(frame, sighting.target) if self._outline and is_due else None
        return self._judge.assess(sighting, occlusion, glance, expected, is_new, is_lookalike)

    def _examine(self, frame: native.Frame, proposal: Target) -> Verdict:
        """A likely proposal of a new size may be a part of the target at its old one, so that is examined too."""
        verdict, last = self._check_occlusion(frame, self._locate(frame, proposal), None, True), self._course.target
        if proposal.width == last.width or verdict.odds < self.config.resize_odds:
            return verdict
        at_last_size = self._examine(frame, last.at(verdict.target.x, verdict.target.y))
        return max(verdict, at_last_size, key=lambda rival: rival.odds)

    def _redetect(self, frame: native.Frame, search: Search) -> tuple[Target, Search]:
        return search.propose(self.config, self._detector, self._filter.colours, frame, self._course)

    def _scale(
        self, frame: native.Frame, course: Course, verdict: Verdict, attention: float
    ) -> tuple[Course, list[Lesson]]:
        target, lessons = self._sizer.measure(frame, course.target, self._turn, attention)
        margins = course.margins
        if attention and self._outline and verdict.glance:
            margins = self._outline.margins(margins, verdict.glance, verdict.sighting.recall, attention)
        return course.resized(target, margins), lessons

    def _learn(
        self, frame: native.Frame, verdict: Verdict, target: Target, attention: float, lessons: list[Lesson]
    ) -> None:
        """§2.4: the filters learn readily, the dictionary and the SVM only from what is trusted."""
        config, sighting = self.config, verdict.sighting
        rate = max(config.learning_rate, config.eagerness / (self._turn + 3))
        lessons += self._filter.study(sighting, attention * rate, attention), self._judge.study(verdict, attention)
        if self._judge.trusts(verdict):
            if self._turn % config.atom_interval == 0:
                lessons.append(self._occlusion.study(frame, target))
            if (self._turn + 1) % config.svm_interval == 0:
                lessons.append(self._detector.study(frame, target))
        for lesson in lessons:
            lesson()
        self._last_learned = sighting.target, max(sighting.peak, _FORGETTING * self._last_learned[1])

    def _move(self, frame: native.Frame, box: Box) -> None:
        """The filters learn the new box firmly, or they would pull back to their own idea of it in the next frame."""
        target, frame = Target.of(box), self._light.applied(frame)
        light = self._light.noted(frame, target)
        sighting, course = self._filter.locate(frame, target, stay=True), Course.starting(self.config, frame, target)
        for lesson in [
            self._filter.study(sighting, _CORRECTION_RATE, 1.0),
            *self._sizer.study_at(frame, target, _CORRECTION_RATE),
            self._occlusion.study(frame, target),
            self._detector.study(frame, target),
            *([self._outline.study(frame, target)] if self._outline else []),
        ]:
            lesson()
        self._course, self._search, self._light, self._last_learned = course, Search(), light, (target, sighting.peak)

"""The tracking loop of Wang et al. 2018, §2.5: locate, check occlusion and re-detect, scale, update."""

from typing import Any

from keepsight.base import BaseTracker
from keepsight.config import Config, resolve
from keepsight.kernels import fft, native
from keepsight.parts import Lesson, search
from keepsight.parts.course import Course
from keepsight.parts.detector import Detector
from keepsight.parts.geometry import Target
from keepsight.parts.judge import Judge, Verdict
from keepsight.parts.kernel_filter import KernelFilter
from keepsight.parts.linear_filter import LinearFilter
from keepsight.parts.occlusion import OcclusionTest
from keepsight.parts.outline import Outline
from keepsight.parts.sighting import Sighting
from keepsight.parts.sizer import Sizer
from keepsight.result import Box, Result

_CORRECTION_RATE = 0.5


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
        parts = OcclusionTest(config, frame, target), Detector(config, frame, target), Sizer(config, frame, target)
        self._filter, (self._occlusion, self._detector, self._sizer) = locator, parts
        self._judge, self._outline = Judge(config, first), Outline(config, first.colour)
        self._course, self._sweep, self._turn = Course(target), search.Sweep(), 0
        self._last_learned = first.target, first.peak

    def _step(self, frame: native.Frame) -> Result:
        config, sweep, jumped = self.config, search.Sweep(), False
        expected = self._course.expected(config, frame)
        verdict = self._check_occlusion(frame, self._locate(frame, expected))
        leap = expected.distance_to(verdict.sighting.target)
        verdict = Verdict(verdict.sighting, verdict.odds - config.leap_cost * leap, verdict.occlusion)

        if self._course.frames_lost or self._judge.doubts(verdict):
            proposal, sweep = self._redetect(frame)
            rival = self._check_occlusion(frame, self._locate(frame, proposal))
            last = self._course.target
            distance, rescaled = last.distance_to(rival.sighting.target), proposal.width != last.width
            if jumped := self._judge.prefers(rival, verdict, distance, rescaled, self._course.frames_lost):
                verdict = rival
        course = self._course.advanced(config, frame, verdict, jumped)

        if attention := self._judge.attention(verdict, course.frames_lost):
            # Learning one scene over and over would add up the filters' small biases into a drift.
            if verdict.sighting.repeats(*self._last_learned):
                attention = 0.0
            target, lessons = self._scale(frame, course.target, attention)
            course = Course(target, *course[1:])
            if attention:
                self._learn(frame, verdict, target, attention, lessons)

        self._course, self._sweep, self._turn = course, sweep, self._turn + 1
        box, status = self._outline.box(course.target), course.status(config, frame)
        return Result(not course.frames_lost, box, course.confidence, verdict.occlusion, status, course.frames_lost)

    def _locate(self, frame: native.Frame, around: Target) -> Sighting:
        return self._filter.locate(frame, around)

    def _check_occlusion(self, frame: native.Frame, sighting: Sighting) -> Verdict:
        return self._judge.assess(sighting, self._occlusion.measure(frame, sighting.target))

    def _redetect(self, frame: native.Frame) -> tuple[Target, search.Sweep]:
        return search.propose(self.config, self._detector, self._filter.colours, frame, self._course, self._sweep)

    def _scale(self, frame: native.Frame, target: Target, attention: float) -> tuple[Target, list[Lesson]]:
        return self._sizer.measure(frame, target, self._turn, attention, self._outline.pulls)

    def _learn(
        self, frame: native.Frame, verdict: Verdict, target: Target, attention: float, lessons: list[Lesson]
    ) -> None:
        """§2.4: the filters learn readily, the dictionary and the SVM only from what is trusted."""
        config, sighting = self.config, verdict.sighting
        rate = max(config.learning_rate, config.eagerness / (self._turn + 3))
        lessons += (
            self._filter.study(sighting, attention * rate, attention),
            self._judge.study(verdict, attention),
            self._outline.study(sighting.colour),
        )
        if self._judge.trusts(verdict):
            if self._turn % config.atom_interval == 0:
                lessons.append(self._occlusion.study(frame, target))
            if (self._turn + 1) % config.svm_interval == 0:
                lessons.append(self._detector.study(frame, target))
        for lesson in lessons:
            lesson()
        self._last_learned = sighting.target, sighting.peak

    def _move(self, frame: native.Frame, box: Box) -> None:
        """The filters learn the new box firmly, or they would pull back to their own idea of it in the next frame."""
        target = Target.of(box)
        sighting = self._filter.locate(frame, target, stay=True)
        for lesson in [
            self._filter.study(sighting, _CORRECTION_RATE, 1.0),
            *self._sizer.study_at(frame, target, _CORRECTION_RATE),
            self._occlusion.study(frame, target),
            self._detector.study(frame, target),
        ]:
            lesson()
        self._outline = Outline(self.config, sighting.colour)
        self._course, self._sweep, self._last_learned = Course(target), search.Sweep(), (target, sighting.peak)

"""The tracking loop of Wang et al. 2018, §2.5: locate, check occlusion and re-detect, scale, update."""

from typing import Any

from keepsight.base import BaseTracker
from keepsight.config import Config, resolve
from keepsight.kernels import fft, native
from keepsight.parts import Lesson
from keepsight.parts.detector import Detector
from keepsight.parts.geometry import Target
from keepsight.parts.halves import Halves
from keepsight.parts.kernel_filter import KernelFilter, Sighting
from keepsight.parts.occlusion import OcclusionTest
from keepsight.parts.scale_filter import ScaleFilter
from keepsight.result import Box, Result


class Tracker(BaseTracker):
    stages = ("_locate", "_check_occlusion", "_redetect", "_scale", "_learn")

    def __init__(self, preset_or_config: str | Config = "default", *, color: str = "bgr", **overrides: Any) -> None:
        super().__init__(color)
        self.config = resolve(preset_or_config, overrides)
        fft.load()

    def _start(self, frame: native.Frame, box: Box) -> None:
        config, target = self.config, Target.of(box)
        self._filter, self._halves, self._occlusion, self._detector, self._sizes = (
            KernelFilter(config, frame, target, config.grid),
            Halves(config, frame, target),
            OcclusionTest(config, frame, target),
            Detector(config, frame, target),
            ScaleFilter(config, frame, target, config.scale_levels, (config.scale_step, config.scale_step)),
        )
        self._target, self._frames_lost = target, 0

    def _move(self, frame: native.Frame, box: Box) -> None:
        self._target, self._frames_lost = Target.of(box), 0

    def _step(self, frame: native.Frame) -> Result:
        sighting = self._locate(frame)
        occlusion = self._check_occlusion(frame, sighting.target)
        if occlusion >= self.config.occlusion_limit:
            sighting, occlusion = self._redetect(frame, sighting, occlusion)
        ok = occlusion < self.config.occlusion_limit
        target, lessons = self._scale(frame, sighting.target)
        self._learn(frame, sighting, target, occlusion, lessons)
        self._target, self._frames_lost = target, 0 if ok else self._frames_lost + 1
        return Result(ok, target.box, 1 - occlusion, occlusion, "tracking" if ok else "occluded", self._frames_lost)

    def _locate(self, frame: native.Frame) -> Sighting:
        return self._filter.locate(frame, self._target)

    def _check_occlusion(self, frame: native.Frame, target: Target) -> float:
        return self._occlusion.measure(frame, target)

    def _redetect(self, frame: native.Frame, sighting: Sighting, occlusion: float) -> tuple[Sighting, float]:
        proposal, _ = self._detector.search(frame, self._target, self._detector.margin, self._detector.margin)
        rival = self._occlusion.measure(frame, proposal)
        return (self._filter.locate(frame, proposal), rival) if rival < occlusion / 2 else (sighting, occlusion)

    def _scale(self, frame: native.Frame, target: Target) -> tuple[Target, list[Lesson]]:
        halves = self._halves.locate(frame, target)
        sizing = self._sizes.measure(frame, target, self._halves.trend(halves))
        lessons = self._halves.study(halves, self.config.learning_rate)
        return sizing.target, [*lessons, self._sizes.study(sizing, self.config.scale_rate)]

    def _learn(
        self, frame: native.Frame, sighting: Sighting, target: Target, occlusion: float, lessons: list[Lesson]
    ) -> None:
        lessons.append(self._filter.study(sighting, self.config.learning_rate))
        if occlusion < self.config.update_limit:
            lessons += self._occlusion.study(frame, target), self._detector.study(frame, target)
        for lesson in lessons:
            lesson()

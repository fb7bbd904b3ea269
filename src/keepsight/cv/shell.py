"""What OpenCV's modern and legacy interfaces have in common."""

from typing import Any, ClassVar, TypeVar

import numpy as np

from keepsight.config import PRESETS
from keepsight.cv import params
from keepsight.result import Box
from keepsight.tracker import Tracker

_Self = TypeVar("_Self", bound="Shell")


class Shell:
    """A `Tracker` under one of OpenCV's names."""

    preset: ClassVar[str] = "default"
    Params: ClassVar[type[params.Params]] = params.Params
    _clips: ClassVar[bool] = False
    """Whether its namesake keeps boxes inside the frame, which scripts that crop rely on."""

    def __init__(self, parameters: Any = None) -> None:
        given = self.Params() if parameters is None else parameters
        self.config, self._threshold = params.apply(given, self.Params, PRESETS[self.preset])
        self._tracker = Tracker(self.config)
        self._score = -1.0

    @classmethod
    def create(cls: type[_Self], parameters: Any = None) -> _Self:
        return cls(parameters)

    def getTrackingScore(self) -> float:
        """The last frame's confidence, in 0..1, or -1 before `init`."""
        return self._score

    def _start(self, image: Any, box: Any) -> None:
        self._tracker.init(image, box)
        self._score = 1.0

    def _locate(self, image: Any) -> Box | None:
        if is_missing(image):
            self._score = min(self._score, 0.0)
            return None
        result = self._tracker.update(image)
        self._score = result.confidence
        if not (result.ok if self._threshold is None else result.confidence >= self._threshold):
            return None
        return _clip(result.box, *np.shape(image)[:2]) if self._clips else result.box


def is_missing(image: Any) -> bool:
    """What `VideoCapture.read` gives after the last frame."""
    return image is None or (isinstance(image, np.ndarray) and image.size == 0)


def _clip(box: Box, height: int, width: int) -> Box | None:
    left, top = max(box[0], 0.0), max(box[1], 0.0)
    right, bottom = min(box[0] + box[2], width), min(box[1] + box[3], height)
    return (left, top, right - left, bottom - top) if right > left and bottom > top else None


class Masked:
    def setInitialMask(self, mask: Any) -> None:
        params.warn_unused("The initial mask")

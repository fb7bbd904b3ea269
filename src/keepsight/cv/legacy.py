"""OpenCV's `cv2.legacy` interface: `init` returns a flag, and boxes are floats."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from keepsight.cv import params
from keepsight.cv.shell import Masked, Shell, is_missing
from keepsight.result import Box

_FAILED = (0.0, 0.0, 0.0, 0.0)


class Tracker(Shell):
    def init(self, image: Any, boundingBox: Any) -> bool:
        """A second call starts afresh, where OpenCV's does nothing."""
        if is_missing(image):
            return False
        self._start(image, boundingBox)
        return True

    def update(self, image: Any) -> tuple[bool, Box]:
        box = self._locate(image) if self._score >= 0 else None
        return box is not None, box or _FAILED

    def clear(self) -> None:
        """Does nothing, as in OpenCV. Scripts call it before a second `init`."""


class TrackerKCF(Tracker):
    preset = "fast"
    Params = params.TrackerKCF_Params
    _clips = True


class TrackerMOSSE(Tracker):
    preset = "fast"


class TrackerMedianFlow(Tracker):
    preset = "fast"


class TrackerCSRT(Masked, Tracker):
    Params = params.TrackerCSRT_Params


class TrackerMIL(Tracker):
    Params = params.TrackerMIL_Params
    _clips = True


class TrackerBoosting(Tracker):
    pass


class TrackerTLD(Tracker):
    pass


class MultiTracker:
    """One flag for all its targets. `keepsight.MultiTracker` has a result for each, and `remove`."""

    def __init__(self) -> None:
        self._trackers: list[Any] = []
        self._boxes: list[Any] = []

    @classmethod
    def create(cls) -> "MultiTracker":
        return cls()

    def add(self, newTracker: Any, image: Any, boundingBox: Any) -> bool:
        if newTracker.init(image, boundingBox) is False:
            return False
        self._trackers.append(newTracker)
        self._boxes.append(np.ravel(boundingBox).tolist())
        return True

    def update(self, image: Any) -> tuple[bool, NDArray[np.float64] | tuple[()]]:
        results = [tracker.update(image) for tracker in self._trackers]
        if not is_missing(image):  # after the last frame, OpenCV's keeps the last boxes
            self._boxes = [box for _, box in results]
        return all(ok for ok, _ in results), self.getObjects()

    def getObjects(self) -> NDArray[np.float64] | tuple[()]:
        """N×4, with zeros for a target that is lost. With no targets it is an empty tuple, as in OpenCV."""
        return np.array(self._boxes, np.float64) if self._boxes else ()

    def clear(self) -> None:
        """Does nothing, as in OpenCV: the targets stay."""


MultiTracker_create = MultiTracker.create
TrackerBoosting_create = TrackerBoosting.create
TrackerCSRT_create = TrackerCSRT.create
TrackerKCF_create = TrackerKCF.create
TrackerMIL_create = TrackerMIL.create
TrackerMOSSE_create = TrackerMOSSE.create
TrackerMedianFlow_create = TrackerMedianFlow.create
TrackerTLD_create = TrackerTLD.create

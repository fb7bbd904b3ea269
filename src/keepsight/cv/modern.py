"""OpenCV's current tracker interface: `init` returns nothing, and boxes are ints."""

from typing import Any

from keepsight.cv import params
from keepsight.cv.shell import Masked, Shell


class Tracker(Shell):
    def init(self, image: Any, boundingBox: Any) -> None:
        self._start(image, boundingBox)

    def update(self, image: Any) -> tuple[bool, tuple[int, int, int, int]]:
        box = self._locate(image)
        if box is None:
            return False, (0, 0, 0, 0)
        x, y, width, height = box
        left, top = round(x), round(y)  # the edges are rounded, so that a box inside the frame stays inside
        return True, (left, top, max(round(x + width) - left, 1), max(round(y + height) - top, 1))


class TrackerKCF(Tracker):
    preset = "fast"
    Params = params.TrackerKCF_Params
    _clips = True


class TrackerCSRT(Masked, Tracker):
    Params = params.TrackerCSRT_Params


class TrackerMIL(Tracker):
    Params = params.TrackerMIL_Params
    _clips = True


class TrackerNano(Tracker):
    Params = params.TrackerNano_Params

    @classmethod
    def create(cls, parameters: Any = None, neckhead: Any = None, *, backbone: Any = None) -> "TrackerNano":
        """Takes Params, or else two loaded networks."""
        if neckhead is None:
            return cls(parameters)
        params.warn_unused("The networks")
        return cls()


class TrackerDaSiamRPN(Tracker):
    Params = params.TrackerDaSiamRPN_Params

    @classmethod
    def create(
        cls, parameters: Any = None, kernel_cls1: Any = None, kernel_r1: Any = None, *, siam_rpn: Any = None
    ) -> "TrackerDaSiamRPN":
        """Takes Params, or else three loaded networks."""
        if kernel_r1 is None:
            return cls(parameters)
        params.warn_unused("The networks")
        return cls()


class TrackerVit(Tracker):
    Params = params.TrackerVit_Params

    @classmethod
    def create(cls, parameters: Any = None, *values: Any, model: Any = None, **named: Any) -> "TrackerVit":
        """Takes Params, or else a loaded network and some of the fields."""
        if model is None and not hasattr(parameters, "forward"):
            return cls(parameters, *values, **named)
        params.warn_unused("The network")
        in_order = dict(zip(("meanvalue", "stdvalue", "tracking_score_threshold"), values, strict=False))
        return cls(params.TrackerVit_Params(**in_order, **named))

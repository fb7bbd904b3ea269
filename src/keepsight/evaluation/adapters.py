"""Giving each kind of tracker the frames that it expects, and understanding its answers."""

import importlib
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from keepsight.base import BaseTracker
from keepsight.evaluation.peers import DlibTracker, OpenCVTracker
from keepsight.io.drawing import to_picture
from keepsight.io.frames import Frame

NO_BOX = (math.nan,) * 4


def is_tracker(candidate: object) -> bool:
    methods = all(callable(getattr(candidate, method, None)) for method in ("init", "update"))
    return methods and not isinstance(candidate, type)


def adapt(tracker: Any) -> tuple[Any, Callable[[Frame], Any]]:
    """The object to call, and what makes its image from a frame. The image is a copy, since others share the frame."""
    if not is_tracker(tracker):
        raise TypeError(f"a tracker needs init(frame, box) and update(frame), which {type(tracker).__name__} lacks")
    packages = {kind.__module__.partition(".")[0] for kind in type(tracker).__mro__}
    if "cv2" in packages:
        return OpenCVTracker(tracker), to_picture
    if "got10k" in packages:
        return _Got10kTracker(tracker), _to_pil
    if isinstance(tracker, OpenCVTracker | DlibTracker):
        return tracker, to_picture
    return tracker, np.copy if isinstance(tracker, BaseTracker) else _to_bgr


def read_answer(answer: Any) -> tuple[float, tuple[float, ...]]:
    """`ok` (NaN if not given) and the box (NaN if empty) from `(ok, box)`, a bare box or None."""
    try:
        parts = (False, None) if answer is None else tuple(answer)
        ok, box = (float(bool(parts[0])), parts[1]) if len(parts) == 2 else (math.nan, parts)
        x, y, width, height = NO_BOX if box is None else map(float, box)
    except (TypeError, ValueError):
        raise TypeError(f"update must return (ok, box) or a box of x, y, w, h, not {answer!r:.80}") from None
    return ok, (x, y, width, height) if width > 0 and height > 0 and math.isfinite(x + y + width + height) else NO_BOX


class _Got10kTracker:
    def __init__(self, tracker: Any) -> None:
        self._tracker, self.update = tracker, tracker.update

    def init(self, image: Any, box: tuple[float, ...]) -> None:
        self._tracker.init(image, np.array(box))


def _to_bgr(frame: Frame) -> Frame:
    return to_picture(frame) if frame.dtype == np.uint8 else frame.copy()


def _to_pil(frame: Frame) -> Any:
    return importlib.import_module("PIL.Image").fromarray(to_picture(frame)[..., ::-1])

"""OpenCV's and dlib's trackers behind `init` and `update`."""

import importlib
from pathlib import Path
from typing import Any

from keepsight.extras import MissingExtraError
from keepsight.io.frames import Frame
from keepsight.io.opencv import load_cv2
from keepsight.result import Box

_MODERN = {"cv-kcf": "KCF", "cv-csrt": "CSRT", "cv-mil": "MIL", "cv-nano": "Nano", "cv-vit": "Vit"}
_LEGACY = {"cv-mosse": "MOSSE", "cv-medianflow": "MedianFlow", "cv-tld": "TLD", "cv-boosting": "Boosting"}
NAMES = (*_MODERN, *_LEGACY, "dlib")

MODEL_FILES = {
    "cv-nano": {"backbone": "nanotrack_backbone_sim.onnx", "neckhead": "nanotrack_head_sim.onnx"},
    "cv-vit": {"net": "object_tracking_vittrack_2023sep.onnx"},
}
DLIB_OK_SCORE = 7  # dlib gives a peak-to-sidelobe ratio and no flag


class OpenCVTracker:
    def __init__(self, tracker: Any) -> None:
        self._tracker, self._error = tracker, load_cv2().error

    def init(self, frame: Frame, box: Box) -> None:
        if self._tracker.init(frame, tuple(round(value) for value in box)) is False:
            raise ValueError("OpenCV refused to start. Its legacy trackers start only once, so pass their `create`")

    def update(self, frame: Frame) -> Any:
        try:
            return self._tracker.update(frame)
        except self._error:  # some throw once the box has left the frame
            return False, None


class DlibTracker:
    def __init__(self) -> None:
        try:
            self._dlib = importlib.import_module("dlib")
        except ModuleNotFoundError as error:
            raise MissingExtraError("dlib is not installed. Run: pip install dlib") from error
        self._tracker = self._dlib.correlation_tracker()

    def init(self, frame: Frame, box: Box) -> None:
        x, y, width, height = box
        self._tracker.start_track(frame, self._dlib.drectangle(x, y, x + width - 1, y + height - 1))

    def update(self, frame: Frame) -> tuple[bool, Box]:
        score = self._tracker.update(frame)
        place = self._tracker.get_position()
        return score > DLIB_OK_SCORE, (place.left(), place.top(), place.width(), place.height())


def model_paths(name: str, models: Path | None) -> dict[str, str]:
    """The network files of a tracker, by the parameter that takes each."""
    files = MODEL_FILES.get(name, {})
    if files and (models is None or not all((models / file).is_file() for file in files.values())):
        raise ValueError(f"{name} needs {' and '.join(files.values())}; give the folder that has them with --models")
    return {parameter: str(Path(models or "", file).absolute()) for parameter, file in files.items()}


def create(name: str, /, **parameters: Any) -> OpenCVTracker | DlibTracker:
    if parameters and name not in _MODERN:
        raise ValueError(f"{name} has no settings")
    if name == "dlib":
        return DlibTracker()
    cv2 = load_cv2()
    module, kind = (cv2, _MODERN[name]) if name in _MODERN else (getattr(cv2, "legacy", None), _LEGACY[name])
    make = getattr(module, f"Tracker{kind}_create", None)
    if make is None:
        raise ValueError(f"this OpenCV has no Tracker{kind}; opencv-contrib-python-headless, in its place, has")
    if not parameters:
        return OpenCVTracker(make())
    params = getattr(cv2, f"Tracker{kind}_Params")()
    for key, value in parameters.items():
        if not hasattr(params, key):
            raise ValueError(f"{key!r} is not one of: {', '.join(key for key in dir(params) if key[0] != '_')}")
        setattr(params, key, value)
    return OpenCVTracker(make(params))
